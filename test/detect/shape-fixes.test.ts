import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { Folder } from '../support/folder.js';
import { done } from '../support/project.js';
import { testWith } from '../support/tools.js';

/** Seals a rule that cites `words` on no code, so that nobody has to judge, and then adds the code. */
async function sealedOn(words, rule, files, exit = 0) {
  const guide = `# Moving on\n\n${words}\n`;
  const evidence = { evidence_ref: 'guide::lines 3', evidence_hash: createHash('sha256').update(guide).digest('hex') };
  const named = { id: 'FORM', name: 'An old form', severity: 'HIGH', confidence: 0.9, fix_strategy: 'recipe:form' };
  const project = new Folder({
    'guide.md': guide,
    'src/empty.txt': '',
    'artifacts/01-extracted-rules.tmp.json': [{ ...named, ...evidence, ...rule }],
  });
  const sealing = await done(project.cli('run', '--source', 'guide.md', '--workspace', 'src'), exit);
  for (const [path, text] of Object.entries(files)) project.write(path, text);
  const check = async () => {
    const { findings, possible } = JSON.parse((await project.cli('check', 'src', '--format', 'json')).stdout);
    return { found: findings.map(({ line }) => line), possible: possible.map(({ line }) => line) };
  };
  return { project, sealing, check, fix: () => project.cli('check', 'src', '--fix', '--unsafe-fixes') };
}

const TURN = { language: 'javascript', module: 'dial', name: 'turn' };

test('a type is told by the checker, and the rewrite keeps all other bytes', async () => {
  const code = [
    "\uFEFFimport { turn as go } from 'dial';",
    'export function f(n: 1 | 2, s: string, u: any) {',
    '  go(n); go(s); go(go(3));',
    '  go(u);',
    '}',
    '',
  ].join('\r\n');
  const { project, check, fix } = await sealedOn(
    '`turn` takes no number now. Write `turn({ by: 1 })`.',
    {
      symbols: [TURN],
      shapes: [
        { language: 'typescript', rule: { pattern: '$API($N)' }, types: { N: 'number' }, rewrite: '$API({ by: $N })' },
      ],
      examples: { rewrites: [{ before: 'turn(1)', after: 'turn({ by: 1 })' }] },
    },
    { 'node_modules/dial/index.d.ts': 'export declare function turn(how: unknown): number;', 'src/a.ts': code },
  );
  expect(await check()).toEqual({ found: [3, 3, 3], possible: [4] });
  await fix();
  expect(project.read('src/a.ts')).toBe(
    code.replace('go(n); go(s); go(go(3))', 'go({ by: n }); go(s); go({ by: go({ by: 3 }) })'),
  );
});

test('a rewrite imports what it adds, and the import that it no longer needs goes', async () => {
  const { project, fix } = await sealedOn(
    '`half(n)` is gone. Write `n / dial.math.TWO`.',
    {
      symbols: [{ language: 'python', module: 'dial', name: 'half' }],
      shapes: [
        {
          language: 'python',
          rule: { pattern: '$API($N)' },
          rewrite: '$N / $TWO',
          imports: { TWO: { language: 'python', module: 'dial.math', name: 'TWO' } },
        },
      ],
      examples: { rewrites: [{ before: 'half(n)', after: 'n / TWO' }] },
    },
    { 'src/a.py': 'from dial import half\n\nprint(half(1 + 2) ** 2, half(half(8)))\n' },
  );
  await fix();
  expect(project.read('src/a.py')).toBe('from dial.math import TWO\n\nprint(((1 + 2) / TWO) ** 2, 8 / TWO / TWO)\n');
});

const hasTools = ['javac', 'ty'].every((tool) => spawnSync(tool, ['--version']).status === 0);

testWith('a JDK and ty', hasTools).each([
  [
    'java',
    'java.util.Objects',
    'equals',
    '$O.$API($A, $B)',
    'CharSequence',
    'A.java',
    'import java.util.Objects;\nclass A { void f(String s, int n, Lost u) {\nObjects.equals(s, 1);\nObjects.equals(n, 1);\nObjects.equals(u, 1);\n} }\n',
  ],
  [
    'python',
    'dial',
    'turn',
    '$API($A, $B)',
    'str',
    'a.py',
    'from dial import turn\ndef f(s: str, n: int, u):\n    turn(s, 1)\n    turn(n, 1)\n    turn(u, 1)\n',
  ],
])('%s tells the type of a variable', async (language, module, name, pattern, type, file, code) => {
  const rule = { symbols: [{ language, module, name }], shapes: [{ language, rule: { pattern }, types: { A: type } }] };
  const { check } = await sealedOn(`\`${name}\` takes no text now.`, rule, { [`src/${file}`]: code });
  expect(await check()).toEqual({ found: [3], possible: [5] });
});

test('a rewrite that adds what the source does not say is refused', async () => {
  const shapes = [{ language: 'javascript', rule: { pattern: '$API($N)' }, rewrite: '$API($N, gently)' }];
  const examples = { rewrites: [{ before: 'turn(1)', after: 'turn(1, gently)' }] };
  const { sealing } = await sealedOn('`turn` needs more now.', { symbols: [TURN], shapes, examples }, {}, 2);
  expect(sealing.stderr).toMatch(/EVIDENCE_REWRITE_NOT_FOUND.*gently/);
});

test.each([
  [undefined, [5]],
  [true, []],
])('a namesake from another branch of the package is no hit of a shape; exact: %s', async (exact, possible) => {
  const { check } = await sealedOn(
    '`Knob` takes no positional argument now.',
    {
      symbols: [{ language: 'python', module: 'dial.panel', name: 'Knob', exact }],
      shapes: [{ language: 'python', rule: { pattern: '$API($A)' } }],
      examples: { match: ['Knob(1)'] },
    },
    {
      'src/a.py': 'from dial import panel, store\nfrom dial.store import Knob\npanel.Knob(1)\nstore.Knob(1)\nKnob(1)\n',
    },
  );
  expect(await check()).toEqual({ found: [3], possible });
});

test.each([
  ['by', 'turn({ by: 1, gone: 2 });'],
  ['byy', 'turn({ step: 1, gone: 2 });'],
])('an error that the mended one hid is not blamed on the edit, but a new one is: %s', async (key, expected) => {
  const { project, fix } = await sealedOn(
    `The option \`step\` of \`turn\` is now \`${key}\`.`,
    {
      symbols: [TURN],
      shapes: [
        {
          language: 'typescript',
          rule: { pattern: '$API({ step: $V, $$$R })' },
          rewrite: `$API({ ${key}: $V, $$$R })`,
        },
      ],
      examples: { rewrites: [{ before: 'turn({ step: 1, a })', after: `turn({ ${key}: 1, a })` }] },
    },
    {
      'node_modules/dial/index.d.ts': 'export declare function turn(how: { by?: number }): void;',
      'src/a.ts': "import { turn } from 'dial';\nturn({ step: 1, gone: 2 });\n",
    },
  );
  await fix();
  expect(project.read('src/a.ts')).toContain(expected);
});
