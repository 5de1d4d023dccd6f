import { settleAll } from '../../agents/agent.js';
import { containsQuote } from '../../core/evidence/quote.js';
import { fail } from '../../core/problems.js';
import { plural, withCommas } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import { type Teaching, teachingOf } from '../checks/evidence.js';
import type { EmbeddingOptions } from '../checks/shortlist.js';
import type { Flow } from '../flow.js';
import type { Analysis, StatusFile } from '../formats/chat-arch/index.js';
import { type Classification, hasWholeTextHook, type Lesson } from '../lessons/lesson.js';
import { countProjects, reachOf, recurrencesOf, sessionsOf } from '../lessons/rank.js';
import { isSettled, setAside } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { bestFirst, candidatesWithin } from './best-candidates.js';
import { classify, estimateTasks, isKept, keptRules } from './classify.js';
import type { ClassifiedCandidate } from './cues.js';
import type { CandidateBuffer } from './find-candidates.js';
import { proposeAll } from './propose-all.js';

const MOST_TASKS = 40;

export interface StageOptions {
  /** In how many sessions a correction must have come. 3 by default. */
  minSessions?: number | undefined;
  /** The most tasks that are begun without asking. 40 by default. */
  maxSubAgents?: number | undefined;
  /** Asked when there would be more. Without it, or on a no, the best candidates that fit are taken. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
  /** Classifies again what has been classified. */
  reclassify?: boolean | undefined;
  /** The path of `{"ids": [...]}`. Only those candidates are classified, whatever their age and number. */
  candidateIdsFile?: string | undefined;
}

/** The stages from candidates to proposals. `left` counts the candidates that did not fit the cap on tasks. */
export async function runStages(
  flow: Flow,
  candidates: CandidateBuffer,
  { adoptable, classified: theirs }: ReturnType<Analysis['adopt']>,
  status: StatusFile,
  options: StageOptions & EmbeddingOptions,
): Promise<{ lessons: Lesson[]; classified: ClassifiedCandidate[]; count: number; left: number }> {
  const { store, agent } = flow;
  const isTouched = ({ origin, evidence }: Lesson) =>
    origin === 'corrections' && evidence.some(({ id }) => candidates.has(id));
  // Noted first, since reclassifying can remove the evidence that ties a lesson to these candidates.
  const touchedBefore = new Set(store.lessons.filter((one) => isTouched(one) || needsRenewal(one)));
  const known = (id: string) => store.classified.get(id) ?? theirs.get(id);
  const wanted = candidates.ids.filter((id) => options.reclassify || store.unfinished.has(id) || !known(id));
  const due = options.candidateIdsFile === undefined ? await fitToCap(agent, wanted, candidates, options) : wanted;
  for (const id of wanted) store.unfinished.add(id);

  const batches = agent.planBatches(due.map((id) => candidates.take(id)));
  status.enter('classifying', plural(due.length, 'candidate'), batches.length);
  // The agent itself limits how many are under way. A handoff and a Message Batch need to see them all at once.
  const found = await settleAll(batches.map((batch) => status.counting(classify(agent, batch))));
  keepClassifications(store, new Map(found.flatMap((some) => [...some])));
  // A candidate that is no correction is written to the shared file only if it stands there already.
  const classified = candidates.ids.flatMap((id) => {
    const classification = known(id);
    if (!classification || !(isKept(classification) || theirs.has(id))) return [];
    return { candidate: candidates.take(id), classification };
  });
  const kept = classified.filter(({ classification }) => isKept(classification));

  status.enter('ingesting-configs', plural(flow.comparison.existing_rules, 'existing rule'));
  status.enter('clustering', plural(kept.length, 'correction'));
  await flow.addEvidence('corrections', kept.flatMap(toTeachings), adoptable);
  const touched = store.lessons.filter((one) => touchedBefore.has(one) || isTouched(one));
  const lessons = touched.filter((lesson) => admit(flow, lesson, options));
  if (options.ollamaUrl ?? options.embedModel) status.enter('embedding', 'shortlisting the existing rules');
  else status.note('comparing with the existing rules');
  await flow.compareWithRules(lessons);
  await proposeAll(flow, lessons, status);
  return { lessons, classified, count: kept.length, left: wanted.length - due.length };
}

/**
 * Sets the cap on tasks, and gives all candidates or the best that fit. What this request has planned already was agreed
 * to, so a later round asks nobody again.
 */
async function fitToCap(
  { store, cap, plan }: AgentSession,
  wanted: string[],
  candidates: CandidateBuffer,
  { maxSubAgents = MOST_TASKS, confirm }: StageOptions,
): Promise<string[]> {
  const agreed = new Set(plan.flat());
  const fresh = wanted.filter((id) => !agreed.has(id));
  const room = Math.max(0, candidatesWithin(maxSubAgents) - (wanted.length - fresh.length));
  const tasks = estimateTasks(wanted.length);
  const cause = `${plural(wanted.length, 'candidate')} could take ${tasks} tasks, and --max-sub-agents is ${maxSubAgents}`;
  const otherwise =
    room > 0 ? ` If not, the best ${withCommas(room)} are taken, and the rest left for the next run.` : '';
  const takesAll =
    fresh.length <= room || (agreed.size === 0 && (await confirm?.(`${cause}.${otherwise} Go on with all?`)));
  if (!takesAll && agreed.size === 0 && room === 0)
    fail('TOO_MANY_TASKS', `${cause}, which has room for none. Pass --max-sub-agents ${tasks}, or at least 2.`);
  const left = new Set(takesAll ? [] : bestFirst(fresh, candidates).slice(room));
  if (left.size > 0)
    store.warn(
      'CANDIDATES_LEFT',
      `${cause}. The best ${withCommas(wanted.length - left.size)} are taken, and ${withCommas(left.size)} left for the next run. To take all now, pass --max-sub-agents ${tasks}.`,
    );
  // More candidates than fit are taken only if a person has agreed to them.
  cap.limit = Math.max(maxSubAgents, estimateTasks(wanted.length - left.size));
  return wanted.filter((id) => !left.has(id));
}

/** Whether a lesson goes on to be compared and proposed. One that does not goes on gathering, or is another project's. */
function admit({ store, transcripts }: Flow, lesson: Lesson, { minSessions = 3 }: StageOptions): boolean {
  if (isSettled(lesson)) return true;
  const allProjects = transcripts?.allProjects ?? false;
  const isEnough = (one: Lesson) =>
    sessionsOf(one, store.forks) >= minSessions ||
    recurrencesOf(one).length > 0 ||
    (!!one.promoted && one.evidence.length > 0);
  // What all projects together gave is not taken back by a run on one.
  const isGlobal = !allProjects && reachOf(lesson) === 'several' && lesson.state !== 'gathering';
  if (isGlobal && !isEnough({ ...lesson, all_projects: undefined, promoted: undefined })) return false;
  countProjects(lesson, allProjects);
  if (!isEnough(lesson)) setAside(lesson, 'too few sessions');
  else if (reachOf(lesson) === 'elsewhere') setAside(lesson, "it is another project's");
  else return true;
  return false;
}

/** A hook of the first format must be measured again, also if the transcripts no longer hold its lesson's messages. */
function needsRenewal(lesson: Lesson): boolean {
  return hasWholeTextHook(lesson) && reachOf(lesson) === 'here';
}

/** Another tool's classification has no quote, so the whole message stands in. */
function toTeachings({ candidate, classification }: ClassifiedCandidate): Teaching[] {
  return keptRules(classification).map(({ distilledRule, quote = '', confidence }) =>
    teachingOf(candidate, distilledRule, containsQuote(candidate.text, quote) ? quote : candidate.text, confidence),
  );
}

/** A message that now counts as no correction is no evidence any more, except of a lesson that a person has decided on. */
function keepClassifications(store: LessonStore, fresh: ReadonlyMap<string, Classification>): void {
  for (const [id, classification] of fresh) store.classified.set(id, classification);
  const ids = new Set([...fresh].flatMap(([id, classification]) => (isKept(classification) ? [] : id)));
  for (const lesson of store.lessons.filter((one) => one.origin === 'corrections' && !isSettled(one)))
    lesson.evidence = lesson.evidence.filter(({ id }) => !ids.has(id));
  store.lessons = store.lessons.filter(
    (one) => one.evidence.length > 0 || one.pattern_id !== undefined || isSettled(one),
  );
}
