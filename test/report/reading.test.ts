import { expect, test } from 'vitest';
import { withoutMarkup } from '../../src/report/page/advice.js';
import { html } from '../../src/report/page/html.js';
import { withChanges } from '../support/fixing.js';
import { halfRead, START } from '../support/half-read.js';
import { inBrowser, PAGE, pageOpener, paste } from '../support/page.js';
import { done, lines } from '../support/project.js';
import { SPIN_ID, USE, Widget } from '../support/widget.js';

const open = pageOpener();
const FLASH_ID = 'WIDGET_FLASH_DEPRECATED';
const FLASH = "require('widget').flash();\n";

/** Each file has a line with both names, one with `spin` and two with `flash`. */
async function twoRuleRun(count) {
  const code = `require('widget').spin(require('widget').flash());\n${USE}${FLASH}${FLASH}`;
  const folder = await Widget.sealed({
    'guide.md': '# Upgrading widget for JavaScript\n## Removed\n- `widget.spin()`\n## Deprecated\n- `widget.flash()`\n',
    ...Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/lib/use${index + 10}.js`, code])),
  });
  await done(folder.cli('report'));
  return folder;
}

inBrowser("the filter takes a path as check prints it, and filters narrow a file's counts and lines", async () => {
  const folder = await twoRuleRun(2);
  const { page, faults, shown, shownFiles } = await open(folder);
  for (const args of [['src'], []]) {
    const [place] = /^\S*use11\.js\S*/m.exec((await folder.cli('check', ...args)).stdout);
    await page.getByRole('searchbox').fill(place);
    expect([place, await shownFiles()]).toEqual([place, ['lib/use11.js']]);
  }
  const file = page.locator('.file:visible');
  const read = async () => [
    await file.locator('[data-label=lines]').textContent(),
    await file.locator('.use:visible').evaluateAll((all) => all.map(({ dataset }) => dataset.n).join()),
  ];
  await page.getByRole('radio', { name: 'deprecated' }).check();
  await file.locator('summary').click();
  expect([await shown(), ...(await read())]).toEqual([[FLASH_ID], '3', '1,3,4']);
  expect(await file.innerText()).not.toContain(SPIN_ID);
  await page.getByLabel('breaking').check();
  expect(await read()).toEqual(['2', '1,2']);
  await page.locator('.all input').check();
  expect(await read()).toEqual(['4', '1,3,4,1,2']);
  expect(faults).toEqual([]);
});

inBrowser("the filters, the open rows and the reader's place survive Back and a reload", async () => {
  const { page, faults, shown, shownFiles } = await open(await twoRuleRun(40), {
    viewport: { width: 900, height: 500 },
  });
  const file = page.locator('[data-file="lib/use35.js"]');
  const top = async () => Math.round((await file.boundingBox()).y);
  await page.getByRole('searchbox').fill('lib/');
  await page.getByRole('radio', { name: 'deprecated' }).check();
  await file.locator('summary').click();
  await file.evaluate((row) => row.scrollIntoView({ block: 'center' }));
  await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  const place = await top();
  const expectAsLeft = async () => {
    await expect.poll(async () => Math.abs((await top()) - place)).toBeLessThanOrEqual(2);
    expect([await page.getByRole('searchbox').inputValue(), await shown()]).toEqual(['lib/', [FLASH_ID]]);
    expect(await file.locator('.use:visible').count()).toBe(3);
  };
  await page.reload();
  await expectAsLeft();

  await file.getByRole('link', { name: FLASH_ID }).click();
  await page.getByRole('button', { name: 'Show its 40 files' }).click();
  expect([await page.getByRole('searchbox').inputValue(), (await shownFiles()).length]).toEqual(['', 40]);
  await page.goBack();
  await expect.poll(() => page.getByRole('searchbox').inputValue()).toBe('lib/');
  await page.goBack();
  await expectAsLeft();
  expect(faults).toEqual([]);
});

inBrowser('a rule whose uses are all confirmed shows no figures, and needs nothing though it is withheld', async () => {
  const folder = await Widget.sealed({
    'guide.md': '# Upgrading widget for JavaScript\n## Removed\n- `widget.spin()`\n- `widget.flash()`\n',
    'src/own.js': `const widget = { spin() {} };\n${lines(12, () => 'widget.spin();')}`,
  });
  folder.write('src/later.js', FLASH);
  await done(folder.cli('report'));
  const { page } = await open(folder);
  for (const row of await page.locator('.rule > summary').all()) await row.click();
  expect(await page.locator('.rule .basis').allTextContents()).toEqual(['confirmed', 'confirmed']);
  expect(await page.locator('.plot, .precision, .settle dd').count()).toBe(0);
  expect(await page.locator(`#rule-${SPIN_ID}`).innerText()).toMatch(
    /its search was right on (?:none|only 1) of the \d+ lines.*those lines must change.*needs nothing from you/s,
  );
  expect(await page.locator('#rules').innerText()).not.toContain('no hits');
});

inBrowser('a use that its import mends is counted and shown under it, with the whole advice', async () => {
  const advice = `It was renamed to \`rotate\`. ${'Mind the speed. '.repeat(30)}See [the notes](https://example.com/notes).`;
  const folder = await withChanges('javascript', [['widget:spin', 'widget:rotate', advice]], {
    'a.js': "import { spin as turn } from 'widget';\nturn(1);\nturn(2);\n",
  });
  await done(folder.cli('report'));
  const { page } = await open(folder);
  expect(await page.locator('[data-total=breaks]').textContent()).toBe('1');
  await page.locator('.file > summary').click();
  expect(await page.locator('.use').allTextContents()).toEqual([expect.stringContaining('also mends 2 uses')]);
  for (const shown of await page.locator('.advice').allTextContents())
    expect(shown).toBe(`It was renamed to rotate. ${'Mind the speed. '.repeat(30)}See the notes.`);
});

inBrowser('only the advice for the overloads in use is shown', async () => {
  const declarations = ['a: string', 'a: number'].map(
    (parameter, index) =>
      `/** @deprecated Use way ${index} instead. */\nexport declare function spin(${parameter}): void;\n`,
  );
  const folder = Widget.with({
    'node_modules/widget/package.json': { name: 'widget', version: '1.0.0', types: 'index.d.ts' },
    'node_modules/widget/index.d.ts': declarations.join(''),
    'src/app.js': '',
    'src/app.ts': "import * as widget from 'widget';\nwidget.spin(1);\n",
  });
  await done(folder.cli('run', '--source', 'node_modules/widget', '--workspace', 'src'));
  await done(folder.cli('report'));
  const { page } = await open(folder);
  await page.locator('.rule > summary').click();
  const text = await page.locator('section', { has: page.locator('> h3', { hasText: 'What to do' }) }).innerText();
  expect([text.includes('way 0'), text.includes('way 1')]).toEqual([false, true]);
});

inBrowser('unread entries say what to do, and the commands work for a run outside artifacts', async () => {
  const project = halfRead();
  await done(project.cli(...START, '--on-reject', 'withhold', '--artifacts-dir', 'my rules'));
  await done(project.cli('report', '--run-config', 'my rules/00-run-config.json', '--output', PAGE));
  const { page } = await open(project);
  expect((await paste(project, await page.locator('#next code').textContent())).stdout).toContain(SPIN_ID);
  await done(paste(project, await page.locator('footer code').last().textContent()));
  const handedOff = await paste(project, await page.locator('#ways-to-read dd').first().textContent());
  expect(handedOff.stdout).toContain('AWAITING_AGENT');
  expect(project.read('my rules/AWAITING_AGENT.md')).toContain('paint');
});

test.each([
  ['Use {@link Dial#turn turn} or {@link spin}.', 'Use <code>turn</code> or <code>spin</code>.'],
  ['Use {@link Dial#turn(int, long)}.', 'Use <code>Dial#turn(int, long)</code>.'],
  ['Use :py:func:`~widget.turn` or ``spin(a)``.', 'Use <code>widget.turn</code> or <code>spin(a)</code>.'],
  ['See `the notes <https://example.com>`_, **first**.', 'See the notes, first.'],
  ['See [`turn`](#turn), and <code>a<b</code>.', 'See <code>turn</code>, and <code>a&lt;b</code>.'],
  ['Pass **kwargs and **more, or `rows[0](x)` <b>.', 'Pass **kwargs and **more, or <code>rows[0](x)</code> &lt;b&gt;.'],
])('the advice %j loses its markup', (advice, shown) => {
  expect(html`${withoutMarkup(advice)}`.markup).toBe(shown);
});
