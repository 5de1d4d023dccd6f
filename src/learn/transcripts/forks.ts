import { compareText } from '../../core/text.js';

/** Which session ids are one conversation: resumed, forked, or continued under a new id. */
export class Forks {
  readonly #parents = new Map<string, string>();

  constructor(stored: Readonly<Record<string, string>> = {}) {
    for (const [session, root] of Object.entries(stored)) this.join(session, root);
  }

  rootOf(session: string): string {
    let root = session;
    for (let parent = this.#parents.get(root); parent !== undefined; parent = this.#parents.get(root)) root = parent;
    if (root !== session) this.#parents.set(session, root);
    return root;
  }

  /** The lowest id is the root, so the order of files changes nothing. */
  join(one: string, other: string): void {
    const [root = one, branch = other] = [this.rootOf(one), this.rootOf(other)].sort(compareText);
    if (root !== branch) this.#parents.set(branch, root);
  }

  count(sessions: readonly string[]): number {
    return new Set(sessions.map((session) => this.rootOf(session))).size;
  }

  toJSON(): Record<string, string> {
    return Object.fromEntries([...this.#parents.keys()].sort(compareText).map((one) => [one, this.rootOf(one)]));
  }
}
