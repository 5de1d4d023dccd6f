// Joins the command's modules into scripts, with V8's compiled code beside them: loading and compiling modules takes
// longer than most commands' own work. The library stays as tsc wrote it.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

/** Nearly every command loads these. */
const USUAL = 'zod jsonc-parser seedrandom ignore @eslint-community/regexpp commander diff encoding-sniffer iconv-lite';
/** A script cannot load these, as they are ES modules. All others are loaded from where they lie, when they are needed. */
const MODULES_ONLY = 'typescript @clack/prompts unbash';
const INLINED = `${USUAL} ${MODULES_ONLY}`.split(' ');

const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const inlinedFolders = new Set();

/** Gives esbuild a file's text with some words replaced. */
const rewriting = (filter, rewrite) => ({
  name: String(filter),
  setup: ({ onLoad }) => onLoad({ filter }, ({ path }) => ({ contents: rewrite(readFileSync(path, 'utf8'), path) })),
});

/** Its client finds its program from where its own files lie. */
const typescriptInPlace = rewriting(/node_modules.typescript.*\.js$/, (text, path) => {
  const file = JSON.stringify(path.replaceAll('\\', '/').split('node_modules/typescript/').at(-1));
  const home = `require('node:url').pathToFileURL(require.resolve('typescript/package.json'))`;
  return text.replaceAll('import.meta.url', `new URL(${file}, ${home}).href`).replaceAll('import.meta', '({})');
});

/** esbuild does not see a package that `requirePackage` loads. */
const decoderInlined = rewriting(/store.decode\.js$/, (text) => text.replace('requirePackage(', 'require('));

/** The tables of East Asian charsets are large, and few texts need one. */
const tablesApart = {
  name: 'tables',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/tables\/.*\.json$/ }, ({ path, resolveDir }) => {
      const { version } = JSON.parse(readFileSync(join(resolveDir, '../package.json'), 'utf8'));
      const copy = `charsets/${version}/${basename(path)}`;
      cpSync(join(resolveDir, path), `dist/${copy}`);
      return { path: `../${copy}`, external: true };
    }),
};

async function bundle(entry, outfile, options) {
  const { metafile } = await build({
    stdin: { contents: entry, resolveDir: 'dist' },
    outfile,
    external: [...Object.keys(dependencies).filter((name) => !INLINED.includes(name)), 'typescript/package.json'],
    define: { 'import.meta.url': 'scriptUrl' },
    supported: { 'dynamic-import': false },
    mainFields: ['module', 'main'],
    platform: 'node',
    format: 'cjs',
    bundle: true,
    minify: true,
    legalComments: 'none',
    metafile: true,
    plugins: [typescriptInPlace, decoderInlined, tablesApart],
    ...options,
  });
  for (const input of Object.keys(metafile.outputs[outfile].inputs))
    for (const folder of input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []) inlinedFolders.add(folder);
}

/** In the form that cli/main.ts loads. */
const asFunction = {
  banner: { js: '(function (require, scriptUrl) { "use strict"; const module = {};' },
  footer: { js: 'return module.exports; })' },
};

await Promise.all([
  bundle("export * from './cli/process.js'; export * from './cli/program.js';", 'dist/cli/command.script', asFunction),
  bundle(
    "export * from './cli/quick-hook.js'; export { toCallLines } from './learn/hook/call-lines.js';",
    'dist/cli/quick-hook.script',
    asFunction,
  ),
  bundle("import './scan/worker.js';", 'dist/scan/worker.cjs', {
    banner: { js: `"use strict"; const scriptUrl = require('node:url').pathToFileURL(__filename).href;` },
  }),
]);

function licenceOf(folder) {
  const files = readdirSync(folder).filter((entry) => /^(?:licen[cs]e|notice)/i.test(entry));
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const text = files.length > 0 ? files.map(read).join('\n') : /^LICENSE[\s\S]*/m.exec(read('README.md'))[0];
  return `# ${folder.split('node_modules/').at(-1)}\n\n${text}`;
}
writeFileSync('dist/cli/THIRD-PARTY-LICENSES.txt', [...inlinedFolders].sort().map(licenceOf).join('\n\n'));
