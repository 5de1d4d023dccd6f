import { readdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isObject } from '../core/json.js';
import { LIMITS, mebibytes } from '../core/limits.js';
import { attempt, messageOf, systemCodeOf } from '../core/problems.js';
import { compareText } from '../core/text.js';
import { decodeText } from '../store/decode.js';
import { type Ignored, ignoredIn } from '../store/ignored.js';
import { withSlashes } from '../store/paths.js';
import { formatByName } from './document.js';
import { SourceFailure } from './failure.js';

export function readLocalFile(path: string): Buffer {
  return onDisk(path, () => {
    const stats = statSync(path);
    if (!stats.isFile())
      throw new SourceFailure('FILE_READ_ERROR', `${path} is not a regular file. Save its text to one.`);
    if (stats.size > LIMITS.sourceBytes) {
      throw new SourceFailure('TOO_LARGE', `${path} is larger than ${mebibytes(LIMITS.sourceBytes)}. Split it.`);
    }
    return readFileSync(path);
  });
}

/** The documents below a folder, as relative paths in a fixed order. Undefined if the path is no folder. */
export function listDocuments(folder: string, except: string): string[] | undefined {
  if (!onDisk(folder, () => statSync(folder)).isDirectory()) return undefined;
  const below = (prefix: string, outer: Ignored): string[] => {
    const entries = onDisk(join(folder, prefix), () => readdirSync(join(folder, prefix), { withFileTypes: true }));
    const ignored = outer.enter(prefix, entries);
    return entries.flatMap((entry) => {
      const path = prefix + entry.name;
      if (entry.name.startsWith('.') || entry.name === 'node_modules' || join(folder, path) === except) return [];
      if (entry.isDirectory()) return ignored.has(`${path}/`) ? [] : below(`${path}/`, ignored);
      return formatByName(entry.name) && !ignored.has(path) ? path : [];
    });
  };
  const documents = below('', ignoredBySource(realpathSync(folder))).sort(compareText);
  if (documents.length === 0) {
    const kinds = 'Markdown, MDX, reST, AsciiDoc, HTML, PDF, text or .d.ts';
    throw new SourceFailure(
      'FILE_NOT_FOUND',
      `the folder ${folder} holds no ${kinds} file that git does not ignore. Check the path.`,
    );
  }
  if (documents.length > LIMITS.sourcesPerFolder) {
    const cause = `the folder ${folder} holds ${documents.length} documents, and the limit is ${LIMITS.sourcesPerFolder}`;
    throw new SourceFailure('TOO_LARGE', `${cause}. Name a smaller folder.`);
  }
  return documents;
}

/** An installed package may ship the `.gitignore` of its own repository, which names the very files that were built for it. */
function ignoredBySource(folder: string): Ignored {
  const nothing: Ignored = { has: () => false, enter: () => nothing };
  return /[/\\](?:node_modules|site-packages)[/\\]/.test(folder) ? nothing : ignoredIn(folder, true);
}

/** The module whose exports a declaration file describes: its package, or without one, its own name. */
export function moduleOfDeclarations(path: string): string {
  const stem = (file: string) => file.replace(/\.d\.[cm]?ts$/i, '');
  for (let folder = dirname(path); folder !== dirname(folder); folder = dirname(folder)) {
    const manifest = attempt((): unknown => JSON.parse(decodeText(readFileSync(join(folder, 'package.json')))));
    if (!isObject(manifest) || typeof manifest.name !== 'string') continue;
    const name = manifest.name.replace(/^@types\/(.+)__(.+)$/, '@$1/$2').replace(/^@types\//, '');
    const inside = stem(withSlashes(relative(folder, path))).replace(/(?:^|\/)index$/, '');
    // DefinitelyTyped mirrors a package's paths. Elsewhere, inner files are what the entry point exports.
    return manifest.name.startsWith('@types/') && inside !== '' ? `${name}/${inside}` : name;
  }
  return stem(basename(path)) === 'index' ? basename(dirname(path)) : stem(basename(path));
}

function onDisk<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof SourceFailure) throw error;
    if (systemCodeOf(error) === 'ENOENT' || systemCodeOf(error) === 'ENOTDIR') {
      throw new SourceFailure(
        'FILE_NOT_FOUND',
        `${path} does not exist. Check the path; a web address needs its https://.`,
      );
    }
    throw new SourceFailure(
      'FILE_READ_ERROR',
      `${path} could not be read: ${messageOf(error)}. Check its permissions.`,
    );
  }
}
