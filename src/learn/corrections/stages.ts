import { settleAll } from '../../agents/agent.js';
import { containsQuote } from '../../core/evidence/quote.js';
import { isBlocked } from '../../core/gate/decision.js';
import { fail } from '../../core/problems.js';
import { plural } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import { currentWords, syncWithFiles } from '../apply/locate.js';
import { teachingOf } from '../checks/evidence.js';
import type { LessonChecks } from '../checks/lesson-checks.js';
import { type Classification, type CorrectionsFile, patternIdOf } from '../formats/chat-arch.js';
import { adopt } from '../formats/chat-arch-adopt.js';
import type { Analysis, StatusFile } from '../formats/chat-arch-files.js';
import { toCorrection } from '../formats/chat-arch-patterns.js';
import { measureHooks } from '../hook/past-calls.js';
import type { Application, Lesson, Proposal } from '../lessons/lesson.js';
import { recurrencesOf, sessionsOf } from '../lessons/rank.js';
import { isSettled, moveLesson } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import type { Listing } from '../transcripts/files.js';
import { classify, estimateTasks, isKept } from './classify.js';
import type { Candidate } from './cues.js';
import type { CandidateBuffer } from './find-candidates.js';
import { needsProposals, propose } from './propose.js';
import { tagTopics } from './topics.js';

export interface StageOptions {
  /** In how many sessions a correction must have come. 3 by default. */
  minSessions?: number | undefined;
  /** The most tasks that are begun without asking. 40 by default. */
  maxSubAgents?: number | undefined;
  /** Asked when there would be more. Without it, the command stops. */
  confirm?: ((question: string) => Promise<boolean>) | undefined;
  /** Classifies again what has been classified. */
  reclassify?: boolean | undefined;
}

interface Parts {
  store: LessonStore;
  agent: AgentSession;
  checks: LessonChecks;
  analysis: Analysis;
  status: StatusFile;
  listing: Listing;
}

interface Classified {
  candidate: Candidate;
  classification: Classification;
}

/** The stages from candidates to proposals. */
export class CorrectionStages {
  /** How many candidates are corrections. */
  kept = 0;
  readonly #parts: Parts;
  readonly #options: StageOptions & { hasIds: boolean };

  constructor(parts: Parts, options: StageOptions & { hasIds: boolean }) {
    this.#parts = parts;
    this.#options = options;
  }

  async run(candidates: CandidateBuffer): Promise<void> {
    const { store, agent, checks, analysis, status } = this.#parts;
    const present = analysis.corrections();
    const adoptable = adopt(store, present, analysis.applied());
    const isTouched = ({ origin, evidence }: Lesson) =>
      origin === 'corrections' && evidence.some(({ id }) => candidates.has(id));
    // Noted first, since reclassifying can remove the evidence that ties a lesson to these candidates.
    const touchedBefore = new Set(store.lessons.filter(isTouched));
    const classified = await this.#classify(candidates, present);
    const kept = classified.filter(({ classification }) => isKept(classification));
    this.kept = kept.length;

    status.enter('ingesting-configs', `${plural(checks.comparison.existing_rules, 'existing rule')}`);
    for (const { id, rule } of syncWithFiles(store))
      store.progress(`Retired ${id}, which was edited out of its file: ${rule}`);
    status.enter('clustering', plural(kept.length, 'correction'));
    await checks.addEvidence('corrections', kept.map(toTeaching), adoptable);
    const lessons = this.#recurringEnough(store.lessons.filter((one) => touchedBefore.has(one) || isTouched(one)));
    if (checks.usesEmbeddings) status.enter('embedding', 'shortlisting the existing rules');
    else status.note('comparing with the existing rules');
    await checks.compareWithRules(lessons);
    await this.#propose(lessons);
    status.enter('tagging-topics', plural(lessons.length, 'pattern'));
    await tagTopics(
      agent.model,
      lessons.filter(({ state }) => state !== 'contradicts'),
      store.lessons,
    );

    status.enter('writing', store.shown(analysis.pathOf('corrections')));
    for (const lesson of lessons) lesson.pattern_id ??= patternIdOf(lesson.rule);
    store.save();
    analysis.writeCorrections(
      classified.map(({ candidate, classification }) => toCorrection(candidate, classification)),
    );
  }

  /** Gives the corrections, and the candidates that are none but stand in the file. */
  async #classify(candidates: CandidateBuffer, present: CorrectionsFile | undefined): Promise<Classified[]> {
    const { store, agent, status } = this.#parts;
    const theirs = new Map(present?.corrections.map(({ id, classification }) => [id, classification]));
    const known = (id: string) => store.classified.get(id) ?? theirs.get(id) ?? undefined;
    const due = candidates.ids.filter((id) => this.#options.reclassify || !known(id));
    await this.#checkCost(due);
    const batches = agent.batchesOf(due.map((id) => candidates.take(id)));
    status.enter('classifying', `${plural(due.length, 'candidate')}`, batches.length);
    const fresh = await classify(agent.model, batches, (done) => status.advance(done));
    for (const [id, classification] of fresh) store.classified.set(id, classification);
    withdraw(store, new Set([...fresh].flatMap(([id, classification]) => (isKept(classification) ? [] : id))));
    return candidates.ids.flatMap((id) => {
      const classification = known(id);
      return classification && (isKept(classification) || theirs.has(id))
        ? { candidate: candidates.take(id), classification }
        : [];
    });
  }

  /** Counts only new candidates: the user agreed to the batches that this request has already planned. */
  async #checkCost(due: readonly string[]): Promise<void> {
    const { maxSubAgents = 40, confirm, hasIds } = this.#options;
    const agreed = new Set(this.#parts.agent.plan.flat());
    const count = due.filter((id) => !agreed.has(id)).length;
    const tasks = estimateTasks(count);
    const cause = `${plural(count, 'candidate')} could take ${tasks} tasks, and --max-sub-agents is ${maxSubAgents}`;
    if (hasIds || tasks <= maxSubAgents || (await confirm?.(`${cause}. Go on?`))) return;
    fail(
      'TOO_MANY_TASKS',
      `${cause}. No task was begun. Pass --max-sub-agents ${tasks}, fewer --window-days, or --candidate-ids-file.`,
    );
  }

  /** The lessons that came in enough sessions, those that recur, and those that a person has settled. The others go on gathering. */
  #recurringEnough(lessons: readonly Lesson[]): Lesson[] {
    const isEnough = (one: Lesson) =>
      isSettled(one) ||
      recurrencesOf(one).length > 0 ||
      sessionsOf(one, this.#parts.store.forks) >= (this.#options.minSessions ?? 3);
    for (const lesson of lessons.filter((one) => !isEnough(one))) {
      moveLesson(lesson, 'too few sessions');
      Object.assign(lesson, { proposals: [], proposed_from: undefined, related: undefined });
    }
    return lessons.filter(isEnough);
  }

  async #propose(lessons: readonly Lesson[]): Promise<void> {
    const { store, agent, status, listing } = this.#parts;
    const due = lessons.filter(needsProposals);
    status.enter('proposing', plural(due.length, 'pattern'), due.length);
    let done = 0;
    const context = {
      model: agent.model,
      forks: store.forks,
      sourceOf: store.evidenceText,
      wordsOf: (lesson: Lesson, one: Application) => currentWords(store, lesson, one),
    };
    await settleAll(due.map((lesson) => propose(lesson, context).then(() => status.advance(++done))));
    const live = lessons.filter(({ state }) => state === 'proposed' || state === 'applied' || state === 'covered');
    await measureHooks(agent, live, listing);
    const isStopped = ({ detector }: Proposal) => Number(!!detector?.measured && isBlocked(detector.measured.status));
    for (const { proposals } of due) proposals.sort((a, b) => isStopped(a) - isStopped(b));
  }
}

/** Another tool's classification has no quote, so the whole message stands in. */
function toTeaching({ candidate, classification: { distilledRule, quote = '', confidence } }: Classified) {
  return teachingOf(
    candidate,
    distilledRule,
    containsQuote(candidate.text, quote) ? quote : candidate.text,
    confidence,
  );
}

/** Removes the evidence of messages that were reclassified as no correction, except from lessons that a person decided on. */
function withdraw(store: LessonStore, ids: ReadonlySet<string>): void {
  for (const lesson of store.lessons.filter((one) => one.origin === 'corrections' && !isSettled(one)))
    lesson.evidence = lesson.evidence.filter(({ id }) => !ids.has(id));
  store.lessons = store.lessons.filter(
    (one) => one.evidence.length > 0 || one.pattern_id !== undefined || isSettled(one),
  );
}
