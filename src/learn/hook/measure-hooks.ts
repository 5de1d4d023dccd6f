import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Rewrite, type RewriteInput, settleAll } from '../../agents/agent.js';
import { rewriteWithModel } from '../../agents/model/rewriting.js';
import { h16 } from '../../core/hash.js';
import { pick } from '../../core/json.js';
import type { Rule } from '../../core/rules/rule.js';
import { toolsAmong } from '../../core/rules/tool-calls.js';
import { plural } from '../../core/text.js';
import { type AgentSession, hasFailed, Waiting } from '../agent/session.js';
import { checkerOf, type DetectorCheck, toRule, wordingOf } from '../checks/detector.js';
import {
  excerpts,
  hasBegun,
  hasSeal,
  measureDetector,
  readMeasurement,
  runFolderOf,
  type SealedDetector,
  sealUnmeasured,
  workspaceOf,
} from '../checks/measure-detector.js';
import type { Trial } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import type { Transcripts } from '../transcripts/transcripts.js';
import { tallyOf } from './effect.js';
import { askedCommandsOf, blockedAdvice, exampleFaults, toHookPatterns, unblockedCalls } from './hook-faults.js';
import { storeCalls } from './past-calls.js';

/** How often a hook with a false hit is rewritten, beyond the rewrites that the gate asks for. */
const MOST_REWRITES = 2;

/** Measures each hook that is not sealed yet, on the calls in the transcripts. */
export async function measureHooks(
  agent: AgentSession,
  hooks: readonly Trial[],
  transcripts: Transcripts,
): Promise<void> {
  const { store } = agent;
  const trials = hooks
    .filter((trial) => trial.detector.wording !== undefined || renew(store, trial))
    .filter((trial) => !trial.detector.measured || !hasSeal(store, trial) || store.unfinished.has(trial.lesson.id));
  // A run keeps the calls that it began with, so that a transcript which grows does not outdate its verdicts.
  const fresh = trials.filter((trial) => !hasBegun(store, trial));
  const folder = join(store.dir, 'calls', h16(String(transcripts.allProjects), ...fresh.map(runFolderOf)).slice(0, 8));
  if (fresh.length > 0 && !existsSync(folder)) {
    const tools = toolsAmong(fresh.flatMap(({ detector }) => detector.patterns.flatMap(({ targets }) => targets)));
    store.progress(
      `Stored ${plural(await storeCalls(transcripts, tools, folder), 'past call')} of ${tools.join(', ')}`,
    );
  }
  await settleAll(trials.map((trial) => measureUntilItBlocks(agent, trial, folder)));
}

/** A detector that was measured on the whole text of calls is measured anew on their commands, if it is about those. */
function renew(store: LessonStore, trial: Trial): boolean {
  const { lesson, detector } = trial;
  const patterns = toHookPatterns(detector);
  if (unblockedCalls(patterns, lesson).length + exampleFaults(patterns, detector.examples).length > 0) return false;
  Object.assign(detector, { wording: wordingOf(trial), measured: undefined });
  const apply = store.command('apply', lesson.id, '--target', 'settings-hook');
  store.warn(
    'HOOK_MEASURED_AGAIN',
    `the hook of ${lesson.id} is measured again, on parsed calls. To use that, run: ${apply}`,
  );
  return true;
}

/**
 * A hook that matches its own advice, or passes the gate with a false hit, is rewritten and measured on the same calls.
 * If that fails, it only warns.
 */
async function measureUntilItBlocks(agent: AgentSession, first: Trial, folder: string): Promise<void> {
  const { store } = agent;
  const asked = askedCommandsOf(first);
  const faultsOf: DetectorCheck = ({ patterns }) => [
    ...unblockedCalls(patterns, first.lesson),
    ...blockedAdvice(patterns, asked),
  ];
  const mayRewrite = store.unfinished.delete(first.lesson.id) || !first.detector.measured;
  const { patterns } = toRule(first);
  const [why] = mayRewrite ? blockedAdvice(patterns, asked) : [];
  let trial = (why && (await rewrite(agent, first, { patterns, why, hits: [] }, faultsOf))) || first;
  for (let [earlier, rewrites] = [first, 0]; ; rewrites++) {
    await measureDetector(agent, trial, workspaceOf(store, earlier) ?? folder, faultsOf);
    const { warns_because } = trial.detector.measured ?? {};
    if (!warns_because || rewrites === MOST_REWRITES) return;
    const { rule, hits } = readMeasurement(store, trial);
    if (!hits.some(({ verdict }) => verdict === 'FALSE_POSITIVE')) return;
    const next = await rewrite(agent, trial, { patterns: rule.patterns, why: warns_because, hits }, faultsOf);
    if (!next) return;
    [earlier, trial] = [trial, next];
  }
}

/** Gives the proposal a new detector. Undefined if the agent has none that is right. */
async function rewrite(
  { store, asker }: AgentSession,
  trial: Trial,
  { patterns, why, hits }: Pick<RewriteInput, 'why' | 'hits'> & Pick<Rule, 'patterns'>,
  faultsOf: DetectorCheck,
): Promise<Trial | undefined> {
  const { lesson, proposal, detector } = trial;
  const rule = { ...toRule(trial), patterns, examples: detector.examples };
  const reason = `A hook must be right on every call, and ${why}.`;
  const input = { rule, hits: excerpts(rule, hits), why: reason, missed: [], triedDetectors: [] };
  const context = { checkRule: checkerOf(trial, hits, faultsOf) };
  const answer = await rewriteWithModel(input, asker, context).catch((error): Rewrite => {
    if (!hasFailed(error)) throw error;
    store.unfinished.add(lesson.id);
    store.isIncomplete = true;
    return { reason: error.problems[0]?.message ?? '' };
  });
  if (!answer) throw new Waiting();
  if (!answer.rule)
    return void store.warn(
      'NOT_REWRITTEN',
      `the hook of ${lesson.id} was not rewritten, and would only warn: ${answer.reason}`,
    );
  const { match = [], no_match = [] } = answer.rule.examples ?? {};
  proposal.detector = {
    ...pick(detector, 'description', 'evidence', 'wording'),
    patterns: answer.rule.patterns.map(({ pattern, target_tools = [] }) => ({ pattern, targets: target_tools })),
    examples: { match, no_match },
  };
  return { ...trial, detector: proposal.detector };
}

/**
 * The files that go into the project. A measured manifest quotes its false hits, which are past calls. So a rule that has
 * any is sealed again without a measurement, and with only their count.
 */
export async function sealForSharing(
  store: LessonStore,
  trial: Trial,
  { rule, files }: SealedDetector,
): Promise<SealedDetector['files']> {
  const past_calls = tallyOf(rule);
  return past_calls?.false_positive ? sealUnmeasured(store, trial, { patterns: rule.patterns, past_calls }) : files;
}
