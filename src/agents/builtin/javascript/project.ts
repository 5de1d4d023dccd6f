import { statSync } from 'node:fs';
import { posix } from 'node:path';
import { decodeText, normaliseNewlines } from '../../../core/decode.js';
import { extensionOf } from '../../../scan/batch.js';
import { FLAG_LINE } from '../../../scan/code-text.js';
import { readCode } from '../../../scan/read-code.js';
import { JAVASCRIPT_EXTENSIONS, parseScript } from './parse.js';
import { remember, Script } from './script.js';

/** A tree holds native memory, so only the latest files stay parsed. */
const MOST_PARSED_FILES = 200;

/** The scripts of a workspace, parsed when they are first needed. Paths are relative to it. */
export class Project {
  readonly #root: string;
  readonly #scripts = new Map<string, Script | undefined>();

  constructor(root: string) {
    this.#root = root;
  }

  /** Undefined if the file cannot be read, or is no script. */
  script(path: string): Script | undefined {
    if (this.#scripts.size > MOST_PARSED_FILES) this.#scripts.clear();
    return remember(this.#scripts, path, () => {
      const text = this.#read(path);
      const root = text === undefined ? undefined : parseScript(text, extensionOf(path));
      return root && new Script(path, root);
    });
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

  #read(path: string): string | undefined {
    try {
      const content = readCode(`${this.#root}/${path}`);
      const lines = content && normaliseNewlines(decodeText(content)).split('\n');
      return lines?.map((line) => (FLAG_LINE.test(line) ? '' : line)).join('\n');
    } catch {
      return undefined;
    }
  }
}
