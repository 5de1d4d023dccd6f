// Fails if an import in src/ points outward, or if the core reaches for files, the network or a clock.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Lang, parse } from '@ast-grep/napi';

/** What each part may import, besides itself. */
const MAY_IMPORT = {
  'index.ts': ['pipeline', 'agents', 'core'],
  cli: ['pipeline', 'outputs', 'core'],
  learn: ['agents', 'scan', 'core'],
  pipeline: ['learn', 'agents', 'sources', 'scan', 'outputs', 'store', 'core'],
  agents: ['scan', 'core'],
  sources: ['core'],
  scan: ['core'],
  outputs: ['core'],
  store: ['core'],
  core: [],
};
const PURE_PACKAGES = ['zod', 'seedrandom', 'jsonc-parser', '@eslint-community/regexpp', 'node:crypto', 'node:buffer'];
const IMPURE_NAMES = ['Date', 'process', 'fetch', 'performance', 'setTimeout', 'setInterval', 'Math.random'];

function faultsOf(file, text) {
  const root = parse(Lang.TypeScript, text).root();
  const [part] = file.split('/');
  if (!MAY_IMPORT[part]) return [`${part} is not a known part; add it to the table in this script`];
  const loader = {
    any: [
      { kind: 'import_statement' },
      { kind: 'export_statement' },
      { kind: 'arguments', follows: { kind: 'import' } },
    ],
  };
  const specifiers = root.findAll({ rule: { kind: 'string', inside: loader } }).map((node) => node.text().slice(1, -1));
  const outward = specifiers.filter((specifier) => {
    if (!specifier.startsWith('.')) return part === 'core' && !PURE_PACKAGES.includes(specifier);
    const [target] = posix.join(posix.dirname(file), specifier).split('/');
    return target !== part && !MAY_IMPORT[part].includes(target);
  });
  const impure = part === 'core' ? IMPURE_NAMES.filter((name) => root.find(name)) : [];
  return [
    ...outward.map((specifier) => `${part} may not import ${specifier}`),
    ...impure.map((name) => `core may not use ${name}`),
  ];
}

const source = process.argv[2] ?? fileURLToPath(new URL('../src', import.meta.url));
const files = readdirSync(source, { recursive: true }).filter((name) => name.endsWith('.ts'));
const faults = files.flatMap((name) => {
  const file = name.replaceAll('\\', '/');
  return faultsOf(file, readFileSync(`${source}/${file}`, 'utf8')).map((fault) => `${file}: ${fault}`);
});
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
