import { settleAll } from '../../agents/agent.js';
import { containsQuote } from '../../core/evidence/quote.js';
import { isBlocked } from '../../core/gate/decision.js';
import { fail } from '../../core/problems.js';
import { plural } from '../../core/text.js';
import type { Desk } from '../agent/session.js';
import { checkStanding, wordsOf } from '../apply/locate.js';
import { teachingOf } from '../checks/evidence.js';
import type { Gates } from '../checks/lesson-checks.js';
import { type Classification, type CorrectionsFile, patternIdOf } from '../formats/chat-arch.js';
import { adopt } from '../formats/chat-arch-adopt.js';
import type { Analysis } from '../formats/chat-arch-files.js';
import { toCorrection } from '../formats/chat-arch-patterns.js';
import type { StatusFile } from '../formats/chat-arch-status.js';
import { measureHooks } from '../hook/past-calls.js';
import { type Application, isSettled, type Lesson, type Proposal, recurrencesOf } from '../lessons/lesson.js';
import { sessionsOf } from '../lessons/rank.js';
import type { Notebook } from '../lessons/store.js';
import type { Listing } from '../transcripts/files.js';
import { classify, estimateTasks, isKept } from './classify.js';
import type { Candidate } from './cues.js';
import type { Shelf } from './find-candidates.js';
import { needsProposals, propose } from './propose.js';
import { tagTopics } from './topics.js';

export interface MiningOptions {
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
  notebook: Notebook;
  desk: Desk;
  gates: Gates;
  analysis: Analysis;
  status: StatusFile;
  listing: Listing;
}

interface Classified {
  candidate: Candidate;
  classification: Classification;
}

/** The stages from candidates to proposals. */
export class Mining {
  /** How many candidates are corrections. */
  kept = 0;
  readonly #parts: Parts;
  readonly #options: MiningOptions & { hasIds: boolean };

  constructor(parts: Parts, options: MiningOptions & { hasIds: boolean }) {
    this.#parts = parts;
    this.#options = options;
  }

  async mine(candidates: Shelf): Promise<void> {
    const { notebook, desk, gates, analysis, status } = this.#parts;
    const present = analysis.corrections();
    const adoptable = adopt(notebook, present, analysis.applied());
    const isTouched = ({ origin, evidence }: Lesson) =>
      origin === 'corrections' && evidence.some(({ id }) => candidates.has(id));
    // Reclassifying can take the very evidence away that touches a lesson.
    const touchedBefore = new Set(notebook.lessons.filter(isTouched));
    const classified = await this.#classify(candidates, present);
    const kept = classified.filter(({ classification }) => isKept(classification));
    this.kept = kept.length;

    status.enter('ingesting-configs', `${plural(gates.comparison.existing_rules, 'existing rule')}`);
    for (const { id, rule } of checkStanding(notebook))
      notebook.progress(`Retired ${id}, which was edited out of its file: ${rule}`);
    status.enter('clustering', plural(kept.length, 'correction'));
    await gates.gather('corrections', kept.map(toTeaching), adoptable);
    const lessons = this.#recurringEnough(notebook.lessons.filter((one) => touchedBefore.has(one) || isTouched(one)));
    if (gates.usesEmbeddings) status.enter('embedding', 'shortlisting the existing rules');
    else status.note('comparing with the existing rules');
    await gates.weigh(lessons);
    await this.#propose(lessons);
    status.enter('tagging-topics', plural(lessons.length, 'pattern'));
    await tagTopics(
      desk.model,
      lessons.filter(({ state }) => state !== 'contradicts'),
      notebook.lessons,
    );

    status.enter('writing', notebook.shown(analysis.pathOf('corrections')));
    for (const lesson of lessons) lesson.pattern_id ??= patternIdOf(lesson.rule);
    notebook.save();
    analysis.writeCorrections(
      classified.map(({ candidate, classification }) => toCorrection(candidate, classification)),
    );
  }

  /** Gives the corrections, and the candidates that are none but stand in the file. */
  async #classify(candidates: Shelf, present: CorrectionsFile | undefined): Promise<Classified[]> {
    const { notebook, desk, status } = this.#parts;
    const theirs = new Map(present?.corrections.map(({ id, classification }) => [id, classification]));
    const known = (id: string) => notebook.classified.get(id) ?? theirs.get(id) ?? undefined;
    const due = candidates.ids.filter((id) => this.#options.reclassify || !known(id));
    await this.#checkCost(due);
    const batches = desk.batchesOf(due.map((id) => candidates.take(id)));
    status.enter('classifying', `${plural(due.length, 'candidate')}`, batches.length);
    const fresh = await classify(desk.model, batches, (done) => status.advance(done));
    for (const [id, classification] of fresh) notebook.classified.set(id, classification);
    withdraw(notebook, new Set([...fresh].flatMap(([id, classification]) => (isKept(classification) ? [] : id))));
    return candidates.ids.flatMap((id) => {
      const classification = known(id);
      return classification && (isKept(classification) || theirs.has(id))
        ? { candidate: candidates.take(id), classification }
        : [];
    });
  }

  /** What this request has asked for already has been agreed to. */
  async #checkCost(due: readonly string[]): Promise<void> {
    const { maxSubAgents = 40, confirm, hasIds } = this.#options;
    const agreed = new Set(this.#parts.desk.plan.flat());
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
      sessionsOf(one, this.#parts.notebook.forks) >= (this.#options.minSessions ?? 3);
    for (const lesson of lessons.filter((one) => !isEnough(one)))
      Object.assign(lesson, { state: 'gathering', proposals: [], proposed_from: undefined, related: undefined });
    return lessons.filter(isEnough);
  }

  async #propose(lessons: readonly Lesson[]): Promise<void> {
    const { notebook, desk, status, listing } = this.#parts;
    const due = lessons.filter(needsProposals);
    status.enter('proposing', plural(due.length, 'pattern'), due.length);
    let done = 0;
    const context = {
      model: desk.model,
      forks: notebook.forks,
      sourceOf: notebook.sourceOf,
      wordsOf: (lesson: Lesson, one: Application) => wordsOf(notebook, lesson, one),
    };
    await settleAll(due.map((lesson) => propose(lesson, context).then(() => status.advance(++done))));
    await measureHooks(
      notebook,
      desk,
      lessons.filter(({ state }) => state === 'proposed' || state === 'applied' || state === 'covered'),
      listing,
    );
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

/** A message that is no correction after all is no evidence, unless a person has acted on its lesson. */
function withdraw(notebook: Notebook, ids: ReadonlySet<string>): void {
  for (const lesson of notebook.lessons.filter((one) => one.origin === 'corrections' && !isSettled(one)))
    lesson.evidence = lesson.evidence.filter(({ id }) => !ids.has(id));
  notebook.lessons = notebook.lessons.filter(
    (one) => one.evidence.length > 0 || one.pattern_id !== undefined || isSettled(one),
  );
}
