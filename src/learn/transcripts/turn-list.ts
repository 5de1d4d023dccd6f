import type { JsonObject } from '../../core/json.js';
import { speechIn } from './speech.js';
import { CHANNELS } from './turn.js';
import { type RecordReader, ripeCount, textOf, timeOf, toBefore, toSaid, type Utterance } from './utterance.js';

export function isListedTurn({ type, text, session, checkpoint }: JsonObject): boolean {
  return type === undefined && typeof text === 'string' && textOf(session ?? checkpoint) !== undefined;
}

/** Turns that were taken out of their transcripts, one on each line. It is the way in for any other agent's logs. */
export class TurnListReader implements RecordReader {
  readonly #said: Utterance[] = [];

  read(record: JsonObject): boolean {
    const speech = speechIn(String(record.text));
    if (!speech) return true;
    const channel = CHANNELS.find((known) => known === record.channel) ?? 'prompt';
    this.#said.push({
      session: String(record.session ?? record.checkpoint),
      at: timeOf(record.timestamp),
      cwd: textOf(record.cwd) ?? null,
      channel,
      text: toSaid(speech.text),
      before: toBefore(textOf(record.before)),
      stopped: channel === 'rejection',
    });
    return true;
  }

  take(isEnd: boolean): Utterance[] {
    return this.#said.splice(0, ripeCount(this.#said.length, isEnd));
  }
}
