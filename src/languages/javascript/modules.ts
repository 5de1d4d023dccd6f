import { isBuiltin } from 'node:module';
import { own } from '../../core/json.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';

export const GLOBAL = 'globalThis';

export function withoutScheme(specifier: string): string {
  return specifier.replace(/^node:/, '');
}

export function isNodeModule(name: string): boolean {
  return isBuiltin(name);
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
  'globalThis.jest': ['jest'],
  '@jest/globals.jest': ['jest'],
  'globalThis.vi': ['vitest', 'vi'],
  'globalThis.jasmine': ['jasmine'],
  'globalThis.QUnit': ['qunit'],
  'events.EventEmitter': ['events'],
  'stream.Stream': ['stream'],
  'module.Module': ['module'],
};

export function memberPath(path: ApiPath, name: string): ApiPath {
  // The default export stands for the module, as it does for every CommonJS module.
  if (name === 'default' || name === 'prototype') return path;
  return own(SAME_OBJECT, `${path.join('.')}.${name}`) ?? [...path, name];
}

export function modulePath(specifier: string): ApiPath {
  const [name = '', ...below] = withoutScheme(specifier)
    .replace(/^npm:\/?/, '')
    // A package's file is the same module with its extension and without.
    .replace(/(?<!^@[^/]*)(\/[^/]+)\.[cm]?js$/, '$1')
    .split(/(?<!^@[^/]*)\//);
  return [specifier.startsWith('npm:') ? name.replace(/(?<=.)@.*/, '') : name, ...below];
}

/** A drop-in has the API of its original. That does not hold the other way round, so a rule's own module is never mapped. */
export function originalOf(path: ApiPath, aliases: ModuleAliases): ApiPath | undefined {
  const [name = '', ...below] = path;
  const [whole, head] = [aliases.get(path.join('/')), aliases.get(name)];
  if (whole !== undefined) return modulePath(whole);
  return head === undefined ? undefined : [...modulePath(head), ...below];
}

export function symbolPath(symbol: ApiSymbol): ApiPath {
  return membersOf(symbol).reduce(memberPath, modulePath(symbol.module));
}

/** The steps from the module to the API. */
export function membersOf({ name }: ApiSymbol): string[] {
  return name === undefined || name === '<init>' ? [] : name.split('.');
}

/** The package that a module lies in. */
export function packageOf(specifier: string): string {
  return modulePath(specifier)[0] ?? specifier;
}

export function startsWithPath(path: ApiPath, start: ApiPath): boolean {
  return start.every((segment, index) => path[index] === segment);
}

export function isSamePath(a: ApiPath, b: ApiPath): boolean {
  return a.length === b.length && startsWithPath(a, b);
}

/** Whether a rule about a whole module is about the one with that path. Unless it is `exact`, it is about those below it too. */
export function isModuleOf(symbol: ApiSymbol, path: ApiPath): boolean {
  const own = symbolPath(symbol);
  return startsWithPath(path, own) && (!symbol.exact || /^(?:index)?$/.test(path.slice(own.length).join('/')));
}

/** The package that must be installed for a module's types to be known. */
export function typesPackageOf(specifier: string): string {
  return isNodeModule(specifier) ? '@types/node' : packageOf(specifier);
}
