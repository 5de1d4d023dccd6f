// Takes a truth file's naive patterns through the builtin judge and the gate, and compares both with the truth.
// Usage: npm run eval -- <truth file> <code base>. Exits 1 if a rule under the threshold passed.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { FILES, sampleFile, verdictsFile } from '../dist/core/artifact-names.js';
import { policyOf, RECOMMENDED_GATE } from '../dist/core/gate/policy.js';
import { scoreRule } from '../dist/core/precision/score.js';
import { fetchSource, judge, writeManifest } from '../dist/index.js';
import { isTrueHit, printTable, readJson, sitesFound, tallyVerdicts } from './truth.js';

const [truthFile, code] = process.argv.slice(2).map((path) => resolve(process.env.INIT_CWD ?? '.', path));
if (!code) {
  console.error('Usage: npm run eval -- <truth file> <code base>');
  process.exit(2);
}
const truth = readJson(truthFile);
const cwd = mkdtempSync(join(tmpdir(), 'ruleseal-eval-'));
process.on('exit', () => rmSync(cwd, { recursive: true }));
const write = (name, value) =>
  writeFileSync(join(cwd, name), typeof value === 'string' ? value : JSON.stringify(value));
const common = {
  cwd,
  runConfig: FILES.config,
  onProgress: (message, transient) => transient || console.error(message),
};

/** Has every hit of every rule judged. The patterns are not rewritten. */
async function judgeAll() {
  const everyHit = { enabled: true, sample_size: 100_000, max_sample_size: 100_000 };
  const identity = { run_id: 'eval', source_version: '1', target_version: '2' };
  write(FILES.config, {
    ...identity,
    artifacts_path: '.',
    workspace_path: code,
    scan: { include_vendored: true },
    precision_gate: everyHit,
  });
  const lines = truth.rules.map(
    ({ id, symbols }) => `The rule ${id} is about ${symbols.flatMap(({ module, name }) => [module, name]).join(' ')}`,
  );
  write('guide.txt', lines.join('\n'));
  const [{ content_hash }] = (await fetchSource({ ...common, sourceUrl: 'guide.txt', sourceLabel: 'guide' })).sources;
  const rules = truth.rules.map(({ id, description, naive_pattern, target_extensions, symbols }, index) => ({
    ...{ id, name: id, description, symbols, severity: 'LOW', confidence: 1, fix_strategy: 'recipe:none' },
    ...{ evidence_ref: `guide::lines ${index + 1}`, evidence_hash: content_hash, evidence_quote: `The rule ${id}` },
    patterns: [{ pattern: naive_pattern, target_extensions, reason: id, scope: 'all' }],
  }));
  write('rules.json', rules);
  await writeManifest({
    ...common,
    input: 'rules.json',
    artifactsDir: '.',
    runId: 'eval',
    sourceVersion: '1',
    targetVersion: '2',
  });
  await judge({ ...common, agent: 'builtin' });
}

/** Samples are nested, so each sample that the gate asks for is a prefix of the census. */
function gateOn(rule, census, verdicts) {
  const policy = policyOf(RECOMMENDED_GATE);
  for (let size = policy.sample_size; ; ) {
    const sample = { ...census, hits: census.hits.slice(0, size) };
    const score = scoreRule(
      { rule, judges: {}, measured: { sample, verdicts, sampleHash: '', verdictsHash: null } },
      policy,
    );
    if (score.next_sample_size === undefined) return score;
    size = score.next_sample_size;
  }
}

await judgeAll();
const { rules } = readJson(cwd, FILES.manifest);
const share = (part, whole) => (whole > 0 ? (part / whole).toFixed(2) : '-');
const total = { agree: 0, disagree: 0, undecidable: 0, unscored: 0 };
const rows = truth.rules.map((known, index) => {
  const census = readJson(cwd, sampleFile(known.id));
  const verdicts = census.hits.length > 0 ? readJson(cwd, verdictsFile(known.id)).verdicts : [];
  const scored = census.hits.map((hit) => isTrueHit(truth, known, hit)).filter((isTrue) => isTrue !== undefined);
  const truths = scored.filter(Boolean).length;
  const tally = tallyVerdicts(truth, known, census, verdicts);
  for (const key of Object.keys(total)) total[key] += tally[key];
  const { status, reason, recall, judged } = gateOn(rules[index], census, verdicts);
  const isGood = truths / scored.length >= RECOMMENDED_GATE.min_precision;
  const deserved =
    scored.length === 0 ? (known.sites.length === 0 ? 'NO_POPULATION' : 'REJECTED') : isGood ? 'PASS' : 'REJECTED';
  if (status === 'PASS' && !isGood) process.exitCode = 1;
  return [
    ...[
      known.id,
      scored.length,
      share(truths, scored.length),
      share(sitesFound(known, census.hits), known.sites.length),
    ],
    ...[
      recall ? `${recall.found} of ${recall.found + recall.missed}` : '-',
      tally.agree,
      tally.disagree,
      tally.undecidable,
    ],
    ...[
      `${status} (${reason}, ${judged} verdicts)`,
      status === deserved ? 'yes' : status === 'INCONCLUSIVE' ? 'left open' : 'NO',
    ],
  ];
});
printTable(
  [
    'Rule',
    'Hits',
    'True precision',
    'True recall',
    'Reported recall',
    'Judge agrees',
    'Wrong',
    'Undecidable',
    'Gate',
    'Rightly',
  ],
  rows,
);
const decided = total.agree + total.disagree;
console.log(
  `\nThe judge decided ${decided} of ${decided + total.undecidable} hits, and was wrong on ${total.disagree}.`,
);
