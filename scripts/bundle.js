// Joins the command's modules into a few files: loading them one by one takes longer than most commands' own work.
// The library stays as tsc wrote it. The chunks must lie two folders below the root, as store/environment.ts expects.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

/** Nearly every command loads these. The other dependencies are loaded from where they lie, when they are needed. */
const INLINED = ['zod', 'jsonc-parser', 'seedrandom', 'ignore', '@eslint-community/regexpp'];

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
await build({
  entryPoints: { main: 'dist/cli/main.js', worker: 'dist/scan/worker.js' },
  outdir: 'dist/cli',
  chunkNames: 'chunk-[hash]',
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
  mainFields: ['module', 'main'],
  platform: 'node',
  format: 'esm',
  bundle: true,
  splitting: true,
  allowOverwrite: true,
});

function licenceOf(name) {
  const folder = `node_modules/${name}`;
  const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
  const text = readFileSync(`${folder}/${file ?? 'README.md'}`, 'utf8');
  return `# ${name}\n\n${file ? text : /^LICENSE[\s\S]*/m.exec(text)[0]}`;
}
writeFileSync('dist/cli/THIRD-PARTY-LICENSES.txt', INLINED.map(licenceOf).join('\n\n'));
