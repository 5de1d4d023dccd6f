import { sha256 } from '../../core/hash.js';
import { oneLine } from '../../core/text.js';
import type { Forks, Turn } from './turn.js';
import type { Utterance } from './utterance.js';

/** A number takes a fraction of a string's memory, and 52 bits tell millions of messages apart. */
export function fingerprintOf(key: string): number {
  return Number.parseInt(sha256(key).slice(0, 13), 16);
}

/** Lets each message through once, however many files hold it, and joins the sessions that share one. */
export class Copies {
  count = 0;
  readonly #forks: Forks;
  readonly #sessions = new Map<number, string>();
  /** How many turns each session has had. */
  readonly #turns = new Map<string, number>();
  readonly #imported = new Map<string, Turn[]>();
  readonly #importedIds = new Set<string>();

  constructor(forks: Forks) {
    this.#forks = forks;
  }

  /** Whether that message has been seen before. */
  readonly meet = (key: string, session: string): boolean => {
    const fingerprint = fingerprintOf(key);
    const earlier = this.#sessions.get(fingerprint);
    if (earlier === undefined) this.#sessions.set(fingerprint, session);
    else this.#forks.join(earlier, session);
    return earlier !== undefined;
  };

  /** Keeps another tool's candidates until the end. If the same message is read from a transcript, it takes the candidate's id. */
  hold(turns: readonly Turn[]): void {
    for (const turn of turns) {
      if (this.#importedIds.has(turn.id)) continue;
      this.#importedIds.add(turn.id);
      this.#imported.set(openingOf(turn), [...(this.#imported.get(openingOf(turn)) ?? []), turn]);
    }
  }

  release(): Turn[] {
    return [...this.#imported.values()].flat();
  }

  admit(utterances: readonly Utterance[]): Turn[] {
    return utterances.flatMap(({ key, ...utterance }): Turn | [] => {
      const { session, at, text } = utterance;
      const index = this.#turns.get(session) ?? 0;
      this.#turns.set(session, index + 1);
      const moment = `${at ?? `${session}:${index}`}\0${text}`;
      const identity = key === undefined ? moment : `${key}\0${text}`;
      if (this.meet(`turn\0${identity}`, session)) {
        this.count++;
        return [];
      }
      // A list of turns has no message ids, so a copy there can be recognised only by its time and its text.
      if (key !== undefined) this.#sessions.set(fingerprintOf(`turn\0${moment}`), session);
      const imported = this.#imported.get(openingOf(utterance))?.shift();
      return {
        ...utterance,
        id: imported?.id ?? `cor_${sha256(identity).slice(0, 12)}`,
        index,
        signals: imported?.signals,
      };
    });
  }
}

function openingOf({ session, text }: Pick<Turn, 'session' | 'text'>): string {
  return `${session}\0${oneLine(text).slice(0, 200)}`;
}
