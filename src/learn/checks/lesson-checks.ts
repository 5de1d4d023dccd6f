import { listSome } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import { activeHere } from '../apply/locate.js';
import type { Lesson } from '../lessons/lesson.js';
import { isSettled, shareDecisions } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { readExistingRules } from '../rule-files/find-rules.js';
import { type ExistingRule, existingRuleKey } from '../rule-files/parse-rules.js';
import { cluster } from './cluster.js';
import { compare, type Shortlister, stampOf, uncompared } from './compare.js';
import type { Teaching } from './evidence.js';
import { type EmbeddingOptions, openShortlister } from './shortlist.js';

export interface Comparison {
  existing_rules: number;
  files: number;
  /** How many of them the agent saw: fewer if Ollama shortlists, and none if no rule was new. */
  compared: number;
}

/** The checks that all three flows share. Opening them reads the rule files and tries Ollama, before any model is asked. */
export class LessonChecks {
  readonly comparison: Comparison;
  readonly #store: LessonStore;
  readonly #agent: AgentSession;
  readonly #existing: ExistingRule[];
  readonly #shortlist: Shortlister | undefined;

  static async open(store: LessonStore, agent: AgentSession, options: EmbeddingOptions): Promise<LessonChecks> {
    return new LessonChecks(store, agent, await openShortlister(options, store.dir));
  }

  private constructor(store: LessonStore, agent: AgentSession, shortlist: Shortlister | undefined) {
    const { rules, files } = readExistingRules(store.roots, store.warn);
    this.#store = store;
    this.#agent = agent;
    this.#shortlist = shortlist;
    this.#existing = rules;
    this.comparison = { existing_rules: rules.length, files, compared: 0 };
  }

  get usesEmbeddings(): boolean {
    return this.#shortlist !== undefined;
  }

  /** Keeps the evidence that is new, each piece in its lesson. `adoptable` are lessons that are kept only if some joins them. */
  async addEvidence(
    origin: Lesson['origin'],
    teachings: readonly Teaching[],
    adoptable: readonly Lesson[] = [],
  ): Promise<Map<string, Lesson>> {
    const { lessons } = this.#store;
    const known = [...lessons, ...adoptable];
    const own = known.filter((lesson) => lesson.origin === origin);
    const held = new Set(own.flatMap(({ evidence }) => evidence.map(({ id }) => id)));
    for (const { source } of teachings) this.#store.keepSource(source);
    const placed = await cluster(
      this.#agent.model,
      origin,
      teachings.filter(({ evidence }) => !held.has(evidence.id)),
      known,
    );
    for (const lesson of placed.values()) if (!lessons.includes(lesson)) lessons.push(lesson);
    shareDecisions(lessons);
    return placed;
  }

  /** Checks each lesson's evidence, then compares it with the existing rules. Lessons that a person decided on are skipped. */
  async compareWithRules(lessons: readonly Lesson[]): Promise<void> {
    const open = lessons.filter((lesson) => !isSettled(lesson));
    const elsewhere = lessons.filter((one) => one.state === 'applied' && activeHere(this.#store, one).length === 0);
    if (elsewhere.length > 0)
      this.#store.warn(
        'APPLIED_ELSEWHERE',
        `what was applied in another --project is not compared or proposed here: ${listSome(elsewhere.map(({ id }) => id))}. Apply it with --force, or give each project its own --data-dir.`,
      );
    const compared = { project: this.#store.pathToRoot('project') ?? '', rules: this.#existing.map(existingRuleKey) };
    const stamp = stampOf(compared);
    const due = uncompared(open, stamp);
    for (const evidence of due.flatMap((lesson) => lesson.evidence)) this.#store.evidenceText(evidence);
    this.comparison.compared = await compare(this.#agent.model, due, this.#existing, this.#shortlist);
    for (const lesson of due) lesson.compared = stamp;
    this.#store.comparisons.set(stamp, compared);
  }
}
