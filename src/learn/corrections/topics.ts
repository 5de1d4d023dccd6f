import * as z from 'zod';
import { coverageFaults } from '../../agents/model/question.js';
import { oneLine } from '../../core/text.js';
import type { AgentSession } from '../agent/session.js';
import type { Lesson } from '../lessons/lesson.js';

const MOST_TOPICS = 8;
const CATCH_ALL = /^(?:others?|general|misc\w*|various|uncategori[sz]ed|)$/i;

const schema = z.object({ rules: z.array(z.object({ id: z.string(), topic: z.string() })) });

/** Gives every lesson that has none a topic, in one task. */
export async function tagTopics(agent: AgentSession, lessons: readonly Lesson[]): Promise<void> {
  const untagged = lessons.filter(({ topic }) => topic === undefined);
  if (untagged.length === 0) return;
  const known = [...new Set(agent.store.lessons.flatMap(({ topic }) => topic ?? []))];
  const input = { known_topics: known, rules: untagged.map(({ id, rule }) => ({ id, rule })) };
  const idsOf = (some: readonly { id: string }[]) => some.map(({ id }) => id);
  const { rules } = await agent.ask('topics', input, schema, {
    faults: (answer) => coverageFaults(idsOf(answer.rules), idsOf(untagged), 'rule'),
    flaws: (answer) => {
      const topics = new Set(answer.rules.map(({ topic }) => toTopic(topic)));
      return [
        ...[...topics].flatMap((topic) => (CATCH_ALL.test(topic) ? `"${topic}" is a catch-all` : [])),
        ...(topics.size > MOST_TOPICS ? [`it has more than ${MOST_TOPICS} topics`] : []),
      ];
    },
  });
  for (const lesson of untagged) {
    const topic = toTopic(rules.find(({ id }) => id === lesson.id)?.topic ?? '');
    if (CATCH_ALL.test(topic))
      agent.store.drop('TOPIC_DROPPED', `${lesson.id} got only a catch-all topic. The next run asks again.`);
    else lesson.topic = topic;
  }
}

function toTopic(text: string): string {
  return oneLine(text)
    .split(' ')
    .slice(0, 3)
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join(' ');
}
