import { appendFileSync, writeFileSync } from 'node:fs';
import { delimiter, join, posix } from 'node:path';
import { own } from '../../core/json.js';
import { remember } from '../../core/maps.js';
import { plural, type Span, withCommas } from '../../core/text.js';
import { inScratchFolder } from '../../store/files.js';
import { PackedByFile } from '../../store/packed.js';
import type { CodeFiles } from '../code-files.js';
import type { TypedSpan, Workspace } from '../resolver.js';
import { argumentsToStart, runJava } from './jvm.js';

/** One thing that an occurrence of a name may be. */
export interface JavaReference {
  name: string;
  /** The offset of the name, and the one from which a hit is about it. */
  at: number;
  from: number;
  role: string;
  /**
   * Such as METHOD, CONSTRUCTOR or CLASS; or UNRESOLVED. MISSING is a member that javac does not find in its type, and
   * IMPORTED one that is imported by name from a type that is not on the class path.
   */
  element: string;
  /** Who declares or inherits it, or may have. For a declaration, whose methods it overrides. `?` is a type that is not known. */
  owners: string[];
  /** For a use, the types whose method it overrides. For a declaration, the supertypes that have other overloads. */
  related?: string[];
  /** Those of the owners that are not on the class path. */
  absent?: string[];
  /** `?` is a type that is not known. */
  parameters: string[];
  /** Why javac itself would not warn of it. */
  excuse?: string | undefined;
}

/** A name that `compiles` as it stands, or `may` once the types of its arguments are known. */
export interface Answer {
  answer: 'compiles' | 'may';
  at: number;
  /** It is about the call of a constructor, not about the type that is named there. */
  creates: boolean;
}

export interface Attribution {
  version: string;
  references: PackedByFile<JavaReference>;
  /** By path and the offset of a name, with a space between: the types of what it is given. */
  types: Map<string, TypedSpan[]>;
  /** By path. */
  answers: Map<string, Answer[]>;
  /** By path: the offset of the first syntax that this javac does not know. */
  unparsed: Map<string, number>;
  failed: Set<string>;
  /** By path. Only if no name is asked about. */
  errors: Map<string, { message: string; kind: string; at: number; span: Span }[]>;
}

const EXCUSES = {
  deprecated: 'it stands in a declaration that is itself deprecated',
  suppressed: '@SuppressWarnings accepts it',
};

/** Has the JDK on the PATH attribute the files that are asked about. Compile errors only leave names unresolved. */
export function attribute(
  files: CodeFiles,
  asked: readonly string[],
  names: readonly string[],
  { searchPath, release }: { searchPath: readonly string[]; release?: number | undefined },
  progress?: Workspace['progress'],
  typedNames: readonly string[] = [],
): Promise<Attribution> {
  const attribution: Attribution = {
    version: '',
    references: new PackedByFile(),
    unparsed: new Map(),
    types: new Map(),
    answers: new Map(),
    errors: new Map(),
    failed: new Set(asked),
  };
  const showProgress = () => {
    const attributed = withCommas(asked.length - attribution.failed.size);
    progress?.(`Resolving names: ${attributed} of ${plural(asked.length, 'Java file')}`, true);
  };
  return inScratchFolder(async (folder) => {
    if (asked.length === 0) {
      const version = /^jdk\.compiler@(\S+)/m.exec(await runJava(folder, ['--list-modules']))?.[1];
      if (!version) throw new Error('it has no compiler');
      return { ...attribution, version };
    }
    writeSources(folder, files, asked);
    writeFileSync(join(folder, 'names.txt'), names.join('\n'));
    writeFileSync(join(folder, 'typed-names.txt'), typedNames.join('\n'));
    writeFileSync(join(folder, 'path.txt'), [folder, ...searchPath].join(delimiter));
    const args = [...argumentsToStart('References', folder), ...(release ? [String(release)] : [])];
    await runJava(folder, args, readInto(attribution, files.paths, showProgress));
    if (attribution.version === '') throw new Error('its output is incomplete');
    return attribution;
  });
}

const PACKAGE =
  /\/\/.*|\/\*[\s\S]*?\*\/|\bpackage\s+([\p{L}\p{N}_$.\s]+);|\b(?:import|class|interface|enum|record)\b/gu;

/** javac gets the texts as we decoded them, so that offsets agree whatever the encoding. */
function writeSources(folder: string, files: CodeFiles, asked: readonly string[]): void {
  const isAsked = new Set(asked);
  const roots = new Map<string, number>();
  let offset = 0;
  const lines = files.paths.flatMap((path, index) => {
    const text = files.open(path)?.text;
    if (text === undefined) return [];
    let inPackage = '';
    for (const [token, name] of text.matchAll(PACKAGE)) {
      if (token.startsWith('/')) continue;
      inPackage = name?.replace(/\s/g, '') ?? '';
      break;
    }
    const [home, below] = [`/${posix.dirname(path)}`, `/${inPackage.replaceAll('.', '/')}`];
    const root = remember(roots, home.endsWith(below) ? home.slice(0, -below.length) : home, () => roots.size);
    const stem = posix.basename(path).slice(0, -'.java'.length);
    const bytes = Buffer.from(text);
    appendFileSync(join(folder, 'texts'), bytes);
    offset += bytes.length;
    return [
      index,
      isAsked.has(path),
      offset - bytes.length,
      bytes.length,
      root,
      inPackage,
      /^[\p{L}\p{N}_$]+$/u.test(stem) ? stem : `$${index}`,
    ].join('\t');
  });
  writeFileSync(join(folder, 'files.txt'), lines.join('\n'));
}

/** Gives the function that takes each line of the output, which is too large to be kept whole. */
function readInto(attribution: Attribution, paths: readonly string[], onFile: () => void): (line: string) => void {
  const listOf = (list = '') => (list ? list.split(',') : []);
  let current = { path: '', references: [] as JavaReference[] };
  return (line) => {
    const [kind, index = '', name = '', ...fields] = line.split('\t');
    const path = kind === 'done' ? '' : (paths[Number(index)] ?? '');
    // A file's lines stand together, and the last line is about no file.
    if (path !== current.path) {
      attribution.references.add(current.path, current.references);
      current = { path, references: [] };
    }
    if (kind === 'unparsed') attribution.unparsed.set(path, Number(name));
    if (kind === 'done') attribution.version = index;
    if (kind === 'attributed' && attribution.failed.delete(path)) onFile();
    if (kind === 'error') {
      const [at = 0, start = 0, end = 0] = fields.slice(1).map((offset) => Math.max(0, Number(offset)));
      const span = { start, end: Math.max(start, end) };
      remember(attribution.errors, path, () => []).push({ message: name, kind: fields[0] ?? '', at, span });
    }
    if (kind === 'compiles' || kind === 'may')
      remember(attribution.answers, path, () => []).push({
        answer: kind,
        at: Number(name),
        creates: fields[0] === 'true',
      });
    if (kind === 'type')
      remember(attribution.types, `${path} ${name}`, () => []).push({
        start: Number(fields[0]),
        end: Number(fields[1]),
        alternatives: [listOf(fields[2])],
      });
    if (kind !== 'name') return;
    const [at, from, role = '', element = '', owners, parameters, excuse = '', related, absent] = fields;
    current.references.push({
      name,
      at: Number(at),
      from: Number(from),
      role,
      element,
      owners: listOf(owners),
      related: listOf(related),
      absent: listOf(absent),
      parameters: listOf(parameters),
      excuse: own(EXCUSES, excuse),
    });
  };
}
