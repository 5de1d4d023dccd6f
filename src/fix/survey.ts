import { setImmediate } from 'node:timers/promises';
import { lastNameOf } from '../core/evidence/check.js';
import { groupBy, once, remember } from '../core/maps.js';
import type { Verdict } from '../core/precision/verdicts.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import { escapeRegex, hasWord } from '../core/text.js';
import type { CodeFile } from '../languages/code-files.js';
import { findMentions } from '../languages/mentions.js';
import type { Api } from '../languages/resolver.js';
import { Resolvers } from '../languages/resolvers.js';
import type { Mention, Surroundings } from '../languages/surroundings.js';
import { type Fork, findForks, findVersionTests } from '../languages/version-tests.js';
import type { Checkers } from './faults.js';
import { type FixRequest, fullName } from './request.js';

/** One old name and its replacement, with all that the project has of both. */
export interface Rename {
  key: string;
  from: Api;
  to: ApiSymbol;
  olds: string[];
  next: string;
  /** Those to look for in the project. */
  words: string[];
  /** The word for the class that has the old name. Undefined if a module has it. */
  owner: string | undefined;
  /** Whether the new name has the same owner, so that it can be written wherever the old one stood. */
  isSibling: boolean;
  requests: FixRequest[];
  /** Requests that stand in a test for a version or a feature. They are not among the others. */
  guarded: FixRequest[];
  places: Place[];
  /** If it is a module or leaves one: the files that put a double in the module's place, or in that of one of its names. */
  doubles: string[];
}

export interface Place extends Mention {
  file: string;
  line: number;
  /** It is taken from the API's module, or its file puts a double in that module's place. */
  isOfModule: boolean;
  /** Its file uses the old name, or names the class that has it. */
  isNear: boolean;
  request?: FixRequest | undefined;
  verdict?: Verdict['verdict'] | undefined;
}

/** Reads each file of the project that spells an old or a new name, once for all renames. */
export async function survey(requests: readonly FixRequest[], checkers: Checkers): Promise<Rename[]> {
  const { surroundings, project } = checkers;
  const byKey = groupBy(requests, ({ from, to }) => `${from.map(fullName).join()} ${fullName(to)}`);
  const renames = [...byKey].map(([key, [first]]) => toRename(key, first, checkers));
  const wanted = new Map(renames.map((one) => [one, groupBy(byKey.get(one.key) ?? [], ({ use }) => use.file)]));
  const files = new Map(project.spelling(renames.flatMap(({ words }) => words)));
  // A double of a module need not spell any of its names, and a name that moves away escapes it.
  const moves = renames.filter(({ isSibling, from }) => !isSibling && from.some(({ name }) => name !== undefined));
  const stems = moves.flatMap(({ from }) => from.map(({ module }) => module.split(/[./]/).at(-1) ?? module));
  for (const path of project.spelling(surroundings.isDuckTyped ? stems : []).keys()) {
    const code = project.open(path);
    for (const { from, doubles } of moves)
      if (code && from.some(({ module }) => surroundings.replacesModule(code, module))) doubles.push(path);
  }
  // A file may reach the API under another file's name for it, and so spell neither word.
  for (const { use } of requests) remember(files, use.file, () => []);
  for (const [path, words] of files) {
    const code = project.open(path);
    if (!code) continue;
    const root = surroundings.parse(code);
    const mentions = words.length > 0 ? findMentions(code, root, words, surroundings) : [];
    const forks = once(() => findForks(root, surroundings));
    for (const rename of renames) {
      const own = wanted.get(rename)?.get(path) ?? [];
      if (own.length > 0 || words.some((word) => rename.words.includes(word)))
        surveyFile(rename, own, { code, mentions, forks }, surroundings);
      wanted.get(rename)?.delete(path);
    }
    // The memory of a syntax tree is only given back between two turns of the event loop.
    await setImmediate();
  }
  // A file that could not be opened is left later, with its reason.
  for (const [rename, rest] of wanted) rename.requests = rename.requests.concat([...rest.values()].flat());
  return renames;
}

function surveyFile(
  rename: Rename,
  own: readonly FixRequest[],
  { code, mentions, forks }: { code: CodeFile; mentions: readonly Mention[]; forks(): Fork[] },
  surroundings: Surroundings,
): void {
  const { from, to, olds, next } = rename;
  const homes = [...new Set([...from, to].map(({ module }) => module))];
  const modules = homes.flatMap((module) => surroundings.listModuleNames(code, module));
  const versionTests = once(() => findVersionTests(code, forks(), { old: olds, next, modules }));
  const free = own.length > 0 ? setGuardedApart(rename, own, code, versionTests()) : [];
  const isReplaced = homes.some((module) => surroundings.replacesModule(code, module));
  if (from.every(({ name }) => name === undefined)) {
    // A double names a module in a string, whole or as the start of a path, and would go on naming the old one.
    const isNamed = from.some(({ module }) =>
      new RegExp(String.raw`\(\s*['"]${escapeRegex(module)}\.[\w.]+['"]`).test(code.text),
    );
    const isLoaded = own.some(({ use }) => use.role === 'load' && /['"]/.test(code.text[use.span.start - 1] ?? ''));
    if (isReplaced || (isNamed && !isLoaded)) rename.doubles.push(code.path);
    return;
  }
  const givesNew = new RegExp(String.raw`^ *= *(?:[\w$]+\.)*${escapeRegex(next)};? *(?:\n|$)`);
  const isNear = own.length > 0 || (rename.owner !== undefined && hasWord(code.text, rename.owner));
  const requested = new Map(free.map((request) => [request.offset, request]));
  for (const mention of mentions.filter(({ word }) => rename.words.includes(word))) {
    // A path whose start is put together at run time may lead into any module that the file names.
    const isComputed =
      mention.role === 'string' &&
      /(?:[}'"]|%s)\.$/.test(code.text.slice(Math.max(0, mention.start - 3), mention.start));
    const isOfModule =
      isReplaced ||
      modules.includes(mention.owner ?? '') ||
      (isComputed && modules.some((module) => hasWord(code.text, module)));
    // To give the old name the new one's value only keeps other code running, and nothing here depends on it.
    if (
      mention.role === 'write' &&
      mention.word !== next &&
      !requested.has(mention.start) &&
      givesNew.test(code.text.slice(mention.end, mention.end + 200))
    )
      continue;
    const { line } = code.placeOnDisk(code.positionOf(mention.start));
    // Code for several versions keeps a name in a string to look it up, which replaces nothing.
    const isLookUp =
      mention.role === 'string' &&
      /= *['"]$/.test(code.text.slice(mention.start - 4, mention.start)) &&
      versionTests()(mention, true);
    // In the shorthand `{ name }`, a module's name is the value. The key stays, and gives the library nothing.
    const isValue =
      mention.role === 'key' &&
      rename.owner === undefined &&
      !isOfModule &&
      /^\s*[,}]/.test(code.text.slice(mention.end, mention.end + 200));
    rename.places.push({
      ...mention,
      ...(isValue && { role: 'variable' }),
      ...(isLookUp && { role: 'read' }),
      file: code.path,
      line,
      isOfModule,
      isNear,
      request: requested.get(mention.start),
    });
  }
}

function toRename(key: string, { from, to }: FixRequest, { fixer, surroundings }: Checkers): Rename {
  const [routes, route] = [from.map((symbol) => fixer.routeOf(symbol)), fixer.routeOf(to)];
  const ownerOf = ({ module, names }: typeof route) => [module, ...names.slice(0, -1)].join('.');
  const [olds, next] = [[...new Set(from.map(lastNameOf))], lastNameOf(to)];
  // Nothing overrides, sets or stubs a constructor or a Java type by its name.
  const hasTies = from.some(({ name }) => (name === undefined ? surroundings.isDuckTyped : name !== '<init>'));
  return {
    ...{ key, from, to, olds, next, words: hasTies ? [...olds, next] : [] },
    owner: routes.map(({ names }) => names.at(-2)).find((name) => name !== undefined && name !== 'default'),
    isSibling: routes.some((one) => ownerOf(one) === ownerOf(route)),
    ...{ requests: [], guarded: [], places: [], doubles: [] },
  };
}

/** A guarded import stays, and then so must the variables that it binds. Returns the requests that are not guarded. */
function setGuardedApart(
  rename: Rename,
  own: readonly FixRequest[],
  code: CodeFile,
  isTested: ReturnType<typeof findVersionTests>,
): FixRequest[] {
  const isVariable = ({ use, offset }: FixRequest) => use.role === 'use' && !/[.'"]/.test(code.text[offset - 1] ?? '');
  const hasGuardedImport = own.some(({ use }) => use.role === 'import' && isTested(use.span, false));
  return own.filter((request) => {
    const isGuarded = isTested(request.use.span, isVariable(request)) || (hasGuardedImport && isVariable(request));
    (isGuarded ? rename.guarded : rename.requests).push(request);
    return !isGuarded;
  });
}

/** Asks the resolver whether each of these places is the API. It says nothing of those outside the checked folder. */
export async function judgePlaces(
  asked: ReadonlyMap<Rename, readonly Place[]>,
  { workspace }: Checkers,
): Promise<void> {
  const paths = [...new Set([...asked.values()].flat().map(({ file }) => file))].filter(
    (one) => !one.startsWith('../'),
  );
  if (paths.length === 0) return;
  const apiOf = ({ from, to, olds }: Rename, { word }: Place): Api =>
    olds.includes(word)
      ? from
      : from.slice(0, 1).map(({ parameters }) => ({ ...to, ...(parameters && { parameters }) }));
  const all = [...asked].flatMap(([rename, places]) => places.map((place) => ({ place, api: apiOf(rename, place) })));
  const tree = { ...workspace.tree, part: { paths } };
  const resolvers = new Resolvers(
    { ...workspace, progress: () => {}, tree },
    all.map(({ api }) => api),
  );
  await resolvers.resolve();
  const verdicts = new Map<number, Map<string, Verdict['verdict']>>();
  for (const { place, api } of all) {
    const known = remember(verdicts, resolvers.idOf(api), () => {
      const { occurrences } = resolvers.allUsesOf(api);
      return new Map(occurrences.map(({ file, span, resolution }) => [`${span.start} ${file}`, resolution.verdict]));
    });
    place.verdict = known.get(`${place.start} ${place.file}`);
  }
}
