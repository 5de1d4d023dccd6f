import * as z from 'zod';
import { TOOLS } from '../../core/rules/tool-calls.js';

export const CHANNELS = ['prompt', 'rejection', 'queued', 'beside-result', 'command-args', 'answer'] as const;
export type Channel = (typeof CHANNELS)[number];

export const toolCallSchema = z.object({ tool: z.enum(TOOLS), line: z.string() });

export const signalSchema = z.looseObject({ kind: z.string(), phrase: z.string() });
export type Signal = z.infer<typeof signalSchema>;

/** One message that a person typed to an agent, with its secrets masked. */
export interface Turn {
  id: string;
  session: string;
  /** Its place among the turns of its conversation, from 0. */
  index: number;
  /** Epoch milliseconds. */
  at: number | null;
  cwd: string | null;
  channel: Channel;
  text: string;
  /** The end of what the agent had said last. */
  before: string | null;
  /** Whether the person stopped the agent, or refused a call, to say this. */
  stopped: boolean;
  /** The call that they refused, if a hook could have. */
  rejected?: z.infer<typeof toolCallSchema> | undefined;
  /** Set if another tool has picked this turn already. */
  signals?: Signal[] | undefined;
}
