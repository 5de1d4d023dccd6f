// V8 compiles a function when it is first called, and saves only what it has compiled. So each script first does its usual work.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Script } from 'node:vm';

async function compileAhead(name, use) {
  const url = new URL(`../dist/cli/${name}.script`, import.meta.url);
  const script = new Script(readFileSync(url, 'utf8'));
  await use(script.runInThisContext()(createRequire(url), url.href));
  const code = script.createCachedData();
  // cli/main.ts compares the two copies to notice damage.
  writeFileSync(
    new URL(`${url}.${process.version}-${process.platform}-${process.arch}.cache`),
    Buffer.concat([code, code]),
  );
}

await compileAhead('quick-hook', ({ toCallLines }) => {
  const command = 'cd "$DIR"/a* && X=1 sudo -u a b \'c\' 2>&1 | d > e; git commit -m "$(cat <<EOF\nf\nEOF\n)"';
  toCallLines('Bash', { command }, String);
});

await compileAhead('command', async ({ runCli }) => {
  const cwd = mkdtempSync(join(tmpdir(), 'ruleseal-build-'));
  const pattern = { pattern: String.raw`\b(?:a|b)\s*\.c+[(<](?!\d{2})`, target_extensions: ['.js'], reason: 'a' };
  writeFileSync(join(cwd, 'rules.json'), JSON.stringify([{ id: 'A', patterns: [pattern] }]));
  writeFileSync(join(cwd, 'a.js'), '/* a */ a.c("b");\n');
  const argv = ['check', '--unsealed', '--manifest', 'rules.json', '--fail-on', 'never'];
  const exitCode = await runCli(argv, { cwd, out() {}, err: console.error });
  rmSync(cwd, { recursive: true });
  if (exitCode !== 0) throw new Error('the command that was just built does not work');
});
