import { existsSync, rmSync } from 'node:fs';
import { basename, extname, join, relative } from 'node:path';
import type { Agent, AgentContext, HitToJudge } from '../../agents/agent.js';
import { modelAgent } from '../../agents/model/agent.js';
import { type RunResult, run, runWith, UNSPECIFIED } from '../../compile/index.js';
import { FILES } from '../../core/artifact-names.js';
import type { Source } from '../../core/evidence/source.js';
import { RECOMMENDED_GATE } from '../../core/gate/policy.js';
import { digest, h16, sha256 } from '../../core/hash.js';
import { type JsonObject, objectOf, objectsOf, toJsonText } from '../../core/json.js';
import { type JudgedHit, judgedHitsOf } from '../../core/precision/score.js';
import { fail } from '../../core/problems.js';
import type { Rule } from '../../core/rules/rule.js';
import { normaliseGlobs } from '../../core/rules/targets.js';
import { callsExtensionOf } from '../../core/rules/tool-calls.js';
import type { RunConfig } from '../../core/run-config.js';
import { RESOLVER_FORMAT } from '../../core/shape.js';
import { clip, shellWord } from '../../core/text.js';
import { listParts, listRuleTargets } from '../../detect/table.js';
import { readDraft } from '../../run/draft.js';
import { placeOfFolder } from '../../run/place.js';
import { scoreStored } from '../../run/report.js';
import { RunView } from '../../run/run-view.js';
import { type ApplicableRule, openManifest } from '../../run/stored-seal.js';
import { makeFolder, readRequired, writeIfChanged } from '../../store/files.js';
import { withSlashes } from '../../store/paths.js';
import { type AgentSession, Waiting } from '../agent/session.js';
import { caughtText } from '../hook/caught-text.js';
import { whyOnlyWarns } from '../hook/effect.js';
import type { DetectorScore, Lesson, Trial } from '../lessons/lesson.js';
import type { LessonStore } from '../lessons/store.js';
import { checkerOf, citedBy, type DetectorCheck, isHook, toRule, toSealedRule } from './detector.js';
import { shortQuote, toStoredText } from './evidence.js';

/** As many hits as one task holds. A detector that is right then passes in one round. */
const FIRST_SAMPLE = 20;
/** A written file is sampled whole, since the match can be anywhere in it. The calls beside it are other files. */
const WHOLE_CALLS = { max_line_chars: 2 ** 21, context_lines: 0 };

/** Each detector has an ordinary run, on which `review`, `override`, `report` and `verify` work. Relative to the store. */
export function runFolderOf({ lesson, detector }: Pick<Trial, 'lesson' | 'detector'>): string {
  const { description, patterns, evidence, wording, shapes, keys, exclude } = detector;
  const more = [wording, shapes, keys, exclude].filter(Boolean);
  return `runs/${lesson.id}-${digest([description, patterns, evidence, ...more]).slice(0, 8)}`;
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
  faultsOf: DetectorCheck,
): Promise<void> {
  const { store } = agent;
  if (!hasBegun(store, trial))
    beginRun(store, trial, runFolderOf(trial), {
      workspace_path: withSlashes(relative(store.dir, workspace)),
      precision_gate: {
        ...RECOMMENDED_GATE,
        sample_size: FIRST_SAMPLE,
        on_reject: 'halt',
        ...(toRule(trial).patterns.some(({ target_tools }) => target_tools?.includes('Write')) && WHOLE_CALLS),
      },
      ...(trial.detector.exclude && { scan: { exclude: normaliseGlobs(trial.detector.exclude) } }),
    });
  store.progress(`Measuring the detector of ${trial.lesson.id}`);
  const waiting = { isSet: false };
  const makeAgent = (context: AgentContext) => agentFor(trial, agent, context, faultsOf, waiting);
  const result = await runWith({ cwd: store.dir, artifactsDir: runFolderOf(trial) }, makeAgent, rulesFor(trial));
  if (waiting.isSet) throw new Waiting();
  const unchecked = `no hit with a known answer has checked the judge of ${trial.lesson.id}. To read its verdicts: ruleseal report --run-config ${shellWord(runConfigOf(store, trial))}`;
  for (const { code, message } of result.warnings)
    if (code !== 'NO_FILES') store.warn(code, code === 'JUDGE_UNCHECKED' ? unchecked : message);
  trial.detector.measured = measuredOf(store, trial, result);
}

/** Measures on a copy of the code, so that later changes outdate no verdict. `copy` puts the files with those targets there. */
export function measureOnCode(
  agent: AgentSession,
  trial: Trial,
  copy: (targets: string[], folder: string) => void,
  faultsOf: DetectorCheck = () => [],
): Promise<void> {
  const tree = join(agent.store.dir, 'trees', basename(runFolderOf(trial)));
  if (!hasBegun(agent.store, trial)) {
    // A copy of the code is nothing to commit or to check.
    writeIfChanged(join(tree, '../.gitignore'), '*\n');
    rmSync(tree, { recursive: true, force: true });
    makeFolder(tree);
    copy(listRuleTargets(toRule(trial)), tree);
  }
  return measureDetector(agent, trial, tree, faultsOf);
}

/** The hits as a model is shown them. */
export function excerpts<Hit extends HitToJudge>({ patterns }: Pick<Rule, 'patterns'>, hits: readonly Hit[]): Hit[] {
  return hits.map((hit) =>
    isWritten(hit)
      ? { ...hit, line_text: caughtText(patterns, hit.line_text), match_text: clip(hit.match_text, 100) }
      : hit,
  );
}

const isWritten = ({ file }: HitToJudge) =>
  [callsExtensionOf('Write'), callsExtensionOf('Edit')].includes(extname(file));

function beginRun(store: LessonStore, { lesson }: Trial, folder: string, settings: RunConfig): void {
  const quote = toStoredText(citedBy(lesson).quote);
  store.keepSource(quote);
  const config: RunConfig = {
    schema_version: RESOLVER_FORMAT,
    run_id: `run-${h16(lesson.id).slice(0, 8)}`,
    artifacts_path: folder,
    source_version: UNSPECIFIED,
    target_version: UNSPECIFIED,
    sources: [{ url: store.storedSource(sha256(quote)), label: 'quote' }],
    agent: 'handoff',
    ...settings,
  };
  writeIfChanged(join(store.dir, folder, FILES.config), toJsonText(config));
}

function viewOf(store: LessonStore, trial: Trial): RunView {
  const options = { cwd: store.dir };
  return new RunView(placeOfFolder(runFolderOf(trial), options), options);
}

/** The folder that a detector is measured on, if its run has begun. */
export function workspaceOf(store: LessonStore, trial: Trial): string | undefined {
  return hasBegun(store, trial) ? viewOf(store, trial).workspacePath : undefined;
}

/** The rule as it was last measured, with its judged hits. */
export function readMeasurement(store: LessonStore, trial: Trial): { rule: Rule; hits: JudgedHit[] } {
  const view = viewOf(store, trial);
  const [input] = scoreStored(view, readDraft(view)).inputs;
  if (!input) throw new Error(`the run of ${trial.lesson.id} has no rule`);
  return { rule: input.rule, hits: judgedHitsOf(input.measured) };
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
  return rule && { rule, files: sealedFilesIn(folder) };
}

/** Seals the detector with the gate off, and with `fields` laid over its rule. */
export async function sealUnmeasured(
  store: LessonStore,
  trial: Trial,
  fields: JsonObject,
): Promise<SealedDetector['files']> {
  const folder = `${runFolderOf(trial)}-${digest(fields).slice(0, 8)}`;
  if (!existsSync(join(store.dir, folder, FILES.config)))
    beginRun(store, trial, folder, { precision_gate: { enabled: false } });
  await runWith({ cwd: store.dir, artifactsDir: folder }, undefined, rulesFor(trial, fields));
  return sealedFilesIn(join(store.dir, folder));
}

/** Whether a manifest holds more of what people said or did than a short quote, as one from a detector without `wording` may. */
export function holdsPrivateText({ rule }: SealedDetector, lesson: Lesson): boolean {
  const quotes = lesson.evidence.map(({ quote }) => shortQuote(quote, lesson.rule));
  const hasPastCalls =
    rule.patterns.some(({ target_tools }) => target_tools) &&
    objectsOf(objectOf(rule.pattern_precision).counterexamples).length > 0;
  return hasPastCalls || objectsOf(rule.evidence_text).some(({ text }) => !quotes.includes(String(text)));
}

function sealedFilesIn(folder: string): SealedDetector['files'] {
  const read = (name: string) => [name, readRequired(join(folder, name), 'sealed file').toString()];
  // A checkout that changed their line ends would break the seal.
  return { ...Object.fromEntries([FILES.manifest, FILES.seal].map(read)), '.gitattributes': '* -text\n' };
}

function measuredOf(store: LessonStore, trial: Trial, { rules: [rule], phase }: RunResult): DetectorScore {
  if (!rule || rule.status === 'NOT_MEASURED') {
    const cause = `the detector of ${trial.lesson.id} could not be measured`;
    fail('GATE_BLOCKED', `${cause}. See: ruleseal status --run-config ${runConfigOf(store, trial)}`);
  }
  const { status, hits, judged, precision, wilson_95 } = rule;
  const path = join(store.dir, runFolderOf(trial), FILES.manifest);
  const manifest = openManifest(path, store.shown(path), phase !== 'SEALED');
  const [measured] = manifest.rules;
  const patterns = measured ? listParts(measured).map(({ text }) => text) : [];
  const sample = readMeasurement(store, trial);
  const caught = sample.hits
    .filter(({ verdict }) => verdict === 'TRUE_POSITIVE')
    .map((hit) =>
      isHook(trial)
        ? caughtText(sample.rule.patterns, hit.line_text, 0)
        : `${hit.file}:${hit.line} ${hit.line_text.trim()}`,
    );
  const warns_because = isHook(trial) && measured && phase === 'SEALED' ? whyOnlyWarns(measured, manifest) : undefined;
  return {
    patterns,
    status,
    hits,
    judged,
    precision,
    wilson_95,
    caught: [...new Set(caught)].slice(0, 5),
    warns_because,
  };
}

/** The run reads no guide: it is given the detector as its one rule. */
function rulesFor(trial: Trial, fields: JsonObject = {}) {
  return (sources: readonly Source[]) => sources.map((source) => ({ ...toSealedRule(trial, source), ...fields }));
}

/** A rewrite must also pass the checks of a detector. `waiting` is set if an answer will come later. */
function agentFor(
  trial: Trial,
  agent: AgentSession,
  context: AgentContext,
  faultsOf: DetectorCheck,
  waiting: { isSet: boolean },
): Agent {
  const noteWaiting = <Answer>(answer: Answer) => {
    waiting.isSet ||= answer === undefined;
    return answer;
  };
  const judged: JudgedHit[] = [];
  const checkRule = checkerOf(trial, judged, faultsOf, context.checkRule);
  const model = modelAgent(agent.transportFor(context.answers), { ...context, checkRule });
  return {
    ...model,
    judge: (input) => model.judge({ ...input, hits: excerpts(input.rule, input.hits) }).then(noteWaiting),
    async rewrite(input) {
      judged.push(...input.hits);
      const rewrite = noteWaiting(await model.rewrite({ ...input, hits: excerpts(input.rule, input.hits) }));
      if (!rewrite?.rule || !isHook(trial)) return rewrite;
      const { examples: _examples, ...rule } = rewrite.rule;
      return { ...rewrite, rule };
    },
  };
}
