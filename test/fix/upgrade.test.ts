import { expect, test } from 'vitest';
import { fix } from '../support/fixing.js';
import { Upgrade } from '../support/upgrade.js';

const deprecated = (old, fresh) =>
  `/** @deprecated Renamed to {@link ${fresh}}. */\nexport function ${old}(): string;\n`;

test('a fix is checked against the new version, and waits if only that has the name', async () => {
  const old = `${deprecated('spin', 'twist')}${deprecated('card', 'comb')}${deprecated('dye', 'tint')}export function comb(): string;\nexport function tint(): string;\n`;
  const fresh = 'export function twist(): string;\nexport function comb(): string;\nexport function tint(): number;\n';
  const code = "import * as loom from 'loom';\nloom.spin();\nloom.card();\nloom.dye().trim();\n";
  const project = await Upgrade.sealed(old, fresh, code);
  expect((await fix(project)).fixed).toEqual({
    files: [{ file: 'a.tsx', findings: 1 }],
    left: [{ file: 'a.tsx', reason: expect.stringContaining("'trim' does not exist on type 'number'") }],
    unsafe: 0,
    waiting: [{ install: 'loom 2.0.0', findings: 1 }],
  });
  await fix(project, '--unsafe-fixes');
  expect(project.read('src/a.tsx')).toBe(code.replace('spin', 'twist').replace('card', 'comb'));
});

test('one declaration under two names is one thing, and a namesake in a new home is not', async () => {
  const old = {
    'index.d.ts': 'declare function warp(): void;\nexport { warp, warp as beam };\nexport function reed(): void;\n',
  };
  const fresh = { 'index.d.ts': 'export function warp(): void;\n', 'parts.d.ts': 'export function reed(): void;\n' };
  const project = await Upgrade.sealed(old, fresh, "import { beam, reed } from 'loom';\nbeam();\nreed();\n");
  expect((await fix(project)).fixed.unsafe).toBe(2);
  expect(project.read('src/a.tsx')).toBe("import { warp, reed } from 'loom';\nwarp();\nreed();\n");
});

test('"renamed" is not believed where the installed code shows a difference', async () => {
  const pairs = [
    ['spin', 'twist'],
    ['card', 'comb'],
  ];
  const fresh = pairs.map(([, name]) => `export function ${name}(): string;\n`).join('');
  const old = {
    'index.d.ts': pairs.map(([one, other]) => deprecated(one, other)).join('') + fresh,
    'index.js': `export function twist(turns = 1) { return 'z'.repeat(turns); }
      export function spin(turns = 2) { return twist(turns); }
      export function comb() { return 'fine'; }
      export function card() { console.warn('old'); return comb(); }`,
  };
  const code = "import * as loom from 'loom';\nloom.spin();\nloom.card();\n";
  const project = await Upgrade.sealed(old, fresh, code);
  expect((await fix(project)).fixed).toMatchObject({
    unsafe: 1,
    left: [{ reason: expect.stringContaining('plain wrapper') }],
  });
  expect(project.read('src/a.tsx')).toBe(code.replace('card', 'comb'));
});

test('a name that has become an alias gives way to the other name, and safely unless the two differed', async () => {
  const old = 'export function spin(): string;\nexport function card(): string;\nexport function comb(): string;\n';
  const alias = (name, other) => `export {\n/** @deprecated Use \`${other}\` instead. */\n${other} as ${name} };\n`;
  const fresh = `export function twist(): string;\nexport function comb(): string;\n${alias('spin', 'twist')}${alias('card', 'comb')}`;
  const project = await Upgrade.sealed(old, fresh, "import { card, spin } from 'loom';\nspin();\ncard();\n");
  expect((await fix(project)).fixed).toMatchObject({ files: [], unsafe: 2, waiting: [{ findings: 2 }] });
  await fix(project, '--unsafe-fixes');
  expect(project.read('src/a.tsx')).toBe("import { comb, twist } from 'loom';\ntwist();\ncomb();\n");
  expect(await project.found('MEDIUM')).toEqual([]);
});
