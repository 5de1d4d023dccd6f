import { FLAG_LINE } from '../artifact-names.js';
import { isObject } from '../json.js';
import { maskText } from '../secrets.js';

export const CALL_LINE_ALGORITHM = 'call-on-one-line-v1';

export const TOOLS = ['Bash', 'Write', 'Edit'] as const;
export type Tool = (typeof TOOLS)[number];

/** A coding agent's call of a tool. */
export interface ToolCall {
  tool: Tool;
  line: string;
}

const LINE_BREAK = /\r\n?|[\n\u2028\u2029]/g;

export function callsExtensionOf(tool: Tool): string {
  return `.${tool.toLowerCase()}-calls`;
}

export function isAboutCalls(extensions: readonly string[]): boolean {
  return TOOLS.some((tool) => extensions.includes(callsExtensionOf(tool)));
}

/** The tools among some names. Text reaches a file through Write or Edit, so either brings the other. */
export function toolsAmong(names: readonly string[]): Tool[] {
  const has = (tool: Tool) => names.some((name) => name.trim().toLowerCase() === tool.toLowerCase());
  return TOOLS.filter((tool) => (tool === 'Bash' ? has(tool) : has('Write') || has('Edit')));
}

/** Undefined for another tool, or for input that lacks what that tool takes. */
export function toToolCall(name: unknown, input: unknown, mask = maskText): ToolCall | undefined {
  if (!isObject(input)) return undefined;
  const joined = (text: string, separator: string) => mask(text).replace(LINE_BREAK, separator).replaceAll('\0', ' ');
  if (name === 'Bash') {
    if (typeof input.command !== 'string') return undefined;
    const line = joined(input.command.replace(/ ?\\\r?\n[ \t]*/g, ' ').trim(), ' ; ');
    // The scanner would leave out the whole call with its first comment.
    return { tool: name, line: FLAG_LINE.test(line) ? `; ${line}` : line };
  }
  if (name !== 'Write' && name !== 'Edit' && name !== 'MultiEdit') return undefined;
  const edits: unknown[] = Array.isArray(input.edits) ? input.edits : [input];
  const texts = name === 'Write' ? [input.content] : edits.map((edit) => isObject(edit) && edit.new_string);
  if (typeof input.file_path !== 'string' || !texts.every((text) => typeof text === 'string')) return undefined;
  const path = input.file_path.replaceAll('\\', '/').replace(/[\0\n\r]/g, ' ');
  return { tool: name === 'Write' ? name : 'Edit', line: `${path} ⏎ ${joined(texts.join('\n'), ' ⏎ ')}` };
}
