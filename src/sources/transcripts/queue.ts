import { oneLine } from '../../core/text.js';
import type { Utterance } from './utterance.js';

/** The records in which one message can stand, the most telling first. */
const FORMS = ['message', 'attachment', 'enqueue', 'remove', 'popAll'] as const;
export type Form = (typeof FORMS)[number];

export interface Recorded {
  form: Form;
  utterance: Utterance;
}

/** A queued message waits for as long as the agent works. */
const NEARBY_MS = 60 * 60_000;

export function isForm(name: unknown): name is Form {
  return FORMS.some((form) => form === name);
}

/** A message that is typed while the agent works is recorded up to four times. This leaves one of each, in order. */
export function mergeQueued(recorded: readonly Recorded[]): Utterance[] {
  const queuedTexts = new Set(
    recorded.flatMap(({ form, utterance }) => (form === 'message' ? [] : oneLine(utterance.text))),
  );
  const byText = new Map<string, { utterance: Utterance; seenAs: Set<Form> }[]>();
  const kept = new Set<Utterance>();
  const takenBack = new Set<Utterance>();
  for (const wanted of FORMS) {
    for (const { form, utterance } of recorded.filter((one) => one.form === wanted)) {
      const earlier = byText
        .get(oneLine(utterance.text))
        ?.find((one) => !one.seenAs.has(form) && isNearby(one.utterance, utterance));
      earlier?.seenAs.add(form);
      if (earlier && form === 'popAll') takenBack.add(earlier.utterance);
      if (earlier) continue;
      kept.add(utterance);
      // Several queued messages can be delivered as the lines of one.
      for (const text of new Set([utterance.text, ...utterance.text.split('\n')].map(oneLine))) {
        if (!queuedTexts.has(text)) continue;
        const alike = byText.get(text) ?? [];
        alike.push({ utterance, seenAs: new Set([form]) });
        byText.set(text, alike);
      }
    }
  }
  const all = recorded.map(({ utterance }) => utterance).filter((one) => kept.has(one));
  return all.filter((one, index) => !(takenBack.has(one) && all[index + 1]?.text.startsWith(one.text)));
}

function isNearby(one: Utterance, other: Utterance): boolean {
  return (
    one.session === other.session && (one.at === null || other.at === null || Math.abs(one.at - other.at) <= NEARBY_MS)
  );
}
