import * as ts from 'typescript/ast';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { Api } from '../language.js';
import { wantsCall } from '../resolution.js';
import { callOf, textOf } from './nodes.js';
import { passedOnAs, type Reference } from './references.js';
import type { Targets } from './targets.js';

/**
 * Whether a reference could be a use, or give the API another name, if it were the API. Its form alone tells, which
 * saves asking the checker about every `list.map(f)` when only `map(project, thisArg)` is retired.
 */
export function mayMatter(reference: Reference, symbols: Api, targets: Targets): boolean {
  const { binds = textOf(reference.name), exports } = passedOnAs(reference);
  if (binds !== textOf(reference.name) || exports !== undefined || ts.isImportClause(reference.whole)) return true;
  return symbols.some((symbol) => hasFormOfUse(reference, symbol, targets));
}

function hasFormOfUse({ kind, whole }: Reference, symbol: ApiSymbol, targets: Targets): boolean {
  if (symbol.kind === 'override' || !(symbol.parameters || wantsCall(symbol))) return true;
  const call = kind === 'specifier' || kind === 'destructured' ? undefined : callOf(whole);
  if (!call?.passed || call.passed.some(ts.isSpreadElement)) return call !== undefined;
  return call.passed.length >= targets.of(symbol).fewestArguments;
}
