import { generateKeyPairSync, verify } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Folder, ROOT } from '../support/folder.js';
import {
  CONFIG,
  done,
  LEDGER,
  MANIFEST,
  Project,
  REPORT,
  SEAL,
  sampleOf,
  TEXT,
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
  await done(project.on('run', '--remeasure'));
  expect(project.hash(MANIFEST)).toBe(before[MANIFEST]);
});

test('a file of a later format is refused by name', async () => {
  const project = await Project.scored();
  project.edit(MANIFEST, (manifest) => Object.assign(manifest, { schema_version: 2 }));
  expect((await project.refuses(() => project.on('seal'), 'FORMAT_UNSUPPORTED')).stderr).toContain('Upgrade ruleseal');
});
