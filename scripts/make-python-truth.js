// Writes the sites of a Python truth file anew, with Ruff's banned-api rule as the oracle.
// Usage: node scripts/make-python-truth.js <truth file> <code base>
import { execFileSync } from 'node:child_process';
import { realpathSync, writeFileSync } from 'node:fs';
import { relative } from 'node:path';
import { readJson } from './truth.js';

const [truthFile, code] = process.argv.slice(2);
const root = realpathSync(code);
const truth = readJson(truthFile);
const ruff = (...args) => execFileSync('ruff', args, { cwd: root, encoding: 'utf8', maxBuffer: 2 ** 28 });
const unparsed = new Set();
for (const rule of truth.rules) {
  const banned = rule.symbols
    .map(({ module, name }) => `"${[module, name].filter(Boolean).join('.')}" = { msg = "" }`)
    .join(', ');
  const settings = [
    '--isolated',
    '--no-cache',
    '--exit-zero',
    '--ignore-noqa',
    '--no-respect-gitignore',
    '--output-format=json',
    '--select=TID251',
  ];
  const config = [
    '--config',
    `lint.flake8-tidy-imports.banned-api = { ${banned} }`,
    '--config',
    'exclude = []',
    '--config',
    'include = ["*.py"]',
  ];
  const found = JSON.parse(ruff('check', ...settings, ...config, '.')).map((one) => ({
    ...one,
    file: relative(root, one.filename),
  }));
  for (const { file } of found.filter((one) => one.code !== 'TID251')) unparsed.add(file);
  const sites = found
    .filter((one) => one.code === 'TID251')
    .map(({ file, location: { row }, end_location }) => ({
      file,
      line: row,
      ...(end_location.row > row && { span: [row, end_location.row] }),
    }));
  Object.assign(rule, {
    sites: [...new Map(sites.map((site) => [`${site.line} ${site.file}`, site])).values()],
    uncertain: [],
  });
}
writeFileSync(
  truthFile,
  `${JSON.stringify({ ...truth, oracle: `${ruff('--version').trim()}, rule TID251`, unparsed: [...unparsed] }, null, 2)}\n`,
);
