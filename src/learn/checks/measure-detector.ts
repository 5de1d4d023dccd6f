import { existsSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Agent, AgentContext } from '../../agents/agent.js';
import { modelAgent } from '../../agents/model/agent.js';
import { type RunResult, run, runWith } from '../../compile/index.js';
import { FILES } from '../../core/artifact-names.js';
import { digest } from '../../core/hash.js';
import { fail, problem } from '../../core/problems.js';
import { extensionsOf, ruleSchema, type WrittenPattern } from '../../core/rules/rule.js';
import { shellWord } from '../../core/text.js';
import { type ApplicableRule, openManifest } from '../../seal/index.js';
import { readRequired } from '../../store/files.js';
import { Waiting } from '../agent/model.js';
import type { AgentSession } from '../agent/session.js';
import type { DetectorScore } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { citedEvidenceOf, detectorToRule, type Trial } from './detector.js';

/** Each detector has an ordinary run, on which `review`, `override`, `report` and `verify` work. Relative to the store. */
export function runFolderOf({ lesson, detector }: Pick<Trial, 'lesson' | 'detector'>): string {
  return `runs/${lesson.id}-${digest([detector.description, detector.patterns, detector.evidence]).slice(0, 8)}`;
}

export function runConfigOf(store: LessonStore, trial: Pick<Trial, 'lesson' | 'detector'>): string {
  return store.shown(join(store.dir, runFolderOf(trial), FILES.config));
}

export function hasBegun(store: LessonStore, trial: Trial): boolean {
  return existsSync(join(store.dir, runFolderOf(trial), FILES.config));
}

export function hasSeal(store: LessonStore, trial: Trial): boolean {
  return existsSync(join(store.dir, runFolderOf(trial), FILES.seal));
}

/**
 * Measures a detector with the same sampler, gate and seal as a guide's rules. `workspace` is needed only to begin.
 * `faultsOf` checks that a rewrite still finds what the first detector had to find.
 */
export async function measureDetector(
  agent: AgentSession,
  trial: Trial,
  workspace: string,
  faultsOf: (patterns: readonly WrittenPattern[]) => string[],
): Promise<void> {
  const { store } = agent;
  const cited = citedEvidenceOf(trial.lesson);
  if (!cited) throw new Error(`${trial.lesson.id} has no evidence`);
  const beginning = !hasBegun(store, trial) && {
    sources: [store.storedSource(cited.source_hash)],
    workspace: relative(store.dir, workspace),
    agent: 'handoff' as const,
  };
  store.progress(`Measuring the detector of ${trial.lesson.id}`);
  const result = await runWith({ cwd: store.dir, artifactsDir: runFolderOf(trial), ...beginning }, async (context) =>
    agentFor(trial, agent, context, faultsOf),
  );
  if (result.needs === 'agent' && agent.hasOpenTasks) throw new Waiting();
  const unchecked = `no hit with a known answer has checked the judge of ${trial.lesson.id}. To read its verdicts: ruleseal report --run-config ${shellWord(runConfigOf(store, trial))}`;
  for (const { code, message } of result.warnings)
    if (code !== 'NO_FILES') store.warn(code, code === 'JUDGE_UNCHECKED' ? unchecked : message);
  trial.detector.measured = measuredOf(store, trial, result);
}

export interface SealedDetector {
  rule: ApplicableRule;
  /** The manifest and its seal, by name. */
  files: Record<string, string>;
}

/** Undefined while the gate blocks. A run that a person has settled since is sealed here, which takes no model. */
export async function openSealed(store: LessonStore, trial: Trial): Promise<SealedDetector | undefined> {
  const folder = join(store.dir, runFolderOf(trial));
  if (!hasBegun(store, trial)) {
    const cause = `${store.shown(folder)}, the measurement of ${trial.lesson.id}, is gone`;
    fail('INPUT_NOT_FOUND', `${cause}. Restore it; for a hook, learn corrections measures it again.`);
  }
  const result = await run({ cwd: store.dir, artifactsDir: runFolderOf(trial) });
  if (result.rules.length > 0) trial.detector.measured = measuredOf(store, trial, result);
  if (result.phase !== 'SEALED') return undefined;
  const manifest = join(folder, FILES.manifest);
  const [rule] = openManifest(manifest, store.shown(manifest), false).rules;
  const files = [FILES.manifest, FILES.seal].map((name) => [
    name,
    readRequired(join(folder, name), 'sealed file').toString(),
  ]);
  // A checkout that changed their line ends would break the seal.
  return rule && { rule, files: { ...Object.fromEntries(files), '.gitattributes': '* -text\n' } };
}

function measuredOf(store: LessonStore, trial: Trial, { rules: [rule] }: RunResult): DetectorScore {
  if (!rule || rule.status === 'NOT_MEASURED') {
    const cause = `the detector of ${trial.lesson.id} could not be measured`;
    fail('GATE_BLOCKED', `${cause}. See: ruleseal status --run-config ${runConfigOf(store, trial)}`);
  }
  const { status, hits, judged, precision, wilson_95 } = rule;
  const manifest = join(store.dir, runFolderOf(trial), FILES.manifest);
  const patterns = openManifest(manifest, store.shown(manifest), true).rules.flatMap((one) =>
    one.patterns.map(({ pattern }) => pattern),
  );
  return { patterns, status, hits, judged, precision, wilson_95 };
}

/** The reading is done, so this agent gives the detector as its rule, and is the model only to judge and rewrite. */
function agentFor(
  trial: Trial,
  agent: AgentSession,
  context: AgentContext,
  faultsOf: (patterns: readonly WrittenPattern[]) => string[],
): Agent {
  const stored = new Set<string>();
  const checkRule: AgentContext['checkRule'] = (given) => {
    const problems = context.checkRule(given);
    if (problems.length > 0) return problems;
    const { patterns } = ruleSchema.parse(given);
    const isWider = patterns.flatMap(extensionsOf).some((extension) => !stored.has(extension));
    const faults = [...(isWider ? ['it must keep to the extensions or tools that it had'] : []), ...faultsOf(patterns)];
    return faults.map((fault) => problem('EXAMPLE_FAILED', `${fault}.`));
  };
  const model = modelAgent(agent.name, agent.transport, { ...context, checkRule });
  return {
    ...model,
    answer: async (task) => {
      if (task.kind === 'rewrite')
        for (const extension of task.input.rule.patterns.flatMap(extensionsOf)) stored.add(extension);
      if (task.kind !== 'extract') return model.answer(task);
      return {
        rules: task.input.sources.map((source) => detectorToRule(trial, source)),
        rejected_candidates: [],
        unread: [],
      };
    },
  };
}
