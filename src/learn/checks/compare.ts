import * as z from 'zod';
import { settleAll } from '../../agents/agent.js';
import { coverageFaults } from '../../agents/model/question.js';
import { inBatches } from '../../core/batches.js';
import { pick } from '../../core/json.js';
import { groupBy } from '../../core/maps.js';
import { maskText } from '../../core/secrets.js';
import { clip } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import { correctedAgents, type Lesson, type Related, showPlace } from '../lessons/lesson.js';
import { isWaiting, reachOf } from '../lessons/rank.js';
import { moveLesson } from '../lessons/states.js';
import { patchFaults } from '../lessons/targets.js';
import { type ExistingRule, existingRuleKey } from '../rule-files/parse-rules.js';
import type { Shortlister } from './shortlist.js';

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

/**
 * The existing rules that bear on each lesson, and how many the agent saw. A shortlist only narrows the list, since a rule
 * and its opposite lie close together. Rules that different agents read are asked about apart, so that a match in one
 * does not hide a match in the other. With `byRoot`, so are the project's rules and the global ones.
 */
export async function compare(
  agent: AgentSession,
  lessons: readonly Lesson[],
  existing: readonly ExistingRule[],
  shortlist: Shortlister,
  byRoot: boolean,
): Promise<{ found: Map<Lesson, Related[]>; seen: number }> {
  const rules = lessons.map(({ rule }) => rule);
  const shortlists = rules.length > 0 && existing.length > 0 ? await shortlist(rules, existing.map(shownText)) : [];
  const seen = new Set<ExistingRule>();
  const tasks = inBatches(lessons, NEW_PER_TASK).flatMap((some) => {
    const near = new Set(some.flatMap((one) => shortlists[lessons.indexOf(one)] ?? []));
    const others = existing.filter((_, position) => near.has(position));
    for (const other of others) seen.add(other);
    const parts = groupBy(others, (rule) => [byRoot && rule.root, ...some.map((one) => canCover(rule, one))].join());
    return [...parts.values()].flatMap(split).map((batch) => relate(agent, some, batch));
  });
  const found = new Map(lessons.map((one): [Lesson, Related[]] => [one, []]));
  for (const { lesson, related } of (await settleAll(tasks)).flat()) found.get(lesson)?.push(related);
  return { found, seen: seen.size };
}

/** A rule is of no use in a file that the corrected agent does not read. */
function canCover({ readers }: ExistingRule, lesson: Lesson): boolean {
  const agents = correctedAgents(lesson);
  return !readers || agents.length === 0 || agents.some((agent) => readers.has(agent));
}

/** Marks a lesson as covered, contradicting or proposed. This project's rules do not cover one that is for all projects. */
export function settleRelation(lesson: Lesson, found: readonly Related[]): void {
  const isGlobal = reachOf(lesson) !== 'here';
  const own = found.filter(({ root, relation }) => !isGlobal || root === 'config' || relation === 'contradicts');
  const [related] = RELATIONS.flatMap((relation) => own.filter((one) => one.relation === relation));
  if (related && related.text === lesson.related?.text) related.written_at = lesson.related.written_at;
  lesson.related = related;
  moveLesson(lesson, related ? EVENTS[related.relation] : 'no rule is in its way');
  if (!isWaiting(lesson)) Object.assign(lesson, { proposals: [], proposed_from: undefined });
}

async function relate(
  agent: AgentSession,
  lessons: readonly Lesson[],
  existing: readonly ExistingRule[],
): Promise<{ lesson: Lesson; related: Related }[]> {
  const byId = new Map(existing.map((rule) => [existingRuleKey(rule), rule]));
  const input = {
    new_rules: lessons.map(({ rule, reflection }, index) => ({
      number: index + 1,
      rule,
      applies_to: reflection?.file_patterns.join(', ') || undefined,
    })),
    existing_rules: [...byId].map(([existing_id, rule], index, all) => {
      const before = all[index - 1]?.[1];
      const isSameFile = before && showPlace(before) === showPlace(rule);
      return {
        existing_id,
        file: isSameFile ? undefined : showPlace(rule),
        under: showHeadings(rule.under, isSameFile ? before.under : undefined),
        applies_to: rule.scope,
        text: shownText(rule),
      };
    }),
  };
  const { rules } = await agent.ask('compare', input, schema, {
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
    if (relation === 'none' || !lesson || !rule || (relation !== 'contradicts' && !canCover(rule, lesson))) return [];
    const text = shownText(rule);
    const place = { ...pick(rule, 'root', 'path', 'line'), under: maskText(rule.under) };
    const judged = { relation, reason: reason ?? '', ...(relation === 'partial' && { merged: merged?.trim() }) };
    return { lesson, related: { ...place, text, is_editable: rule.isEditable && text === rule.text, ...judged } };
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

/** Undefined for those of the rule before. Outer headings that it shares with that rule are left out, since they are many words. */
function showHeadings(under: string, before: string | undefined): string | undefined {
  if (under === before) return undefined;
  const [own, others] = [under.split(' > '), before?.split(' > ') ?? []];
  const shared = own.findIndex((heading, depth) => heading !== others[depth] || depth === own.length - 1);
  return maskText(shared > 1 ? `… > ${own.slice(shared).join(' > ')}` : under);
}

function shownText({ text }: ExistingRule): string {
  return clip(maskText(text), LONGEST_SHOWN);
}
