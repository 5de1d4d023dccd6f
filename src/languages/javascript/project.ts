import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { extensionOf } from '../../scan/batch.js';
import { ParsedFiles } from '../syntax.js';
import { JAVASCRIPT_EXTENSIONS, parseScript } from './parse.js';
import { Script } from './script.js';

/** The scripts of a workspace, parsed when they are first needed. Paths are relative to it. */
export class Project {
  readonly #root: string;
  readonly #scripts: ParsedFiles<Script>;

  constructor(root: string) {
    this.#root = root;
    this.#scripts = new ParsedFiles(root, (path, text) => {
      const tree = parseScript(text, extensionOf(path));
      return tree && new Script(path, tree);
    });
  }

  /** Undefined if the file cannot be read, or is no script. */
  script(path: string): Script | undefined {
    return this.#scripts.get(path);
  }

  /** The file that a relative specifier loads. TypeScript writes `./a.js` for `./a.ts`. */
  locate(from: string, specifier: string): string | undefined {
    const base = posix.join(posix.dirname(from), specifier);
    if (base.startsWith('../')) return undefined;
    const stems = [base, base.replace(/\.[cm]?jsx?$/, ''), posix.join(base, 'index')];
    const candidates = [base, ...stems.flatMap((stem) => JAVASCRIPT_EXTENSIONS.map((extension) => stem + extension))];
    return candidates.find((path) => this.#isFile(path));
  }

  #isFile(path: string): boolean {
    try {
      return statSync(`${this.#root}/${path}`).isFile();
    } catch {
      return false;
    }
  }
}
