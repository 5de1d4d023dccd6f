import { listSome } from '../../core/text.js';
import type { Desk } from '../agent/session.js';
import { standingHere } from '../apply/locate.js';
import { shareStanding } from '../lessons/duplicates.js';
import { isSettled, type Lesson } from '../lessons/lesson.js';
import type { Notebook } from '../lessons/store.js';
import { readExistingRules } from '../rule-files/find-rules.js';
import { type ExistingRule, keyOf } from '../rule-files/parse-rules.js';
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

/** The gates that all three flows share. Opening them checks the rule files and Ollama, before any model is asked. */
export class Gates {
  readonly comparison: Comparison;
  readonly #notebook: Notebook;
  readonly #desk: Desk;
  readonly #existing: ExistingRule[];
  readonly #shortlist: Shortlister | undefined;

  static async open(notebook: Notebook, desk: Desk, options: EmbeddingOptions): Promise<Gates> {
    return new Gates(notebook, desk, await openShortlister(options, notebook.dir));
  }

  private constructor(notebook: Notebook, desk: Desk, shortlist: Shortlister | undefined) {
    const { rules, files } = readExistingRules(notebook.roots, notebook.warn);
    this.#notebook = notebook;
    this.#desk = desk;
    this.#shortlist = shortlist;
    this.#existing = rules;
    this.comparison = { existing_rules: rules.length, files, compared: 0 };
  }

  get usesEmbeddings(): boolean {
    return this.#shortlist !== undefined;
  }

  /** Keeps the evidence that is new, each piece in its lesson. `adoptable` are lessons that are kept only if some joins them. */
  async gather(
    origin: Lesson['origin'],
    teachings: readonly Teaching[],
    adoptable: readonly Lesson[] = [],
  ): Promise<Map<string, Lesson>> {
    const { lessons } = this.#notebook;
    const known = [...lessons, ...adoptable];
    const own = known.filter((lesson) => lesson.origin === origin);
    const held = new Set(own.flatMap(({ evidence }) => evidence.map(({ id }) => id)));
    for (const { source } of teachings) this.#notebook.keepSource(source);
    const placed = await cluster(
      this.#desk.model,
      origin,
      teachings.filter(({ evidence }) => !held.has(evidence.id)),
      known,
    );
    for (const lesson of placed.values()) if (!lessons.includes(lesson)) lessons.push(lesson);
    shareStanding(lessons);
    return placed;
  }

  /** Evidence, then what is covered, then what contradicts. What a person has settled is not weighed again. */
  async weigh(lessons: readonly Lesson[]): Promise<void> {
    const open = lessons.filter((lesson) => !isSettled(lesson));
    const elsewhere = lessons.filter(
      (one) => one.state === 'applied' && standingHere(this.#notebook, one).length === 0,
    );
    if (elsewhere.length > 0)
      this.#notebook.warn(
        'APPLIED_ELSEWHERE',
        `what was applied in another --project is not compared or proposed here: ${listSome(elsewhere.map(({ id }) => id))}. Apply it with --force, or give each project its own --data-dir.`,
      );
    const compared = { project: this.#notebook.wayTo('project') ?? '', rules: this.#existing.map(keyOf) };
    const stamp = stampOf(compared);
    const due = uncompared(open, stamp);
    for (const evidence of due.flatMap((lesson) => lesson.evidence)) this.#notebook.sourceOf(evidence);
    this.comparison.compared = await compare(this.#desk.model, due, this.#existing, this.#shortlist);
    for (const lesson of due) lesson.compared = stamp;
    this.#notebook.comparisons.set(stamp, compared);
  }
}
