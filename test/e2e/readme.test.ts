import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codeBlocksOf } from '../support/docs.js';
import { Folder, MAIN, ROOT } from '../support/folder.js';
import { inTerminal, terminal } from '../support/terminal.js';

const COMMANDS = codeBlocksOf('README.md', 'sh').flatMap((block) => block.trim().split('\n'));
/** The demo and the install need the registry, and `npm test` is what runs this. test/package covers the install. */
const isLeftOut = (command) => /\bnpm (?:run demo|test|pack|install)\b/.test(command);

inTerminal("the README's commands work in an empty folder, and exit as it says", async () => {
  const folder = new Folder();
  const printed = [];
  for (const command of COMMANDS.filter((one) => !isLeftOut(one))) {
    if (command.startsWith('npx ruleseal review')) {
      const person = terminal(folder, command.slice('npx ruleseal '.length));
      await person.answer('q  quit', /press (\w)/.exec(command)[1]);
      await person.answer('Your name', 'tester\r');
      expect(await person.exit).toBe(0);
      continue;
    }
    const script = `npx() { shift; "$NODE" "$MAIN" "$@"; }\n${command}`;
    const { exit, stdout, stderr } = await folder.spawn('sh', ['-ec', script], { NODE: process.execPath, MAIN });
    expect(exit, `${command}\n${stderr}${stdout}`).toBe(Number(/# exits (\d)/.exec(command)?.[1] ?? 0));
    printed.push(stdout);
  }
  expect(printed.join('')).toMatch(
    /only confirmed uses count.*app\.js:1:.*confirmed by typescript.*plugin\.js:1:\d+: possible.*PASS.*plugin\.js:1:.*precision 1\.00 on 2 judged.*src\/new\.js:1:.*Renamed to `rotate`.*\+import \{ rotate \}.*Fixed 2 findings.*\n0 findings/s,
  );
  expect(folder.read('src/new.js')).toBe("import { rotate } from 'widget'; rotate(2);\n");
  expect(folder.read('artifacts/report.html')).toContain('person:tester');
});

test('the npm scripts that the README names exist', () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const named = COMMANDS.flatMap((command) => /^npm (?:run )?(\w+)/.exec(command)?.[1] ?? []);
  expect(named).toContain('demo');
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});

test('the help of every command has an example of it', async () => {
  const folder = new Folder();
  const listed = (await folder.cli('--help')).stdout.split('Commands:')[1].split('\n\n')[0];
  const names = [...listed.matchAll(/^ {2}([a-z-]+) /gm)].map(([, name]) => name).filter((name) => name !== 'help');
  expect(names).toEqual(expect.arrayContaining(['check', 'report', 'review', 'export']));
  for (const name of names)
    expect((await folder.cli(name, '--help')).stdout).toMatch(new RegExp(`Example:.*ruleseal ${name}`, 's'));
});
