import fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { splitLines } from '../../src/core/text.js';
import { Folder } from '../support/folder.js';
import { read } from '../support/guides.js';
import { done, TMP } from '../support/project.js';

const python = (body, heading = 'Removed') => `# Kiln 4 for Python\n\n## ${heading}\n\n${body}\n`;
const javascript = (body, heading = 'Removed') =>
  `# Changelog of kiln\n\nGet it with \`npm install kiln\`.\n\n## ${heading}\n\n${body}\n`;

describe('an item', () => {
  test.each([
    ['Removed `kiln.fire()`.', ['kiln fire']],
    ['`kiln.fire()`', ['kiln fire']],
    ['`kiln.fire()`: use `kiln.bake()`.', ['kiln fire']],
    ['`kiln.fire` -> `kiln.bake`', ['kiln fire']],
    ['Remove kiln.fire() (#12)', ['kiln fire']],
    ['**Breaking:** Dropped the deprecated [`kiln.fire`](https://example.com/a.b) helper.', ['kiln fire']],
    ['`kiln.heat.up()`, `down()`, and `hold()` are removed.', ['kiln.heat up', 'kiln.heat down', 'kiln.heat hold']],
    ['The `kiln.Oven` class is deprecated in favor of `kiln.Furnace` and `Stove`.', ['kiln Oven']],
    ['Removed `kiln.Oven.open()` and `shut()`. Use `kiln.Oven.door` instead.', ['kiln Oven.open', 'kiln Oven.shut']],
    ['The `vent` and `flue` attributes of `kiln.Oven` were removed in 4.0.', ['kiln Oven.vent', 'kiln Oven.flue']],
    ['`kiln.Oven` no longer has a `vent` method.', ['kiln Oven.vent']],
    ['`kiln.glaze`: Removed the `dip()` function.', ['kiln.glaze dip']],
    ['The `kiln.glaze` module has been removed, because nobody used it.', ['kiln.glaze']],
    ['Use of `kiln.fire()` is deprecated.', ['kiln fire']],
    ['`kiln` `Oven.vent()`', ['kiln Oven.vent']],
    ['Removed :class:`kiln.Oven` and :class:`Stove`.', ['kiln Oven', 'kiln Stove']],
    ['`kiln.FlatOven` is now `Oven`.', ['kiln FlatOven']],
    ['`kiln.fire()` was renamed to `bake()`.', ['kiln fire']],
    ['`TOP` is moved from `kiln.heat` to `kiln.limits`.', ['kiln.heat TOP']],
    ['Removed the `fast` argument of `kiln.fire()` and `kiln.cool()`.', ['kiln fire fast=', 'kiln cool fast=']],
    ['Renamed `temp` to `degrees` in `kiln.fire()`.', ['kiln fire temp=']],
    [
      'Removed argument `size` from the `kiln.Oven` constructor and `kiln.build()`.',
      ['kiln Oven size=', 'kiln build size='],
    ],
    ['~~`kiln.cool()`~~ `kiln.fire()` is removed.', ['kiln fire']],
  ])('%s is read', async (item, apis) => {
    expect(await read(python(`- ${item}`))).toMatchObject({ apis, outcomes: ['rules'] });
  });

  test.each([
    'Passing a string to `kiln.fire()` is removed.',
    'Support for `kiln.Clay` is removed.',
    '`kiln.fire()` with a list is deprecated.',
    '`kiln.fire()` is deprecated on Windows.',
    '`kiln.fire()` is deprecated when the oven is cold.',
    '`kiln.fire()` (without arguments)',
    '`kiln.fire()` is removed. Only for gas ovens.',
    '`kiln.fire(fast=True)` is removed.',
    '`kiln.fire(degrees, hours)` is removed.',
    '`kiln.fire()` is deprecated, use `kiln.fire(hours=1)`.',
    '`kiln.fire()` no longer waits.',
    '`kiln.Fuel` is now `None`.',
    'Using `kiln.Clay` in `kiln.fire()` is deprecated.',
    '`kiln.TOP` is no longer supported as a string.',
    '`kiln.fire()` was removed in 3.0. It is back now.',
    'Removed `kiln.fire`, `kiln.bake` is the replacement.',
    '`kiln.fire()` is not removed.',
    '`kiln.fire()` may be removed some day.',
    '`kiln.fire()`: the check for ash is removed.',
    'Removed `kiln.fire` returning a tuple.',
    'Removed `kiln.fire` from `kiln.glaze`.',
    'Removed `kiln.fire` from the docs.',
    'Removed the `fast` argument.',
    'Removed the `stoke()` method of `kiln`.',
    '`oven.open()` is removed.',
    '`json.dumps()` is removed.',
    '`stoke()` is removed, use `kiln.fuel.stoke()`.',
    'Use `kiln.bake()` from now on.',
  ])('%s gives no rule', async (item) => {
    expect(await read(python(`- ${item}`))).toMatchObject({ apis: [], outcomes: ['unread'] });
  });

  test.each([
    'Removed `kiln.fire()` and `oven.open()`.',
    'Removed `kiln.fire()`. The way to call `cool()` with a list is removed too.',
    'Removed `kiln.fire()`, and the `stoke` script.',
    '`kiln.fire()` is removed. So is `cool()`.',
  ])('%s gives a rule and stays unread', async (item) => {
    expect(await read(python(`- ${item}`))).toMatchObject({ apis: ['kiln fire'], outcomes: ['unread'] });
  });

  test('in JavaScript an option is a keyword, and a positional argument is not', async () => {
    const items = '- `kiln.fire`:\n  - Removed the `fast` option\n- The `hours` argument of `kiln.cool()` was removed.';
    expect(await read(javascript(items))).toMatchObject({ apis: ['kiln fire fast='], outcomes: ['rules', 'unread'] });
  });

  test('a changelog retires nothing of the platform or of its dependencies', async () => {
    const items =
      "- `console.log`\n- Removed `util.inherits()`\n- The `left-pad` package\n- `kiln-button`\n- `kiln/legacy`\n\n```js\nconst pad = require('left-pad');\n```";
    expect((await read(javascript(items))).apis).toEqual(['kiln/legacy']);
  });

  test("a commit's scope, or a function, is not the module of a plain word", async () => {
    const items =
      "- **bake:** renamed `fire` to `bake`\n- `kiln.cool`:\n  - `fast`\n\n```js\nimport { bake } from 'kiln';\n```";
    expect(await read(javascript(items, 'Removed features'))).toMatchObject({
      apis: [],
      outcomes: ['unread', 'unread'],
    });
  });

  test('in Java a whole name is a type or a method, and one overload is left', async () => {
    const items = '- `org.kiln.Oven`\n- `org.kiln.Door#open()`\n- `org.kiln.Door#shut(int)`\n- `javax.inject.Named`';
    expect((await read(`# Kiln 4 for Java\n\n## Removed\n\n${items}\n`)).apis).toEqual([
      'org.kiln.Oven',
      'org.kiln.Door open',
    ]);
  });
});

describe('the words above a list', () => {
  const LIST = '\n\n- `kiln.fire()`\n- `kiln.cool()`';

  test.each([
    ['The following functions are deprecated:', ['kiln fire', 'kiln cool']],
    ['Deprecations:', ['kiln fire', 'kiln cool']],
    ['The `fast` argument to the following is deprecated:', ['kiln fire fast=', 'kiln cool fast=']],
  ])('"%s" say what it retires', async (lead, apis) => {
    expect(await read(python(lead + LIST, 'Ovens'))).toMatchObject({ apis, outcomes: ['rules', 'rules'] });
  });

  test.each([
    'Passing a list to these functions is removed:',
    'The following functions now return a tuple:',
    'These functions no longer accept `None`:',
    'Positional use of the following is deprecated:',
    'The old way is removed. Use these instead:',
    'The new release breaks these:',
    'The helpers were removed in favour of the following:',
  ])('"%s" retire none of its names', async (lead) => {
    const { apis, outcomes } = await read(python(lead + LIST));
    expect(apis).toEqual([]);
    expect(outcomes).toContain('unread');
  });

  test('that were not understood are part of the entry, so that a reader gets them', async () => {
    const { entries } = await read(python('These switches have been removed:\n\n- `fast`\n- `slow`'));
    expect(entries).toMatchObject([{ lines: [5, 8], heading: 'Removed', outcome: 'unread' }]);
  });

  test('give the owner of short names, through any depth', async () => {
    const items = '- Removed these `kiln` features:\n  - Aliases of `Oven`:\n    - `ajar`\n  - `smoke()`';
    expect((await read(python(items))).apis).toEqual(['kiln Oven.ajar', 'kiln smoke']);
  });

  test('that only point elsewhere hide no item', async () => {
    const body = 'See the last notes for these changes.\n\n- Ovens start cold.\n- `kiln.fire()`';
    expect(await read(python(body))).toMatchObject({ starts: [7, 8], outcomes: ['unread', 'rules'] });
  });

  test.each(['Removed arguments', 'Deprecated behaviour', 'Breaking changes'])(
    'under "%s" a name alone gives no rule',
    async (heading) => {
      expect(await read(python('- `kiln.fire`', heading))).toMatchObject({ apis: [], outcomes: ['unread'] });
    },
  );
});

describe('a table', () => {
  test.each([
    ['guide.md', '| Use instead | Removed |\n|---|---|\n| `kiln.bake` | `kiln.fire` |\n| `kiln.rest` | kiln.cool |'],
    ['guide.md', 'Kiln 3 | Kiln 4\n--- | ---\n`kiln.fire` | `kiln.bake`\n`kiln.cool` | `kiln.rest`'],
    [
      'guide.rst',
      '========== =========\nRemoved    Use\n========== =========\nkiln.fire  kiln.bake\n           or so\nkiln.cool  kiln.rest\n========== =========',
    ],
    [
      'guide.rst',
      '+-----------+-----------+\n| Before    | After     |\n+===========+===========+\n| kiln.fire | kiln.bake |\n+-----------+-----------+\n| kiln.cool | kiln.rest |\n+-----------+-----------+',
    ],
    [
      'guide.rst',
      '.. list-table::\n   :header-rows: 1\n\n   * - Removed\n     - Use\n   * - ``kiln.fire``\n     - ``kiln.bake``\n   * - ``kiln.cool``\n     - ``kiln.rest``',
    ],
    ['guide.adoc', '|===\n|Removed |Use\n\n|`kiln.fire`\n|`kiln.bake`\n\n|`kiln.cool` |`kiln.rest`\n|==='],
  ])('of %s has an entry for each row, and only its old column gives rules', async (name, table) => {
    const title = 'Upgrading kiln for Python';
    const heading = {
      'guide.md': `# ${title}`,
      'guide.rst': `${title}\n${'='.repeat(30)}`,
      'guide.adoc': `= ${title}`,
    }[name];
    expect(await read(`${heading}\n\n${table}\n`, { name })).toMatchObject({
      apis: ['kiln fire', 'kiln cool'],
      outcomes: ['rules', 'rules'],
    });
  });

  test.each([
    '| Old default | New default |\n|---|---|\n| `kiln.GAS` | `kiln.WOOD` |',
    '| Before | After |\n|---|---|\n| `kiln.fire(1)` | `kiln.fire(hours=1)` |',
    '| Before | After |\n|---|---|\n| `kiln.fire` | `kiln.fire` |',
    '| Function | Effect |\n|---|---|\n| `kiln.fire` | It waits now |',
  ])('that retires no name gives no rule', async (table) => {
    expect(await read(python(table, 'Breaking changes'))).toMatchObject({ apis: [], outcomes: ['unread'] });
  });
});

describe('a heading', () => {
  test('with its section is one entry, which takes in "How to update"', async () => {
    const body =
      '### `kiln.fire()`\n\nIt was slow.\n\n#### How to update\n\nCall `kiln.bake()`.\n\n### Cold starts\n\nOvens start cold.';
    expect((await read(javascript(body))).entries).toMatchObject([
      { lines: [7, 13], outcome: 'rules' },
      { lines: [15, 17], outcome: 'unread' },
    ]);
  });

  test.each([
    ['### `kiln.glaze`\n\n- Removed the `dip()` function.', []],
    ['### `kiln.glaze`\n\n`kiln.glaze.dip()` is removed.', ['kiln.glaze dip']],
    ['### `kiln.fire()`\n\nThe `fast` argument is removed.', []],
    ['### `kiln.fire()`\n\nReturning a list from it is deprecated.', []],
    ['### `kiln.fire()`\n\nThis now raises on `None`.', []],
    ['### `kiln.fire()` on gas\n\n`kiln.fire()` is removed.', []],
  ])('that only names the owner of a change is not retired', async (body, apis) => {
    expect((await read(python(body))).apis).toEqual(apis);
  });

  test('names the modules that its item speaks of', async () => {
    const notes =
      '# Python 9\n\n## Removed\n\n### tick and tock\n\n- These two modules have been removed. Use `clock`.\n';
    expect(await read(notes)).toMatchObject({ apis: ['tick', 'tock'], outcomes: ['rules'] });
  });

  test("of the language's own notes makes no package of a word in it", async () => {
    expect((await read("# What's New In Python 9\n\n## Removed\n\n- `clock.tick()`. Use `in`.\n")).apis).toEqual([
      'clock tick',
    ]);
  });

  test('takes no module from an address in an example', async () => {
    const examples = '```js\nimport Kiln from "https://example.com/kiln@4";\nimport { cool } from "kiln";\n```';
    expect((await read(`# Upgrading to 4\n\n## Removed: \`Kiln.fire\`\n\nGone.\n\n${examples}\n`)).apis).toEqual([
      'kiln fire',
    ]);
  });
});

describe('what counts as an entry', () => {
  test('in release notes it is what is marked, and no fix, feature, chore or example', async () => {
    const lines = [
      '# Kiln for Python',
      '## Added',
      '- `kiln.bake()`',
      '## Fixed',
      '- Removed a needless copy in `kiln.fire()`',
      '- `kiln.cool()` is deprecated',
      '## Changed',
      '- chore: remove `tox` settings',
      '- `kiln.rest()` is faster',
      '- **Breaking:** ovens start cold',
      '- Drop support for Python 3.7',
      '```\n- `kiln.glaze` is removed\n```',
    ];
    expect(await read(lines.join('\n'))).toMatchObject({ starts: [6, 10, 11], apis: ['kiln cool'] });
  });

  test('in a migration guide it is each section, but for contents and installing', async () => {
    const guide =
      '# Migrating to 4\n\n- [Cold starts](#cold)\n\n## Installation\n\nRun it.\n\n## Cold starts\n\nOvens start cold.\n';
    expect((await read(guide)).entries).toMatchObject([{ heading: 'Cold starts', lines: [9, 11], outcome: 'unread' }]);
  });

  test('a paragraph before a list stays an entry of its own', async () => {
    const body = 'An `Oven` starts cold now.\n\n- Doors open outwards.';
    expect((await read(python(body, 'Breaking changes'))).entries.map(({ lines }) => lines)).toEqual([
      [5, 5],
      [7, 7],
    ]);
  });

  test('a guide for a language without a resolver has entries and no rules', async () => {
    expect(await read('# Kiln 4 for Ruby\n\n## Removed\n\n- `Kiln.fire`\n')).toMatchObject({
      apis: [],
      outcomes: ['unread'],
    });
  });

  test('what is struck out or said twice is set aside', async () => {
    const items =
      '<li><code>kiln.fire()</code></li><li><del><code>kiln.cool()</code> is removed.</del></li><li><code>kiln.fire</code></li>';
    const page = `<html><body><h1>Kiln 4 for Python</h1><h2>Removed</h2><ul>${items}</ul></body></html>`;
    expect(await read(page, { name: 'guide.html' })).toMatchObject({
      apis: ['kiln fire'],
      outcomes: ['rules', 'set_aside', 'set_aside'],
    });
  });
});

describe('a changelog', () => {
  const RELEASES = ['Unreleased', '[3.1.0] - 2025-03-01', 'v3.0.0', '2.5.0 (2024-06-01)', 'Version 2.0.0-wild.1'];
  const LOG = `# Changelog of kiln for Python\n${RELEASES.map((title, index) => `\n## ${title}\n\n### Removed\n\n- \`kiln.f${index}\`\n`).join('')}`;

  test.each([
    ['unspecified', 'unspecified', '01234'],
    ['2.5.0', '3.0.0', '2'],
    ['2', '3', '123'],
    ['3.0', '4.0', '01'],
  ])('from %s to %s keeps to that range', async (from, to, wanted) => {
    const { apis, outcomes } = await read(LOG, { from, to });
    expect(apis).toEqual([...wanted].map((index) => `kiln f${index}`));
    expect(outcomes.filter((outcome) => outcome === 'set_aside')).toHaveLength(5 - wanted.length);
  });

  test('gives no rule for a name that a later release brings back', async () => {
    const log = LOG.replace('- `kiln.f1`', '- Restored `kiln.f2`');
    expect((await read(log)).apis).not.toContain('kiln f2');
    expect((await read(log, { to: '3.0.0' })).apis).toContain('kiln f2');
  });

  test('goes by the sentence under a heading for both deprecations and removals', async () => {
    const { rules } = await read(
      python('- `kiln.fire` is deprecated.\n- `kiln.cool` is removed.', 'Deprecations/Removals'),
    );
    expect(rules.map(({ id }) => id)).toEqual(['KILN_FIRE_DEPRECATED', 'KILN_COOL_REMOVED']);
  });

  test('calls an API removed that one release deprecates and another removes', async () => {
    const { rules } = await read(python('- `kiln.fire`\n\n## Removed\n\n- `kiln.fire`', 'Deprecated'));
    expect(rules.map(({ id }) => id)).toEqual(['KILN_FIRE_REMOVED']);
  });
});

describe('a short name', () => {
  const rst = (body) => `Kiln 4\n======\n\nRemoved\n-------\n\n${body}\n`;
  const SHORT = rst(
    '- :meth:`Oven.vent`\n- :meth:`Door.slam`\n- :meth:`kiln.Flue.clean`\n- :func:`kiln.heat.up`, ``down``',
  );

  test('is placed by an example, by a Sphinx link or by many cross-references', async () => {
    expect((await read(rst('- :meth:`Oven.vent`\n\nSo::\n\n  kiln.parts.Oven()'), { name: 'a.rst' })).apis).toEqual([
      'kiln.parts Oven.vent',
    ]);
    const often = (last) =>
      rst(
        `- :meth:\`Oven.a\`\n- :meth:\`Oven.b\`\n- :meth:\`Oven.c\`\n- :func:\`kiln.d\`, not :func:\`d\`\n- :func:\`kiln.d\`${last}`,
      );
    expect((await read(often(''), { name: 'a.rst' })).apis).toContain('kiln Oven.a');
    expect((await read(often('\n- :meth:`.Oven.e`'), { name: 'a.rst' })).apis).toEqual(['kiln d']);
    expect((await read(often('').replaceAll('kiln.d', 'kiln.heat.d'), { name: 'a.rst' })).apis).toEqual([
      'kiln.heat d',
    ]);
    const link = '<a href="x" title="kiln.parts.Oven.vent"><code>Oven.vent()</code></a>';
    const page = `<html><body><h1>Kiln 4 for Python</h1><p>The ${link} method is removed.</p></body></html>`;
    expect((await read(page, { name: 'a.html' })).apis).toEqual(['kiln.parts Oven.vent']);
  });

  test('is checked against an installed Python package, which is not run', async () => {
    onTestFinished(() => vi.unstubAllEnvs());
    vi.stubEnv('VIRTUAL_ENV', undefined);
    const site = '.venv/lib/python3.12/site-packages/kiln';
    const files = { [`${site}/__init__.py`]: 'from .parts import Oven\n', [`${site}/heat.py`]: 'def up(): pass\n' };
    expect((await read(SHORT, { name: 'a.rst' })).apis).toEqual(['kiln Flue.clean', 'kiln.heat up', 'kiln.heat down']);
    expect((await read(SHORT, { name: 'a.rst', files })).apis).toEqual(['kiln Oven.vent', 'kiln.heat up']);
  });

  test('is checked against the types of an installed JavaScript package', async () => {
    const files = {
      'node_modules/kiln/package.json': { name: 'kiln', types: 'index.d.ts' },
      'node_modules/kiln/index.d.ts':
        'export declare function stoke(): void;\nexport declare class Oven { vent(): void }\n',
    };
    const guide = javascript('- Removed `stoke()`\n- Removed `Oven#vent()`\n- Removed `smoke()`');
    expect((await read(guide)).apis).toEqual([]);
    expect(await read(guide, { files })).toMatchObject({
      apis: ['kiln stoke', 'kiln Oven.vent'],
      outcomes: ['rules', 'rules', 'unread'],
    });
  });

  test("is checked against Node's own modules", async () => {
    const guide =
      '# Deprecated APIs of Node.js\n\n## `buffer.fill()`\n\nType: Runtime\n\n## `Readable.prototype.wrap()`\n\nType: Runtime\n';
    expect(await read(guide)).toMatchObject({ apis: ['stream Readable.wrap'], outcomes: ['unread', 'rules'] });
  });
});

test('a guide gives the same rules with a BOM, CRLF and wrapped lines', async () => {
  const item = '- The `fast` argument of `kiln.fire()` and `kiln.cool()` is removed.';
  const saved = `\ufeff${python(item.replaceAll(/(?<=\w) /g, '\n  ')).replaceAll('\n', '\r\n')}`;
  expect((await read(saved)).apis).toEqual(['kiln fire fast=', 'kiln cool fast=']);
});

test('whatever the text, entries lie within it and start on different lines', async () => {
  const pieces = [
    '\n',
    '\n\n',
    '\n- ',
    '\n  - ',
    '\n## Removed\n',
    '\n### ',
    '\n| Old | New |\n|-|-|\n',
    '|',
    '`kiln.a`',
    '`b()`',
    ' is removed',
    'Removed ',
    ':',
    '~~',
    '```',
    '«0»',
    '\n=== ===\n',
    ' and ',
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 60, size: 'max' })
    .map((parts) => python(parts.join('')));
  const holds = async (text, name) => {
    const { entries, starts } = await read(text, { name });
    expect(new Set(starts).size).toBe(starts.length);
    for (const { lines } of entries)
      expect(lines[0] >= 1 && lines[0] <= lines[1] && lines[1] <= splitLines(text).length).toBe(true);
  };
  await fc.assert(fc.asyncProperty(texts, fc.constantFrom('a.md', 'a.rst', 'a.adoc'), holds), {
    seed: 4,
    numRuns: 150,
  });
});

test.each([
  [
    python('- The `fast` argument of `kiln.fire()` is removed.\n- `kiln.Oven` no longer has a `vent` method.'),
    'a.py',
    'import kiln\nkiln.fire(1)\nkiln.fire(\n  f(1), fast=True)\nclass Mine(kiln.Oven):\n  def f(self):\n    self.vent()\n',
    [3, 7],
  ],
  [
    javascript('- Removed the `fast` option of `kiln.fire()`'),
    'a.js',
    "const { fire } = require('kiln');\nfire(1, { slow: true });\nfire(1, { fast: true });\n",
    [3],
  ],
])(
  'the writer accepts rules about keywords and members, and check finds just their uses',
  async (guide, file, code, lines) => {
    const folder = new Folder({ 'guide.md': guide, [`code/${file}`]: code });
    await done(folder.cli('run', '--source', 'guide.md', '--workspace', 'code'));
    expect(folder.json(TMP).rejected_candidates).toEqual([]);
    const { findings } = JSON.parse((await folder.cli('check', 'code', '--format', 'json')).stdout);
    expect(findings.map(({ line }) => line).sort()).toEqual(lines);
  },
);

test.each(['Renamed to `bake`.', 'It was renamed to `kiln.bake()`.'])(
  '"%s" under a name is about that name, and leaves nothing unread',
  async (body) => {
    const { apis, outcomes } = await read(python(`### \`kiln.fire()\`\n\n${body}`));
    expect({ apis, outcomes }).toEqual({ apis: ['kiln fire'], outcomes: ['rules'] });
  },
);

describe('a heading with a name and a version', () => {
  const outcomesOf = async (title, headings) => {
    const sections = headings.map((heading, index) => `## ${heading}\n\nRemoved \`kiln.fire${index}()\`.\n`);
    const { entries, passages } = await read(`# ${title} for Python\n\n${sections.join('\n')}`, { from: '2', to: '3' });
    return [...entries, ...passages].filter(({ reason }) => reason?.includes('outside the range')).length;
  };

  test.each([
    ['Moving to Kiln 3', ['Clay 6.1', 'G2D 1.0'], 0],
    ['Moving to Kiln 3', ['Doors', 'Clay 6.0', 'Clay 6.1', 'Vents', 'Upgrading to Glaze 9', 'Flues'], 0],
    ['Moving to Kiln 3', ['Doors', 'Kiln 3.0', 'Vents', 'Kiln 1.0', 'Flues'], 1],
    ['Changelog', ['Kiln 3.0', 'Kiln 1.0', 'License'], 1],
    ['Changelog', ['3.0.0', 'Kiln 1.0'], 1],
  ])('is held to the range only if it is a release of the library: %s, %j', async (title, headings, outside) => {
    expect(Math.sign(await outcomesOf(title, headings))).toBe(outside);
  });
});
