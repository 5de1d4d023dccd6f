import { intro, isCancel, log, outro, selectKey, text } from '@clack/prompts';
import type { EditAnswer, HitAnswer, Review, ReviewCase, ReviewList } from '../../compile/commands/review.js';
import { isBlocked } from '../../core/gate/decision.js';
import { own } from '../../core/json.js';
import { OF_REWRITE } from '../../core/ledger/overrides.js';
import { plural } from '../../core/text.js';
import type { Keyboard } from '../terminal.js';
import {
  decisionScreen,
  editScreen,
  hitScreen,
  ruleScreen,
  safe,
  scoreLine,
  withheldRewriteScreen,
} from './screens.js';

export interface Answers {
  judged: number;
  overridden: string[];
  dropped: string[];
}

const VERDICT_KEYS: Record<string, { label: string; answer: HitAnswer }> = {
  t: { label: 'true: it is what the rule means', answer: { verdict: 'TRUE_POSITIVE' } },
  f: { label: 'false: it is something else', answer: { verdict: 'FALSE_POSITIVE', kind: 'NOT_THE_CONSTRUCT' } },
  a: {
    label: 'false: the right API, but this use is not affected',
    answer: { verdict: 'FALSE_POSITIVE', kind: 'RIGHT_CONSTRUCT_WRONG_CONTEXT' },
  },
  c: { label: 'false: a comment or a string', answer: { verdict: 'FALSE_POSITIVE', kind: 'COMMENT_OR_STRING' } },
};

/** Thrown by `q`, Escape and Ctrl-C. */
class Quit extends Error {}

/** The conversation at the terminal. It keeps nothing back: `Review` saves each answer before the next question. */
export class Dialogue {
  readonly #review: Review;
  readonly #io: Keyboard;
  readonly #answers: Answers = { judged: 0, overridden: [], dropped: [] };
  #person: string | undefined;

  constructor(review: Review, keyboard: Keyboard, person: string | undefined) {
    this.#review = review;
    this.#io = keyboard;
    this.#person = person?.trim();
  }

  async hold({ cases }: ReviewList): Promise<Answers> {
    const hits = cases.reduce((sum, { undecidable }) => sum + undecidable.length, 0);
    const blocked = cases.filter(({ score }) => isBlocked(score.status)).length;
    intro(`ruleseal review: ${plural(blocked, 'blocked rule')}, ${plural(hits, 'undecidable hit')}`, this.#io);
    try {
      for (const one of cases) await this.#settle(one);
    } catch (error) {
      if (!(error instanceof Quit)) throw error;
    }
    outro('Every answer is saved.', this.#io);
    return this.#answers;
  }

  get #width(): number {
    return (this.#io.output.columns || 80) - 4;
  }

  async #settle(first: ReviewCase): Promise<void> {
    log.step(ruleScreen(first, this.#width).join('\n'), this.#io);
    this.#showScore(first);
    const now = await this.#judgeHits(first);
    if (now !== first) this.#showScore(now);
    await this.#settleRewrite(await this.#judgeEdits(now));
    if (now.needsDecision) await this.#decide(now);
    else if (isBlocked(now.score.status)) log.info('The next run samples or judges it further.', this.#io);
  }

  #showScore(one: ReviewCase): void {
    (isBlocked(one.score.status) ? log.warn : log.success)(scoreLine(one, this.#width), this.#io);
  }

  async #judgeHits(first: ReviewCase): Promise<ReviewCase> {
    const hits = first.undecidable;
    const answered = new Set<number>();
    let now = first;
    for (let index = 0, hit = hits[0]; hit; hit = hits[index]) {
      log.message(hitScreen(hit, this.#width), this.#io);
      const key = await this.#key(`Hit ${index + 1} of ${hits.length}`, {
        s: 'skip: leave it undecidable',
        ...Object.fromEntries(Object.entries(VERDICT_KEYS).map(([one, { label }]) => [one, label])),
        ...(index > 0 && { b: 'back to the hit before' }),
        n: "skip the rest of this rule's hits",
      });
      if (key === 'n') break;
      // Skipping a hit after going back withdraws the earlier answer.
      const undone: HitAnswer | undefined = key === 's' && answered.has(index) ? { verdict: 'UNDECIDABLE' } : undefined;
      const answer = own(VERDICT_KEYS, key)?.answer ?? undone;
      if (answer) {
        now = await this.#review.judge(now, hit, answer, await this.#name());
        this.#answers.judged += undone ? -1 : Number(!answered.has(index));
        if (undone) answered.delete(index);
        else answered.add(index);
      }
      index += key === 'b' ? -1 : 1;
    }
    return now;
  }

  async #judgeEdits(first: ReviewCase): Promise<ReviewCase> {
    let now = first;
    for (const [index, hit] of first.openEdits.entries()) {
      log.message(editScreen(hit, this.#width), this.#io);
      const key = await this.#key(`Edit ${index + 1} of ${first.openEdits.length}`, {
        s: 'skip: leave it unjudged',
        r: 'right: the new code does what the source asks, and nothing else changes',
        w: 'wrong: --fix must not make this edit',
        n: "skip the rest of this rule's edits",
      });
      if (key === 'n') break;
      if (key === 's') continue;
      const answer: EditAnswer =
        key === 'r' ? { verdict: 'RIGHT' } : { verdict: 'WRONG', reason: await this.#words('What is wrong with it?') };
      now = await this.#review.judgeEdit(now, hit, answer, await this.#name());
      this.#answers.judged++;
    }
    return now;
  }

  async #settleRewrite(one: ReviewCase): Promise<void> {
    const score = one.score.rewrite_precision;
    if (score?.status !== 'WITHHELD') return;
    log.warn(withheldRewriteScreen(score, this.#width).join('\n'), this.#io);
    const key = await this.#key(`What becomes of the rewrite of ${one.rule.id}?`, {
      s: 'skip: leave it withheld',
      o: 'override the gate: apply it, marked with your name and reason',
    });
    if (key === 's') return;
    const approval = { reason: await this.#words('Why should it be applied?'), approved_by: await this.#name() };
    await this.#review.override(one, approval, true);
    this.#answers.overridden.push(one.rule.id + OF_REWRITE);
  }

  async #decide(one: ReviewCase): Promise<void> {
    const { id } = one.rule;
    const caution = one.score.false_positive > one.score.true_positive ? ' (most of its findings would be false)' : '';
    log.message(decisionScreen(one, this.#width), this.#io);
    const key = await this.#key(`What becomes of ${id}?`, {
      s: 'skip: leave it blocked',
      d: 'drop it from the manifest',
      o: `override the gate: keep it, marked with your name and reason${caution}`,
    });
    if (key === 's') return;
    const reason = await this.#words(key === 'd' ? 'Why drop it?' : 'Why should it pass the gate?');
    const approval = { reason, approved_by: await this.#name() };
    await (key === 'd' ? this.#review.drop(one, approval) : this.#review.override(one, approval));
    const fate = key === 'd' ? 'dropped' : 'overridden';
    this.#answers[fate].push(id);
    log.success(`${id} is ${fate}, by ${safe(approval.approved_by)}.`, this.#io);
  }

  /** Enter chooses the first key, so that one must be harmless. */
  async #key(message: string, labels: Record<string, string>): Promise<string> {
    const options = Object.entries({ ...labels, q: 'quit' }).map(([value, label]) => ({ value, label }));
    const key: string | symbol | undefined = await selectKey({ message, options, ...this.#io });
    if (typeof key === 'symbol' || key === 'q') throw new Quit();
    return key ?? 's';
  }

  async #words(message: string): Promise<string> {
    const validate = (value: string | undefined) =>
      value?.trim() ? undefined : 'This may not be blank. Escape quits.';
    const words = await text({ message, validate, ...this.#io });
    if (isCancel(words)) throw new Quit();
    return words.trim();
  }

  async #name(): Promise<string> {
    this.#person ||= await this.#words('Your name, to be recorded with your answers');
    return this.#person;
  }
}
