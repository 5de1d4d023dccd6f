import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { isObject } from '../../core/json.js';
import { messageOf, systemCodeOf } from '../../core/problems.js';
import { clip, oneLine, plural } from '../../core/text.js';
import { walk } from '../../scan/walk.js';
import { packageFile } from '../../store/environment.js';
import type { Workspace } from '../language.js';

/** One occurrence of a name, as the compiler sees it. */
export interface JavaReference {
  file: string;
  name: string;
  first: number;
  line: number;
  role: string;
  /** Such as METHOD, CONSTRUCTOR, CLASS or UNRESOLVED. */
  element: string;
  /** Who declares it; for a declaration, whose methods it overrides. */
  owners: string[];
  parameters: string[];
}

const TIME_LIMIT_MS = 20 * 60_000;
const MOST_OUTPUT = 500 * 2 ** 20;

/** Has the JDK on the PATH attribute the workspace. Compile errors only leave names unresolved. Undefined without a JDK. */
export async function referencesByJavac(
  { tree, javaClasspath, progress }: Workspace,
  names: readonly string[],
): Promise<JavaReference[] | undefined> {
  const files = walk(tree, new Set(['.java'])).files.filter(
    (file) => file.endsWith('.java') && !/(?:^|\/)module-info\.java$|[\r\n]/.test(file),
  );
  if (files.length === 0) return [];
  const folder = mkdtempSync(join(tmpdir(), 'ruleseal-javac-'));
  try {
    writeFileSync(join(folder, 'files.txt'), files.map((file) => join(tree.root, file)).join('\n'));
    writeFileSync(join(folder, 'names.txt'), names.join('\n'));
    progress(`Resolving names in ${plural(files.length, 'Java file')}`);
    const program = packageFile('dist/languages/java/References.java');
    const settings = ['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:MaxRAMPercentage=60', '-Xss16m'];
    const args = [...settings, '-cp', folder, program, folder, [folder, ...javaClasspath].join(delimiter)];
    const { stdout } = await promisify(execFile)('java', args, {
      cwd: folder,
      timeout: TIME_LIMIT_MS,
      maxBuffer: MOST_OUTPUT,
      env: { ...process.env, LC_ALL: 'C.UTF-8' },
    });
    const lines = stdout.trimEnd().split(/\r?\n/);
    if (lines.pop() !== 'done') throw new Error('its output is incomplete');
    return lines.flatMap((line) => toReference(line, files));
  } catch (error) {
    const cause =
      systemCodeOf(error) === 'ENOENT'
        ? 'No JDK is on the PATH'
        : `The JDK could not be used (${clip(oneLine(isObject(error) && error.stderr ? String(error.stderr) : messageOf(error)), 200)})`;
    progress(`${cause}, so Java is judged by imports and declared types`);
    return undefined;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function toReference(text: string, files: readonly string[]): JavaReference | [] {
  const [index, name = '', first, line, role = '', element = '', owners = '', parameters = ''] = text.split('\t');
  const file = files[Number(index)];
  const listOf = (list: string) => (list ? list.split(',') : []);
  return file
    ? {
        file,
        name,
        first: Number(first),
        line: Number(line),
        role,
        element,
        owners: listOf(owners),
        parameters: listOf(parameters),
      }
    : [];
}
