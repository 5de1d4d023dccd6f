import * as z from 'zod';
import { settleAll } from '../../agents/agent.js';
import { oneLine } from '../../core/text.js';
import { evidenceFault, teachingOf, toStoredText } from '../checks/evidence.js';
import { type MessageQuestion, readMessages } from '../checks/message-reader.js';
import type { Flow } from '../flow.js';
import { harnessRulesPath, usesHarness } from '../formats/harness.js';
import { HARNESS_SCOPES, type Lesson, type Proposal, type Reflection } from '../lessons/lesson.js';
import { reachOf } from '../lessons/rank.js';
import { isSettled } from '../lessons/states.js';
import type { LessonStore } from '../lessons/store.js';
import { patchFaults, placeOfTarget, toHeadline, updateFor } from '../lessons/targets.js';
import { homesOf, inHome, toGlobs, withScope } from '../rule-files/homes.js';
import type { Turn } from '../transcripts/turn.js';

const CONFIDENCE = { correction: { level: 'high', value: 0.9 }, preference: { level: 'medium', value: 0.7 } } as const;

const messageSchema = z.object({
  id: z.string(),
  nature: z.enum(['correction', 'preference', 'one-off', 'fact', 'none']),
  rule: z
    .object({
      title: z.string().describe('a few words'),
      text: z.string(),
      quote: z.string(),
      category: z.enum(['project-specific', 'general']),
      scope: z.enum(HARNESS_SCOPES),
      tags: z.array(z.string()),
      file_patterns: z.array(z.string()).describe('globs; empty if it always holds'),
      correct: z.string().nullish().describe('a short example, if the conversation shows one'),
      incorrect: z.string().nullish(),
    })
    .nullish(),
});

const QUESTION: MessageQuestion<z.infer<typeof messageSchema>> = {
  kind: 'reflect',
  schema: messageSchema,
  flawIn: ({ id, nature, rule }, text) =>
    nature in CONFIDENCE
      ? (evidenceFault(id, text, rule?.text, rule?.quote) ??
        patchFaults(withScope(rule?.text ?? '', toGlobs(rule?.file_patterns)))[0])
      : undefined,
};

/** Each message is read once. Repetitions of a rejected rule join its lesson, so it stays rejected. */
export async function reflect(flow: Flow, turns: readonly Turn[], taught: readonly Lesson[], reclassify = false) {
  const { store, agent } = flow;
  // `corrections` keeps its own unfinished messages in the same list.
  const keyOf = (id: string) => `reflect:${id}`;
  const held = new Set(taught.flatMap(({ evidence }) => evidence.map(({ id }) => id)));
  const unread = turns.filter(
    ({ id }) => reclassify || store.unfinished.has(keyOf(id)) || !(held.has(id) || store.passedOver.has(id)),
  );
  for (const { id, text } of turns) if (held.has(id)) store.keepSource(toStoredText(text));
  const readings = await settleAll(agent.planBatches(unread).map((batch) => readMessages(agent, QUESTION, batch)));
  for (const { id } of unread) {
    store.passedOver.delete(id);
    store.unfinished.delete(keyOf(id));
  }
  for (const id of readings.flatMap(({ refused }) => refused)) store.unfinished.add(keyOf(id));
  const answers = readings.flatMap(({ taken }) => taken);
  const teachings = answers.flatMap(({ answer, turn }) => toTeaching(answer, turn) ?? []);
  for (const { answer } of answers) store.passedOver.set(answer.id, answer.nature);
  for (const { evidence } of teachings) store.passedOver.delete(evidence.id);
  for (const [{ reflection }, lesson] of await flow.addEvidence('reflect', teachings))
    addReflection(lesson, reflection);
}

/** The model says what a message is. The confidence follows from that alone. */
function toTeaching({ nature, rule }: z.infer<typeof messageSchema>, turn: Turn) {
  if (!rule || (nature !== 'correction' && nature !== 'preference')) return undefined;
  const { title, text, quote, correct = null, incorrect = null, ...rest } = rule;
  const reflection = {
    ...rest,
    file_patterns: toGlobs(rule.file_patterns),
    title: oneLine(title) || oneLine(text),
    confidence: CONFIDENCE[nature].level,
    correct: unlessCopied(correct, turn),
    incorrect: unlessCopied(incorrect, turn),
  };
  return { ...teachingOf(turn, oneLine(text), quote, CONFIDENCE[nature].value), reflection };
}

/** A rule that is said again for other files, or for all, holds for those too. */
function addReflection(lesson: Lesson, reflection: Reflection): void {
  lesson.reflection ??= reflection;
  if (reflection.confidence === 'high') lesson.reflection.confidence = 'high';
  const scopes = [lesson.reflection.file_patterns, reflection.file_patterns];
  const globs = scopes.some((scope) => scope.length === 0) ? [] : [...new Set(scopes.flat())];
  if (isSettled(lesson) || globs.length === lesson.reflection.file_patterns.length) return;
  lesson.reflection.file_patterns = globs;
  lesson.compared = undefined;
}

/** An example may go into git, so one that repeats the whole message or the refused call is left out. */
function unlessCopied(example: string | null, { text, rejected }: Turn): string | null {
  return [text, rejected?.line].some((whole) => whole && example?.includes(whole)) ? null : example;
}

/** One for each place where the project keeps rules. A rule from another project can go only into the global file. */
export function reflectionProposals(lesson: Lesson, store: LessonStore): Proposal[] {
  const title = lesson.reflection?.title ?? lesson.rule;
  const rationale = lesson.reflection?.confidence === 'high' ? 'An explicit correction.' : 'A stated preference.';
  const cites = lesson.evidence.map(({ id }) => id);
  const update = updateFor(lesson, title);
  if (update) return [update];
  const common = { headline: toHeadline(title), rationale, cites };
  const globs = lesson.reflection?.file_patterns ?? [];
  const item = { ...common, patch: withScope(`- ${lesson.rule}`, globs), ...(globs.length > 0 && { globs }) };
  if (reachOf(lesson) !== 'here')
    return [{ ...item, target: 'global-claude-md', ...placeOfTarget('global-claude-md', '') }];
  const { roots } = store;
  const harness = { target: 'harness-rule', root: 'project', path: harnessRulesPath(roots) } as const;
  return [
    ...(usesHarness(store) ? [{ ...common, ...harness, patch: lesson.rule }] : []),
    ...homesOf(roots, lesson).map((home) => inHome(item, home, lesson, roots)),
  ];
}
