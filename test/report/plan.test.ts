import { cpSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from 'vitest';
import { countBy } from '../../src/core/text.js';
import { withChanges } from '../support/fixing.js';
import { ROOT } from '../support/folder.js';
import { commitAll } from '../support/git.js';
import { HALF_READ, halfRead, START } from '../support/half-read.js';
import { inBrowser, PAGE, pageOpener, paste } from '../support/page.js';
import { CONFIG, done, lines, Project, sampleOf, TEXT } from '../support/project.js';
import { SPIN_ID, USE, Widget } from '../support/widget.js';

const open = pageOpener();
const json = async (command) => JSON.parse((await command).stdout);
const summaryOf = async (folder, ...args) => (await done(folder.cli('report', '--format', 'markdown', ...args))).stdout;

function fromFixture(name) {
  const project = new Project();
  cpSync(join(ROOT, 'test/fixtures', name), project.root, { recursive: true });
  return project;
}

/** `spin` has a safe fix, `flash` an unsafe one, and `paint` none, as its replacement is retired too. */
function fixableRun() {
  const use = (index) =>
    `import * as widget from 'widget';\n${lines(1 + (index % 3), () => 'widget.spin();')}${index % 2 ? 'widget.flash();\n' : ''}`;
  return withChanges(
    'javascript',
    [
      ['widget:spin', 'widget:rotate'],
      ['widget:flash', 'widget:blink', 'Use `blink` instead.'],
      ['widget:paint', 'widget:flash', 'Use `flash` instead.'],
    ],
    {
      ...Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`part ${index}/<b>.js`, use(index)])),
      'paint.js': "import * as widget from 'widget';\nwidget.paint();\n",
      'maybe.js': 'never_spelled.spin();\n',
      'excused.js': "import * as widget from 'widget';\nwidget.spin(); // ruleseal-ignore RULE_0_X: it stays\n",
    },
  );
}

inBrowser("the page's totals, files and counts by rule are those of check, on the code as it is now", async () => {
  const folder = await fixableRun();
  folder.write('src/new.js', "import * as widget from 'widget';\nwidget.spin();\n");
  const code = folder.snapshot('src');
  const reported = await json(done(folder.cli('report', '--json')));
  expect(folder.snapshot('src')).toEqual(code);
  const { findings, possible, fixed } = await json(folder.cli('check', 'src', '--diff', '--json'));
  const fixable = Object.fromEntries(fixed.files.map(({ file, findings }) => [file, findings]));
  const totals = {
    findings: findings.length,
    files: new Set(findings.map(({ file }) => file)).size,
    fixable: fixed.files.reduce((sum, one) => sum + one.findings, 0),
    unsafe: fixed.unsafe,
    by_hand: 1,
    possible: possible.length,
  };
  expect(totals).toMatchObject({ findings: 77, files: 32, fixable: 61, unsafe: 15 });
  expect(totals.possible).toBeGreaterThan(0);
  const counted = { breaks: 77, deprecated: 0, fix: 61, unsafe_fix: 15, by_hand: 1 };
  expect(reported.plan).toEqual({ ...totals, lines: { ...counted, total: 77, other: 0 }, complete: true });

  const { page, faults } = await open(folder);
  const read = (selector, each) => page.locator(selector).evaluateAll(each);
  const tiles = await read('[data-total]', (all) => all.map((one) => [one.dataset.total, Number(one.textContent)]));
  expect(Object.fromEntries(tiles)).toEqual({ ...counted, possible: totals.possible });
  const files = await read('.file > summary', (rows) =>
    rows.map((row) => [
      row.querySelector('code').textContent,
      {
        byRule: Object.fromEntries(
          [...row.querySelectorAll('.by-rule b')].map((count) => [
            count.previousSibling.data.trim(),
            +count.textContent,
          ]),
        ),
        cells: [...row.querySelectorAll('.number')].map((cell) => Number(cell.textContent)),
      },
    ]),
  );
  const expected = [...findings, ...possible].map(({ file }) => {
    const [own, maybe] = [findings, possible].map((list) => list.filter((one) => one.file === file));
    return [
      file,
      { byRule: countBy(own, (one) => one.rule_id), cells: [own.length, fixable[file] ?? 0, maybe.length] },
    ];
  });
  expect(Object.fromEntries(files)).toEqual(Object.fromEntries(expected));
  const rules = await read('.rule', (all) =>
    all.map((rule) => [rule.dataset.rule, Number(rule.querySelector('[data-label=lines]').textContent)]),
  );
  expect(Object.fromEntries(rules)).toEqual(countBy(findings, (one) => one.rule_id));

  expect(await page.locator('#rule-RULE_1_X > summary').innerText()).toMatch(/HIGH.*Use blink instead/s);
  await page.locator('.file', { hasText: 'part 1/' }).locator('summary').click();
  expect(await page.locator('.file[open] .use').allTextContents()).toEqual([
    'widget.spin(); fixable',
    'widget.spin(); fixable',
    'widget.flash(); unsafe fix',
  ]);
  expect(faults).toEqual([]);

  await paste(folder, await page.locator('#next code').textContent());
  expect((await json(folder.cli('report', '--json'))).plan).toMatchObject({ findings: 16, fixable: 0, unsafe: 15 });
});

inBrowser('the filter finds a file that was never sampled, narrows both lists, and can be cleared', async () => {
  const names = Array.from({ length: 40 }, (_, index) => `use${String(index).padStart(2, '0')}.js`);
  const folder = await Widget.sealed({
    'guide.md': '# Upgrading widget for JavaScript\n## Removed\n- `widget.spin()`\n- `widget.flash()`\n',
    'src/app.js': `${USE}require('widget').flash();\n`,
    ...Object.fromEntries(names.map((name) => [`src/${name}`, USE])),
  });
  const unsampled = names.find((name) => !folder.read(sampleOf(SPIN_ID)).includes(name));
  await done(folder.cli('report'));
  const { page, faults, shown, shownFiles } = await open(folder, { viewport: { width: 360, height: 700 } });
  const both = async () => [await shown(), await shownFiles()];
  const all = await both();
  expect(all[1]).toHaveLength(41);

  await page.getByRole('searchbox').fill(unsampled.toUpperCase());
  expect(await both()).toEqual([[SPIN_ID], [unsampled]]);
  expect(await page.locator('output').textContent()).toBe('Showing 1 of 2 rules and 1 of 41 files.');
  await page.getByRole('searchbox').fill('flash');
  expect(await both()).toEqual([['WIDGET_FLASH_REMOVED'], ['app.js']]);
  await page.getByRole('searchbox').fill(`flash ${unsampled}`);
  await page.getByLabel('breaking').check();
  expect(await both()).toEqual([[], []]);
  await page.getByRole('button', { name: 'Clear filters' }).click();
  expect(await both()).toEqual(all);
  expect([await page.getByRole('searchbox').inputValue(), await page.locator('.all input').isChecked()]).toEqual([
    '',
    true,
  ]);

  await page.getByRole('link', { name: 'Link to WIDGET_FLASH_REMOVED' }).click();
  await page.getByRole('button', { name: 'Show its file' }).click();
  expect([new URL(page.url()).hash, await shownFiles()]).toEqual(['#rule-WIDGET_FLASH_REMOVED', ['app.js']]);
  await page.getByRole('button', { name: 'Show all files' }).click();
  expect(await both()).toEqual(all);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  expect(faults).toEqual([]);
});

inBrowser.each([1180, 360])('at %i pixels, no header covers the row that the keyboard is on', async (width) => {
  const names = Array.from({ length: 14 }, (_, index) => `old${index}`);
  const folder = await Widget.sealed({
    'guide.md': `# Upgrading widget for JavaScript\n## Removed\n${names.map((name) => `- \`widget.${name}()\`\n`).join('')}`,
    ...Object.fromEntries(names.map((name) => [`src/${name}.js`, `require('widget').${name}();\n`])),
  });
  await done(folder.cli('report'));
  const { page } = await open(folder, { viewport: { width, height: 400 } });
  await page.locator('.file > summary').last().focus();
  const covered = [];
  for (let step = 0; step < 3 * names.length - 1; step++) {
    await page.keyboard.press('Shift+Tab');
    const cover = await page.evaluate(() => {
      const { left, top, width } = document.activeElement.getBoundingClientRect();
      const onTop = document.elementFromPoint(left + width / 2, top + 2);
      return document.activeElement.contains(onTop) ? [] : document.activeElement.textContent;
    });
    covered.push(cover);
  }
  expect(covered.flat()).toEqual([]);
  await page.keyboard.press('Enter');
  expect(await page.locator('.rule').first().innerText()).toContain('WHAT THE SOURCE SAYS');
});

test('a use whose fix was refused says why', async () => {
  const code = 'try:\n    from widget import rotate\nexcept ImportError:\n    from widget import spin as rotate\n';
  const folder = await withChanges('python', [['widget:spin', 'widget:rotate']], { 'app.py': code });
  const { fixed } = await json(folder.cli('check', 'src', '--diff', '--json'));
  expect((await json(done(folder.cli('report', '--json')))).plan).toMatchObject({ findings: 1, by_hand: 1 });
  expect(folder.read(PAGE)).toContain(`not fixed: ${fixed.left[0].reason}`);
});

test('the title names the project, by its package or else its folder, and the source', async () => {
  const folder = await Widget.sealed();
  await done(folder.cli('report'));
  expect(folder.read(PAGE)).toContain(`<h1>What to change in ${basename(folder.root)} for guide</h1>`);
  folder.write('package.json', { name: '<shop>' });
  await done(folder.cli('report'));
  expect(folder.read(PAGE)).toContain('<title>What to change in &lt;shop&gt; for guide');
  expect(await summaryOf(folder)).toContain('What to change in `<shop>` for `guide`');
});

test.each([
  ['the workspace is not here', ['WORKSPACE_MISSING'], (folder) => folder.remove('src')],
  ['the run has no valid seal', [], (folder) => folder.remove('artifacts/01.9-manifest-seal.json')],
  ['the code was not checked', [], () => ['--no-plan']],
  [
    'check failed',
    ['PATH_REFUSED'],
    (folder) => {
      folder.remove('src');
      symlinkSync(new Widget({ 'private.js': USE }).root, folder.path('src'));
      commitAll(folder);
    },
  ],
])('only samples are shown, and it says so, when %s', async (because, codes, change) => {
  const folder = await Widget.sealed();
  const flags = change(folder) ?? ['--plan'];
  const { plan, warnings } = await json(done(folder.cli('report', '--json', ...flags)));
  expect([plan, warnings.map(({ code }) => code)]).toEqual([null, codes]);
  expect(folder.read(PAGE)).toContain(`Only samples are shown:</b> ${because}`);
  expect(folder.read(PAGE)).toContain('app.js:1');
  expect(folder.read(PAGE)).not.toMatch(/data-total="|private\.js/);
  expect(await summaryOf(folder, ...flags)).toMatch(new RegExp(`Only samples are shown.*${because}`));
});

test('totals that may be wrong are said to be, with the cause', async () => {
  const folder = await Widget.sealed();
  folder.write('src/wide.js', Buffer.from(USE.repeat(5), 'utf16le'));
  const { plan, warnings } = await json(done(folder.cli('report', '--json')));
  expect([plan.complete, warnings[0].code]).toEqual([false, 'FILE_READ_ERROR']);
  expect(folder.read(PAGE)).toMatch(/The check is incomplete.*wide\.js could not be read.*line breaks \(incomplete\)/);
  expect(await summaryOf(folder, '--plan')).toMatch(/The check is incomplete.*wide\.js could not be read/s);
});

test('the summary reads no code unless it is asked for the plan', async () => {
  const folder = await fixableRun();
  const plain = await done(folder.cli('report', '--format', 'markdown'));
  expect([plain.stdout.includes('Only samples are shown'), plain.stderr.includes('Resolving')]).toEqual([true, false]);
  const summary = await summaryOf(folder, '--plan');
  expect(summary).toContain('**76 lines to edit in 31 files');
  expect(summary).toContain('To mend: 60 with --fix, 15 to try with --unsafe-fixes, 1 by hand.');
  expect(summary).toContain('- `RULE_1_X` (HIGH): 15 lines to edit in 15 files');
  expect(summary).toContain('- `part 11/<b>.js`: 4 lines (`RULE_0_X 3, RULE_1_X 1`)');
  expect(summary).toContain('- and 16 more');
});

inBrowser('a blocked or withheld rule says what that means, and its commands settle it', async () => {
  const project = await Project.rejected();
  const settling = async () => {
    await done(project.cli('report'));
    const { page } = await open(project);
    await page.locator('#rule-FLASH > summary').click();
    const commands = await page.locator('.settle dd').allTextContents();
    const text = await page.locator('main').innerText();
    return {
      text,
      run: (part) =>
        done(
          paste(
            project,
            commands.find((command) => command.includes(part)),
          ),
        ),
      commands,
    };
  };
  const blocked = await settling();
  expect(blocked.text).toContain('The run cannot be sealed');
  expect(blocked.text).toMatch(/Beware: \d+ of its \d+ judged hits were false/);
  expect(blocked.commands[0]).toBe(`ruleseal review --run-config ${CONFIG} --rule-id FLASH`);
  expect(await summaryOf(project)).toContain(`\`${blocked.commands[0]}\``);
  await blocked.run('--on-reject withhold');

  const withheld = await settling();
  expect(withheld.text).toMatch(/totals lack the uses of 1 withheld rule.*check reports no findings for it/s);
  await withheld.run('override');
  await withheld.run('ruleseal run');
  expect(await json(project.cli('report', '--json'))).toMatchObject({ counts: { overridden: 1 }, plan: { files: 2 } });
});

test('an unread entry shows the words below its heading too, or says that its text is missing', async () => {
  const entry = '\n## Breaking changes\n\n### Timing\n\nWidgets now start later.\n\nWait for them <first>.\n';
  const project = halfRead({ 'guide.md': HALF_READ + entry });
  await done(project.cli(...START, '--on-reject', 'withhold'));
  await done(project.cli('report'));
  expect(project.read(PAGE)).toMatch(/Unread entries.*Timing\nWidgets now start later\.\nWait for them &lt;first&gt;/s);
  expect(project.read(PAGE)).toContain('3 entries of the source</a> are unread');
  project.remove(project.json('artifacts/01-source-index.json').sources[0].content_file.replace(/^/, 'artifacts/'));
  await done(project.cli('report'), 1);
  expect(project.read(PAGE)).toMatch(/Unread entries.*The text of its source is not in the run/s);
});

test('skipped code is named by its paths, as many as check counts', async () => {
  const folder = await Widget.sealed({
    'src/.gitignore': 'local.js\n',
    'src/local.js': USE,
    'src/vendor/lib.js': USE,
    'src/app.min.js': USE,
    'src/data.js': Buffer.from([0, 1, 2, 0, 0, 0, 255, 0, 7]),
    'src/page.coffee': 'widget.spin()',
  });
  await done(folder.cli('report'));
  const { skipped } = await json(folder.cli('check', 'src', '--json'));
  const paths = { binary: 'data.js', gitignored: 'local.js', minified: 'app.min.js', vendored: 'vendor' };
  expect(Object.keys(skipped)).toEqual(Object.keys(paths));
  for (const [reason, path] of Object.entries(paths))
    expect(folder.read(PAGE)).toContain(`<td>${reason}</td><td>1 path<ul class="paths"><li><code>${path}</code>`);
});

test.each(['format-1', 'format-2'])('a run that was sealed in %s gets its plan', async (name) => {
  const project = fromFixture(name);
  const { workspace_path } = project.json(CONFIG);
  const { findings } = await json(project.cli('check', workspace_path, '--json'));
  expect(findings.length).toBeGreaterThan(0);
  expect((await json(done(project.cli('report', '--json')))).plan.findings).toBe(findings.length);
});

test("a learned detector's past calls are not shown as code to change", async () => {
  const project = fromFixture('learned-1');
  const config = Object.keys(project.snapshot()).find((name) => name.endsWith('00-run-config.json'));
  const { plan, file } = await json(done(project.cli('report', '--run-config', config, '--json')));
  expect(plan).toBeNull();
  expect(project.read(file)).toContain('<h1>Rules for a coding agent&#39;s calls</h1>');
});

test('in a run that has no entries, the lines that were left unread show their words', async () => {
  const project = fromFixture('format-2');
  await done(project.cli('report', '--no-plan'));
  const [[first]] = project.json('artifacts/01-evidence-map.json').entries[0].unread_lines;
  const unread = /Unread lines.*/s.exec(project.read(PAGE))[0];
  expect(unread).toContain(project.read(TEXT).split('\n')[first - 1]);
});

test('the secrets in a run that an earlier release stored unmasked are in neither the page nor the summary', async () => {
  const project = fromFixture('unmasked-1');
  for (const stored of [sampleOf('SPIN'), sampleOf('FLASH'), TEXT]) expect(project.read(stored)).toContain('MADEUP');
  for (const flag of ['--plan', '--no-plan']) {
    const { stdout, stderr } = await done(project.cli('report', '--json', flag));
    const [page, summary] = [project.read(PAGE), await summaryOf(project, flag)];
    expect([page, summary, stdout, stderr].join('\n').match(/.{0,60}madeup.{0,20}/gi)).toBeNull();
    expect(page).toContain('apiKey: &#39;&lt;masked&gt;&#39; }; widget<mark>.spin(</mark>options');
    expect(page).toContain('widget.spin ({ secret: &#39;&lt;masked&gt;&#39; })');
    expect(summary).toContain("A false hit: `app.js:9` `camera.flash('<masked>');`");
  }
});
