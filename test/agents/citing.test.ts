import { beforeEach, describe, expect, test, vi } from 'vitest';
import { entriesIn, entryOn, HALF_READ, halfRead, MAP, reader, START } from '../support/half-read.js';
import { KEY } from '../support/model.js';
import { done, lines, MANIFEST } from '../support/project.js';

beforeEach(() => void vi.stubEnv('ANTHROPIC_API_KEY', KEY));

const OPENING = HALF_READ.slice(0, HALF_READ.indexOf('- `widget.spin'));
const FIRST = 9;
const symbol = (name) => ({ language: 'javascript', module: 'widget', name });
const java = (module, name?) => ({ language: 'java', module, name });
const removal = (first_line, symbols, rest = {}) => ({ first_line, category: 'API_REMOVAL', symbols, ...rest });
const byPattern = (first_line, word, rest = {}) =>
  removal(first_line, [], {
    name: `${word} is gone`,
    patterns: [{ pattern: `${word}=`, extensions: ['.js'] }],
    examples: { match: [`${word}=1`] },
    ...rest,
  });

/** The model gives each list of rules in turn, and after that a reason for whatever it is asked. */
async function read(text, ...rounds) {
  const project = halfRead({ 'guide.md': `${OPENING}${text}\n`, 'code/app.js': "require('widget');\n" });
  const extract = ({ round = 0, entries = [], refused = [] }) => {
    const lines = [...entries, ...refused.map(({ rule }) => rule)].map(({ first_line }) => first_line);
    return rounds[round] ? { rules: rounds[round] } : { rules: [], skipped: [{ lines, reason: 'Asked again.' }] };
  };
  const { flags, inputs } = await reader({ extract });
  const { stderr } = await done(project.cli(...START, ...flags));
  return { project, stderr, rules: project.json(MANIFEST).rules, tasks: inputs('extract'), checks: inputs('support') };
}

describe('what a guide says far from a change', () => {
  const MOVED = `- Say goodbye to cap, and go for take.\n\n## Notes\n\nAll classes now live below net.loom.\n\nA sample: kit.Flow`;
  const renamed = (module) =>
    removal(FIRST, [java('kit.Flow', 'cap')], { replacement: { symbol: java(module, 'take') } });
  const move = (replacement) => removal(FIRST + 4, [java('kit')], { category: 'NAMESPACE', replacement });

  test('is cited for the module of a replacement, after the lines of the change', async () => {
    const { rules, checks } = await read(MOVED, [renamed('net.loom.Flow')]);
    expect(rules[0].replacement.symbol.module).toBe('net.loom.Flow');
    expect(rules[0].evidence_text.map(({ first_line }) => first_line)).toEqual([FIRST, FIRST + 4]);
    expect(checks[0].text).toContain('below net.loom');
  });

  test('does not back a module that the guide never spells', async () => {
    const { rules, tasks } = await read(MOVED, [renamed('net.loom.made.Flow')]);
    expect(rules).toEqual([]);
    expect(tasks[1].refused[0].errors).toEqual([expect.stringMatching(/"made" .* Also cite a line/)]);
  });

  test('moves a package, and a replacement inside it', async () => {
    const { rules } = await read(MOVED, [renamed('kit.Flow'), move({ symbol: java('net.loom') })]);
    expect(rules.map(({ replacement }) => replacement.symbol.module)).toEqual(['net.loom.Flow', 'net.loom']);
  });

  test('need not list each package below one that has moved', async () => {
    const below = (from, to) => removal(FIRST, [java(from)], { replacement: { symbol: java(to) } });
    const given = [below('kit.mail', 'loom.mail'), below('yarn.ftp', 'loom.ftp'), below('kit.web', 'made.web')];
    const { rules } = await read('- Mind this. We now use loom packages rather than kit. Thanks.', given);
    expect(rules).toMatchObject([
      { symbols: [{ module: 'kit.mail' }], replacement: { advice: 'We now use loom packages rather than kit.' } },
    ]);
  });

  test('is cited for the function of an argument, and not for a name that is gone', async () => {
    const text = '- Passing tint= has had its day.\n\n## Notes\n\nMany like `paint()` and `stack()`.';
    const given = [removal(FIRST, [{ ...symbol('paint'), keyword: 'tint' }]), removal(FIRST, [symbol('stack')])];
    const { rules } = await read(text, given);
    expect(rules).toMatchObject([{ symbols: [{ name: 'paint' }], evidence_text: [{}, { first_line: FIRST + 4 }] }]);
  });

  test('leaves only the advice of a replacement whose package is gone', async () => {
    const gone = { ...move(undefined), also_lines: [FIRST + 6] };
    const { rules } = await read(MOVED, [renamed('kit.Flow'), gone]);
    expect(rules.map(({ replacement }) => replacement)).toEqual([
      { advice: 'Say goodbye to cap, and go for take.' },
      undefined,
    ]);
  });
});

test('the advice is the sentence about the old name, where two name its successor', async () => {
  const text = '- So long, tint, which we now call hue. Whoever had shade goes for hue too.';
  const { rules } = await read(text, [removal(FIRST, [symbol('tint')], { replacement: { symbol: symbol('hue') } })]);
  expect(rules[0].replacement.advice).toBe('So long, tint, which we now call hue.');
});

test('advice that introduces code has that code', async () => {
  const text = '- Setting up with boot= has had its day. Instead you can run:\n\n```sh\nnpm init widget\n```';
  const { rules } = await read(text, [byPattern(FIRST, 'boot', { replacement: { advice: 'Instead you can run:' } })]);
  expect(rules[0].replacement.advice).toMatch(/run:\s+```sh\nnpm init widget\n```$/);
});

describe('a model is not asked again about', () => {
  test('entries that the symbols of one rule name', async () => {
    const text = '- Calling `tint` has had its day.\n- Calling `shade` has had its day.';
    const { tasks, rules } = await read(text, [
      removal(FIRST, [symbol('tint'), symbol('shade')], { last_line: FIRST + 1 }),
    ]);
    expect([tasks.length, tasks[0].entries.length, rules.length]).toEqual([1, 2, 2]);
  });

  test('a section whose list got the rules', async () => {
    const text =
      '### Removal of aliases\n\nAll aliases have been removed:\n\n- **Removed aliases:**\n  - `a(b).tint=` → `a(b).hue=`';
    const { tasks, project } = await read(text, [byPattern(FIRST + 5, 'tint')]);
    expect([tasks.length, tasks[0].entries.length]).toEqual([1, 2]);
    expect(entriesIn(project).map(({ reason }) => reason)).toContain(
      'Its rules are listed with the entries inside it.',
    );
  });

  test('an entry whose rule was merged into another', async () => {
    const text = '- Passing tint= has had its day.\n- Passing that argument was frowned on. Go for hue.';
    const advised = { quote: 'was frowned on', replacement: { advice: 'Go for hue.' } };
    const { project, rules } = await read(text, [byPattern(FIRST, 'tint'), byPattern(FIRST + 1, 'tint', advised)]);
    expect(rules).toMatchObject([{ replacement: advised.replacement }]);
    expect(entryOn(project, FIRST + 1).reason).toBe('Its rule was merged into TINT_IS_GONE.');
  });

  test('a refused rule whose mend cites fewer lines', async () => {
    const text = '- Passing tint= is no fun.\n- Passing tint= has had its day.';
    const wide = removal(FIRST, [{ ...symbol('paint'), keyword: 'tint' }], { last_line: FIRST + 1 });
    const { project } = await read(text, [wide], [byPattern(FIRST + 1, 'tint')]);
    expect(entryOn(project, FIRST)).toMatchObject({ outcome: 'set_aside', reason: 'Asked again.' });
  });
});

describe('a passage that states several changes', () => {
  const NOTES =
    '- `widget.spin()`\n\n## Notes\n\nPassing tint= has had its day.\n\nWidgets now start hidden.\n\nSo long, shade.';
  const [TINT, HIDDEN, SHADE] = [FIRST + 4, FIRST + 6, FIRST + 8];
  const candidatesIn = (project) => project.json(MAP).entries[0].rejected_candidates;

  test('keeps the reason for one beside the rule for another', async () => {
    const project = halfRead({ 'guide.md': `${OPENING}${NOTES}\n` });
    const skipped = [{ lines: [HIDDEN], reason: 'hidden by default; behaviour' }];
    const { flags } = await reader({ extract: () => ({ rules: [byPattern(TINT, 'tint')], skipped }) });
    await done(project.cli(...START, ...flags));
    expect(candidatesIn(project)).toMatchObject([
      { line: HIDDEN, suspected_change: 'Widgets now start hidden.', reason: skipped[0].reason },
    ]);
  });

  test('keeps a refused rule on record when only another comes back', async () => {
    const refused = [removal(TINT, [symbol('paint')]), removal(SHADE, [symbol('shadow')])];
    const { project } = await read(NOTES, refused, [byPattern(TINT, 'tint')]);
    expect(candidatesIn(project)).toMatchObject([{ line: SHADE, reason: expect.stringContaining('not given again') }]);
  });
});

test('rules whose patterns differ all stay, and a repeat is left out with a word', async () => {
  const inBuild = (name, word) => ({
    ...removal(FIRST, []),
    name,
    patterns: [{ pattern: `(<jar>)${word}`, files: ['**/pom.xml'], rewrite: '$1hue' }],
    examples: { rewrites: [{ before: `<jar>${word}`, after: '<jar>hue' }] },
  });
  const given = [inBuild('one', 'tint'), inBuild('two', 'shade'), inBuild('three', 'tint')];
  const { rules, stderr } = await read('- The jar hue takes over from tint and shade.', given);
  expect(rules.map(({ id }) => id)).toEqual(['ONE', 'TWO']);
  expect(stderr).toContain(`Left out the rule for guide, line ${FIRST}: It finds the same as ONE.`);
});

test('a rule counts if another task has its lines', async () => {
  const items = lines(90, (index) => `- Calling \`step${index}\` before the widget has been mounted.`);
  const project = halfRead({ 'guide.md': `${OPENING}${items}` });
  const extract = ({ entries }) => ({
    rules: entries.length > 10 ? [removal(FIRST + 89, [symbol('step89')])] : [],
    skipped: [{ lines: entries.map(({ first_line }) => first_line), reason: 'Timing.' }],
  });
  const { flags, askedLines } = await reader({ extract });
  await done(project.cli(...START, ...flags));
  expect(askedLines().find((asked) => asked.length > 10)).not.toContain(FIRST + 89);
  expect(entryOn(project, FIRST + 89).rules).toEqual(['WIDGET_STEP89_REMOVED']);
});

test('a fault that many symbols share is told once', async () => {
  const symbols = ['get', 'put', 'post'].map((name) => ({ ...symbol(name), keyword: 'tint' }));
  const { tasks } = await read('- Passing tint= has had its day.', [removal(FIRST, symbols)]);
  expect(tasks[1].refused[0].errors).toEqual([expect.stringMatching(/"get", "put", "post" .* leave its symbols out/)]);
});

test.each([
  ['without its underscores', '- The `isblank` lookup has had its day.', '__isblank=', 'a__isblank=1', FIRST],
  ['as signs', '- Nobody gets `&#96;` from us now.', '&#96;', 'a = "&#96;"', FIRST],
  ['in the heading', '### Farewell to tint\n\nIt has had its day.', 'tint=', 'tint=1', FIRST + 2],
])('a pattern needs no quote if the lines have what it finds %s', async (_, text, pattern, example, line) => {
  const rule = byPattern(line, 'it', { patterns: [{ pattern, extensions: ['.js'] }], examples: { match: [example] } });
  expect((await read(text, [rule])).rules).toHaveLength(1);
});

test('a symbol that only narrows a shape may be named by its type, and one that is retired may not', async () => {
  const shapes = [{ language: 'javascript', rule: { pattern: '$API(1)' } }];
  const narrow = removal(FIRST, [symbol('Dial')], { name: 'one', shapes, examples: { match: ['Dial(1)'] } });
  const { rules } = await read('- DialProps has had enough of numbers.', [narrow, removal(FIRST, [symbol('Dial')])]);
  expect(rules.map(({ id }) => id)).toEqual(['ONE']);
});

test('check names the cited lines, and not those between them', async () => {
  const text = '- Passing tint= has had its day.\n\n## Notes\n\nMany like `paint()`.';
  const { project } = await read(text, [removal(FIRST, [{ ...symbol('paint'), keyword: 'tint' }])]);
  project.write('code/app.js', "require('widget').paint({ tint: 1 });\n");
  expect((await project.cli('check')).stdout).toContain(`lines ${FIRST}, ${FIRST + 4}`);
});
