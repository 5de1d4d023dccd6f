// Compares a finished run with a truth file: which true sites its rules find, and how often its verdicts agree.
// Usage: node scripts/compare-with-truth.js <truth file> <artifacts dir> <code> [<truth id>=<regex of rule ids> ...]
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FILES, sampleFile, verdictsFile } from '../dist/core/artifact-names.js';
import { detectorOf } from '../dist/core/rules/rule.js';
import { scan } from '../dist/scan/scan.js';
import { isTrueHit, printTable, readJson, sitesFound, tallyVerdicts } from './truth.js';

const [truthFile, artifacts, root, ...pairs] = process.argv.slice(2);
if (!root) {
  console.error(
    'Usage: node scripts/compare-with-truth.js <truth file> <artifacts dir> <code> [<truth id>=<regex of rule ids> ...]',
  );
  process.exit(2);
}
const truth = readJson(truthFile);
const { rules, withheld_rules = [] } = readJson(artifacts, FILES.manifest);
const renamed = new Map(pairs.map((pair) => pair.split('=')));
const rows = [];
for (const known of truth.rules) {
  const own = [...rules, ...withheld_rules].filter(({ id }) =>
    new RegExp(`^(?:${renamed.get(known.id) ?? known.id})$`).test(id),
  );
  if (own.length === 0) continue;
  const tree = { root, settings: { include_vendored: true, exclude: [] } };
  const [{ hits }] = (
    await scan(tree, [{ id: known.id, detector: detectorOf(own.flatMap(({ patterns }) => patterns)) }], {
      maxLineChars: 400,
    })
  ).rules;
  const scored = hits.map((hit) => isTrueHit(truth, known, hit)).filter((isTrue) => isTrue !== undefined);
  const judged = own.filter(({ id }) => existsSync(join(artifacts, verdictsFile(id))));
  const sample = { hits: judged.flatMap(({ id }) => readJson(artifacts, sampleFile(id)).hits) };
  const tally = tallyVerdicts(
    truth,
    known,
    sample,
    judged.flatMap(({ id }) => readJson(artifacts, verdictsFile(id)).verdicts),
  );
  const statuses = [...new Set(own.map((rule) => rule.pattern_precision?.status))].join(', ');
  rows.push([
    known.id,
    statuses,
    `${sitesFound(known, hits)} of ${known.sites.length}`,
    `${scored.filter(Boolean).length} of ${scored.length}`,
    ...Object.values(tally),
  ]);
}
printTable(
  ['Rule', 'Gate', 'Sites found', 'Hits on a site', 'Verdicts that agree', 'Disagree', 'Undecidable', 'Not scored'],
  rows,
);
