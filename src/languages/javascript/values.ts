import { basename, posix } from 'node:path';
import * as ts from 'typescript/ast';
import { type Checker, SymbolFlags, type Symbol as TsSymbol } from 'typescript/sync';
import { remember } from '../../core/maps.js';
import type { ModuleAliases } from '../../core/run-config.js';
import type { ApiTypes } from './api-types.js';
import { isKnownGlobal } from './known-globals.js';
import { type ApiPath, GLOBAL, isNodeModule, memberPath, modulePath, originalOf } from './modules.js';
import {
  accessOf,
  ancestorOf,
  callOf,
  findLastName,
  isAssignmentTarget,
  isJsxTag,
  lineOf,
  nameOf,
  outermostWrapper,
  stringOf,
  textOf,
  unwrap,
} from './nodes.js';
import type { Packages } from './packages.js';
import { heritageOf, isBinding, type Reference, specifierOf, spellingOf } from './references.js';
import { assignmentsTo, loadedBy, reexportsOf } from './script.js';

/** One thing that an expression may be. `why` completes a verdict's reason. */
export type ScriptValue =
  /** With `isInstance`, it is not the API itself but something of that type, which has its members. A path leaves out `default`. */
  | { kind: 'api'; path: ApiPath; isInstance?: boolean; isOfDefault?: boolean }
  | { kind: 'file'; module: TsSymbol; file: ts.SourceFile }
  /** `keys` are those that an object literal is written with. */
  | { kind: 'own' | 'unknown'; why: string; keys?: readonly (string | undefined)[] };

const DEEPEST = 60;
const KEEPS_MEMBERS = ['Partial', 'Required', 'Readonly', 'NonNullable', 'Pick', 'Omit'];
/** What compilers wrap around `require` to make a module look like an ES module. */
const INTEROP = /^_{0,2}(?:interopRequire(?:Default|Wildcard)|import(?:Default|Star)|toESM)$/;

/**
 * Follows an expression through imports and assignments, without regard to the order in which statements run. It
 * needs no package to be installed: of the checker it asks only where the workspace's own names are declared.
 */
export class ScriptValues {
  readonly #checker: Checker;
  readonly #symbolAt: ApiTypes['symbolAt'];
  readonly #aliases: ModuleAliases;
  /** The packages that rules are about. They are not followed into the workspace, even if it holds them. */
  readonly #subjects: ReadonlySet<string>;
  readonly #packages: Packages;
  readonly #isInstalled: ApiTypes['isInstalled'];
  readonly #known = new Map<string, ScriptValue[]>();
  /** What is being followed right now. `fs = fs || x` adds nothing by its own `fs`. */
  readonly #following = new Set<string>();

  constructor(types: ApiTypes, aliases: ModuleAliases, subjects: ReadonlySet<string>, packages: Packages) {
    this.#checker = types.checker;
    this.#symbolAt = types.symbolAt;
    this.#isInstalled = (declaration) => types.isInstalled(declaration);
    this.#aliases = aliases;
    this.#subjects = subjects;
    this.#packages = packages;
  }

  reference(reference: Reference): ScriptValue[] {
    const { whole } = reference;
    const name = spellingOf(reference);
    if (reference.kind === 'key') {
      const { holder } = reference;
      const source = ts.isBinaryExpression(holder.parent) && isAssignmentTarget(holder) && holder.parent.right;
      return this.#member(source ? this.expression(source) : this.#optionsIn(holder), name);
    }
    if (reference.kind === 'definition') return this.#member(this.#basesAmong(heritageOf(reference)), name);
    if (reference.kind === 'member' && reference.isMention)
      return this.#member(this.expression(reference.object), name);
    return isBinding(reference) ? this.#declaration(whole) : this.expression(whole);
  }

  expression(written: ts.Node | undefined): ScriptValue[] {
    if (!written) return [];
    const node = unwrap(written);
    const access = accessOf(node);
    if (access) return this.#access(access.object, access.member, !ts.isElementAccessExpression(node));
    if (ts.isIdentifier(node)) return this.#variable(node);
    if (ts.isCallExpression(node)) return this.#call(node);
    if (ts.isNewExpression(node)) return this.#instancesOf(node.expression);
    if (ts.isTypeReferenceNode(node)) return this.#typeReference(node);
    if (ts.isUnionTypeNode(node) || ts.isIntersectionTypeNode(node))
      return node.types.flatMap((type) => this.expression(type));
    if (ts.isConditionalExpression(node))
      return [...this.expression(node.whenTrue), ...this.expression(node.whenFalse)];
    if (ts.isBinaryExpression(node)) {
      const operator = node.operatorToken.getText();
      if (operator === '&&' || operator === '=') return this.expression(node.right);
      if (operator === '||' || operator === '??')
        return [...this.expression(node.left), ...this.expression(node.right)];
    }
    if (node.kind === ts.SyntaxKind.ThisKeyword || node.kind === ts.SyntaxKind.SuperKeyword)
      return this.#inherited(ancestorOf(node, ts.isClassLikeDeclaration));
    if (
      node.kind === ts.SyntaxKind.NullKeyword ||
      node.kind === ts.SyntaxKind.UndefinedKeyword ||
      ts.isLiteralTypeNode(node)
    )
      return [];
    if (ts.isObjectLiteralExpression(node) && !node.properties.some(ts.isSpreadAssignment))
      return [{ ...ownAt(node), keys: node.properties.map((one) => textOf(nameOf(one))) }];
    const isLiteral =
      ts.isLiteralExpression(node) ||
      ts.isArrayLiteralExpression(node) ||
      ts.isFunctionLikeDeclaration(node) ||
      ts.isClassExpression(node);
    return [isLiteral ? ownAt(node) : unknown(`line ${lineOf(node)} computes it at run time`)];
  }

  module(literal: ts.Node | undefined): ScriptValue[] {
    const specifier = stringOf(literal);
    if (!literal || specifier === undefined) return [unknown('the name of its module is computed')];
    if (/^(?!node:|npm:)[\w+-]+:/.test(specifier))
      return [unknown(`only a bundler or the runtime knows "${specifier}"`)];
    const isPath = /^[.#~/$]|^@\//.test(specifier);
    const folder = posix.dirname(literal.getSourceFile().fileName);
    const paths = isPath ? [] : this.#pathsOf(specifier, folder);
    const isSubject = paths.some(([name = '']) => this.#subjects.has(name));
    const module = isSubject ? undefined : this.#symbolAt(literal);
    const file = module?.declarations
      .find((one) => one.kind === ts.SyntaxKind.SourceFile && !this.#isInstalled(one))
      ?.resolve();
    if (module && file && ts.isSourceFile(file)) return [{ kind: 'file', module, file }];
    const mayBeLocal = isPath || (!isSubject && !module && this.#packages.mayBeLocal(folder, paths[0]?.[0] ?? ''));
    return [
      ...paths.map((path): ScriptValue => ({ kind: 'api', path })),
      ...(mayBeLocal ? [unknown(`"${specifier}" is not a script in the workspace`)] : []),
    ];
  }

  /** A package as it is written, as what an npm alias installs, and as what it is a drop-in for. */
  #pathsOf(specifier: string, folder: string): ApiPath[] {
    const written = modulePath(specifier);
    const [name = '', ...below] = written;
    const real = isNodeModule(specifier) ? name : this.#packages.realName(folder, name);
    const paths = real === name ? [written] : [written, [real, ...below]];
    return paths.flatMap((path) => [path, originalOf(path, this.#aliases)]).filter((path) => path !== undefined);
  }

  /** The expression that a variable was given once and for all, or else the expression itself. */
  literalOf(written: ts.Node): ts.Node {
    const node = unwrap(written);
    const found = ts.isIdentifier(node) ? this.#symbolOf(node) : undefined;
    const symbol = found && found.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(found) : found;
    const handle = symbol?.valueDeclaration;
    const declaration = handle && !this.#isInstalled(handle) ? handle.resolve() : undefined;
    if (!symbol || !declaration || !ts.isVariableDeclaration(declaration) || !declaration.initializer) return node;
    const isFixed = this.#assigned(declaration.getSourceFile(), symbol.name, symbol).length === 0;
    return isFixed ? unwrap(declaration.initializer) : node;
  }

  /** Whether a variable is bound by an import, or by what does the same in CommonJS. */
  isImported(node: ts.Node, depth = 0): boolean {
    const declaration = ts.isIdentifier(node) ? this.#symbolOf(node)?.declarations[0] : undefined;
    if (!declaration || this.#isInstalled(declaration) || depth > DEEPEST) return ts.isIdentifier(node);
    const own = declaration.resolve();
    return own !== undefined && this.isImport(own, depth);
  }

  isImport(declaration: ts.Node, depth = 0): boolean {
    const isTaken = ts.isBindingElement(declaration);
    let holder = declaration;
    while (ts.isBindingElement(holder)) holder = holder.parent.parent;
    if (!ts.isVariableDeclaration(holder)) return !ts.isParameterDeclaration(holder);
    let source = holder.initializer && unwrap(holder.initializer);
    for (let access = source && accessOf(source); access; access = accessOf(source)) source = unwrap(access.object);
    if (!source) return ts.isVariableDeclaration(declaration) && isAmbient(declaration);
    return loadedBy(source) !== undefined || (isTaken && this.isImported(source, depth + 1));
  }

  #symbolOf(node: ts.Identifier): TsSymbol | undefined {
    const { parent } = node;
    if (ts.isExportSpecifier(parent)) return this.#checker.getExportSpecifierLocalTargetSymbol(parent);
    return ts.isShorthandPropertyAssignment(parent)
      ? this.#checker.getShorthandAssignmentValueSymbol(parent)
      : this.#symbolAt(node);
  }

  #access(object: ts.Node, member: ts.Node, isNamed: boolean): ScriptValue[] {
    const name = isNamed ? textOf(member) : stringOf(member);
    const outer = this.expression(object);
    const isPlain = outer.some((value) => value.kind === 'file' || (value.kind === 'api' && !value.isInstance));
    const declared = isPlain ? undefined : this.#symbolAt(member);
    const isOwn = declared?.declarations.some((declaration) => !this.#isInstalled(declaration));
    return declared && isOwn && (isNamed || name !== undefined) ? this.#symbol(declared) : this.#member(outer, name);
  }

  #member(values: readonly ScriptValue[], name: string | undefined): ScriptValue[] {
    if (name === undefined) return [unknown('the name of the member is computed')];
    return values.flatMap((value): ScriptValue[] => {
      if (value.kind === 'api')
        return [
          { kind: 'api', path: memberPath(value.path, name), isOfDefault: name === 'default' || !!value.isOfDefault },
        ];
      if (value.kind === 'file') return this.#exported(value, name);
      if (value.keys && !value.keys.includes(name)) return [unknown(`its object is written without ${name}`)];
      return [{ kind: value.kind, why: value.why }];
    });
  }

  #exported(from: Extract<ScriptValue, { kind: 'file' }>, name: string): ScriptValue[] {
    const values = this.#once(`${from.file.fileName} exports ${name}`, () => {
      const symbol = this.#checker.getMemberInModuleExports(from.module, name);
      if (symbol?.declarations.some((declaration) => !this.#isInstalled(declaration))) return this.#symbol(symbol);
      return reexportsOf(from.file).flatMap((source) => {
        const literal =
          ts.isObjectLiteralExpression(source) && source.properties.find((one) => textOf(nameOf(one)) === name);
        if (literal) return this.#declaration(literal);
        return this.#member(ts.isStringLiteralLikeNode(source) ? this.module(source) : this.expression(source), name);
      });
    });
    if (values.length > 0) return values;
    return [
      name === 'default' ? from : unknown(`${basename(from.file.fileName)} does not show where ${name} comes from`),
    ];
  }

  #call(call: ts.CallExpression): ScriptValue[] {
    const specifier = loadedBy(call);
    const loader = ts.isIdentifier(call.expression) ? this.#symbolOf(call.expression) : undefined;
    const isOwnFunction = loader?.declarations.some(
      (one) => one.kind === ts.SyntaxKind.FunctionDeclaration && !this.#isInstalled(one),
    );
    if (specifier && !isOwnFunction) return this.module(specifier);
    if (INTEROP.test(textOf(findLastName(call.expression)) ?? '')) return this.expression(call.arguments[0]);
    return [unknown(`it is what the call on line ${lineOf(call)} returns`)];
  }

  #variable(node: ts.Identifier): ScriptValue[] {
    const name = node.text;
    if (name === 'undefined') return [];
    if (node.flags & ts.NodeFlags.InWithStatement) return [unknown('it stands inside a with statement')];
    const symbol = this.#symbolOf(node);
    if (
      symbol?.declarations.some(
        (declaration) => !this.#isInstalled(declaration) && !isAmbient(declaration.resolve()),
      ) &&
      !/^(?:module|exports)$/.test(name)
    )
      return this.#symbol(symbol);
    const global: ScriptValue = { kind: 'api', path: memberPath([GLOBAL], name) };
    if (isKnownGlobal(name)) return [global];
    const assigned = this.#once(`${node.getSourceFile().fileName} assigns ${name}`, () =>
      agreed(this.#assigned(node.getSourceFile(), name, symbol)),
    );
    return assigned.length > 0 ? assigned : [global, unknown(`this file does not declare ${name}`)];
  }

  #symbol(symbol: TsSymbol): ScriptValue[] {
    return this.#once(String(symbol.id), () => {
      const declarations = symbol.declarations.flatMap((one) => (this.#isInstalled(one) ? [] : (one.resolve() ?? [])));
      const file =
        symbol.flags & (SymbolFlags.Variable | SymbolFlags.Alias) ? declarations[0]?.getSourceFile() : undefined;
      const declared = declarations.map((one) => this.#declaration(one));
      return agreed([...declared, ...(file ? this.#assigned(file, symbol.name, symbol) : [])]);
    });
  }

  #assigned(file: ts.SourceFile, name: string, symbol: TsSymbol | undefined): ScriptValue[][] {
    return assignmentsTo(file, name)
      .filter(({ left }) => this.#symbolAt(left)?.id === symbol?.id)
      .map(({ right }) => this.expression(right));
  }

  #declaration(node: ts.Node): ScriptValue[] {
    if (ts.isImportSpecifier(node) || ts.isExportSpecifier(node)) {
      const [specifier, name] = [specifierOf(node), node.propertyName ?? node.name];
      return specifier ? this.#member(this.module(specifier), name.text) : this.expression(name);
    }
    if (ts.isImportClause(node)) return this.#member(this.module(specifierOf(node)), 'default');
    if (ts.isNamespaceImport(node) || ts.isNamespaceExport(node)) return this.module(specifierOf(node));
    if (ts.isImportEqualsDeclaration(node)) {
      const target = node.moduleReference;
      return ts.isExternalModuleReference(target) ? this.module(target.expression) : this.expression(target);
    }
    if (ts.isBindingElement(node)) {
      if (ts.isArrayBindingPattern(node.parent)) return [unknown(`line ${lineOf(node)} takes it from a list`)];
      const whole = this.#declaration(node.parent.parent);
      return node.dotDotDotToken ? whole : this.#member(whole, textOf(node.propertyName ?? node.name));
    }
    if (ts.isParameterDeclaration(node)) return this.#parameter(node);
    if (ts.isVariableDeclaration(node) || ts.isPropertyDeclaration(node) || ts.isPropertySignatureDeclaration(node)) {
      if (ts.isCatchClause(node.parent)) return [ownAt(node)];
      const statement = node.parent.parent;
      if (ts.isForOfStatement(statement) || ts.isForInStatement(statement))
        return [unknown(`line ${lineOf(node)} takes it from a loop`)];
      const annotated = this.expression(node.type).filter(({ kind }) => kind === 'api');
      return annotated.length > 0 ? annotated : this.expression(node.initializer);
    }
    if (ts.isPropertyAssignment(node)) return this.expression(node.initializer);
    if (ts.isShorthandPropertyAssignment(node)) return this.expression(node.name);
    if (ts.isExportAssignment(node)) return this.expression(node.expression);
    if (ts.isTypeAliasDeclaration(node)) return this.expression(node.type);
    return ts.isBinaryExpression(node) ? this.expression(node.right) : [ownAt(node)];
  }

  #parameter(node: ts.ParameterDeclaration): ScriptValue[] {
    const owner = node.parent;
    const passed = callOf(owner)?.passed;
    if (passed && ts.isFunctionLikeDeclaration(owner)) return this.expression(passed[owner.parameters.indexOf(node)]);
    const annotated = this.expression(node.type).filter(({ kind }) => kind === 'api');
    if (annotated.length > 0) return annotated;
    const name = textOf(node.name) ?? '';
    const hidden = name
      ? this.#checker.resolveName(name, SymbolFlags.Value | SymbolFlags.Alias, owner.parent, true)
      : undefined;
    const shadows =
      isKnownGlobal(name) ||
      (hidden && this.#symbol(hidden).some((value) => value.kind === 'api' && !value.isInstance));
    const why = `${name || 'it'} is a parameter on line ${lineOf(node)}`;
    if (shadows) return [{ kind: 'own', why: `${why}, which shadows the outer name` }];
    return [...this.#givenTo(owner), unknown(why)];
  }

  /** What an API gives to a callback among its options has its members under that option's name. */
  #givenTo(callback: ts.Node): ScriptValue[] {
    const { parent } = outermostWrapper(callback);
    const key = ts.isMethodDeclaration(callback) ? callback : ts.isJsxExpression(parent) ? parent.parent : parent;
    if (!key.parent || !(ts.isObjectLiteralExpression(key.parent) || ts.isJsxAttributes(key.parent))) return [];
    const options = this.#member(this.#optionsIn(key.parent), textOf(nameOf(key)));
    return options.flatMap((value) => (value.kind === 'api' ? { ...value, isInstance: true } : []));
  }

  #typeReference({ typeName, typeArguments }: ts.TypeReferenceNode): ScriptValue[] {
    if (KEEPS_MEMBERS.includes(textOf(typeName) ?? '')) return this.expression(typeArguments?.[0]);
    const values = this.#instancesOf(typeName);
    // A global type that is no class, such as `Record` or `ReturnType`, may stand for any object.
    const isComputed = typeArguments !== undefined && values.some(({ kind }) => kind === 'unknown');
    return isComputed ? values.filter((value) => value.kind !== 'api' || value.path[0] !== GLOBAL) : values;
  }

  /** An instance of the code's own class has the members of the API that the class extends. */
  #instancesOf(type: ts.Node): ScriptValue[] {
    const name = unwrap(type);
    const found = ts.isIdentifier(name) ? this.#symbolOf(name) : undefined;
    const symbol = found && found.flags & SymbolFlags.Alias ? this.#checker.getAliasedSymbol(found) : found;
    const own = symbol?.declarations.flatMap((one) => (this.#isInstalled(one) ? [] : (one.resolve() ?? []))) ?? [];
    const declared = own.find((one) => ts.isClassLikeDeclaration(one) || ts.isInterfaceDeclaration(one));
    if (declared) return this.#once(`${symbol?.id} inherits`, () => this.#inherited(declared));
    return this.expression(name).map((value) =>
      value.kind === 'api' ? { ...value, isInstance: true } : unknown(`it is of the type on line ${lineOf(type)}`),
    );
  }

  #inherited(type: ts.Node | undefined): ScriptValue[] {
    const clauses =
      type && (ts.isClassLikeDeclaration(type) || ts.isInterfaceDeclaration(type)) ? type.heritageClauses : [];
    return this.#basesAmong((clauses ?? []).flatMap(({ types }): ts.Node[] => [...types]));
  }

  #basesAmong(heritage: readonly ts.Node[]): ScriptValue[] {
    const bases = heritage.flatMap((base) => this.#instancesOf(ts.isTypeReferenceNode(base) ? base.typeName : base));
    return bases.length > 0 ? bases : [unknown('it belongs to an object that any code may have added to')];
  }

  /** What an object literal or an element's attributes are options for. */
  #optionsIn(holder: ts.Node): ScriptValue[] {
    const value = outermostWrapper(holder);
    const { parent } = value;
    const isCall = (ts.isCallExpression(parent) || ts.isNewExpression(parent)) && parent.expression !== value;
    const key = ts.isJsxExpression(parent) ? parent.parent : parent;
    let takers: ScriptValue[] = [];
    if (isCall) takers = this.expression(parent.expression);
    else if (isJsxTag(parent)) takers = this.expression(parent.tagName);
    else if (ts.isVariableDeclaration(parent)) takers = this.expression(parent.type);
    else if (ts.isPropertyAssignment(key) || ts.isJsxAttribute(key))
      takers = this.#member(this.#optionsIn(key.parent), textOf(key.name));
    const apis = takers.filter(({ kind }) => kind === 'api');
    return apis.length > 0 ? apis : [unknown(`nothing shows what takes the object on line ${lineOf(holder)}`)];
  }

  #once(key: string, follow: () => ScriptValue[]): ScriptValue[] {
    if (this.#following.has(key)) return [];
    if (this.#following.size >= DEEPEST) return [unknown('it passes through too many names')];
    this.#following.add(key);
    try {
      return remember(this.#known, key, () => distinct(follow()));
    } finally {
      this.#following.delete(key);
    }
  }
}

/** `declare const Buffer` describes a name that exists already. */
function isAmbient(node: ts.Node | undefined): boolean {
  return node !== undefined && ts.isVariableDeclaration(node) && (node.flags & ts.NodeFlags.Ambient) !== 0;
}

/** Where two assignments disagree, only the order of execution could tell which one a use sees. */
function agreed(each: readonly ScriptValue[][]): ScriptValue[] {
  const given = each.filter((values) => values.length > 0);
  const apis = given.map((values) => values.flatMap((value) => (value.kind === 'api' ? value.path.join('.') : [])));
  if (new Set(apis.map(String)).size <= 1) return given.flat();
  // A drop-in and its original agree on the original's API.
  const shared = given
    .flat()
    .filter((value) => value.kind === 'api' && apis.every((paths) => paths.includes(value.path.join('.'))));
  return [...shared, unknown('it is assigned different things in different places')];
}

function distinct(values: readonly ScriptValue[]): ScriptValue[] {
  const keyOf = (value: ScriptValue) =>
    value.kind === 'file' ? value.module.id : value.kind === 'api' ? JSON.stringify(value) : value.kind;
  return [...new Map(values.map((value) => [keyOf(value), value])).values()];
}

function ownAt(node: ts.Node): { kind: 'own'; why: string } {
  return {
    kind: 'own',
    why: `it is the code's own, from line ${lineOf(node)} of ${basename(node.getSourceFile().fileName)}`,
  };
}

function unknown(why: string): ScriptValue {
  return { kind: 'unknown', why };
}
