import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { objectOf } from '../../core/json.js';
import { messageOf, systemCodeOf } from '../../core/problems.js';
import { clip, oneLine } from '../../core/text.js';
import { packageFile } from '../../store/environment.js';

const TIME_LIMIT_MS = 20 * 60_000;
const MOST_OUTPUT = 400 * 2 ** 20;
const RECORD = /^\w+\t/;
/** They are meant for the user's programs. Here they could clash with `SETTINGS`, start an agent or write into the output. */
const NO_USER_OPTIONS = { JAVA_TOOL_OPTIONS: undefined, _JAVA_OPTIONS: undefined, JDK_JAVA_OPTIONS: undefined };
const SETTINGS = [
  ...['-XX:+UseSerialGC', '-XX:TieredStopAtLevel=1', '-XX:MaxRAMPercentage=60', '-Xss16m'],
  ...['api', 'code', 'comp', 'parser', 'tree', 'util'].map(
    (name) => `--add-exports=jdk.compiler/com.sun.tools.javac.${name}=ALL-UNNAMED`,
  ),
  '--add-opens=jdk.compiler/com.sun.tools.javac.parser=ALL-UNNAMED',
];

/**
 * Runs the `java` on the PATH, and gives what it printed. `onRecord` takes the lines of our programs as they come, and
 * those are then left out. They have a tab, which tells them from the words of a JVM that cannot start.
 */
export async function runJava(folder: string, args: string[], onRecord?: (line: string) => void): Promise<string> {
  const java = spawn('java', args, {
    cwd: folder,
    // The timer of `timeout` would keep this process alive if there is no `java` to start.
    signal: AbortSignal.timeout(TIME_LIMIT_MS),
    env: { ...process.env, ...NO_USER_OPTIONS, LC_ALL: 'C.UTF-8' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let stdout = '';
  createInterface({ input: java.stdout }).on('line', (line) => {
    if (onRecord && RECORD.test(line)) onRecord(line);
    else stdout += `${line}\n`;
    if (stdout.length > MOST_OUTPUT) java.kill();
  });
  const [[code, signal], stderr] = await Promise.all([once(java, 'close'), text(java.stderr)]);
  if (code !== 0) throw Object.assign(new Error(`java ended with ${signal ?? code}`), { stdout, stderr });
  return stdout;
}

/** The arguments that start one of our programs on a scratch folder. That is its whole class path, so it can load nothing of the user's. */
export function argumentsToStart(program: 'References' | 'Declarations', folder: string): string[] {
  return [...SETTINGS, '-cp', folder, packageFile(`dist/languages/java/${program}.java`), folder];
}

export function whyUnusable(error: unknown): string {
  if (systemCodeOf(error) === 'ENOENT') return 'no JDK is on the PATH';
  // A JVM that cannot start says why on stdout.
  const { stderr = '', stdout = '' } = objectOf(error);
  const printed = oneLine(`${stderr} ${String(stdout).replace(/^\w+\t.*/gm, '')}`).trim();
  return `the JDK could not be used (${clip(printed ? `java printed: ${printed}` : oneLine(messageOf(error)), 400)})`;
}
