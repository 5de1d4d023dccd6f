// Compiles src/ into dist/. In a fresh clone it installs the dependencies first.
import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

function mustRun(command, args) {
  const { status } = spawnSync(command, args, {
    stdio: ['ignore', 2, 2],
    shell: process.platform === 'win32' && command === 'npm',
  });
  if (status !== 0) process.exit(status ?? 1);
}

if (!['typescript', 'esbuild', 'wabt'].every((name) => existsSync(`node_modules/${name}`)))
  mustRun('npm', ['ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
rmSync('dist', { recursive: true, force: true });
mustRun(process.execPath, ['node_modules/typescript/bin/tsc']);
const { parseWat } = await (await import('wabt')).default();
const lanes = parseWat('lanes.wat', readFileSync('src/scan/lanes.wat', 'utf8'));
lanes.validate();
writeFileSync('dist/scan/lanes.wasm', lanes.toBinary({}).buffer);
await import('./bundle.js');
await import('./spreads.js');
await import('./vendor.js');
(await import('./inlining.js')).writeLicences();
await import('./compile-ahead.js');
for (const program of ['References', 'Declarations'])
  copyFileSync(`src/languages/java/${program}.java`, `dist/languages/java/${program}.java`);
chmodSync('dist/cli/main.js', 0o755);
