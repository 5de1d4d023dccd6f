import type { PinnedPackage, PinnedVersions } from '../../core/evidence/versions.js';
import { groupBy } from '../../core/maps.js';
import { fail, RulesealError } from '../../core/problems.js';
import { DownloadNeeded } from './cache.js';
import { type FetchContext, type Package, type PackageContext, UNKNOWN_VERSION } from './ecosystem.js';
import { hashFiles } from './files.js';
import { findKeptSet, keepSet, type Side } from './kept-sets.js';
import type { PackageSet, Versions } from './package-set.js';
import { ecosystemFor, isJdk, type Obtained, prepare } from './table.js';

type Language = PinnedVersions['language'];

/** From the values of `--upgrade` and `--upgrade-from` to both sides on disk, for each language that they name. */
export async function fetchVersions(
  values: { to: readonly string[]; from: readonly string[] },
  given: PackageContext,
): Promise<Versions[]> {
  const context = { ...given, mayDownload: true };
  // Every value is checked before the first is fetched.
  const [to = [], from = []] = [values.to, values.from].map((side) =>
    [...new Set(side)].map((one) => prepare(one, context)),
  );
  if (to.length === 0 && values.from[0]) refuseUnpaired(values.from[0]);
  const [news, olds] = await Promise.all([to, from].map((side) => Promise.all(side.map((obtain) => obtain()))));
  const pairs = pairUp(keepOneOfEach(news ?? []), keepOneOfEach(olds ?? []), context);
  const versions: Versions[] = [];
  for (const [language, group] of groupBy(pairs, (pair) => pair.new.ecosystem.language)) {
    const sides = { old: group.map((pair) => pair.old), new: group.map((pair) => pair.new) };
    const pins = { language, old: sides.old.map(toPin), new: sides.new.map(toPin) };
    const keep = (side: Side) => keepSet(sides[side], pins, side, context);
    versions.push({ language, old: await keep('old'), new: await keep('new') });
  }
  return versions;
}

export function pinned({ language, old, new: next }: Versions): PinnedVersions {
  const pins = ({ packages }: PackageSet) => packages.map(({ paths, documents, ...pin }) => pin);
  return { language, old: pins(old), new: pins(next) };
}

/** One side again, from the cache, the workspace or where it first came from. Undefined if it cannot be had as allowed. */
export async function restoreSet(
  pins: PinnedVersions,
  side: Side,
  context: FetchContext,
): Promise<PackageSet | undefined> {
  // Nothing of a JDK is kept, so the one on the PATH must know that release.
  for (const pin of pins[side]) if (isJdk(pin, pins.language)) await restorePackage(pin, pins.language, context);
  const kept = findKeptSet(pins, side, context);
  if (kept) return kept;
  try {
    const packages = await Promise.all(pins[side].map((pin) => restorePackage(pin, pins.language, context)));
    return packages.every((one) => one !== undefined) ? await keepSet(packages, pins, side, context) : undefined;
  } catch (error) {
    // A caller that may not download can do without the set, so a path that has gone since is no error either.
    const isGone = !context.mayDownload && error instanceof RulesealError && error.has('INPUT_NOT_FOUND');
    if (error instanceof DownloadNeeded || isGone) return undefined;
    throw error;
  }
}

/** Reads a package's files only if its version does not tell the two sides apart. */
export function isInstalled(pins: PinnedVersions, side: Side, context: PackageContext): boolean {
  return pins[side].every((pin, index) => {
    const installed = ecosystemFor(pin, pins.language).findInstalled(pin, context);
    if (!installed || (pin.types && pin.types.version !== installed.typesVersion)) return false;
    const other = pins[side === 'old' ? 'new' : 'old'][index];
    const versionTells = pin.version !== other?.version && ![pin.version, installed.version].includes(UNKNOWN_VERSION);
    return versionTells ? installed.version === pin.version : haveSameFiles(toPin(installed.read()), pin);
  });
}

/** Each folder of a Python distribution stands for all of it, so two values may well be one package. */
function keepOneOfEach(side: readonly Obtained[]): Obtained[] {
  return Array.from(
    groupBy(side, ({ ecosystem, name }) => `${ecosystem.form} ${name}`).values(),
    ([first, ...rest]) => {
      const other = rest.find((one) => !haveSameFiles(toPin(one), toPin(first)));
      if (other)
        fail('USAGE', `${first.spec} and ${other.spec} are both ${first.name}. Name one version for each side.`);
      return first;
    },
  );
}

function pairUp(news: Obtained[], olds: Obtained[], context: PackageContext): Record<Side, Obtained>[] {
  const partners = new Map<Obtained, Obtained>();
  for (const old of olds) {
    const free = news.filter((one) => one.ecosystem === old.ecosystem && !partners.has(one));
    const provided = new Set(old.provides);
    const partner =
      free.find(({ name }) => name === old.name) ??
      free.find((one) => one.provides?.some((name) => provided.has(name)));
    partners.set(partner ?? refuseUnpaired(old.spec ?? old.name), old);
  }
  return news.map((next) => {
    const old = partners.get(next) ?? readInstalled(next, context);
    const isSameRelease = old.version === next.version && old.origin !== 'path' && next.origin !== 'path';
    if (isSameRelease || (next.files.size > 0 && haveSameFiles(toPin(old), toPin(next)))) {
      const [what, fix] =
        old.origin === 'installed' ? ['what is installed', 'name the earlier one'] : [old.spec, 'an earlier one'];
      fail(
        'USAGE',
        `${next.spec} is the same version as ${what}. Name a later one with --upgrade, or ${fix} with --upgrade-from.`,
      );
    }
    return { old, new: next };
  });
}

function refuseUnpaired(value: string): never {
  return fail('USAGE', `--upgrade-from ${value} has no partner. Name the new version of that package with --upgrade.`);
}

function readInstalled(next: Obtained, context: PackageContext): Obtained {
  const { ecosystem, name } = next;
  const installed = ecosystem.findInstalled(next, context);
  if (installed) return { ...installed.read(), ecosystem };
  const cause = `${name} is not installed in ${ecosystem.installedIn}, so there is nothing to compare ${next.spec} with`;
  return fail(
    'PACKAGE_NOT_INSTALLED',
    `${cause}. Install the version that the code uses, or name it with --upgrade-from.`,
  );
}

function toPin({ name, version, spec, files, archiveHash, types }: Package): PinnedPackage {
  return {
    name,
    version,
    ...(spec && { spec }),
    ...(files.size > 0 && { hash: hashFiles(files) }),
    ...(archiveHash && { archive_hash: archiveHash }),
    ...(types && { types: { version: types.version, hash: hashFiles(types.files) } }),
  };
}

function haveSameFiles(a: PinnedPackage, b: PinnedPackage): boolean {
  return a.hash === b.hash && a.types?.hash === b.types?.hash && (a.hash !== undefined || a.version === b.version);
}

/** A pin is committed, so what it names meets the same checks as a value. */
async function restorePackage(pin: PinnedPackage, language: Language, context: FetchContext) {
  const ecosystem = ecosystemFor(pin, language);
  const installed = ecosystem.findInstalled(pin, context)?.read();
  if (installed && haveSameFiles(toPin(installed), pin)) return { ...installed, name: pin.name };
  // What was installed then has most often been published under that name and version.
  const value = pin.spec ?? ecosystem.spell(pin.name, pin.version);
  if (!pin.spec && (pin.version === UNKNOWN_VERSION || !ecosystem.accepts(value))) return undefined;
  const obtained = await prepare(value, context, pin)();
  if (haveSameFiles(toPin(obtained), pin)) return obtained;
  const fix = 'Put back the version that was compared, or compare again with `ruleseal run`';
  return fail('PACKAGE_HASH_MISMATCH', `the files of ${value} are not those that were pinned. ${fix}.`);
}
