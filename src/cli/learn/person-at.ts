import type { Session } from '../command.js';

/** Undefined where nobody can be asked. The prompts are loaded only where someone can. */
export async function personAt({ keyboard }: Session) {
  const io = keyboard?.();
  return io && new (await import('./person.js')).Person(io);
}
