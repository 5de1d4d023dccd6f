import { isBuiltin } from 'node:module';
import globals from 'globals';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';

export const GLOBAL = 'globalThis';

export function withoutScheme(specifier: string): string {
  return specifier.replace(/^node:/, '');
}

export function isNodeModule(name: string): boolean {
  return isBuiltin(name);
}

/** Browsers also have globals such as `event`, `name` and `status`, which in a guide are nearly always variables. */
export function isKnownGlobal(name: string): boolean {
  const inBrowser = Object.hasOwn(globals.browser, name) && /^(?:[A-Z]|(?:document|navigator|window)$)/.test(name);
  return inBrowser || Object.hasOwn(globals.builtin, name) || Object.hasOwn(globals.node, name);
}

/** One spelling for an API, however it was reached: `require('fs/promises').rm` and `fs.promises.rm` are the same. */
export type ApiPath = readonly string[];

/** Paths that lead to the same object. */
const SAME_OBJECT: Record<string, ApiPath> = {
  'globalThis.globalThis': [GLOBAL],
  'globalThis.global': [GLOBAL],
  'globalThis.window': [GLOBAL],
  'globalThis.process': ['process'],
  'globalThis.console': ['console'],
  'globalThis.Buffer': ['buffer', 'Buffer'],
  'globalThis.URL': ['url', 'URL'],
  'globalThis.URLSearchParams': ['url', 'URLSearchParams'],
  'events.EventEmitter': ['events'],
  'stream.Stream': ['stream'],
  'module.Module': ['module'],
};

export function memberPath(path: ApiPath, name: string): ApiPath {
  // The default export stands for the module, as it does for every CommonJS module.
  if (name === 'default') return path;
  return SAME_OBJECT[`${path.join('.')}.${name}`] ?? [...path, name];
}

export function modulePath(specifier: string, aliases: ModuleAliases): ApiPath {
  const [name = '', ...below] = withoutScheme(specifier).split(/(?<!^@[^/]*)\//);
  const whole = aliases.get(withoutScheme(specifier));
  if (whole !== undefined) return modulePath(whole, new Map());
  return [aliases.get(name) ?? name, ...below];
}

export function symbolPath({ module, name }: ApiSymbol, aliases: ModuleAliases): ApiPath {
  const members = name === undefined || name === '<init>' ? [] : name.split('.');
  return members.reduce(memberPath, modulePath(module, aliases));
}

export function startsWithPath(path: ApiPath, start: ApiPath): boolean {
  return start.every((segment, index) => path[index] === segment);
}

export function isSamePath(a: ApiPath, b: ApiPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}
