import { usageLine } from '../compile/index.js';
import { digest } from '../core/hash.js';
import { listSome } from '../core/text.js';
import { type AgentSession, type Handoff, Waiting } from './agent/session.js';
import { activeHere, syncWithFiles } from './apply/locate.js';
import { cluster } from './checks/cluster.js';
import { compare, settleRelation } from './checks/compare.js';
import type { Teaching } from './checks/evidence.js';
import { openShortlister, type Shortlister } from './checks/shortlist.js';
import type { Compared, Lesson } from './lessons/lesson.js';
import { isSettled, shareDecisions } from './lessons/states.js';
import type { LessonStore } from './lessons/store.js';
import { type Comparison, type LearnOptions, type LearnResult, resultOf } from './result.js';
import { readExistingRules } from './rule-files/find-rules.js';
import { adoptWritten, writtenAt } from './rule-files/history.js';
import { type ExistingRule, existingRuleKey } from './rule-files/parse-rules.js';
import type { Transcripts } from './transcripts/transcripts.js';

/** The skeleton of every command that learns with an agent: open, `run` a work of the steps below, and give the `result`. */
export class Flow {
  readonly store: LessonStore;
  readonly agent: AgentSession;
  readonly transcripts: Transcripts | undefined;
  readonly comparison: Comparison;
  readonly #existing: ExistingRule[];
  readonly #shortlist: Shortlister;
  #waiting: Handoff | null = null;

  /** Call it under the store's lock. It reads the rule files and tries Ollama, so that those fail before a model is paid. */
  static async open(agent: AgentSession, options: LearnOptions, transcripts?: Transcripts): Promise<Flow> {
    return new Flow(agent, await openShortlister(options, agent.store.dir), transcripts);
  }

  private constructor(agent: AgentSession, shortlist: Shortlister, transcripts: Transcripts | undefined) {
    const { rules, files } = readExistingRules(agent.store, agent.store.warn, transcripts?.named);
    this.store = agent.store;
    this.agent = agent;
    this.transcripts = transcripts;
    this.comparison = { existing_rules: rules.length, files, compared: 0 };
    this.#existing = rules;
    this.#shortlist = shortlist;
  }

  /**
   * Undefined if the work has to wait for answers, and then nothing is saved. Otherwise it saves, and only then discards
   * the answers. A `save` of null keeps them, so that the run after a dry run need not ask again.
   */
  async run<Done>(work: () => Promise<Done>, save: ((done: Done) => void) | null = () => this.store.save()) {
    const { store, agent } = this;
    for (const { id, rule } of syncWithFiles(store))
      store.progress(`Retired ${id}, which was edited out of its file: ${rule}`);
    try {
      const done = await work();
      agent.removeInstructions();
      save?.(done);
      if (save) agent.clear();
      return done;
    } catch (error) {
      if (!(error instanceof Waiting)) throw error;
      this.#waiting = agent.handOut();
      return undefined;
    } finally {
      if (agent.transport.usage) store.progress(usageLine(agent.transport.usage));
    }
  }

  result(lessons: readonly Lesson[] = []): LearnResult {
    const paused = this.#waiting && { ok: false, waiting: this.#waiting };
    const usage = this.agent.transport.usage ?? null;
    return { ...resultOf(this.store, lessons), comparison: this.comparison, usage, ...paused };
  }

  /** Keeps the evidence that is new, each piece in its lesson. `adoptable` are lessons that are kept only if some joins them. */
  async addEvidence<One extends Teaching>(origin: Lesson['origin'], teachings: One[], adoptable: Lesson[] = []) {
    const { store } = this;
    const written = origin === 'corrections' ? adoptWritten(store, this.#existing) : [];
    const known = [...store.lessons, ...adoptable, ...written];
    const keyOf = ({ id, quote }: Teaching['evidence']) => `${id}\0${quote}`;
    const held = new Set(known.flatMap((lesson) => (lesson.origin === origin ? lesson.evidence.map(keyOf) : [])));
    for (const { source, evidence } of teachings) {
      store.keepSource(source);
      store.place(evidence);
    }
    const fresh = teachings.filter(({ evidence }) => !held.has(keyOf(evidence)));
    const placed = await cluster(this.agent, origin, fresh, known);
    for (const lesson of placed.values()) if (!store.lessons.includes(lesson)) store.lessons.push(lesson);
    shareDecisions(store.lessons);
    return placed;
  }

  /** Checks each lesson's evidence, then compares it with the existing rules. Lessons that a person decided on are skipped. */
  async compareWithRules(lessons: readonly Lesson[]): Promise<void> {
    const [store, existing] = [this.store, this.#existing];
    const elsewhere = lessons.filter((one) => one.state === 'applied' && activeHere(store, one).length === 0);
    if (elsewhere.length > 0)
      store.warn(
        'APPLIED_ELSEWHERE',
        `what was applied in another --project is not compared or proposed here: ${listSome(elsewhere.map(({ id }) => id))}. Apply it with --force, or give each project its own --data-dir.`,
      );
    const compared: Compared = { project: store.pathToRoot('project') ?? '', rules: existing.map(existingRuleKey) };
    const stamp = digest(compared).slice(0, 16);
    const open = lessons.filter((lesson) => !isSettled(lesson));
    const due = open.filter((lesson) => lesson.state === 'gathering' || lesson.compared !== stamp);
    for (const evidence of due.flatMap((lesson) => lesson.evidence)) store.evidenceText(evidence);
    const byRoot = this.transcripts?.allProjects ?? false;
    const { found, seen } = await compare(this.agent, due, existing, this.#shortlist, byRoot);
    for (const lesson of due) {
      settleRelation(lesson, found.get(lesson) ?? []);
      lesson.compared = stamp;
    }
    for (const { related } of open)
      if (related?.relation === 'exact') related.written_at ??= writtenAt(store.roots, related);
    this.comparison.compared = seen;
    store.comparisons.set(stamp, compared);
  }
}
