import { applyEdits, findNodeAtLocation, type JSONPath, modify, type Node, parseTree } from 'jsonc-parser';
import { isObject, objectOf } from '../../core/json.js';
import { parseJson } from '../../core/parse-json.js';
import { fail } from '../../core/problems.js';
import { keepingForm } from '../rule-files/edit-lines.js';

const EVENT = 'PreToolUse';
const EARLIER_MATCHER = 'Bash|Write|Edit|MultiEdit';
const MATCHER = `${EARLIER_MATCHER}|PowerShell|Monitor`;
const SECONDS = 30;

export interface HookStart {
  command: string;
  args?: string[];
}

/**
 * Adds or updates our one entry in Claude Code's settings. Without a `start`, its command stays. Without `onFailure`,
 * Claude Code lets a call through when the hook crashes, times out or cannot be started.
 */
export function withHook(text: string | undefined, where: string, start: HookStart | undefined): string {
  const entry = { matcher: MATCHER, hooks: [{ type: 'command', ...start, timeout: SECONDS, onFailure: 'block' }] };
  const settings = text?.trim() ? text : '{}\n';
  const groups = groupsOf(settings, where);
  const ours = oursIn(groups);
  if (!ours) return edited(settings, ['hooks', EVENT, groups.length], entry);
  const { path, hook, group } = ours;
  const matcher =
    group.matcher === EARLIER_MATCHER ? edited(settings, [...path.slice(0, 3), 'matcher'], MATCHER) : settings;
  return Object.entries({ ...(start && { args: undefined, ...start }), onFailure: hook.onFailure ?? 'block' })
    .filter(([key, value]) => String(hook[key]) !== String(value))
    .reduce((some, [key, value]) => edited(some, [...path, key], value), matcher);
}

/** Undefined if our entry is not there. */
export function hookCommandIn(text: string | undefined, where: string): string | undefined {
  return text?.trim() ? oursIn(groupsOf(text, where))?.command : undefined;
}

/** Takes our entry out, with whatever held nothing else. */
export function withoutHook(text: string, where: string): string {
  const groups = groupsOf(text, where);
  const path = oursIn(groups)?.path;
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

function oursIn(groups: readonly unknown[]) {
  for (const [position, group] of groups.map(objectOf).entries())
    for (const [own, hook] of (Array.isArray(group.hooks) ? group.hooks : []).map(objectOf).entries()) {
      const command = [hook.command, hook.args ?? []].flat().join(' ');
      if (/\bhook --rules \S*\.claude\/ruleseal\b/.test(command))
        return { path: ['hooks', EVENT, position, 'hooks', own], command, hook, group };
    }
  return undefined;
}

/**
 * Sets a value in a person's JSON file, or with undefined removes it. The library would format the lines around it anew,
 * and breaks an array that ends in `}]`, so it is left only the edits that have no neighbour.
 */
function edited(text: string, path: JSONPath, value: unknown): string {
  return keepingForm(text, (plain) => {
    const indent = /^[ \t]+(?=")/m.exec(plain)?.[0] ?? '  ';
    const root = parseTree(plain);
    const nodeAt = (length: number) => root && findNodeAtLocation(root, path.slice(0, length));
    const splice = (from: number, to: number, words = '') => plain.slice(0, from) + words + plain.slice(to);
    const node = nodeAt(path.length);
    if (node && value !== undefined) return splice(node.offset, endOf(node), JSON.stringify(value));
    if (node) {
      const member = node.parent?.type === 'property' ? node.parent : node;
      const members = member.parent?.children ?? [];
      const [before, after] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
      if (before) return splice(endOf(before), endOf(member));
      if (after) return splice(member.offset, after.offset);
    } else if (value !== undefined) {
      const depth = path.findLastIndex((_, length) => nodeAt(length));
      const last = nodeAt(depth)?.children?.at(-1);
      const [key, ...below] = path.slice(depth);
      const whole = below.reduceRight((inner, name) => (typeof name === 'number' ? [inner] : { [name]: inner }), value);
      const words = (typeof key === 'string' ? `${JSON.stringify(key)}: ` : '') + JSON.stringify(whole, null, indent);
      if (last)
        return splice(endOf(last), endOf(last), `,\n${words}`.replaceAll('\n', `\n${indent.repeat(depth + 1)}`));
    }
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: '\n' };
    return applyEdits(plain, modify(plain, path, value, { formattingOptions }));
  });
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
