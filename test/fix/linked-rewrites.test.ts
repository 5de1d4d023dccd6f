import { expect, test } from 'vitest';
import { fix } from '../support/fixing.js';
import { Folder } from '../support/folder.js';
import { done } from '../support/project.js';

/** Seals a rule for each `[before, after]` on no code, so that nobody has to judge, and then fixes the code. */
async function rewrite(changes, code) {
  const folder = new Folder({
    'guide.md': changes.map(([before, after]) => `- Write \`${after}\` for \`${before}\`.\n`).join(''),
    'src/empty.txt': '',
  });
  const rules = changes.map(([before, after], index) => ({
    ...{ id: `FORM_${index}_X`, name: before, severity: 'HIGH', confidence: 1, fix_strategy: 'recipe:form' },
    ...{ evidence_ref: `guide::lines ${index + 1}`, evidence_hash: folder.hash('guide.md') },
    shapes: [{ language: 'javascript', rule: { pattern: before }, rewrite: after }],
    examples: { rewrites: [{ before: before.replace('$A', '1'), after: after.replace('$A', '1') }] },
  }));
  folder.write('artifacts/01-extracted-rules.tmp.json', rules);
  await done(folder.cli('run', '--source', 'guide.md', '--workspace', 'src'));
  folder.write('src/a.ts', code);
  const { fixed } = await fix(folder, '--unsafe-fixes');
  return { after: folder.read('src/a.ts'), left: fixed.left };
}

test('rewrites of a variable and of its uses are made or left together, function by function', async () => {
  const head = 'declare function useTrail(): any;\ndeclare function useGo(): (to: number) => void;\n';
  const mendable = 'export function a() {\n  const history = useTrail();\n  return () => history.push(1);\n}\n';
  // Without its declaration, `history` would be the browser's, which has a `length` too.
  const stray = 'export function b() {\n  const history = useTrail();\n  history.push(history.length);\n}\n';
  const faulty = "export function c() {\n  const history = useTrail();\n  history.push('one');\n}\n";
  const changes = [
    ['const history = useTrail()', 'const go = useGo();'],
    ['history.push($A)', 'go($A)'],
  ];
  const { after, left } = await rewrite(changes, head + mendable + stray + faulty);
  const mended = mendable.replace('history = useTrail', 'go = useGo').replace('history.push', 'go');
  expect(after).toBe(head + mended + stray + faulty);
  expect(left).toContainEqual({ file: 'a.ts', line: 8, reason: expect.stringContaining('its use on line 9') });
});

test('two rewrites that only hold together are kept when a third fails', async () => {
  const code =
    'declare const pot: { hot: 1; cold: 2; lid: 3; warm(to: 1): void; chill(to: 2): void };\npot.warm(pot.hot);\npot.lid;\n';
  const changes = [
    ['pot.warm', 'pot.chill'],
    ['pot.hot', 'pot.cold'],
    ['pot.lid', 'pot.cover'],
  ];
  expect((await rewrite(changes, code)).after).toBe(code.replace('pot.warm(pot.hot)', 'pot.chill(pot.cold)'));
});
