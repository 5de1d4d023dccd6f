import type { PinnedVersions } from '../core/evidence/versions.js';
import { remember } from '../core/maps.js';
import { RulesealError } from '../core/problems.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import type { Api, Upgrade } from '../languages/resolver.js';
import type { FetchContext } from '../sources/packages/ecosystem.js';
import type { Side } from '../sources/packages/kept-sets.js';
import type { PackageSet } from '../sources/packages/package-set.js';

interface RuleAbout {
  symbols?: ApiSymbol[] | undefined;
  every_use?: boolean | undefined;
  category?: unknown;
}

/** The versions that a run has pinned. Each side is looked for once, when a resolver first asks for it. */
export class UpgradeSides implements Upgrade {
  readonly pins: readonly PinnedVersions[];
  /** By language: why the old version, which a resolver asked for, could not be had. */
  readonly lacking = new Map<string, string>();
  readonly #context: FetchContext;
  readonly #rules: readonly RuleAbout[];
  readonly #sets = new Map<string, Promise<PackageSet | undefined>>();
  readonly #installed = new Map<string, boolean>();
  #removed: Set<string> | undefined;

  constructor(pins: readonly PinnedVersions[], context: FetchContext, rules: readonly RuleAbout[]) {
    this.pins = pins;
    this.#context = context;
    this.#rules = rules;
  }

  async open(language: PinnedVersions['language'], side: Side): Promise<PackageSet | undefined> {
    const pins = this.pins.find((one) => one.language === language);
    return pins && remember(this.#sets, `${language} ${side}`, () => this.#restore(pins, side));
  }

  async openUnlessInstalled(language: PinnedVersions['language'], side: Side): Promise<PackageSet | undefined> {
    return (await this.isInstalled(language, side)) ? undefined : this.open(language, side);
  }

  async isInstalled(language: PinnedVersions['language'], side: Side): Promise<boolean> {
    const pins = this.pins.find((one) => one.language === language);
    if (!pins) return false;
    const { isInstalled } = await import('../sources/packages/versions.js');
    return remember(this.#installed, `${language} ${side}`, () => isInstalled(pins, side, this.#context));
  }

  removes(api: Api): boolean {
    const removals = () => this.#rules.filter(({ every_use, category }) => every_use && category === 'API_REMOVAL');
    this.#removed ??= new Set(removals().map(({ symbols = [] }) => JSON.stringify(symbols)));
    return this.#removed.has(JSON.stringify(api));
  }

  /** A command that may download is about to measure or fetch, so for it a failure is an error. */
  async #restore(pins: PinnedVersions, side: Side): Promise<PackageSet | undefined> {
    const { restoreSet } = await import('../sources/packages/versions.js');
    let why = 'is neither in the cache nor installed';
    try {
      const set = await restoreSet(pins, side, this.#context);
      if (set) return set;
    } catch (error) {
      if (this.#context.mayDownload || !(error instanceof RulesealError)) throw error;
      why = `cannot be had (${error.message.replace(/\.$/, '')})`;
    }
    const names = pins[side].map(({ name, version }) => `${name} ${version}`).join(', ');
    if (side === 'old' && !(await this.isInstalled(pins.language, side)))
      this.lacking.set(pins.language, `${names}, ${why}`);
    return undefined;
  }
}
