import { expect, test } from 'vitest';
import { toDetectors } from '../../src/agents/model/detectors.js';
import { judgeWithModel } from '../../src/agents/model/judging.js';
import { chooseKnownHits } from '../../src/agents/model/known-hits.js';
import { buildExampleTrial } from '../../src/detect/writing.js';
import { Folder } from '../support/folder.js';

test.each([
  ['a.js', 'f();\n  old(1);\n', '  // old(1);'],
  ['a.php', '<?php\nold(1);\n', '// old(1);'],
  ['a.xml', '<a>\n<old/>\n</a>\n', '<!-- <old/> -->'],
  ['a.jsx', 'x = <p>\n<Old a={{ b }} />\n</p>;\n', '{/* <Old a={{ b }} /> */}'],
  ['a.html', '<p>\n{% old %}\n', undefined],
  ['a.yaml', 'a:\n  b: {{ old }}\n', undefined],
  ['a.py', 'run("""\nold(1)\n""")\n', undefined],
])('a hit in %s is made false only by a comment that is dead code there', (file, text, shown) => {
  const folder = new Folder({ [file]: text });
  const line_text = text.split('\n')[1] ?? '';
  const hit = { hit_id: 'h', file, line: 2, line_text, match_text: 'old', context_before: [], context_after: [] };
  expect(chooseKnownHits(folder.root, [hit], [], 0)[0]?.hit.line_text).toBe(shown);
});

test('a model can ask for the tags of a template that stand in comments', () => {
  const tryWith = (scope) => {
    const rule = toDetectors({ patterns: [{ pattern: '\\{% old', extensions: ['.html'], scope }] }, 'old');
    return buildExampleTrial(rule)('<!-- {% old %} -->');
  };
  expect([tryWith('all'), tryWith(undefined)]).toEqual(['hit', 'miss']);
});

test('a judge is shown the import that binds a name, and not one that only has it in its path', async () => {
  const folder = new Folder({ 'a.py': 'from kit.auth.forms import Key\nfrom kit import forms\nforms.Dial(1)\n' });
  const hit = { hit_id: 'h', file: 'a.py', line: 3, line_text: 'forms.Dial(1)', match_text: 'Dial(1)' };
  const tasks: object[] = [];
  const asker = { ask: async ({ question }) => void tasks.push(question.input) };
  const rule = { name: 'dial', patterns: [{ pattern: 'Dial', scope: 'all' }] };
  const hits = [{ ...hit, context_before: [], context_after: [] }];
  await judgeWithModel({ rule, hits, known: [] }, asker, { workspace: () => folder });
  expect(tasks).toMatchObject([{ hits: [{ elsewhere_in_file: ['from kit import forms'] }] }]);
});
