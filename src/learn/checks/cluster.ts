import * as z from 'zod';
import { coverageFaults } from '../../agents/model/question.js';
import { inBatches } from '../../core/batches.js';
import { compareText, oneLine } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import { type Lesson, newLesson } from '../lessons/lesson.js';
import { duplicateGroup, oppose } from '../lessons/states.js';
import { patchFaults } from '../lessons/targets.js';
import { LONGEST_RULE, type Teaching } from './evidence.js';

const RULES_PER_TASK = 150;

const groupSchema = z.object({
  numbers: z.array(z.number()),
  known_id: z.string().nullish(),
  rule: z.string().nullish(),
  opposite_numbers: z.array(z.number()).nullish(),
  opposite_known_ids: z.array(z.string()).nullish(),
});
type Group = z.infer<typeof groupSchema>;

/**
 * Adds each teaching to the lesson that it means, among the known ones or a new one. A lesson keeps its id and its
 * wording when evidence joins it. Gives the lesson of each teaching.
 */
export async function cluster<One extends Teaching>(
  agent: AgentSession,
  origin: Lesson['origin'],
  teachings: readonly One[],
  known: readonly Lesson[],
): Promise<Map<One, Lesson>> {
  const lessons = [...known];
  const byId = (id: string | null | undefined) => lessons.find((one) => one.id === id);
  const placed = new Map<One, Lesson>();
  const inOrder = teachings.toSorted(
    ({ evidence: a }, { evidence: b }) => (a.at ?? 0) - (b.at ?? 0) || compareText(a.id, b.id),
  );
  // In turn, so that each task sees the groups of the one before.
  for (const rules of inBatches([...new Set(inOrder.map(({ rule }) => rule))], RULES_PER_TASK)) {
    const groups = needsGrouping(teachings, known)
      ? await groupsOf(agent, rules, oneOfEachFamily(lessons, origin))
      : groupsByWords(rules, lessons, origin);
    const byNumber = new Map<number, Lesson>();
    for (const { numbers, known_id, rule } of groups) {
      const wordings = new Set(numbers.map((number) => rules[number - 1]));
      const members = inOrder.filter((one) => wordings.has(one.rule));
      const [first] = members;
      if (!first) continue;
      const same = byId(known_id);
      const named = (place: number) => newLesson(origin, oneLine(rule ?? '') || first.rule, first.evidence, place);
      // An id that holds this message already belongs to another of its rules.
      let fresh = named(0);
      for (let place = 1; byId(fresh.id)?.evidence.some(({ id }) => id === first.evidence.id); place++)
        fresh = named(place);
      if (same) fresh.same_as = duplicateGroup(same);
      const lesson = same?.origin === origin ? same : (byId(fresh.id) ?? fresh);
      if (lesson === fresh) lessons.push(fresh);
      for (const number of numbers) byNumber.set(number, lesson);
      for (const member of members) {
        if (!lesson.evidence.some(({ id }) => id === member.evidence.id)) lesson.evidence.push(member.evidence);
        placed.set(member, lesson);
      }
    }
    for (const { numbers, opposite_numbers, opposite_known_ids } of groups) {
      const lesson = byNumber.get(numbers[0] ?? 0);
      const others = [
        ...(opposite_numbers ?? []).map((one) => byNumber.get(one)),
        ...(opposite_known_ids ?? []).map(byId),
      ];
      for (const other of others) if (lesson && other) oppose(lesson, other);
    }
  }
  return placed;
}

/** One lesson of each group of duplicates. This flow's own is preferred, so that new evidence joins it. */
function oneOfEachFamily(lessons: readonly Lesson[], origin: Lesson['origin']): Lesson[] {
  const own = lessons.filter((one) => one.origin === origin);
  const others = new Map(lessons.map((one) => [duplicateGroup(one), one]));
  for (const lesson of own) others.delete(duplicateGroup(lesson));
  return [...own, ...others.values()];
}

/**
 * There is nothing to decide for one rule or one message's rules by themselves, or for rules that known lessons have
 * word for word.
 */
function needsGrouping(teachings: readonly Teaching[], known: readonly Lesson[]): boolean {
  const isOne = (values: readonly string[]) => new Set(values).size === 1;
  if (
    known.length === 0 &&
    (isOne(teachings.map(({ rule }) => rule)) || isOne(teachings.map(({ evidence }) => evidence.id)))
  )
    return false;
  return teachings.some(({ rule }) => !known.some((lesson) => lesson.rule === rule));
}

function groupsByWords(rules: readonly string[], lessons: readonly Lesson[], origin: Lesson['origin']): Group[] {
  return rules.map((rule, index) => {
    const same = lessons.find((one) => one.rule === rule);
    const own = same && lessons.find((one) => one.origin === origin && duplicateGroup(one) === duplicateGroup(same));
    return { numbers: [index + 1], known_id: (own ?? same)?.id };
  });
}

async function groupsOf(agent: AgentSession, rules: readonly string[], lessons: readonly Lesson[]): Promise<Group[]> {
  const input = {
    known_rules: lessons.map(({ id, rule }) => ({ known_id: id, rule })),
    new_rules: rules.map((rule, index) => ({ number: index + 1, rule })),
  };
  const faultsOf = ({ known_id, rule, opposite_numbers, opposite_known_ids }: Group) => [
    ...[known_id || [], opposite_known_ids ?? []]
      .flat()
      .flatMap((named) => (lessons.some(({ id }) => id === named) ? [] : `there is no known rule ${named}`)),
    ...(opposite_numbers ?? []).flatMap((number) => (rules[number - 1] ? [] : `there is no number ${number}`)),
    ...(rule?.trim()
      ? patchFaults(oneLine(rule), LONGEST_RULE).map((fault) => `in the rule of a group, ${fault}`)
      : []),
  ];
  const wanted = input.new_rules.map(({ number }) => number);
  const faults = ({ groups }: { groups: Group[] }) => {
    const given = groups.flatMap(({ numbers }) => numbers);
    return [...coverageFaults(given, wanted, 'number'), ...groups.flatMap(faultsOf)];
  };
  return (await agent.ask('cluster', input, z.object({ groups: z.array(groupSchema) }), { faults })).groups;
}
