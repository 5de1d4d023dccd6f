import type { Usage } from '../../agents/agent.js';
import { DEFAULT_ARTIFACTS, FILES } from '../../core/artifact-names.js';
import { fail } from '../../core/problems.js';
import { evidenceMapIfReadable } from '../../run/draft.js';
import { inspect } from '../../run/inspect.js';
import type { DerivedPhase } from '../../run/phase.js';
import { placeOfFolder } from '../../run/place.js';
import { readReport } from '../../run/report.js';
import { placeOfConfig } from '../../run/run-view.js';
import { warnOfReport } from '../../run/summaries.js';
import { admit } from '../../run/trust.js';
import type { CommonOptions } from '../../store/environment.js';
import { readKey } from '../../store/keys.js';
import { configure, type RunSettings } from '../configure.js';
import { isEmptyForHost } from '../host.js';
import { advance } from '../machine.js';
import { changeRun, type Run, syncPolicy } from '../run.js';
import { type AgentFactory, type RunAgent, withAgent } from '../run-agent.js';
import { readStatus } from '../run-status.js';
import { save } from '../save.js';
import type { StatusResult } from '../status-note.js';
import type { RulesFor } from '../steps/first-reading.js';
import type { FetchSettings } from '../steps/read-sources.js';

export interface RunOptions extends CommonOptions, RunSettings, FetchSettings {
  /** Resumes that run. Without it, the run lives in `artifactsDir`. */
  runConfig?: string | undefined;
  /** `artifacts` by default. */
  artifactsDir?: string | undefined;
  /** Reads the sources and measures the code again, also if the run is sealed. */
  remeasure?: boolean | undefined;
  /** The path of an Ed25519 private key in PEM form, to sign the seal with. */
  key?: string | undefined;
}

export interface RunResult extends StatusResult {
  /** Set for an agent that is paid by the token. */
  usage: Usage | null;
  /** Set once sealed. */
  manifest: string | null;
  /** What the agent did not turn into rules. The evidence map has the details. */
  left_out: { unread_lines: number; rejected_candidates: number; evidence_map: string } | null;
}

/** Goes from sources to a sealed manifest, or as far as it can. The same call resumes it. */
export function run(options: RunOptions): Promise<RunResult> {
  return runWith(options);
}

/** `factory` makes the agent, in place of the one that the config names. `rulesFor` gives the rules, in place of a reading. */
export async function runWith(options: RunOptions, factory?: AgentFactory, rulesFor?: RulesFor): Promise<RunResult> {
  const { runConfig, artifactsDir = DEFAULT_ARTIFACTS, remeasure = false } = options;
  if (runConfig !== undefined && options.artifactsDir !== undefined) {
    fail('USAGE', 'the run config says where its artifacts are. Give --run-config or --artifacts-dir, not both.');
  }
  const key = readKey(options.key, 'private', options.cwd);
  const place =
    runConfig === undefined ? placeOfFolder(artifactsDir, options) : placeOfConfig({ ...options, runConfig });
  admit(place, 'artifacts_path', place.dir, runConfig === undefined);
  return changeRun(place, options, async (opened) => {
    configure(opened, options, artifactsDir);
    opened.holdsRulesBack = true;
    const manifest = opened.state.phase === 'SEALED' ? opened.artifacts.read(FILES.manifest) : undefined;
    opened.lastSealed = manifest && { manifest, isRemeasured: remeasure };
    if (opened.state.phase !== 'SEALED' && opened.policy.enabled) opened.workspace();
    syncPolicy(opened);
    if (!opened.state.phase) save(opened, { message: 'the run began' });
    const work = (agent: () => Promise<RunAgent>) => advance(opened, { ...options, remeasure, key, agent, rulesFor });
    const { value: reached, usage } = await withAgent(opened, options, work, factory);
    return { ...(await resultOf(opened, reached)), usage };
  });
}

async function resultOf(opened: Run, reached: DerivedPhase | undefined): Promise<Omit<RunResult, 'usage'>> {
  const status = readStatus(opened, reached);
  const isSealed = status.phase === 'SEALED';
  if (status.rules.length > 0) warnOfReport(opened, inspect(() => readReport(opened)).value);
  const map = evidenceMapIfReadable(opened);
  const left_out = map && {
    unread_lines: map.entries
      .flatMap(({ unread_lines }) => unread_lines)
      .reduce((sum, [first, last]) => sum + last - first + 1, 0),
    rejected_candidates: map.entries.flatMap(({ rejected_candidates }) => rejected_candidates).length,
    evidence_map: opened.pathOf(FILES.evidenceMap),
  };
  const ok =
    isSealed && !isEmptyForHost(opened) && status.sources.every(({ fetch_status }) => fetch_status === 'success');
  return { ...status, ok, manifest: isSealed ? opened.pathOf(FILES.manifest) : null, left_out: left_out ?? null };
}
