// Copies into dist/vendor/ the code that ruleseal loads of each package, and points dist/ at it. ruleseal then depends only on
// native programs, so installing it cannot move or replace a project's own packages and commands, and runs no script.
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { inline, isPackage, packageName, readJson, requireVendored, specifierFrom, vendoredFile } from './inlining.js';

/** These start a native program, which comes in a package for each system. */
const NATIVE = ['typescript', '@ast-grep/napi'];
/** The files that a package reads from its own folder. */
const ASSETS = {
  typescript: ['package.json', 'lib/getExePath.js'],
  '@ast-grep/lang-java': ['prebuilds'],
  '@ast-grep/lang-python': ['prebuilds'],
};
const IMPORTED = /(?<=\bfrom '|\bimport\(')[^.'][^']*/g;
const REQUIRED = /(?<=\brequirePackage\(')[^']+/g;

const readManifest = (name) => readJson(`node_modules/${name}/package.json`);

function requireSamePrograms() {
  const needed = Object.assign({}, ...NATIVE.map((name) => readManifest(name).optionalDependencies));
  if (!isDeepStrictEqual(needed, readJson('package.json').optionalDependencies))
    throw new Error(
      `set optionalDependencies in package.json to those of ${NATIVE.join(' and ')}: ${JSON.stringify(needed)}`,
    );
}

/** `specifiers` are the modules of the package that ruleseal loads. They are joined, so that they share their state. */
async function vendorCode(name, specifiers) {
  const loads = specifiers.map((specifier) => `require('${specifier}')`);
  const file = vendoredFile(name, 'cjs');
  await inline(`module.exports = ${loads.length === 1 ? loads[0] : `{ ...${loads.join(', ...')} }`};`, file, {
    define: { 'import.meta.url': 'scriptUrl' },
    banner: { js: `const scriptUrl = require('node:url').pathToFileURL(__filename).href;` },
    external: ['@ast-grep/napi-*', '*.node'],
    // Its CommonJS files hide from esbuild what they load.
    alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
    // Some packages go by the names of their classes.
    minifyWhitespace: true,
  });
  for (const asset of ASSETS[name] ?? [])
    cpSync(`node_modules/${name}/${asset}`, join(dirname(file), asset), { recursive: true });
}

/** Node cannot see the names that a bundle exports, so an ES module lists them. */
function writeFront(name) {
  const exported = createRequire(import.meta.url)(resolve(vendoredFile(name, 'cjs')));
  const names = Object.keys(exported).filter((key) => key !== 'default');
  writeFileSync(
    vendoredFile(name, 'mjs'),
    `import { createRequire } from 'node:module';
const all = createRequire(import.meta.url)('./index.cjs');
const { ${names.map((key, index) => `${JSON.stringify(key)}: $${index}`)} } = all;
export { all as default, ${names.map((key, index) => `$${index} as ${JSON.stringify(key)}`)} };\n`,
  );
}

/** Every file of declarations that the library's own types reach. */
function listPublicTypes() {
  const args = ['--ignoreConfig', '--listFilesOnly', '--module', 'nodenext', 'dist/index.d.ts'];
  const listed = execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', ...args], { encoding: 'utf8' });
  return listed.trim().split(/\r?\n/);
}

function vendorTypes(name, publicTypes) {
  const { types = 'index.d.ts', type = 'commonjs' } = readManifest(name);
  const folder = `dist/vendor/${name}/types`;
  for (const file of publicTypes) {
    const inner = file.split(`/node_modules/${name}/`)[1];
    if (inner) cpSync(file, join(folder, inner));
  }
  writeFileSync(`${folder}/package.json`, JSON.stringify({ type }));
  const entry = readFileSync(join(folder, types), 'utf8');
  let front = `export * from './types/${types.replace(/\.d\.(c?)ts$/, '.$1js')}';\n`;
  if (entry.includes(`declare module "${name}"`)) {
    // Such a declaration is global, so under its own name it would clash with a project's copy of the package.
    writeFileSync(join(folder, types), entry.replaceAll(`"${name}`, `"ruleseal/${name}`));
    front = `/// <reference path="./types/${types}" />\nexport * from 'ruleseal/${name}';\n`;
  }
  writeFileSync(vendoredFile(name, 'd.mts'), front);
}

requireSamePrograms();
const publicTypes = listPublicTypes();
const isPublic = new Set(publicTypes.map((file) => resolve(file)));
const [loaded, imported, typed] = [new Set(), new Set(), new Set()];
for (const entry of readdirSync('dist', { recursive: true }).filter((name) => /\.(?:js|d\.ts)$/.test(name))) {
  const file = join('dist', entry);
  const isCode = file.endsWith('.js');
  if (!isCode && !isPublic.has(resolve(file))) {
    rmSync(file);
    continue;
  }
  const text = readFileSync(file, 'utf8');
  for (const specifier of text.match(REQUIRED) ?? []) if (!specifier.endsWith('.json')) loaded.add(specifier);
  const pointed = requireVendored(text).replace(IMPORTED, (specifier) => {
    if (!isPackage(specifier)) return specifier;
    if (isCode) loaded.add(specifier);
    (isCode ? imported : typed).add(packageName(specifier));
    return specifierFrom(dirname(file), vendoredFile(specifier, 'mjs'));
  });
  if (pointed !== text) writeFileSync(file, pointed);
}
await Promise.all(
  [...new Set([...loaded].map(packageName))].map((name) =>
    vendorCode(name, [...loaded].filter((specifier) => packageName(specifier) === name).sort()),
  ),
);
for (const name of imported) writeFront(name);
for (const name of typed) vendorTypes(name, publicTypes);
