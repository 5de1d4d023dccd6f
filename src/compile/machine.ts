import type { KeyObject } from 'node:crypto';
import { FILES } from '../core/artifact-names.js';
import { isForModel } from '../core/evidence/entry.js';
import { entriesOf } from '../core/evidence/evidence-map.js';
import { toJsonText } from '../core/json.js';
import { blockedRules } from '../core/precision/report.js';
import { failOn } from '../core/problems.js';
import { foldReport } from '../core/rules/manifest.js';
import type { Halt, Phase } from '../core/run-state.js';
import type { Statement } from '../core/seal/statement.js';
import { plural } from '../core/text.js';
import { mustReadOn, readEvidenceMap, unreadProblems, warnOfUnread } from '../run/coverage.js';
import { hasNewRulesInput, readDraft, type StoredDraft } from '../run/draft.js';
import { tamperingIn } from '../run/inspect.js';
import type { DerivedPhase } from '../run/phase.js';
import { blockers } from '../run/report.js';
import { Sampler } from '../run/sampler.js';
import { sourceEntries, wasRead } from '../run/sources.js';
import { inspectSeal } from '../seal/index.js';
import { isFolder } from '../store/paths.js';
import { askForRules, askForVerdicts, askToMendRules, isOurInstructions } from './handoff.js';
import { type Run, warnOfSettings } from './run.js';
import type { RunAgent } from './run-agent.js';
import { save } from './save.js';
import { restoreVersions } from './steps/compare-versions.js';
import { extractRules } from './steps/extract.js';
import { builtinReader, type RulesFor, readerOfGivenRules } from './steps/first-reading.js';
import { makeSeal } from './steps/make-seal.js';
import { sampleAndJudge } from './steps/measure.js';
import { type FetchSettings, syncSources, warnOfChangedSources } from './steps/read-sources.js';
import { newEntriesFor, readUnread } from './steps/read-unread.js';
import { dropIdleDocuments } from './steps/record-sources.js';
import { rewriteRules } from './steps/rewrite.js';
import { dropStaleActions, recordWrongEdits, storeReport } from './steps/store-report.js';
import { applyPlan, planRules, type RulesToWrite, readRulesInput, stageManifest } from './steps/write-rules.js';

export interface AdvanceOptions extends FetchSettings {
  agent(): Promise<RunAgent>;
  /** For a caller that has all the rules already. It takes the place of `builtin`'s reading. */
  rulesFor: RulesFor | undefined;
  remeasure: boolean;
  key: KeyObject | undefined;
}

/** What a step did. With `stop`, the run cannot go on by itself. */
interface Outcome {
  message: string;
  stop?: Halt | 'BLOCKED';
  seal?: Statement;
}

/**
 * The transitions. Each step looks at what is stored and does only what is missing or outdated, so resuming is
 * running them all again, and a changed input needs no rule of its own.
 */
const TRANSITIONS: { to: Phase; step(run: Run, options: AdvanceOptions): Promise<Outcome> }[] = [
  { to: 'SOURCES_READY', step: gatherSources },
  { to: 'MANIFEST_READY', step: writeRules },
  { to: 'PRECISION_GATE_READY', step: measureRules },
  { to: 'SEALED', step: sealRules },
];

/** Takes the run as far as it can go, and says where that is. */
export async function advance(run: Run, options: AdvanceOptions): Promise<DerivedPhase | undefined> {
  const held = options.remeasure ? undefined : await sealThatStays(run, options);
  if (held) {
    run.progress('The run is sealed already. To measure the code again, pass --remeasure');
    await restoreVersions(run);
    return save(run, { message: 'sealed', halt: null, seal: options.key ? await makeSeal(run, options.key) : held });
  }
  let reached: DerivedPhase | undefined;
  for (const { to, step } of TRANSITIONS) {
    const { stop, ...note } = await step(run, options);
    // An agent needs its instructions until the writer has accepted what it wrote.
    const waiting = to === 'SOURCES_READY' && !run.lastSealed && isOurInstructions(run) ? 'AWAITING_AGENT' : undefined;
    const halt = stop === 'BLOCKED' || to === 'SEALED' ? null : (stop ?? waiting);
    reached = save(run, { ...note, ...(halt !== undefined && { halt }) });
    if (stop) return reached;
  }
  (await options.agent()).handoff.remove();
  return reached;
}

/** A stale seal is replaced, but a tampered one stops the run: going on would seal the edit. */
async function sealThatStays(run: Run, options: AdvanceOptions): Promise<Statement | undefined> {
  const seal = inspectSeal(run);
  failOn(tamperingIn(seal));
  if (!seal.value || hasNewRulesInput(run)) return undefined;
  await syncSources(run, 'missing', options);
  if (run.artifacts.changed.includes(FILES.sourceIndex)) return undefined;
  const map = readEvidenceMap(run);
  if (map && entriesOf(map).some(isForModel) && newEntriesFor(run, await options.agent(), map).length > 0) {
    // Nothing is wrong with the sealed rules, so `check` goes on applying them while the rest is read.
    if (run.lastSealed) run.lastSealed.isRemeasured = true;
    return undefined;
  }
  await warnOfChangedSources(run, options);
  warnOfUnread(run);
  return seal.value;
}

async function gatherSources(run: Run, options: AdvanceOptions): Promise<Outcome> {
  await syncSources(run, options.remeasure ? 'all' : 'local', options);
  const entries = sourceEntries(run);
  const read = entries.filter(wasRead).length;
  if (read === 0) return { message: 'no source could be read', stop: 'AWAITING_SOURCE_INPUT' };
  return { message: `read ${read} of ${plural(entries.length, 'source')}` };
}

/** `builtin` reads first, and the run's agent gets the entries that are left. */
async function writeRules(run: Run, options: AdvanceOptions): Promise<Outcome> {
  const agent = await options.agent();
  const reader = options.rulesFor
    ? readerOfGivenRules(agent.nameFor('extract'), options.rulesFor)
    : builtinReader(run, isFolder(run.workspacePath));
  const outdated = await extractRules(run, reader, options.remeasure && agent.addsToGivenRules);
  if (outdated.length > 0 && agent.mendsCitations) {
    askToMendRules(run, agent.handoff, outdated);
    return { message: 'waiting for rules', stop: 'AWAITING_AGENT' };
  }
  let reading = await readUnread(run, agent, rulesInputOf(run));
  // If the run has to pause for entries that the answers left unread, a handoff gets its tasks for those now.
  if (reading.hasRead && mustReadOn(run, reading.plan.evidenceMap))
    reading = await readUnread(run, agent, rulesInputOf(run));
  const { plan, isWaiting } = reading;
  if (!isWaiting && !mustReadOn(run, plan.evidenceMap))
    return { message: `accepted ${plural(acceptRules(run, plan).rules.length, 'rule')}` };
  // A host waits for a manifest that is missing, and fails on one that is empty.
  if (plan.rules.length > 0 || run.ledger.last('rules')) acceptRules(run, plan);
  else run.artifacts.write(FILES.evidenceMap, toJsonText(plan.evidenceMap));
  if (plan.rules.length === 0 && agent.optionalWork === 'none')
    run.warn(
      'NOTHING_READ',
      'the builtin agent found no rule in the structure of the sources, so the reading is handed off.',
    );
  askForRules(run, agent.handoff, plan.evidenceMap);
  return { message: 'waiting for unread entries', stop: 'AWAITING_AGENT' };
}

function rulesInputOf(run: Run): RulesToWrite {
  const input = readRulesInput(run);
  if (!input) throw new Error('there is no rules input');
  return input;
}

/** Writes the manifest from the rules input. */
function acceptRules(run: Run, plan = planRules(run, rulesInputOf(run))): StoredDraft {
  const { wasCurrent, ...stored } = applyPlan(run, plan);
  if (!wasCurrent) stageManifest(run, stored.draft);
  dropStaleActions(run);
  return readDraft(run);
}

/** Each rewrite spends a revision, so the loop ends: a rule passes, or comes to a person. */
async function measureRules(run: Run, options: AdvanceOptions): Promise<Outcome> {
  if (!run.policy.enabled) return { message: 'the gate is off' };
  warnOfSettings(run);
  const agent = await options.agent();
  const sampler = new Sampler(run, { lookAhead: true });
  for (let stored = readDraft(run); ; stored = acceptRules(run)) {
    const { waiting, ...scored } = await sampleAndJudge(run, stored, agent, sampler, !options.remeasure);
    const { report, inputs } = scored;
    if (waiting.length === 0 || blockedRules(report).length > 0 || run.artifacts.read(FILES.report))
      storeReport(run, scored);
    else recordWrongEdits(run, scored);
    stageManifest(run, waiting.length === 0 ? foldReport(stored.draft, report, inputs) : stored.draft);
    const rewrites = await rewriteRules(run, agent, scored);
    if (rewrites.rewritten > 0) continue;
    if (askForVerdicts(run, agent.handoff, waiting, rewrites.waiting, rewrites.mending))
      return { message: 'waiting for verdicts or rewrites', stop: 'AWAITING_AGENT' };
    const blocked = blockers(run, report).length;
    return blocked > 0
      ? { message: `${plural(blocked, 'rule')} blocked`, stop: 'BLOCKED' }
      : { message: `scored ${plural(inputs.length, 'rule')}` };
  }
}

async function sealRules(run: Run, options: AdvanceOptions): Promise<Outcome> {
  run.progress('Checking everything again before sealing');
  failOn(unreadProblems(run));
  warnOfUnread(run);
  dropIdleDocuments(run);
  return { message: options.key ? 'sealed and signed' : 'sealed', seal: await makeSeal(run, options.key) };
}
