import { join } from 'node:path';
import type { CommonOptions } from '../core/api.js';
import { FILES } from '../core/artifact-names.js';
import { decodeText } from '../core/decode.js';
import { type Policy, policyOf } from '../core/gate/policy.js';
import { digest } from '../core/hash.js';
import type { LedgerEvent } from '../core/ledger/events.js';
import { Ledger, RESTORE_LEDGER } from '../core/ledger/ledger.js';
import { parseJson } from '../core/parse-json.js';
import { fail, RulesealError, type Warning } from '../core/problems.js';
import { parseConfig, type RunConfig, scanSettingsOf } from '../core/run-config.js';
import { type RunState, runStateSchema } from '../core/run-state.js';
import { openTree, type Tree } from '../scan/walk.js';
import { Artifacts } from '../store/artifacts.js';
import { now } from '../store/environment.js';
import { readIfPresent } from '../store/files.js';
import { shown } from '../store/paths.js';
import { commandOn, locate, type Place, pathIn } from './place.js';

/** One run, opened: its config, state, ledger and files. Nothing reaches the disk before `save`. */
export class Run {
  readonly place: Place;
  readonly artifacts: Artifacts;
  readonly ledger: Ledger;
  readonly warnings: Warning[] = [];
  readonly progress: NonNullable<CommonOptions['onProgress']>;
  state: RunState;
  /** Empty when there is no config file; the ledger's policy then stands. */
  config: RunConfig = {};
  configText: string | undefined;
  configWasEdited = false;
  /** The hash of the rules input that the manifest was written from. */
  acceptedInput: string | undefined;
  /** Fails if this process no longer holds the lock. */
  confirmLock = () => {};

  constructor(place: Place, options: CommonOptions) {
    this.place = place;
    this.progress = options.onProgress ?? (() => {});
    this.artifacts = new Artifacts(place.dir);
    const configFile = readIfPresent(place.configPath);
    if (configFile) this.useConfig(decodeText(configFile));
    this.#refuseSecondConfig();
    this.state = this.#readState();
    this.acceptedInput = this.state.ruleseal?.rules_input_hash;
    this.ledger = this.#readLedger();
  }

  get policy(): Policy {
    const recorded = this.configText === undefined ? this.ledger.last('policy')?.policy : undefined;
    return recorded ?? policyOf(this.config.precision_gate);
  }

  get id(): string {
    return this.config.run_id ?? this.state.run_id ?? 'unknown';
  }

  get isProduction(): boolean {
    return this.config.source_policy_mode === 'production';
  }

  get hasOwnConfig(): boolean {
    return this.place.configPath === join(this.place.dir, FILES.config);
  }

  get workspacePath(): string {
    return this.locate(this.config.workspace_path ?? 'workspace');
  }

  useConfig(text: string): void {
    const where = shown(this.place, this.place.configPath);
    this.config = parseConfig(parseJson(text, where), where);
    this.configText = text;
  }

  locate(path: string): string {
    return locate(this.place, this.config, path);
  }

  workspace(path = this.workspacePath): Tree {
    const fix = 'Check the path; a relative workspace_path resolves against the working directory.';
    const tree = openTree(path, this.place.dir, scanSettingsOf(this.config), fix);
    if (tree.artifacts === '') {
      fail(
        'CONFIG_INVALID',
        `the artifacts directory is the workspace itself, ${path}. Give the artifacts a folder of their own.`,
      );
    }
    return tree;
  }

  record(event: LedgerEvent | undefined): void {
    if (event) this.ledger.append(event, now());
  }

  warn(code: string, message: string): void {
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  }

  pathOf(name: string): string {
    return pathIn(this.place, name);
  }

  command(name: string, ...args: (string | number)[]): string {
    return commandOn(this.place, name, args);
  }

  #refuseSecondConfig(): void {
    const own = this.hasOwnConfig ? undefined : this.artifacts.readJson(FILES.config);
    if (own === undefined) return;
    const gateOf = (config: RunConfig) => digest(config.precision_gate ?? {});
    if (gateOf(parseConfig(own, FILES.config)) === gateOf(this.config)) return;
    const cause = `precision_gate in ${shown(this.place, this.place.configPath)} differs from the run's own, in ${this.pathOf(FILES.config)}`;
    fail('CONFIG_MISMATCH', `${cause}. Pass that file as --run-config.`);
  }

  #readState(): RunState {
    const fix = 'Restore it from version control, or delete it if no orchestrator keeps its own state there.';
    try {
      const state = this.artifacts.readShape(FILES.state, runStateSchema, 'STATE_CORRUPT', fix);
      // The file itself, not the parsed copy, so that the host's keys keep their order.
      return state ? (this.artifacts.readJson(FILES.state) as RunState) : {};
    } catch (error) {
      const [first] = error instanceof RulesealError ? error.problems : [];
      if (first?.code === 'JSON_PARSE') fail('STATE_CORRUPT', `${first.message} ${fix}`, error);
      throw error;
    }
  }

  #readLedger(): Ledger {
    const ledger = Ledger.parse(decodeText(this.artifacts.read(FILES.ledger) ?? Buffer.alloc(0)));
    const head = this.state.ruleseal?.ledger_head;
    const isOurs = (name: string) => this.artifacts.read(name)?.includes('"schema_version"');
    if (ledger.length === 0 && (head || isOurs(FILES.sourceIndex) || this.artifacts.read(FILES.seal))) {
      fail(
        'LEDGER_MISSING',
        `${this.pathOf(FILES.ledger)} is missing or empty, though this run has begun. ${RESTORE_LEDGER}`,
      );
    }
    if (head && !ledger.has(head)) {
      fail(
        'LEDGER_CORRUPT',
        `${FILES.ledger} was cut short or replaced: it lacks the entry that ${FILES.state} saw last. ${RESTORE_LEDGER}`,
      );
    }
    return ledger;
  }
}
