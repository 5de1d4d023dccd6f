// Joins the command's modules into scripts, with V8's compiled code beside them: loading and compiling modules takes
// longer than most commands' own work. The library stays in the modules that tsc wrote.
import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { inline, isPackage, packageName, requireVendored, rewriting, specifierFrom, vendoredFile } from './inlining.js';

/** Nearly every command loads these, or must start quickly with them. All others are loaded from dist/vendor/ when they are needed. */
const INLINED = [
  ...'zod jsonc-parser seedrandom ignore @eslint-community/regexpp commander diff'.split(' '),
  ...'encoding-sniffer iconv-lite typescript @clack/prompts unbash'.split(' '),
];

/** esbuild does not see a package that `requirePackage` loads. */
const decoderInlined = rewriting(/store.decode\.js$/, (text) => text.replace('requirePackage(', 'require('));

const othersVendored = (folder) => ({
  name: 'vendored',
  setup: ({ onResolve, onLoad }) => {
    const isOurs = (path) => path.startsWith(resolve('dist'));
    onResolve({ filter: /^[^.]/ }, ({ path, importer }) => {
      if (!isOurs(importer) || !isPackage(path) || INLINED.includes(packageName(path))) return undefined;
      return { path: specifierFrom(folder, vendoredFile(path, 'cjs')), external: true };
    });
    onLoad({ filter: /\.js$/ }, ({ path }) =>
      isOurs(path) ? { contents: requireVendored(readFileSync(path, 'utf8')) } : undefined,
    );
  },
});

const bundle = (entry, outfile, options) =>
  inline(entry, outfile, {
    define: { 'import.meta.url': 'scriptUrl' },
    mainFields: ['module', 'main'],
    minify: true,
    plugins: [decoderInlined, othersVendored(dirname(outfile))],
    ...options,
  });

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
