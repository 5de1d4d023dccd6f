import { join, resolve } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { type Policy, policyOf } from '../core/gate/policy.js';
import { digest } from '../core/hash.js';
import { isObject } from '../core/json.js';
import { Ledger, RESTORE_LEDGER, type ReadonlyLedger } from '../core/ledger/ledger.js';
import { once } from '../core/maps.js';
import { blameBadJson, parseJson } from '../core/parse-json.js';
import { type ErrorCode, fail, type Warning } from '../core/problems.js';
import { parseConfig, type RunConfig, scanSettingsOf } from '../core/run-config.js';
import { type RunState, runStateSchema } from '../core/run-state.js';
import { FORMAT_VERSION, refuseNewerFormat, VOUCHING_FORMAT } from '../core/shape.js';
import { keepFolders, openTree, type Tree } from '../scan/walk.js';
import { Artifacts, type ReadonlyArtifacts } from '../store/artifacts.js';
import { decodeText } from '../store/decode.js';
import type { CommonOptions } from '../store/environment.js';
import { parseJsonBytes, readIfPresent, readRequired } from '../store/files.js';
import { withLock } from '../store/lock.js';
import { shown } from '../store/paths.js';
import { finishInterruptedCommit, hasInterruptedCommit } from '../store/transaction.js';
import { refuseMergeConflict } from './conflicts.js';
import { type ConfigOptions, commandOn, locate, type Place, pathIn, placeAround } from './place.js';
import { admit, type PathSetting } from './trust.js';

type ViewClass<View> = new (place: Place, options: CommonOptions) => View;

/** A stored run, opened for reading: its config, state, ledger and files. It has no way to change them. */
export class RunView {
  readonly place: Place;
  readonly artifacts: ReadonlyArtifacts;
  readonly ledger: ReadonlyLedger;
  readonly state: RunState;
  /** Empty when there is no config file; the ledger's policy then applies. */
  readonly config: RunConfig;
  readonly configText: string | undefined;
  /** The hash of the rules input that the manifest was written from. */
  readonly acceptedInput: string | undefined;
  readonly warnings: Warning[] = [];
  /** The absolute paths that the user has given to this command, by the setting that they stand for. */
  readonly named: Partial<Record<PathSetting, readonly string[]>> = {};
  /** Set by a command that judges: it goes by today's gate, whatever seal the run has. */
  isJudgedAnew = false;
  /** The workspace as this command first walked it. The check before a seal must see it anew, and calls `workspace`. */
  readonly measuredTree = once(() => keepFolders(this.workspace()));
  readonly progress: NonNullable<CommonOptions['onProgress']>;

  /** Takes no lock, so it works on a read-only copy, unless a commit was cut off and has to be finished first. */
  static async open<View>(this: ViewClass<View>, place: Place, options: CommonOptions): Promise<View> {
    const read = async () => {
      if (hasInterruptedCommit(place.dir)) await withLock(place.dir, options, () => finishInterruptedCommit(place.dir));
      return new this(place, options);
    };
    // Another process may begin its first commit while we read, and the ledger then seems to be missing.
    return read().catch(read);
  }

  constructor(place: Place, options: CommonOptions) {
    this.place = place;
    this.progress = options.onProgress ?? (() => {});
    this.artifacts = new Artifacts(place.dir);
    refuseMergeConflict(this.artifacts, shown(place, place.dir));
    const configFile = readIfPresent(place.configPath);
    this.configText = configFile && decodeText(configFile);
    this.config = this.configText === undefined ? {} : this.parseConfigText(this.configText);
    this.#refuseSecondConfig();
    this.state = this.#readState();
    this.acceptedInput = this.state.ruleseal?.rules_input_hash;
    this.ledger = this.#readLedger();
  }

  get policy(): Policy {
    const recorded = this.configText === undefined ? this.ledger.last('policy')?.policy : undefined;
    const beganInFormat1 = this.ledger.entries[0]?.schema_version === FORMAT_VERSION;
    return recorded ?? policyOf(this.config.precision_gate, beganInFormat1 ? null : undefined);
  }

  /**
   * Whether the run stands as an earlier release sealed it, when a name that resolved made a hit of any rule true. Such a
   * seal is verified as it was made. Any further work on the run ends that.
   */
  get trustsNamesAlone(): boolean {
    const { head } = this.ledger;
    return !this.isJudgedAnew && head?.type === 'seal' && head.schema_version < VOUCHING_FORMAT;
  }

  /** Whether the config is the JADE orchestrator's. */
  get isHosted(): boolean {
    return (this.config.baseline_path ?? null) !== null;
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

  protected parseConfigText(text: string): RunConfig {
    const where = shown(this.place, this.place.configPath);
    return parseConfig(parseJson(text, where), where);
  }

  locate(path: string): string {
    return locate(this.place, this.config, path);
  }

  /** For a path that is about to be read. */
  admit(setting: PathSetting, path: string): string {
    return admit(this.place, setting, path, this.named[setting]?.includes(path));
  }

  workspace(path = this.admit('workspace_path', this.workspacePath)): Tree {
    const fix = 'Check the path; a relative workspace_path resolves against the working directory.';
    const tree = openTree(path, this.place.dir, scanSettingsOf(this.config), fix);
    if (tree.artifacts === '') {
      fail(
        'CONFIG_INVALID',
        `the artifacts directory is the workspace itself, ${path}. Give the artifacts a folder of their own.`,
      );
    }
    return this.isHosted ? { ...tree, scanner: 'host' } : tree;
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
    const fix = 'Restore it from version control, or delete it if no other program keeps its own state there.';
    const stored = blameBadJson('STATE_CORRUPT', fix, () => this.artifacts.readJson(FILES.state));
    if (isObject(stored)) refuseNewerFormat(stored.ruleseal, FILES.state);
    const state = this.artifacts.readShape(FILES.state, runStateSchema, 'STATE_CORRUPT', fix);
    // The file itself, not the parsed copy, so that the host's keys keep their order.
    return state ? (stored as RunState) : {};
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

export function placeOfConfig(options: ConfigOptions, missing: ErrorCode = 'INPUT_NOT_FOUND'): Place {
  const { cwd = '.', runConfig } = options;
  const content = readRequired(resolve(cwd, runConfig), 'run config', missing);
  const place = placeAround(options, parseConfig(parseJsonBytes(content, runConfig), runConfig).artifacts_path);
  admit(place, 'artifacts_path', place.dir);
  return place;
}
