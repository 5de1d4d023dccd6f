import { generateKeyPairSync, verify } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import * as rank from '../../src/core/precision/rank.js';
import { placeOfFolder } from '../../src/run/place.js';
import { RunView } from '../../src/run/run-view.js';
import { inspectSeal } from '../../src/seal/checks.js';
import * as outline from '../../src/sources/outline.js';
import { Folder, ROOT } from '../support/folder.js';
import {
  CONFIG,
  done,
  LEDGER,
  MANIFEST,
  Project,
  REPORT,
  SEAL,
  STATE,
  sampleOf,
  TEXT,
  TMP,
  verdictsOf,
} from '../support/project.js';

function writeKeys(project, name) {
  const { privateKey, publicKey } = generateKeyPairSync('ed25519');
  project.write(`${name}.key`, privateKey.export({ type: 'pkcs8', format: 'pem' }));
  project.write(`${name}.pub`, publicKey.export({ type: 'spki', format: 'pem' }));
  return publicKey;
}

function writeStatement(project, statement) {
  project.edit(SEAL, (envelope) =>
    Object.assign(envelope, { payload: Buffer.from(JSON.stringify(statement)).toString('base64') }),
  );
}

test('the seal is an in-toto Statement in a DSSE envelope, over every file that the result rests on', async () => {
  const project = await Project.scored();
  const publicKey = writeKeys(project, 'seal');
  await done(project.on('seal', '--key', 'seal.key'));
  const { payloadType, payload, signatures } = project.json(SEAL);
  const body = Buffer.from(payload, 'base64');
  const signed = Buffer.concat([Buffer.from(`DSSEv1 28 ${payloadType} ${body.length} `), body]);
  expect(verify(null, signed, publicKey, Buffer.from(signatures[0].sig, 'base64'))).toBe(true);
  const { _type, subject, predicate } = project.statement();
  expect(_type).toBe('https://in-toto.io/Statement/v1');
  const subjects = Object.fromEntries(subject.map(({ name, digest }) => [`artifacts/${name}`, digest.sha256]));
  for (const name of [MANIFEST, TEXT, REPORT, LEDGER, sampleOf('SPIN'), verdictsOf('SPIN')])
    expect(subjects[name]).toBe(project.hash(name));
  expect(predicate).toMatchObject({
    policy: { risk_limit: 0.05 },
    algorithms: { gate: 'wilson-and-e-value-v1' },
    rules: [{ total_hits: 40 }],
  });
});

test('--public-key demands that very signature', async () => {
  const project = await Project.sealed();
  writeKeys(project, 'seal');
  writeKeys(project, 'other');
  const check = (key) => project.on('verify', '--public-key', key);
  await project.refuses(() => check('seal.pub'), 'SIGNATURE_MISSING', 1);
  await project.refuses(() => project.on('seal', '--key', 'seal.pub'), 'KEY_INVALID');
  await done(project.on('seal', '--key', 'seal.key'));
  await done(project.on('seal'));
  await done(check('seal.pub'));
  await project.refuses(() => check('other.pub'), 'SIGNATURE_INVALID', 1);
  await project.refuses(() => project.cli('check', 'code', '--public-key', 'other.pub'), 'SIGNATURE_INVALID', 1);
  await done(project.writeRules([project.spin({ severity: 'LOW' })]));
  expect((await done(project.on('seal'))).stderr).toContain('SIGNATURE_DROPPED');
  await project.refuses(() => check('seal.pub'), 'SIGNATURE_MISSING', 1);
});

test('CI stays green in a clone at another path, with CRLF checkouts, after half of the hits are fixed', async () => {
  const project = await Project.sealed();
  const git = (folder, ...args) =>
    done(
      folder.spawn('git', [
        '-c',
        'user.name=test',
        '-c',
        'user.email=test@example.com',
        '-c',
        'commit.gpgsign=false',
        ...args,
      ]),
    );
  await git(project, 'init', '-q');
  await git(project, 'add', '-A');
  await git(project, 'commit', '-qm', 'Seal');
  const clone = new Project();
  await git(clone, 'clone', '-q', '-c', 'core.autocrlf=true', project.root, '.');
  expect(clone.read('code/spin.js')).toContain('\r\n');
  await done(clone.on('verify'));
  await done(new Folder().cli('verify', '--run-config', clone.path(CONFIG)));

  clone.write('code/spin.js', clone.read('code/spin.js').replace(/spin(?=\(\d*[02468]\))/g, 'rotate'));
  const before = clone.snapshot('artifacts');
  await done(clone.fold());
  await done(clone.on('run'));
  await done(clone.on('verify', '--skip-workspace'));
  expect(clone.snapshot('artifacts')).toEqual(before);
  const { stderr } = await clone.refuses(() => clone.on('verify'), 'WORKSPACE_DRIFT', 1);
  expect(stderr).toContain('40 hits then, 20 now');
  expect((await done(clone.cli('check', 'code'), 1)).stdout).toContain('20 findings');
});

test('a forger who mends the hashes in an unsigned seal is caught by recomputation', async () => {
  const project = await Project.sealed();
  project.edit(MANIFEST, ({ rules }) => Object.assign(rules[0].pattern_precision, { judged: 400 }));
  const statement = project.statement();
  statement.subject[0].digest.sha256 = project.hash(MANIFEST);
  writeStatement(project, statement);
  expect((await project.refuses(() => project.on('verify'), 'SEAL_INVALID', 1)).stderr).toContain('judged is 400');
});

function leavesOf(value, path = []) {
  const entries = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  return entries.length > 0 ? entries.flatMap(([key, inner]) => leavesOf(inner, [...path, key])) : [path];
}

function changed(value, [key, ...rest], remove) {
  if (key === undefined) {
    if (typeof value === 'string') return value.replace(/.?$/s, (last) => (last === '0' ? '1' : '0'));
    return typeof value === 'number' ? value + 1 : !value;
  }
  const copy = Array.isArray(value) ? [...value] : { ...value };
  copy[key] = rest.length === 0 && remove ? undefined : changed(value[key], rest, remove);
  return copy;
}

test('no change to a single field of a sealed run verifies', async () => {
  const project = await Project.rejected({ gate: { on_reject: 'withhold' } });
  await done(project.on('override', 'SPIN', '--reason', 'Reviewed.', '--approved-by', 'release manager'));
  await done(project.on('seal'));
  const names = [...project.statement().subject.map(({ name }) => `artifacts/${name}`), CONFIG].filter((name) =>
    name.endsWith('.json'),
  );
  const documents = [
    ...names.map((name) => ({ name, value: project.json(name), write: (value) => project.write(name, value) })),
    { name: SEAL, value: project.statement(), write: (value) => writeStatement(project, value) },
    {
      name: TEXT,
      value: project.read(TEXT).split('\n'),
      write: (value) => project.write(TEXT, value.map((line) => line ?? '.').join('\n')),
    },
    {
      name: LEDGER,
      value: project.read(LEDGER).trim().split('\n').map(JSON.parse),
      write: (value) => project.write(LEDGER, value.map((entry) => `${JSON.stringify(entry)}\n`).join('')),
    },
  ];
  // Paths are not sealed, so that a run can move.
  const fieldsOf = ({ value }) => leavesOf(value).filter(([key]) => !key.endsWith('_path'));
  const anyField = fc.oneof(
    ...documents.map((document) => fc.tuple(fc.constant(document), fc.constantFrom(...fieldsOf(document)))),
  );
  await fc.assert(
    fc.asyncProperty(anyField, fc.boolean(), async ([{ name, value, write }, path], remove) => {
      const original = project.read(name);
      write(changed(value, path, remove));
      const { exit, codes } = await project.on('verify');
      project.write(name, original);
      expect(exit === 1 || codes.includes('CONFIG_INVALID'), `${name} ${path.join('.')}`).toBe(true);
    }),
    { numRuns: 400, endOnFailure: true },
  );
  await done(project.on('verify'));
});

test('a run that was sealed in format 1 still verifies, folds to the same bytes, and can be measured again', async () => {
  const project = new Project();
  cpSync(join(ROOT, 'test/fixtures/format-1'), project.root, { recursive: true });
  const before = project.snapshot();
  await done(project.on('verify', '--public-key', 'seal.pub'));
  await done(project.fold());
  await done(project.cli('check', 'code'), 1);
  expect(project.snapshot()).toEqual(before);
  const { rules } = project.json(MANIFEST);
  await done(project.on('run', '--remeasure', '--agent', 'handoff'), 1);
  project.judge('SPIN');
  await done(project.on('run'));
  await done(project.on('verify'));
  const scoresOf = (list) =>
    list.map(({ id, pattern_precision: { value, status, judged, seed } }) => [id, value, status, judged, seed]);
  expect(scoresOf(project.json(MANIFEST).rules)).toEqual(scoresOf(rules));
});

test('a run that was sealed in format 2 still verifies, and gives the same findings', async () => {
  const project = new Project();
  cpSync(join(ROOT, 'test/fixtures/format-2'), project.root, { recursive: true });
  const before = project.snapshot();
  await done(project.on('verify', '--public-key', 'seal.pub'));
  const { counts } = JSON.parse(
    (await done(project.cli('check', 'code', '--json', '--baseline', 'baseline.json'), 1)).stdout,
  );
  expect(counts).toEqual({
    WIDGET_SPIN_REMOVED: { confirmed: 1, pattern: 0, possible: 0 },
    WIDGET_FLASH_REMOVED: { confirmed: 0, pattern: 0, possible: 2 },
  });
  expect(project.snapshot()).toEqual(before);
});

test('a run that was sealed in format 3 verifies without either version, and keeps its shapes, keys and rewrites', async () => {
  const project = new Project();
  cpSync(join(ROOT, 'test/fixtures/format-3'), project.root, { recursive: true });
  const before = project.snapshot();
  await done(project.on('verify', '--public-key', 'seal.pub'));
  await done(project.cli('check', 'code', '--baseline', 'baseline.json'));
  expect(project.snapshot()).toEqual(before);
  await done(project.cli('check', 'code', '--fix', '--unsafe-fixes'));
  expect(project.read('code/app.ts')).toBe("import { go, rotate } from 'widget';\n\nrotate();\ngo(-1);\ngo('home');\n");
  expect(project.read('code/app.properties')).toBe('widget.pace = 3\n');
  for (const version of ['old', 'new']) project.remove(version);
  await done(project.on('verify', '--skip-workspace'));
});

test('a file of a later format is refused by name', async () => {
  const project = await Project.scored();
  project.edit(MANIFEST, (manifest) => Object.assign(manifest, { schema_version: 3 }));
  expect((await project.refuses(() => project.on('seal'), 'FORMAT_UNSUPPORTED')).stderr).toContain('Upgrade ruleseal');
});

describe('seal, verify and status go by the same checks', () => {
  const stateOf = async (project) => inspectSeal(new RunView(placeOfFolder(project.path('artifacts'), {}), {})).state;
  const forge = (project, change) => {
    const statement = project.statement();
    change(statement.predicate);
    writeStatement(project, statement);
  };

  test.each([
    ['a missing seal', 'absent', 'SEAL_MISSING', (project) => project.remove(SEAL)],
    ['a stricter gate', 'stale', 'SEAL_OUTDATED', (project) => project.setGate({ min_precision: 0.75 })],
    [
      'a rule that was written anew',
      'stale',
      'SEAL_OUTDATED',
      (project) => project.writeRules([project.spin({ severity: 'LOW' })]),
    ],
    ['a manifest that was written without its scores', 'stale', 'SEAL_OUTDATED', (project) => project.writeManifest()],
    ['edited verdicts', 'tampered', 'ARTIFACT_TAMPERED', (project) => project.judge('SPIN', () => 'FALSE_POSITIVE')],
    [
      'an edited source with no state file',
      'tampered',
      'ARTIFACT_TAMPERED',
      (project) => [project.remove(STATE), project.write(TEXT, 'other')],
    ],
    ['a damaged seal', 'tampered', 'SEAL_INVALID', (project) => project.write(SEAL, '{')],
    [
      'a forged claim',
      'tampered',
      'SEAL_INVALID',
      (project) => forge(project, ({ rules }) => Object.assign(rules[0], { total_hits: 4 })),
    ],
    [
      'a weaker gate than its policy has',
      'tampered',
      'SEAL_INVALID',
      (project) => forge(project, ({ algorithms }) => Object.assign(algorithms, { gate: 'wilson-table-v1' })),
    ],
  ])('%s is %s', async (_, state, code, change) => {
    const project = await Project.sealed();
    expect(await stateOf(project)).toBe('current');
    await change(project);
    expect(await stateOf(project)).toBe(state);
    await project.refuses(() => project.on('verify'), code, 1);
    const { phase, errors } = JSON.parse((await project.on('status', '--json')).stdout);
    expect(phase).not.toBe('SEALED');
    expect(errors[0]?.code).toBe(state === 'tampered' ? code : undefined);
  });

  test('an algorithm that this release does not know is named', async () => {
    const project = await Project.sealed();
    forge(project, ({ algorithms }) => Object.assign(algorithms, { sampling: 'later-v9' }));
    const { stderr } = await project.refuses(() => project.on('verify'), 'SEAL_INVALID', 1);
    expect(stderr).toMatch(/"later-v9" as its algorithm for sampling.*Upgrade ruleseal/);
  });

  test('a sample from a chosen seed neither verifies nor seals, though every hash and the ledger agree with it', async () => {
    const forger = vi.spyOn(rank, 'deriveSeed').mockReturnValue('0123456789abcdef');
    onTestFinished(() => forger.mockRestore());
    const project = await Project.sealed();
    forger.mockRestore();
    expect(project.json(sampleOf('SPIN')).sampling.seed).toBe('0123456789abcdef');
    expect((await project.refuses(() => project.on('verify'), 'SEAL_INVALID', 1)).stderr).toContain('seed');
    await project.refuses(() => project.on('seal'), 'SEAL_INVALID', 1);
  });

  test('two rules with the same patterns, sampled together, each keep their seed', async () => {
    const project = await Project.fetched({ gate: { sample_size: 20 } });
    await done(project.writeRules([project.spin(), project.spin({ id: 'AGAIN' })]));
    await done(project.on('sample-pattern-hits', '--all'));
    for (const id of ['SPIN', 'AGAIN']) project.judge(id);
    await done(project.score());
    await done(project.on('seal'));
    await done(project.on('verify'));
  });
});

test.each([
  ['sample', sampleOf('SPIN'), (sample) => sample.hits.pop(), 'SAMPLE_TAMPERED'],
  ['report', REPORT, ({ rules }) => Object.assign(rules.SPIN, { judged: 400 }), 'PRECISION_REPORT_MISMATCH'],
])(
  'before sealing, status names an edited %s, and takes new verdicts for work in progress',
  async (_, name, edit, code) => {
    const project = await Project.scored();
    const other = project.copy();
    project.edit(name, edit);
    await project.refuses(() => project.on('status'), code, 1);
    other.judge('SPIN', () => 'FALSE_POSITIVE');
    expect((await done(other.on('status'))).stdout).toContain('MANIFEST_READY');
  },
);

test('a rules input that is saved in another layout is no change, and an edited one is', async () => {
  const project = await Project.sealed();
  const [rule] = project.json(TMP);
  project.write(
    TMP,
    JSON.stringify({ rules: [{ ...rule, patterns: [{ ...rule.patterns[0], target_extensions: ['*.JS'] }] }] }),
  );
  expect((await done(project.on('verify'))).stderr).not.toContain('RULES_CHANGED');
  for (const input of [[{ ...rule, severity: 'LOW' }], [], { rules: [rule], note: 'mine' }, '[']) {
    project.write(TMP, input);
    expect((await done(project.on('verify'))).stderr).toContain('RULES_CHANGED');
  }
});

test.each([['verify'], ['seal'], ['run', '--remeasure']])('%s parses each artifact once', async (...command) => {
  const project = await Project.sealed();
  const parse = vi.spyOn(JSON, 'parse');
  onTestFinished(() => parse.mockRestore());
  await done(project.on(...command));
  const texts = parse.mock.calls.map(([text]) => text);
  const counts = [MANIFEST, REPORT, SEAL, sampleOf('SPIN'), verdictsOf('SPIN')].map(
    (name) => texts.filter((text) => text === project.read(name)).length,
  );
  expect(counts).toEqual([1, 1, 1, 1, 1]);
});

test('a state file of a later format is refused by name', async () => {
  const project = await Project.sealed();
  project.edit(STATE, ({ ruleseal }) => Object.assign(ruleseal, { schema_version: 2 }));
  await project.refuses(() => project.on('verify'), 'FORMAT_UNSUPPORTED');
});

test('a seal whose headings another Markdown parser found still verifies, and folds to the same bytes', async () => {
  const parser = vi.spyOn(outline, 'titleAt').mockReturnValue('Removed');
  onTestFinished(() => parser.mockRestore());
  const project = await Project.sealed();
  parser.mockRestore();
  const headingOf = () => project.json(MANIFEST).rules[0].evidence_text[0].heading;
  const before = project.snapshot();
  await done(project.fold());
  await done(project.on('verify'));
  expect([headingOf(), project.snapshot()]).toEqual(['Removed', before]);
  await done(project.writeRules([project.spin({ severity: 'LOW' })]));
  expect(headingOf()).toBe('`widget.spin()`');
});
