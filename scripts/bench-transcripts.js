// Measures the memory and time that reading takes. It repeats the sessions in a folder, each time with new ids, up to a size.
import { spawnSync } from 'node:child_process';
import { appendFileSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const [folder, megabytes = '1024'] = process.argv.slice(2);
if (!folder) {
  console.error('Usage: npm run bench:transcripts -- <folder of Claude Code sessions> [MiB]');
  process.exit(2);
}

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const REPORT_MEMORY = "data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))";
const sessions = readdirSync(folder, { recursive: true })
  .filter((name) => name.endsWith('.jsonl'))
  .map((name) => readFileSync(join(folder, name), 'utf8'));

/** Its own ids and times, so that no message is taken for a fork's copy. */
function copyOf(session, round) {
  const prefix = round.toString(16).padStart(8, '0');
  return session
    .replace(/\b[0-9a-f]{8}(?=-[0-9a-f]{4}-)/g, prefix)
    .replace(/(?<="timestamp":")[^"]+/g, (time) => new Date((Date.parse(time) || 0) + round * 1000).toISOString());
}

function measure(title, nameOf) {
  const scratch = mkdtempSync(join(tmpdir(), 'ruleseal-bench-'));
  mkdirSync(join(scratch, 'sessions'));
  for (let [size, count] = [0, 0]; size < megabytes * 2 ** 20; count++) {
    const text = copyOf(sessions[count % sessions.length], Math.floor(count / sessions.length));
    appendFileSync(join(scratch, 'sessions', nameOf(count)), text);
    size += Buffer.byteLength(text);
  }
  for (const pass of ['first run', 'second run']) {
    const started = performance.now();
    const args = [
      '--import',
      REPORT_MEMORY,
      MAIN,
      'learn',
      'corrections',
      'sessions',
      '--no-llm',
      '--window-days',
      '0',
      '--json',
    ];
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: scratch, encoding: 'utf8' });
    if (status !== 0) throw new Error(stderr);
    const { read, candidates } = JSON.parse(stdout);
    const peak = Math.round((Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6);
    const seconds = Math.round((performance.now() - started) / 1000);
    console.log(
      `${title}, ${pass}: ${read.files} files, ${read.turns} turns, ${candidates.count} candidates, ${seconds} s, ${peak} MB`,
    );
  }
  rmSync(scratch, { recursive: true });
}

measure('Many files', (count) => `${count}.jsonl`);
measure('One file', () => 'all.jsonl');
