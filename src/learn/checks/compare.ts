import * as z from 'zod';
import { settleAll } from '../../agents/agent.js';
import { coverageFaults } from '../../agents/model/question.js';
import { inBatches } from '../../core/batches.js';
import { digest } from '../../core/hash.js';
import { pick } from '../../core/json.js';
import { maskText } from '../../core/secrets.js';
import { clip } from '../../core/text.js';
import type { Model } from '../agent/model.js';
import { type Compared, type Lesson, type Related, showPlace } from '../lessons/lesson.js';
import { moveLesson } from '../lessons/states.js';
import { patchFaults } from '../lessons/targets.js';
import { type ExistingRule, existingRuleKey } from '../rule-files/parse-rules.js';

const NEW_PER_TASK = 20;
const EXISTING_PER_TASK = { rules: 150, chars: 40_000 };
const LONGEST_SHOWN = 4000;
/** Covered comes before contradicted, and a rule that contradicts one is not merged into another. */
const RELATIONS = ['exact', 'contradicts', 'partial'] as const;
const EVENTS = {
  exact: 'a rule covers it',
  contradicts: 'a rule contradicts it',
  partial: 'no rule is in its way',
} as const;

/** For each rule, the positions of the texts that are nearest to it. */
export type Shortlister = (rules: string[], texts: string[]) => Promise<number[][]>;

const schema = z.object({
  rules: z.array(
    z.object({
      number: z.number(),
      relation: z.enum([...RELATIONS, 'none']),
      existing_id: z.string().nullish(),
      reason: z.string().nullish(),
      merged: z.string().nullish(),
    }),
  ),
});

/** Lessons that have not been compared with the rules as they are now. One that was applied since can contradict another. */
export function uncompared(lessons: readonly Lesson[], stamp: string): Lesson[] {
  return lessons.filter((lesson) => lesson.state === 'gathering' || lesson.compared !== stamp);
}

export function stampOf(compared: Compared): string {
  return digest(compared).slice(0, 16);
}

/**
 * Marks each lesson as covered, contradicting or proposed, and returns how many existing rules the agent saw. Embeddings
 * only narrow the list, since a rule and its opposite lie close together.
 */
export async function compare(
  model: Model,
  lessons: readonly Lesson[],
  existing: readonly ExistingRule[],
  shortlist?: Shortlister,
): Promise<number> {
  const isDue = lessons.length > 0 && existing.length > 0;
  const rules = lessons.map(({ rule }) => rule);
  const shortlists = isDue ? await shortlist?.(rules, existing.map(shownText)) : undefined;
  const seen = new Set<ExistingRule>();
  const tasks = inBatches(lessons, NEW_PER_TASK).flatMap((some) => {
    const near = shortlists && new Set(some.flatMap((lesson) => shortlists[lessons.indexOf(lesson)] ?? []));
    const others = existing.filter((_, position) => near?.has(position) ?? true);
    for (const other of others) seen.add(other);
    return split(others).map((batch) => relate(model, some, batch));
  });
  const found = (await settleAll(tasks)).flat();
  for (const lesson of lessons) {
    const own = found.filter((one) => one.lesson === lesson).map(({ related }) => related);
    const [related] = RELATIONS.flatMap((relation) => own.filter((one) => one.relation === relation));
    lesson.related = related;
    moveLesson(lesson, related ? EVENTS[related.relation] : 'no rule is in its way');
    if (lesson.state !== 'proposed') Object.assign(lesson, { proposals: [], proposed_from: undefined });
  }
  return seen.size;
}

async function relate(
  model: Model,
  lessons: readonly Lesson[],
  existing: readonly ExistingRule[],
): Promise<{ lesson: Lesson; related: Related }[]> {
  const byId = new Map(existing.map((rule) => [existingRuleKey(rule), rule]));
  const input = {
    new_rules: lessons.map(({ rule }, index) => ({ number: index + 1, rule })),
    existing_rules: [...byId].map(([existing_id, rule]) => ({
      existing_id,
      file: showPlace(rule),
      under: maskText(rule.under),
      text: shownText(rule),
    })),
  };
  const { rules } = await model.ask('compare', input, schema, {
    faults: (answer) => [
      ...coverageFaults(
        answer.rules.map(({ number }) => number),
        input.new_rules.map(({ number }) => number),
        'number',
      ),
      ...answer.rules.flatMap(({ number, relation, existing_id, merged }) => {
        if (relation !== 'none' && !byId.has(existing_id ?? '')) return `number ${number} names no existing rule`;
        return relation === 'partial'
          ? patchFaults(merged ?? '').map((fault) => `merged of number ${number}: ${fault}`)
          : [];
      }),
    ],
  });
  return rules.flatMap(({ number, relation, existing_id, reason, merged }) => {
    const [lesson, rule] = [lessons[number - 1], byId.get(existing_id ?? '')];
    if (relation === 'none' || !lesson || !rule) return [];

    const text = shownText(rule);
    const is_editable = rule.isEditable && text === rule.text;
    const related = {
      ...pick(rule, 'root', 'path', 'line'),
      relation,
      under: maskText(rule.under),
      text,
      is_editable,
      reason: reason ?? '',
    };
    return { lesson, related: relation === 'partial' ? { ...related, merged: merged?.trim() } : related };
  });
}

function split(existing: readonly ExistingRule[]): ExistingRule[][] {
  const batches: ExistingRule[][] = [];
  let chars = Infinity;
  for (const rule of existing) {
    const size = Math.min(rule.text.length, LONGEST_SHOWN);
    if (chars + size > EXISTING_PER_TASK.chars || batches.at(-1)?.length === EXISTING_PER_TASK.rules) {
      batches.push([]);
      chars = 0;
    }
    batches.at(-1)?.push(rule);
    chars += size;
  }
  return batches;
}

function shownText({ text }: ExistingRule): string {
  return clip(maskText(text), LONGEST_SHOWN);
}
