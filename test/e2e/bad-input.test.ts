import { describe, expect, test } from 'vitest';
import {
  ACTIONS,
  CONFIG,
  done,
  GUIDE,
  INDEX,
  MANIFEST,
  Project,
  pattern,
  REPORT,
  TMP,
  verdictsOf,
} from '../support/project.js';

const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');

/** Files as editors, shells and agents save them. */
const SAVED_AS = {
  'CRLF with a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'lone CR': (text) => text.replaceAll('\n', '\r'),
  'UTF-16LE': utf16,
  'UTF-16BE': (text) => utf16(text).swap16(),
  'no final newline': (text) => text.trimEnd(),
};

test.each(Object.entries(SAVED_AS))(
  'config, guide, rules, verdicts and code saved as %s give the same result',
  async (_name, save) => {
    const clean = await Project.scored();
    const project = Project.create();
    for (const name of [CONFIG, 'guide.md', TMP, 'code/spin.js']) project.write(name, save(clean.read(name)));
    await done(project.fetch());
    await done(project.writeManifest());
    await done(project.sample('SPIN'));
    project.write(verdictsOf('SPIN'), save(clean.read(verdictsOf('SPIN'))));
    await done(project.on('run'));
    await done(project.on('verify'));
    expect({ ...project.scoreOf('SPIN'), verdicts_hash: '' }).toEqual({ ...clean.scoreOf('SPIN'), verdicts_hash: '' });
  },
);

test('JSON in a code fence is read, and other damage gets line and column', async () => {
  const project = await Project.fetched();
  await done(project.writeRules(`\`\`\`json\n${JSON.stringify([project.spin()])}\n\`\`\`\n`));
  project.write(TMP, '[\n  {"id": "A",}\n]');
  expect((await project.refuses(() => project.writeManifest(), 'JSON_PARSE')).stderr).toContain('line 2, column 14');
  project.write(TMP, `${'['.repeat(100_000)}${']'.repeat(100_000)}`);
  await project.refuses(() => project.writeManifest(), 'LIMIT_EXCEEDED');
  project.write(TMP, Array(5001).fill({}));
  await project.refuses(() => project.writeManifest(), 'LIMIT_EXCEEDED');
});

test('the writer lists every fault at once', async () => {
  const project = await Project.scored();
  const first = project.spin({
    name: undefined,
    category: 'OTHER',
    pattern_precision: {},
    patterns: [pattern('spin[')],
    evidence_hash: 'abc',
  });
  project.write(TMP, [first, project.flash({ id: 'spin', min_pattern_precision: 0.5 }), 'a rule']);
  const { codes, stdout } = await project.refuses(() => project.writeManifest('--json'), 'RULE_INVALID');
  const expected = [
    'FORGED_PRECISION',
    'RULE_INVALID',
    'RULE_INVALID',
    'PATTERN_COMPILE_ERROR',
    'EVIDENCE_HASH_MISMATCH',
    'THRESHOLD_WEAKENED',
    'RULE_INVALID',
    'DUPLICATE_RULE_ID',
  ];
  expect(codes).toEqual(expected);
  expect(JSON.parse(stdout).errors.map(({ code }) => code)).toEqual(expected);
});

describe('the contract of verdicts', () => {
  test.each([
    ['one is missing', ({ verdicts }) => verdicts.pop(), 'VERDICTS_MISSING'],
    ['one is given twice', ({ verdicts }) => verdicts.push(verdicts[0]), 'VERDICTS_INVALID'],
    ['a hit is invented', ({ verdicts }) => verdicts.push({ ...verdicts[0], hit_id: 'feed' }), 'VERDICTS_INVALID'],
    [
      'a reason is too short',
      ({ verdicts }) => Object.assign(verdicts[0], { reason: `fine${' '.repeat(30)}` }),
      'VERDICTS_INVALID',
    ],
    [
      'a false positive has no class',
      ({ verdicts }) => Object.assign(verdicts[0], { verdict: 'FALSE_POSITIVE' }),
      'VERDICTS_INVALID',
    ],
    ['a verdict is unknown', ({ verdicts }) => Object.assign(verdicts[0], { verdict: 'MAYBE' }), 'VERDICTS_INVALID'],
  ])('%s', async (_name, change, code) => {
    const project = await Project.scored();
    project.edit(verdictsOf('SPIN'), change);
    await project.refuses(() => project.score(), code);
  });
});

test.each([
  [['sample-pattern-hits'], 'USAGE', 2],
  [['sample-pattern-hits', '--rule-id', 'a/b'], 'INVALID_RULE_ID', 2],
  [['sample-pattern-hits', '--rule-id', 'constructor'], 'RULE_NOT_IN_MANIFEST', 2],
  [['sample-pattern-hits', '--all', '--context-lines', '11'], 'INVALID_CONTEXT_LINES', 2],
  [['sample-pattern-hits', '--all', '--sample-size', 'many'], 'USAGE', 2],
  [['score-pattern-precision', '--sample-size', '5'], 'USAGE', 2],
  [['fetch-source', '--source-url', 'guide.md', '--source-label', 'a::b'], 'SOURCE_LABEL_INVALID', 2],
  [['fetch-source', '--source-url', 'http://me:secret@127.0.0.1:9/', '--source-label', 'a'], 'USAGE', 2],
  [['fetch-source', '--source-url', 'guide.md', '--source-label', 'a', '--timeout', '0'], 'USAGE', 2],
  [['override', 'SPIN', '--reason', ' ', '--approved-by', 'me'], 'USAGE', 2],
  [['override', '--policy', '--reason', 'why', '--approved-by', 'me'], 'USAGE', 2],
  [['run', '--agent', 'oracle'], 'USAGE', 2],
  [['seal', '--key', 'none.key'], 'INPUT_NOT_FOUND', 3],
  [['verify'], 'SEAL_MISSING', 1],
  [['sael'], 'USAGE', 2],
])('%j is %s', async (args, code, exit) => {
  const project = await Project.scored();
  await project.refuses(() => project.on(...args), code, exit);
});

test('missing files, and a config with an incomplete override, are named', async () => {
  const project = await Project.fetched();
  await project.refuses(() => project.writeManifest(), 'INPUT_NOT_FOUND', 3);
  await done(project.writeRules([project.spin()]));
  await project.refuses(() => project.score(), 'NO_SAMPLE_ARTIFACTS', 3);
  await project.refuses(() => project.fold(), 'PRECISION_REPORT_NOT_FOUND', 3);
  await project.refuses(() => project.writeManifest('--require-precision'), 'PRECISION_COVERAGE_MISSING');
  project.write(TMP, [project.flash()]);
  project.setGate({ enabled: false });
  await project.refuses(() => project.on('seal'), 'MANIFEST_OUTDATED');
  project.setGate({ overrides: { SPIN: { reason: 'why' } } });
  expect((await project.refuses(() => project.score(), 'CONFIG_INVALID')).stderr).toContain(
    'overrides.SPIN.approved_by is missing',
  );
  project.remove(CONFIG);
  await project.refuses(() => project.fetch(), 'CONFIG_NOT_FOUND', 3);
});

test('an id that is also a property of every object is a rule like any other', async () => {
  const project = await Project.fetched({ gate: { sample_size: 20 } });
  await done(project.writeRules([project.spin({ id: 'constructor' })]));
  await done(project.measure('constructor'));
  await done(project.on('seal'));
  expect(Object.keys(project.json(REPORT).rules)).toEqual(['constructor']);
});

test('text from code stays text, in the terminal and in Markdown', async () => {
  const project = await Project.fetched({
    files: { 'code/flash.js': 'x.flash(`\u001b[2J` <img src=x>)\n', 'code/a\n::error::b.js': 'x.flash()\n' },
  });
  await done(project.writeRules([project.flash()]));
  await done(project.measure('FLASH'), 1);
  expect(project.read(ACTIONS)).toContain('``x.flash(`\\u001b[2J` <img src=x>)``');
  const { stdout } = await done(project.cli('check', 'code', '--unsealed', '--manifest', MANIFEST), 1);
  expect(stdout).not.toContain('\u001b');
  expect(stdout).not.toMatch(/^::/m);
});

test('a source that changes outdates the rules that cite it', async () => {
  const project = await Project.sealed();
  project.write('guide.md', `Preface.\n\n${GUIDE}`);
  await done(project.fetch());
  expect(project.json(INDEX).sources).toHaveLength(1);
  expect((await done(project.on('status'))).stdout).toContain('SOURCES_READY');
  await project.refuses(() => project.on('seal'), 'EVIDENCE_HASH_MISMATCH');
});
