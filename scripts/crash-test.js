// Usage: npm run crash-test -- [kills] [seed]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { crashTrials } from './crash-trials.js';

const [kills = '200', seed = 'crash'] = process.argv.slice(2);
const folder = mkdtempSync(join(tmpdir(), 'ruleseal-crash-'));
console.error(`Working in ${folder}, which stays if a trial fails`);
const tally = await crashTrials(folder, Number(kills), seed);
rmSync(folder, { recursive: true });
console.log(
  `${tally.kills} kills, ${tally.insideCommit} of them inside a commit. Every resumed run kept its verdicts (${tally.verdictsKept} in all), reached the same manifest, and verified.`,
);
