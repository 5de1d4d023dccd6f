import { posix } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { lastNameOf } from '../../core/evidence/check.js';
import { groupBy, remember } from '../../core/maps.js';
import { type ApiSymbol, isJavaPackage } from '../../core/rules/rule.js';
import { listSome, plural } from '../../core/text.js';
import { VERSION } from '../../store/environment.js';
import type { CodeFile, CodeFiles } from '../code-files.js';
import { type Resolution, strongest, unresolved } from '../resolution.js';
import type { Api, Report, Resolved, Sighting, Workspace } from '../resolver.js';
import { unparsedIn } from '../syntax.js';
import { compare } from './compare.js';
import { DeclaredTypes } from './declared-types.js';
import { type Attribution, attribute, type JavaReference } from './javac.js';
import { whyUnusable } from './jvm.js';
import { askNewVersion, spareIfItCompiles } from './new-version.js';
import { PackageUses } from './packages.js';

const JAVAC = 'javac';
const DECLARED_TYPES = 'java-declared-types';

/** Resolves Java by the compiler's attribution; where that is missing, by imports and declared types. */
export async function resolveJava(
  apis: readonly Api[],
  files: CodeFiles,
  workspace: Workspace,
  report: Report,
): Promise<Resolved> {
  const counted = countingOverrides(apis.map((api) => api.map(withDots)));
  const names = counted.map((api) => [...new Set(api.map(lastNameOf))]);
  const candidates = files.spelling(names.flat());
  // A package is known by its spelling, so only the other names take the compiler's time.
  const compiledNames = new Set(counted.flat().flatMap((one) => (isJavaPackage(one) ? [] : lastNameOf(one))));
  const asked = [...candidates].flatMap(([path, own]) =>
    posix.basename(path) !== 'module-info.java' && own.some((name) => compiledNames.has(name)) ? path : [],
  );
  if (asked.length > 0) workspace.progress(`Resolving names in ${plural(asked.length, 'Java file')}`);
  const old = asked.length > 0 ? await workspace.upgrade?.open('java', 'old') : undefined;
  const compiled = await attribute(
    files,
    asked,
    [...compiledNames],
    old ?? { searchPath: workspace.javaClasspath },
    workspace.progress,
    apis.flat().flatMap((symbol) => (workspace.wantsTypes?.(symbol) ? lastNameOf(symbol) : [])),
  ).catch(whyUnusable);
  const attribution = typeof compiled === 'string' ? undefined : compiled;
  const declared = new DeclaredTypes(files);
  const packages = new PackageUses(files, workspace.newHomes ?? []);
  const byName = new Map<string, number[]>();
  for (const [index, own] of names.entries()) for (const name of own) remember(byName, name, () => []).push(index);

  const resolved: Resolved = { unparsed: new Map(), ...describeResolver(compiled) };
  const removed = new Set(apis.flatMap((api, index) => (workspace.upgrade?.removes(api) ? index : [])));
  const removedApis = counted.filter((_, index) => removed.has(index));
  const second = attribution && (await askNewVersion(removedApis, attribution, asked, files, workspace));
  resolved.warnings.push(...(second?.warnings ?? []));
  for (const [code, spelled] of files.openEach(candidates)) {
    const { path } = code;
    const found = new Map<number, Sighting[]>();
    const isWhole =
      attribution &&
      posix.basename(path) !== 'module-info.java' &&
      !attribution.failed.has(path) &&
      !attribution.unparsed.has(path);
    const fault = attribution?.unparsed.get(path);
    const unit = isWhole || fault !== undefined ? undefined : declared.get(path);
    const faulty = unit ? unparsedIn(unit.root) : [];
    // javac may lose any declaration after its first fault, and with it the meaning of a name further up.
    let firstOpen = fault === undefined ? undefined : code.positionOf(fault).line;
    const references = groupBy(attribution?.references.in(path) ?? [], ({ name }) => name);
    const answers = groupBy(second?.answers.get(path) ?? [], ({ at }) => at);
    for (const name of spelled) {
      for (const index of byName.get(name) ?? []) {
        const named = (counted[index] ?? []).filter((symbol) => lastNameOf(symbol) === name);
        for (const one of packages.find(code, name, named, DECLARED_TYPES)) remember(found, index, () => []).push(one);
        const symbols = named.filter((symbol) => !isJavaPackage(symbol));
        if (symbols.length === 0) continue;
        const byJavac = judgeAll(code, references.get(name) ?? [], symbols, JAVAC, old !== undefined);
        if (fault !== undefined)
          for (const [at, { resolution }] of byJavac)
            if (at >= fault && resolution.verdict === 'FALSE_POSITIVE') byJavac.delete(at);
        const isOpen = (at: number) =>
          byJavac.get(at)?.resolution.verdict === 'UNDECIDABLE' || (!isWhole && !byJavac.has(at));
        const needsMore = !isWhole || [...byJavac.keys()].some(isOpen);
        const modules = needsMore ? [...new Set(symbols.map(({ module }) => module))] : [];
        const byDeclarations = modules.flatMap((module) => declared.referencesIn(path, name, module));
        for (const [at, sighting] of judgeAll(code, byDeclarations, symbols, DECLARED_TYPES))
          if (isOpen(at) && !(byJavac.has(at) && sighting.resolution.verdict === 'UNDECIDABLE'))
            byJavac.set(at, sighting);
        for (const [at, seen] of byJavac) {
          const sighting = removed.has(index) ? spareIfItCompiles(seen, symbols, answers.get(at) ?? []) : seen;
          sighting.types = attribution?.types.get(`${path} ${at}`);
          remember(found, index, () => []).push(sighting);
          if (firstOpen && sighting.resolution.verdict === 'UNDECIDABLE')
            firstOpen = Math.min(firstOpen, sighting.line);
        }
      }
    }
    if (firstOpen) faulty.push([firstOpen, code.positionOf(code.text.length).line]);
    resolved.unparsed.set(path, faulty);
    declared.release(path);
    report(code, found);
    // The memory of a syntax tree is only given back between two turns of the event loop.
    await setImmediate();
  }
  return resolved;
}

/** Class files and stack traces write a nested type as `Outer$Inner`. */
function withDots(symbol: ApiSymbol): ApiSymbol {
  return { ...symbol, module: symbol.module.replace(/(?<=\.[A-Z][\w$]*)\$(?=[A-Z])/g, '.') };
}

/** A method that overrides the old one must change too, and counts for its rule unless it has a rule of its own. */
function countingOverrides(apis: readonly Api[]): Api[] {
  const memberOf = ({ module, name }: ApiSymbol) => `${module}#${name}`;
  const ruled = new Set(apis.flat().flatMap((symbol) => (symbol.kind === 'override' ? memberOf(symbol) : [])));
  const isLeft = (symbol: ApiSymbol) => symbol.name && symbol.name !== '<init>' && !ruled.has(memberOf(symbol));
  return apis.map((api) => [
    ...api,
    ...api.filter(isLeft).map((symbol): ApiSymbol => ({ ...symbol, kind: 'override' })),
  ]);
}

/** By offset. `new Date()` is a type and a call at one place, and a call may fit several overloads. */
function judgeAll(code: CodeFile, references: readonly JavaReference[], symbols: Api, by: string, isOld = false) {
  const sightings = new Map<number, Sighting>();
  for (const [at, here] of groupBy(references, (one) => one.at)) {
    const position = code.positionOf(at);
    const subject = `By ${by === JAVAC ? JAVAC : 'its imports and declared types'}, \`${here[0].name}\` on line ${position.line}`;
    const readings = [...groupBy(here, ({ role }) => role).values()].map((overloads) => {
      const each = overloads.flatMap(
        (one) => strongest(forRole(symbols, one.role).map((symbol) => compare(one, symbol, subject, isOld))) ?? [],
      );
      const isAgreed = each.every(({ verdict }) => verdict === each[0]?.verdict);
      if (isAgreed && each[0]) return each[0];
      return unresolved(`${subject} fits several overloads, since the type of an argument is not known.`);
    });
    const resolution = strongest(readings) as Resolution;
    const overloads = here.filter(({ element }) => element === 'METHOD' || element === 'CONSTRUCTOR');
    sightings.set(at, {
      length: /^[\p{L}\p{N}_$]*/u.exec(code.text.slice(at, at + 200))?.[0].length ?? 0,
      ...position,
      first: code.positionOf(Math.min(at, ...here.map(({ from }) => from))).line,
      last: position.line,
      role: here[0].role === 'import' ? 'import' : 'use',
      isTheApi: resolution.verdict === 'TRUE_POSITIVE',
      resolution,
      by,
      overload:
        overloads.length === 1 && !overloads[0]?.parameters.includes('?') ? overloads[0]?.parameters : undefined,
      isNoEnumConstant:
        by === JAVAC &&
        here.some(({ element, absent }) => element === 'FIELD' || (element === 'MISSING' && !absent?.length)),
      excuse: here.find(({ excuse }) => excuse)?.excuse,
    });
  }
  return sightings;
}

/** The symbols that can be about a reference in that role. If there are none, the others say why it is no use. */
function forRole(symbols: Api, role: string): Api {
  const fitting = symbols.filter(({ kind }) => (kind === 'override') === (role === 'declaration'));
  return fitting.length > 0 ? fitting : symbols;
}

function describeResolver(compiled: Attribution | string): Pick<Resolved, 'records' | 'warnings'> {
  const consequence = 'by imports and declared types only, which leaves many uses unresolved';
  if (typeof compiled === 'string') {
    const records = [{ language: 'java', name: DECLARED_TYPES, version: VERSION, fallback_for: JAVAC }];
    return { records, warnings: fellBack(`${compiled}, so Java is resolved ${consequence}. Install JDK 11 or later.`) };
  }
  const record = { language: 'java', name: JAVAC, version: compiled.version };
  const failed_on = [...compiled.failed].sort();
  if (failed_on.length === 0) return { records: [record], warnings: [] };
  const warnings = fellBack(`javac crashed on ${listSome(failed_on)}, so Java is resolved there ${consequence}.`);
  return { records: [{ ...record, failed_on }], warnings };
}

const fellBack = (message: string) => [{ code: 'RESOLVER_FELL_BACK', message }];
