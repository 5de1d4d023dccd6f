// V8 compiles a function when it is first called, and saves only what it has compiled. So each script first does its usual work.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { Script } from 'node:vm';

async function compileAhead(name, work, use = '') {
  const url = new URL(`../dist/cli/${name}.script`, import.meta.url);
  const script = new Script(readFileSync(url, 'utf8'));
  await work(script.runInThisContext()(createRequire(url), url.href));
  const code = script.createCachedData();
  // cli/main.ts compares the two copies to notice damage.
  writeFileSync(
    new URL(`${url}${use}.${process.version}-${process.platform}-${process.arch}.cache`),
    Buffer.concat([code, code]),
  );
}

await compileAhead('quick-hook', ({ toCallLines }) => {
  const command = 'cd "$DIR"/a* && X=1 sudo -u a b \'c\' 2>&1 | d > e; git commit -m "$(cat <<EOF\nf\nEOF\n)"';
  toCallLines('Bash', { command }, String);
});

/** Runs one command in a folder that holds just those files. */
const commandOn =
  (files, argv) =>
  async ({ runCli }) => {
    const cwd = mkdtempSync(join(tmpdir(), 'ruleseal-build-'));
    process.env.RULESEAL_CACHE_DIR = join(cwd, 'cache');
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, name)), { recursive: true });
      writeFileSync(join(cwd, name), text);
    }
    const said = [];
    const exitCode = await runCli(argv, { cwd, out() {}, err: (text) => said.push(text) });
    rmSync(cwd, { recursive: true, force: true, maxRetries: 10 });
    if (exitCode !== 0) throw new Error(`the command that was just built does not work:\n${said.join('')}`);
  };

const pattern = { pattern: String.raw`\b(?:a|b)\s*\.c+[(<](?!\d{2})`, target_extensions: ['.js'], reason: 'a' };
await compileAhead(
  'command',
  commandOn({ 'rules.json': JSON.stringify([{ id: 'A', patterns: [pattern] }]), 'a.js': '/* a */ a.c("b");\n' }, [
    'check',
    '--unsealed',
    '--manifest',
    'rules.json',
    '--fail-on',
    'never',
  ]),
);

const kit = (folder, version, declarations) => ({
  [`${folder}/package.json`]: JSON.stringify({ name: 'kit', version }),
  [`${folder}/index.d.ts`]: declarations,
});
const upgrade = {
  ...kit(
    'node_modules/kit',
    '1.0.0',
    'export class Pot { lid: string; fill(a: { b?: 1 }, c?: 1): Pot }\nexport const cup: Pot;',
  ),
  ...kit('next', '2.0.0', 'export class Pot { fill(a: { c?: 1 }): Pot }'),
  'src/a.ts': "import { cup } from 'kit';\nconst pot = cup.fill({ b: 1 }, 1);\npot.lid;\n",
};
await compileAhead('command', commandOn(upgrade, ['run', '--upgrade', './next', '--workspace', 'src']), '.run');
