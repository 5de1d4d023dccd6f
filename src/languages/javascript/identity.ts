import { posix } from 'node:path';
import * as ts from 'typescript/ast';
import type { NodeHandle } from 'typescript/sync';
import { oncePer } from '../../core/maps.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
import { wantsCall } from '../resolution.js';
import type { ApiTypes } from './api-types.js';
import {
  type ApiPath,
  GLOBAL,
  isNodeModule,
  isSamePath,
  membersOf,
  modulePath,
  originalOf,
  startsWithPath,
  symbolPath,
} from './modules.js';
import { isAssignmentTarget } from './nodes.js';
import { libraryHolding, libraryNamed } from './packages.js';
import type { Reference } from './references.js';
import type { Target, Targets } from './targets.js';
import type { TypedReference } from './typed-references.js';
import type { ScriptValue } from './values.js';

/** A reference, with the two ways to learn what it is. All rules about its name share them. */
export interface Site {
  reference: Reference;
  typed: TypedReference;
  follow(): ScriptValue[];
}

/** `api` spells the rule's symbol, and `why` completes a verdict's reason. */
export type Identity = { api: string } & ({ is: 'same'; target: Target } | { is: 'other' | 'unknown'; why: string });

export interface Libraries {
  types: ApiTypes;
  targets: Targets;
  /** For the other copies of the rules' packages that the program holds. A value may come from any of them. */
  copies: readonly Targets[];
  aliases: ModuleAliases;
}

const spell = oncePer((symbol: ApiSymbol) => {
  const path = symbolPath(symbol);
  return { module: modulePath(symbol.module), wanted: path, api: show(path), isMember: membersOf(symbol).length > 1 };
});

/** Whether a name is the API. It is something else only if its declaration or its import shows that. */
export function identify(site: Site, symbol: ApiSymbol, { types, targets, copies, aliases }: Libraries): Identity {
  const { reference, typed, follow } = site;
  const { module, wanted, api, isMember } = spell(symbol);
  const [home = ''] = wanted;
  const target = targets.of(symbol);
  const yes = (found = target): Identity => ({ api, is: 'same', target: found });
  const no = (why: string): Identity => ({ api, is: 'other', why });
  const open = (why: string): Identity => ({ api, is: 'unknown', why });

  // The types of a drop-in often pass on the declarations of its original, so only the import tells the two apart.
  const original = originalOf(module, aliases);
  const isFrom = (start: ApiPath) => follow().some((one) => one.kind === 'api' && startsWithPath(one.path, start));
  if (original && isFrom(original) && !isFrom([home]))
    return follow().some(({ kind }) => kind === 'unknown')
      ? open(`it may be from ${show(original)}`)
      : no(`it is from ${show(original)}`);
  if (target.isByImport) {
    const isIt = (value: ScriptValue) =>
      value.kind === 'api' &&
      isSamePath(value.path, wanted) &&
      [undefined, !!value.isOfDefault].includes(target.isOfDefault);
    if (follow().some(isIt)) return yes();
    const isOpen = follow().some(({ kind }) => kind === 'unknown') && typed.match(target) !== 'other';
    return isOpen ? open('it may come by another name of the same declaration') : no('it does not come by that name');
  }
  if (typed.isPlainly(target)) return yes();

  const paths = () => follow().flatMap((value) => (value.kind === 'api' && !value.isInstance ? [value.path] : []));
  const isFollowed = () => paths().some((path) => isSamePath(path, wanted));
  // An instance has the path of its class, so only the types can tell its members from the static ones.
  if (!(isMember && target.declarations.size > 0) && isFollowed()) return yes();
  const named = (isMember && typed.takenFrom()) || typed;
  const match = named.match(target);
  if (match === 'same' || (match !== 'other' && !target.member?.soleHolder && isFollowed())) return yes();
  const inCopy = copies.map((copy) => copy.of(symbol)).find((other) => named.match(other) === 'same');
  if (inCopy) return yes(inCopy);

  const { ends } = named;
  const isInstalled = (end: NodeHandle) => types.isInstalled(end);
  const isVariable = reference.kind === 'variable' && named === typed;
  if (reference.kind === 'key' && target.isOfClass && ends.length === 0 && !isAssignmentTarget(reference.holder))
    return no('it is a key, not a member of the class');
  const isEveryUse = !wantsCall(symbol) && !symbol.parameters;
  if (isMember && isVariable && isEveryUse && ends.some((end) => declaresVariable(end) && !isInstalled(end)))
    return no('it is a variable, and what that is given is judged where it is written');
  if (isMember && isVariable && home !== GLOBAL && !types.symbolAt(reference.name)?.declarations.length)
    return no('it is a global variable, not a member');
  const declaredIn = ends[0] ? `it is declared in ${posix.basename(ends[0].path)}` : 'its type does not inherit it';
  if (match === 'akin') return open(`${declaredIn}, for a type that is related to that of ${api}`);
  const isSettled = match === 'other' && (!isVariable || ends.some(isInstalled));
  if (isSettled && (target.declarations.size > 0 || target.member)) return no(declaredIn);

  const related = paths().find((path) => mayBeTheSame(path, wanted, isMember));
  if (related) return open(`it is ${show(related)}, which may be another way to ${api}`);
  if (isSettled)
    return ends.some((end) => isInstalled(end) && libraryHolding(end.path) === libraryNamed(home))
      ? open(`${declaredIn}, in the same library`)
      : no(declaredIn);
  const value = follow().find(({ kind }) => kind === 'unknown') ?? follow()[0];
  if (!value) return open('nothing assigns it');
  if (value.kind === 'api') return no(`it resolves to ${show(value.path)}`);
  if (value.kind === 'file') return no(`it is the module ${posix.basename(value.file.fileName)}`);
  return value.kind === 'own' ? no(value.why) : open(value.why);
}

function declaresVariable({ kind }: NodeHandle): boolean {
  return kind === ts.SyntaxKind.Parameter || kind === ts.SyntaxKind.VariableDeclaration;
}

/** A package may offer one thing under several paths, and a member may belong to an instance of any of its types. */
function mayBeTheSame(path: ApiPath, wanted: ApiPath, isMember: boolean): boolean {
  const [[home = ''], [from = '']] = [wanted, path];
  if (path.at(-1) !== wanted.at(-1) || home === GLOBAL) return false;
  if (from === home && !isNodeModule(home)) return true;
  return isMember && path.length > 2 && from !== GLOBAL && isNodeModule(home) === isNodeModule(from);
}

function show(path: ApiPath): string {
  return path.join('.');
}
