import { applyEdits, type JSONPath, modify } from 'jsonc-parser';
import { isObject } from '../../core/json.js';
import { parseJson } from '../../core/parse-json.js';
import { fail } from '../../core/problems.js';
import { keepingForm } from './line-ends.js';

const EVENT = 'PreToolUse';
const MATCHER = 'Bash|Write|Edit|MultiEdit';
const SECONDS = 30;

/** Adds our one entry to Claude Code's settings, unless it is there. All else keeps its place. */
export function withHook(text: string | undefined, where: string, command: string): string {
  const entry = { matcher: MATCHER, hooks: [{ type: 'command', command, timeout: SECONDS }] };
  const settings = text?.trim() ? text : '{}\n';
  const groups = groupsOf(settings, where);
  return pathOfOurs(groups) ? settings : edited(settings, ['hooks', EVENT, groups.length], entry);
}

export function hasHook(text: string | undefined, where: string): boolean {
  return text !== undefined && text.trim() !== '' && pathOfOurs(groupsOf(text, where)) !== undefined;
}

/** Takes our entry out, with whatever held nothing else. */
export function withoutHook(text: string, where: string): string {
  const groups = groupsOf(text, where);
  const path = pathOfOurs(groups);
  if (!path) return text;
  const root = parseJson(text, where);
  const sizeAt = (place: JSONPath) =>
    Object.keys(place.reduce<unknown>((value, key) => Object(value)[key], root) ?? {}).length;
  if (sizeAt(path.slice(0, -1)) > 1) return edited(text, path, undefined);
  const depth = [2, 1].find((length) => sizeAt(path.slice(0, length)) > 1) ?? 0;
  return edited(text, path.slice(0, depth + 1), undefined);
}

function groupsOf(text: string, where: string): unknown[] {
  const settings = parseJson(text, where);
  const hooks = isObject(settings) ? (settings.hooks ?? {}) : undefined;
  const groups = isObject(hooks) ? (hooks[EVENT] ?? []) : undefined;
  return Array.isArray(groups)
    ? groups
    : fail('INPUT_MALFORMED', `${where} must be an object whose hooks.${EVENT} is an array. Correct it.`);
}

function pathOfOurs(groups: readonly unknown[]): JSONPath | undefined {
  for (const [position, group] of groups.entries()) {
    const hooks: unknown[] = isObject(group) && Array.isArray(group.hooks) ? group.hooks : [];
    const own = hooks.findIndex(
      (hook) => isObject(hook) && /\bhook --rules \S*\.claude\/ruleseal\b/.test(String(hook.command)),
    );
    if (own >= 0) return ['hooks', EVENT, position, 'hooks', own];
  }
  return undefined;
}

function edited(text: string, path: JSONPath, value: unknown): string {
  return keepingForm(text, (plain) => {
    const indent = /^[ \t]+(?=")/m.exec(plain)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: '\n' };
    return applyEdits(plain, modify(plain, path, value, { formattingOptions }));
  });
}
