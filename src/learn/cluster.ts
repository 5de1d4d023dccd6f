import * as z from 'zod';
import { coverageFaults } from '../agents/model/question.js';
import { type Lesson, newLesson } from '../core/learning/lesson.js';
import { compareText, oneLine } from '../core/text.js';
import type { Teaching } from './evidence.js';
import { inBatches, type Model } from './model.js';

const RULES_PER_TASK = 150;

const schema = z.object({
  groups: z.array(
    z.object({ numbers: z.array(z.number()), known_id: z.string().nullish(), rule: z.string().nullish() }),
  ),
});

/**
 * Adds each teaching to the lesson that it means, among the known ones or a new one. A lesson keeps its id and its
 * wording when evidence joins it. Gives the lesson of each teaching, by the id of its evidence.
 */
export async function cluster(
  model: Model,
  origin: Lesson['origin'],
  teachings: readonly Teaching[],
  known: readonly Lesson[],
): Promise<Map<string, Lesson>> {
  const lessons = [...known];
  const placed = new Map<string, Lesson>();
  const inOrder = teachings.toSorted(
    ({ evidence: a }, { evidence: b }) => (a.at ?? 0) - (b.at ?? 0) || compareText(a.id, b.id),
  );
  // In turn, so that each task sees the groups of the one before.
  for (const batch of inBatches(inOrder, RULES_PER_TASK)) {
    for (const { numbers, known_id, rule } of await groupsOf(model, batch, lessons)) {
      const members = batch.filter((_, index) => numbers.includes(index + 1));
      const [first] = members;
      if (!first) continue;
      const fresh = newLesson(origin, oneLine(rule ?? '') || first.rule, first.evidence);
      const lesson = lessons.find(({ id }) => id === (known_id ?? fresh.id)) ?? fresh;
      if (lesson === fresh) lessons.push(fresh);
      for (const { evidence } of members) {
        lesson.evidence.push(evidence);
        placed.set(evidence.id, lesson);
      }
    }
  }
  return placed;
}

async function groupsOf(
  model: Model,
  batch: readonly Teaching[],
  lessons: readonly Lesson[],
): Promise<z.infer<typeof schema>['groups']> {
  if (batch.length === 1 && lessons.length === 0) return [{ numbers: [1] }];
  const input = {
    known_rules: lessons.map(({ id, rule }) => ({ known_id: id, rule })),
    new_rules: batch.map(({ rule }, index) => ({ number: index + 1, rule })),
  };
  const answer = await model.ask('cluster', input, schema, {
    faults: ({ groups }) => [
      ...coverageFaults(
        groups.flatMap(({ numbers }) => numbers),
        input.new_rules.map(({ number }) => number),
        'number',
      ),
      ...groups.flatMap(({ known_id }) =>
        !known_id || lessons.some(({ id }) => id === known_id) ? [] : `there is no known rule ${known_id}`,
      ),
    ],
  });
  return answer.groups;
}
