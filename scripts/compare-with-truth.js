// Compares a run with call sites that a compiler found: how many of them each rule finds, and how often its verdicts agree.
// Usage: node scripts/compare-with-truth.js <truth file> <artifacts dir> <code> [<truth id>=<rule id> ...]
// The truth file is {rules: [{id, sites: [{file, line, span?}], uncertain: [{file, line}]}], unparsed?: [file]}.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { FILES, sampleFile, verdictsFile } from '../dist/core/artifact-names.js';
import { detectorOf } from '../dist/core/rules/detector.js';
import { scan } from '../dist/scan/scan.js';

const [truthFile, artifacts, root, ...pairs] = process.argv.slice(2);
if (!root) {
  console.error('Usage: node scripts/compare-with-truth.js <truth file> <artifacts dir> <code> [<truth id>=<rule id> ...]');
  process.exit(2);
}
const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));
const truth = readJson(truthFile);
const { rules, withheld_rules = [] } = readJson(artifacts, FILES.manifest);
const renamed = new Map(pairs.map((pair) => pair.split('=')));
const covers = ({ file, line, span = [line, line] }, hit) => file === hit.file && span[0] <= hit.line && hit.line <= span[1];

console.log('| Rule | Gate | Sites found | Verdicts that agree | That disagree | Undecidable | Not scored |\n|---|---|---|---|---|---|---|');
for (const { id, sites, uncertain } of truth.rules) {
  const rule = [...rules, ...withheld_rules].find((one) => one.id === (renamed.get(id) ?? id));
  if (!rule) continue;
  const tree = { root, settings: { include_vendored: true, exclude: [] } };
  const [{ hits }] = (await scan(tree, [{ id, detector: detectorOf(rule.patterns) }], { maxLineChars: 400 })).rules;
  const found = sites.filter((site) => hits.some((hit) => covers(site, hit))).length;
  const sampled = new Map(readJson(artifacts, sampleFile(rule.id)).hits.map((hit) => [hit.hit_id, hit]));
  const { verdicts = [] } = existsSync(join(artifacts, verdictsFile(rule.id))) ? readJson(artifacts, verdictsFile(rule.id)) : {};
  const tally = { agree: 0, disagree: 0, undecidable: 0, unscored: 0 };
  for (const { hit_id, verdict } of verdicts) {
    const hit = sampled.get(hit_id);
    if (uncertain.some((site) => covers(site, hit)) || truth.unparsed?.includes(hit.file)) tally.unscored++;
    else if (verdict === 'UNDECIDABLE') tally.undecidable++;
    else tally[sites.some((site) => covers(site, hit)) === (verdict === 'TRUE_POSITIVE') ? 'agree' : 'disagree']++;
  }
  console.log(`| ${rule.id} | ${rule.pattern_precision?.status} | ${found} of ${sites.length} | ${Object.values(tally).join(' | ')} |`);
}
