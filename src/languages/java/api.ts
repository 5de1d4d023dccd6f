import { groupBy } from '../../core/maps.js';
import { compareText, listSome } from '../../core/text.js';
import type { CodeFiles } from '../code-files.js';
import type { ApiItem, ApiReader } from '../package-api.js';
import { TypeItem, type Version } from './api-items.js';
import { type Declarations, type JavaType, readDeclarations } from './declarations.js';

const NOT_COMPARED = 'Not compared: the types of results and fields, exceptions, and what a subclass must implement.';
const INTERNALS_UNSEEN =
  'A JDK does not know the internal classes of an earlier release. Those that the workspace names in full, in `sun` or in an `internal` package of `com.sun`, are taken to have been there; others, and the members of all, are not compared.';
/** Since the next release, code cannot be compiled against the JDK's internal classes. */
const LAST_WITHOUT_MODULES = 8;
const INTERNAL_CLASS = /(?<![\w$.])((?:sun|com\.sun(?:\.[a-z]\w*){0,8}\.internal)(?:\.[a-z]\w*){0,8})\.[A-Z]\w*/g;

/** The API of some jars or of a release of the JDK, by javac's model of their class files. */
export const readJavaApi: ApiReader = async (set, files) => {
  const version: Version = { ...(await readDeclarations(set)), items: new Map() };
  const own = [...version.types.values()].filter(({ isOwn }) => isOwn);
  const hasInternals = set.release !== undefined && set.release <= LAST_WITHOUT_MODULES;
  const items = [
    ...own.map((type) => new TypeItem(type, version, type.packageName.split('.').includes('internal'))),
    ...(hasInternals ? listInternals(files, version).map((type) => new TypeItem(type, version, true)) : []),
  ].sort((a, b) => compareText(a.identity, b.identity));
  for (const item of items) version.items.set(item.identity, item);
  const byPackage = groupBy(items, ({ type }) => type.packageName);
  const toModule = (name: string) => toPackageItem(name, byPackage.get(name) ?? [], version);
  const missing = [...new Set(own.flatMap((type) => type.missing))].sort();
  const unseen = `What is inherited from ${listSome(missing)} is not compared, as java_classpath lacks it.`;
  return {
    modules: () => [...byPackage.keys()].map(toModule),
    module: toModule,
    limits: [NOT_COMPARED, ...(missing.length > 0 ? [unseen] : []), ...(hasInternals ? [INTERNALS_UNSEEN] : [])],
    close() {},
  };
};

/** Any jar may add to a package, so a package is never gone: its types are. One that another jar has now is not compared. */
function toPackageItem(name: string, types: readonly TypeItem[], { elsewhere }: Declarations): ApiItem {
  const byName = new Map(types.map((type) => [type.name, type]));
  const isElsewhere = (type: string) => {
    const [outermost = ''] = type.split('.');
    return !byName.has(outermost) && elsewhere.has(name ? `${name}.${outermost}` : outermost);
  };
  return {
    name,
    kind: 'module',
    identity: `package ${name}`,
    symbols: [],
    isPrivate: false,
    standsAlone: true,
    declaration: () => `package ${name}`,
    deprecation: () => undefined,
    parts: () => [...types],
    part: (type) => byName.get(type) ?? (isElsewhere(type) ? 'unknown' : undefined),
  };
}

/** `--release` shows none of them, but only the JDK has packages of these names. */
function listInternals(files: CodeFiles, { types }: Declarations): JavaType[] {
  const matches = [...files.openEach(files.spelling(['sun']))].flatMap(([{ text }]) => [
    ...text.matchAll(INTERNAL_CLASS),
  ]);
  const packages = new Map(matches.map(([name, packageName = '']) => [name, packageName]));
  return [...packages]
    .filter(([name]) => !types.get(name)?.isOwn)
    .map(([name, packageName]) => ({
      name,
      packageName,
      isOwn: true,
      flags: [],
      declaration: `${name}, an internal class`,
      supertypes: [],
      missing: [],
      members: [],
      inheritedAs: new Map(),
    }));
}
