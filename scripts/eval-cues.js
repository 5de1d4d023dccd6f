// Measures the cue stage against the labels in eval/cue-labels.json. The argument is the list of turns that they label.
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { learnCorrections, wilson } from '../dist/index.js';

const [given] = process.argv.slice(2);
if (!given) {
  console.error('Usage: npm run eval:cues -- <human-turns.unlabelled.jsonl>');
  process.exit(2);
}

const path = resolve(process.env.INIT_CWD ?? '.', given);
const dataDir = mkdtempSync(join(tmpdir(), 'ruleseal-cues-'));
await learnCorrections({ paths: [path], dataDir, llm: false, windowDays: 0 });
const { corrections } = JSON.parse(readFileSync(join(dataDir, 'analysis/correction-candidates.json'), 'utf8'));
rmSync(dataDir, { recursive: true });

// A fork repeats a turn under another id, and only one of the two becomes a candidate. So turns are matched by time.
const passed = new Set(corrections.map(({ ruleseal }) => ruleseal.at));
const turns = readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
const times = new Map(turns.map(({ id, timestamp }) => [id, Date.parse(timestamp)]));

function share(...lists) {
  const ids = lists.flatMap((list) => list.split(' '));
  const missing = ids.find((id) => !times.has(id));
  if (missing) throw new Error(`${path} has no turn ${missing}`);
  const found = ids.filter((id) => passed.has(times.get(id))).length;
  const [low, high] = wilson(found, ids.length).map((bound) => Math.round(100 * bound));
  return `${found} of ${ids.length}, ${((100 * found) / ids.length).toFixed(1)}% (${low} to ${high})`;
}

const { sets } = JSON.parse(readFileSync(new URL('../eval/cue-labels.json', import.meta.url), 'utf8'));
console.log('| Set | Corrections found | Of those, standing rules | Turns let through |\n|---|---|---|---|');
for (const [name, { rule, correction, none }] of Object.entries(sets))
  console.log(`| ${name} | ${share(rule, correction)} | ${share(rule)} | ${share(rule, correction, none)} |`);
