// What bundle.js and vendor.js share: where another package's code lies in dist/, and how it gets there with its licence.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { build } from 'esbuild';

export const readJson = (path) => JSON.parse(readFileSync(path, 'utf8'));
export const packageName = (specifier) => /^(?:@[^/]+\/)?[^/]*/.exec(specifier)[0];

const { devDependencies } = readJson('package.json');
export const isPackage = (specifier) => Object.hasOwn(devDependencies, packageName(specifier));

/** How a module in `folder` names a file of dist/. */
export const specifierFrom = (folder, file) => `./${posix.relative(folder.replaceAll('\\', '/'), file)}`;

/** A package is one CommonJS file, with an ES module in front of it. */
export function vendoredFile(specifier, extension) {
  if (specifier.endsWith('/package.json')) return `dist/vendor/${specifier}`;
  return `dist/vendor/${packageName(specifier)}/index.${extension}`;
}

/** A module that `requirePackage` loads is named from dist/store/, or from a bundle, which lies as deep. */
export const requireVendored = (text) =>
  text.replace(/(?<=\brequirePackage\(')[^']+/g, (name) => specifierFrom('dist/store', vendoredFile(name, 'cjs')));

/** Gives esbuild a file's text with some words replaced. */
export const rewriting = (filter, rewrite) => ({
  name: String(filter),
  setup: ({ onLoad }) => onLoad({ filter }, ({ path }) => ({ contents: rewrite(readFileSync(path, 'utf8')) })),
});

/** TypeScript's client finds its program, and learns whether file names have case, from where one of its own files lies. */
function typescriptInPlace(folder) {
  const file = JSON.stringify(specifierFrom(folder, 'dist/vendor/typescript/lib/getExePath.js'));
  const url = `require('node:url').pathToFileURL(require.resolve(${file})).href`;
  return rewriting(/node_modules.typescript.*\.js$/, (text) =>
    text.replaceAll('import.meta.url', url).replaceAll('import.meta', '({})'),
  );
}

/** The tables of East Asian charsets are large, and few texts need one. */
const tablesApart = (folder) => ({
  name: 'tables',
  setup: ({ onResolve }) =>
    onResolve({ filter: /^\.\/tables\/.*\.json$/ }, ({ path, resolveDir }) => {
      const copy = `dist/charsets/${readJson(join(resolveDir, '../package.json')).version}/${basename(path)}`;
      cpSync(join(resolveDir, path), copy);
      return { path: specifierFrom(folder, copy), external: true };
    }),
});

const inlinedFolders = new Set();

/** Writes one CommonJS file with all that `entry` loads. */
export async function inline(entry, outfile, { plugins = [], ...options }) {
  const { metafile } = await build({
    stdin: { contents: entry, resolveDir: 'dist' },
    outfile,
    supported: { 'dynamic-import': false },
    platform: 'node',
    format: 'cjs',
    bundle: true,
    legalComments: 'none',
    logOverride: { 'require-resolve-not-external': 'silent' },
    metafile: true,
    plugins: [typescriptInPlace(dirname(outfile)), tablesApart(dirname(outfile)), ...plugins],
    ...options,
  });
  for (const input of Object.keys(metafile.outputs[outfile].inputs))
    for (const folder of input.match(/^.*node_modules\/(?:@[^/]+\/)?[^/]+/) ?? []) inlinedFolders.add(folder);
}

function readLicence(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = readJson(join(folder, 'package.json'));
  const files = readdirSync(folder).filter((entry) => /^(?:licen[cs]e|notice)/i.test(entry));
  const text =
    files.length > 0 ? files.map(read).join('\n') : /^(?:#+ )?licen[cs]e[\s\S]*/im.exec(read('README.md'))?.[0];
  if (!text && !license) throw new Error(`${folder} states no licence`);
  return `# ${name} ${version}\n\n${text ?? license}`;
}

export function writeLicences() {
  const licences = new Set([...inlinedFolders].map(readLicence).sort());
  writeFileSync('dist/cli/THIRD-PARTY-LICENSES.txt', [...licences].join('\n\n'));
}
