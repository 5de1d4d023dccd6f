import { describe, expect, test } from 'vitest';
import { toStrictSchema } from '../../src/agents/anthropic/schema.js';
import { SHOWN } from '../../src/agents/detector-instructions.js';
import { toReadingTask } from '../../src/agents/model/reading-task.js';
import { applyProposals } from '../../src/detect/edits.js';
import { buildRewriter } from '../../src/detect/rewrites.js';
import { buildExampleTrial } from '../../src/detect/writing.js';

const shaped = (language: string, shape: object) => ({
  symbols: [{ language, module: 'oven', name: 'Bake' }],
  shapes: [{ language, ...shape }],
});
const pom = (name: string) =>
  `<project><dependencies><dependency><artifactId>${name}</artifactId></dependency></dependencies></project>`;

describe('the examples that a model is shown', () => {
  test.each([
    [SHOWN.argument, 'a.py', 'Tray(Bun)\nTray(Bun, heat=1)', 'Tray(Bun, heat=LOW)\nTray(Bun, heat=1)'],
    [
      shaped('javascript', SHOWN.option),
      'a.ts',
      'Bake({ a: { oldKey: 1 } }, () => b.oldKey); f({ oldKey: 1 })',
      'Bake({ a: { newKey: 1 } }, () => b.oldKey); f({ oldKey: 1 })',
    ],
    [
      shaped('javascript', SHOWN.prop),
      'a.tsx',
      '<Bake oldProp="a"><Bake oldProp /><B oldProp /></Bake>',
      '<Bake newProp="a"><Bake newProp /><B oldProp /></Bake>',
    ],
    [shaped('python', SHOWN.keyword), 'a.py', 'o.Bake(f(old=1), old=2)', 'o.Bake(f(old=1), new=2)'],
    [{ keys: [SHOWN.setting] }, 'a.yml', 'oven:\n  fan:\n    speed: 1\n', 'oven:\n  air:\n    speed: 1\n'],
    [{ keys: [SHOWN.dependency] }, 'pom.xml', pom('old-jar'), pom('new-jar')],
    [{ patterns: [SHOWN.template] }, 'a.html', '{% oldtag a %} oldtag', '{% newtag a %} oldtag'],
  ])('do what they say: %j', (fields, path, text, after) => {
    const proposals = buildRewriter({ id: 'R', examples: { rewrites: [] }, ...fields })?.({ path, text });
    expect(applyProposals(text, proposals ?? []).after).toBe(after);
  });
});

test('the example of a value from an API finds what it says', () => {
  const finds = buildExampleTrial({ id: 'R', ...shaped('javascript', SHOWN.origin) });
  const texts = ['t = Bake(); t.vent()', 'const { vent } = Bake(); vent()', 'Bake(); t.vent()'];
  expect(texts.map(finds)).toEqual(['hit', 'hit', 'miss']);
});

test("Anthropic's API is asked for a shape as text, since it takes no object with free keys", () => {
  const source = { label: 'guide', lines: [], format: 'markdown' };
  const { answer_schema } = toReadingTask(source, [], { sources: [], entries: [], rules: [] }).question;
  const strict = JSON.stringify(toStrictSchema(answer_schema));
  expect(strict).toContain('"shapes":{"type":"array","items":{"type":"string"');
  expect(strict).not.toMatch(/\$ref|propertyNames|"additionalProperties":[^f]/);
});
