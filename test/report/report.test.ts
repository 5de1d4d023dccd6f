import { expect, test } from 'vitest';
import { inBrowser, PAGE, pageOpener } from '../support/page.js';
import { done, GUIDE, lines, MANIFEST, Project, verdictsOf } from '../support/project.js';

const HOSTILE = '</script><img src=x onerror="window.broken=1"> @team | `x`';
const open = pageOpener();

/** SPIN passes at its second revision, FLASH is overridden, and PAINT has no hits. Strangers' text is in all of them. */
async function hostileRun() {
  const files = {
    'guide.md': GUIDE.replace('with no replacement.', HOSTILE),
    'code/<b>.js': `camera.flash(); /* ${HOSTILE} */\n`,
    'code/node_modules/x.js': '',
  };
  const project = await Project.rejected({ files });
  const flash = project.flash({ name: HOSTILE, evidence_quote: '</script>' });
  const spin = project.rule('SPIN', 'widget\\.spin\\(', '5-7');
  await done(project.writeRules([spin, flash, project.rule('PAINT', '\\.paint\\(', '15', { severity: 'LOW' })]));
  await done(project.sample('PAINT'));
  await done(project.measure('SPIN'), 1);
  await done(project.on('override', 'FLASH', '--reason', HOSTILE, '--approved-by', 'tester'));
  await done(project.on('seal'));
  return project;
}

inBrowser("the page shows each rule's evidence, asks for nothing, and keeps strangers' text inert", async () => {
  const project = await hostileRun();
  await done(project.cli('report'));
  await done(project.on('verify'));
  const { page, faults } = await open(project);
  await page.locator('#rule-FLASH > summary').click();
  await page.locator('#rule-SPIN > summary').click();
  const flash = await page.locator('#rule-FLASH').textContent();
  for (const words of [
    `The \`flash\` function was removed, ${HOSTILE}`,
    `Overridden by tester: ${HOSTILE}`,
    '## Notes',
    'Counterexamples',
  ])
    expect(flash).toContain(words);
  expect(await page.locator('#rule-FLASH .false mark').first().textContent()).toBe('.flash(');
  expect(await page.locator('#rule-SPIN').textContent()).toMatch(
    /Revision 2.*widget\\\.spin.*Revision 1.*PASS\\\.spin/,
  );
  expect(await page.locator('#left-out').textContent()).toContain('vendored1 path');
  expect([await page.locator('img').count(), await page.locator('script').count()]).toEqual([0, 1]);

  const box = (selector) => page.locator(selector).evaluate((shape) => shape.getBoundingClientRect().toJSON());
  const threshold = (await box('#rule-SPIN .threshold')).x;
  expect((await box('#rule-SPIN .interval')).left).toBeGreaterThan(threshold);
  expect((await box('#rule-FLASH .interval')).right).toBeLessThan(threshold);
  expect(faults).toEqual([]);
});

inBrowser('filters, links and the theme work, and a phone needs no sideways scrolling', async () => {
  const project = await hostileRun();
  await done(project.cli('report'));
  const { page, faults, shown } = await open(project, { viewport: { width: 360, height: 700 }, colorScheme: 'dark' });
  expect(await shown()).toEqual(['SPIN', 'FLASH', 'PAINT']);
  await page.getByLabel('Result at the gate').selectOption('passed');
  expect(await shown()).toEqual(['SPIN']);
  await page.getByRole('searchbox').fill('flash.js');
  expect(await page.locator('output').textContent()).toBe('No rule or affected file matches these filters.');
  await page.getByLabel('Result at the gate').selectOption('');
  expect(await shown()).toEqual(['FLASH']);
  await page.getByRole('searchbox').fill('');
  await page.getByLabel('Severity', { exact: true }).selectOption('LOW');
  expect(await shown()).toEqual(['PAINT']);

  await page.evaluate(() => location.assign('#rule-FLASH'));
  await page.locator('#rule-FLASH[open]:visible').waitFor();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await page.locator('#theme').click();
  expect([dark, await background()]).toEqual(['rgb(16, 19, 23)', 'rgb(247, 247, 245)']);
  expect(faults).toEqual([]);
});

inBrowser('without scripts, a rule still opens to its evidence', async () => {
  const project = await Project.sealed();
  await done(project.cli('report'));
  const { page } = await open(project, { javaScriptEnabled: false });
  await page.locator('#rule-SPIN > summary').click();
  expect(await page.locator('#rule-SPIN pre').first().innerText()).toContain('Call `rotate` instead.');
});

test('the summary keeps strangers’ text inside code spans', async () => {
  const { stdout } = await done((await hostileRun()).cli('report', '--format', 'markdown'));
  expect(stdout).toContain('**Sealed.** 3 rules: 1 overridden, 1 passed, 1 unmeasured.');
  expect(stdout).toContain('| `SPIN` | passed | 1.00 | 0.84 to 1.00 | 20 | 40 |');
  expect(stdout).toContain(`overrode \`FLASH\`: \`\` ${HOSTILE} \`\``);
});

test('uses that the patterns miss are listed', async () => {
  const code = `const widget = require('widget');\n${lines(3, (n) => `widget.spin(${n});`)}const alias = widget;\nalias['spin'](9);\nwidget\n  .spin (8);\n`;
  const project = await Project.fetched({ files: { 'code/spin.js': code } });
  await done(
    project.writeRules([
      project.spin({ symbols: [{ language: 'javascript', module: 'widget', name: 'spin' }], every_use: true }),
    ]),
  );
  await done(project.measure('SPIN'));
  await done(project.cli('report'));
  expect(project.read(PAGE)).toMatch(/<h3>Misses<\/h3><p>The patterns find 3 of the \d references.*\.spin \(8\);/);
});

test('a run that is not scored yet, or was edited after sealing, is never shown as sealed', async () => {
  const early = await Project.fetched();
  await early.refuses(() => early.cli('report'), 'INPUT_NOT_FOUND', 3);
  await done(early.writeRules([early.spin()]));
  await done(early.cli('report'));
  expect(early.read(PAGE)).toMatch(/Not sealed.*not scored/);

  const edited = await Project.sealed();
  edited.edit(verdictsOf('SPIN'), ({ verdicts }) =>
    Object.assign(verdicts[0], { reason: 'Edited by hand after the sealing.' }),
  );
  expect((await done(edited.cli('report'), 1)).codes).toContain('ARTIFACT_TAMPERED');
  expect(edited.read(PAGE)).toContain('Does not verify');
});

test('it replaces an earlier report, and no other file', async () => {
  const project = await Project.sealed();
  await done(project.cli('report', '--output', 'out/page.html'));
  await done(project.cli('report', '--output', 'out/page.html'));
  for (const path of [MANIFEST, 'guide.md'])
    await project.refuses(() => project.cli('report', '--output', path), 'OUTPUT_REFUSED');
});
