// Times the report of a generated run with 500 rules of 20 judged hits each, and the page in Chromium.
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { report, run } from '../dist/index.js';
import { launchChromium } from './browser.js';

const cwd = mkdtempSync(join(tmpdir(), 'ruleseal-report-'));
const names = Array.from({ length: 500 }, (_, index) => `old${index}`);
const timed = async (what, work) => {
  const start = performance.now();
  await work();
  console.log(`${what}: ${Math.round(performance.now() - start)} ms`);
};

try {
  mkdirSync(join(cwd, 'code'));
  const entries = names.map((name) => `### \`widget.${name}()\`\n\nThe \`${name}\` function was removed.\n`);
  writeFileSync(join(cwd, 'guide.md'), `# Upgrading widget for JavaScript\n\n## Removed\n\n${entries.join('\n')}`);
  for (const name of names) {
    const calls = Array.from({ length: 60 }, (_, index) => `const value${index} = widget.${name}(input, ${index});\n`);
    writeFileSync(join(cwd, 'code', `${name}.js`), `const widget = require('widget');\n${calls.join('')}`);
  }
  const { rules } = await run({ cwd, sources: ['guide.md'], workspace: 'code' });
  console.log(`${rules.length} rules, ${rules.reduce((sum, { judged }) => sum + judged, 0)} judged hits`);
  await timed('report', () => report({ cwd, runConfig: 'artifacts/00-run-config.json' }));
  const file = join(cwd, 'artifacts/report.html');
  console.log(`size: ${(statSync(file).size / 1e6).toFixed(1)} MB`);

  const browser = await launchChromium();
  const page = await browser.newPage();
  const painted = () => page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  await timed('load', () => page.goto(pathToFileURL(file).href).then(painted));
  await timed('filter', () => page.fill('[name=words]', 'old49').then(painted));
  await timed('clear the filter', () => page.fill('[name=words]', '').then(painted));
  await timed('open a rule', () => page.click('.rule > summary').then(painted));
  await browser.close();
} finally {
  rmSync(cwd, { recursive: true });
}
