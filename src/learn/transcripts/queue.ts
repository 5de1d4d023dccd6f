import { oneLine } from '../../core/text.js';
import type { Utterance } from './utterance.js';

/** The records in which one message can stand, the most telling first. */
const FORMS = ['message', 'attachment', 'enqueue', 'remove', 'popAll'] as const;
export type QueuedForm = (typeof FORMS)[number];

export interface Recorded {
  form: QueuedForm;
  utterance: Utterance;
  /** Taken out of the queue to be edited. If it then comes back longer, it is one message. */
  isTakenBack?: boolean;
}

/** A queued message waits for as long as the agent works. */
const NEARBY_MS = 60 * 60_000;

export function isForm(name: unknown): name is QueuedForm {
  return FORMS.some((form) => form === name);
}

/** A message that is typed while the agent works is recorded up to four times. This leaves one of each, in order. */
export function mergeQueued(recorded: readonly Recorded[]): Recorded[] {
  const queuedTexts = new Set(
    recorded.flatMap(({ form, utterance }) => (form === 'message' ? [] : oneLine(utterance.text))),
  );
  const byText = new Map<string, { entry: Recorded; seenAs: Set<QueuedForm> }[]>();
  const kept = new Set<Recorded>();
  for (const entry of FORMS.flatMap((wanted) => recorded.filter(({ form }) => form === wanted))) {
    const { form, utterance } = entry;
    const earlier = byText
      .get(oneLine(utterance.text))
      ?.find((one) => !one.seenAs.has(form) && isNearby(one.entry.utterance, utterance));
    if (earlier) {
      earlier.seenAs.add(form);
      earlier.entry.isTakenBack ||= form === 'popAll';
      continue;
    }
    kept.add(entry);
    // Several queued messages can be delivered as the lines of one.
    for (const text of new Set([utterance.text, ...utterance.text.split('\n')].map(oneLine)))
      if (queuedTexts.has(text)) byText.set(text, [...(byText.get(text) ?? []), { entry, seenAs: new Set([form]) }]);
  }
  const all = recorded.filter((entry) => kept.has(entry));
  return all.filter(
    ({ utterance, isTakenBack }, index) => !(isTakenBack && all[index + 1]?.utterance.text.startsWith(utterance.text)),
  );
}

function isNearby(one: Utterance, other: Utterance): boolean {
  return (
    one.session === other.session && (one.at === null || other.at === null || Math.abs(one.at - other.at) <= NEARBY_MS)
  );
}
