// `check --fix` beside another tool that mends the same code.
import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { linkSurroundings } from './commands.js';
import { env, execute, folder, race, read, ruleseal } from './race.js';

/** `peer` is a command for the shell. It is given the paths of all files with that extension. */
export async function benchFix(code, { runs, flags, peer, extension }) {
  if (!peer) throw new Error('Name the other tool with --peer.');
  env.RULESEAL_CACHE_DIR = join(folder, 'cache');
  const before = () => {
    rmSync(join(folder, 'code'), { recursive: true, force: true });
    cpSync(code, join(folder, 'code'), { recursive: true });
  };
  before();
  linkSurroundings(code, folder);
  execute({ command: ruleseal('run', ...flags, '--workspace', 'code', '--on-reject', 'withhold'), exitCodes: [0] });
  const files = readdirSync(code, { recursive: true }).flatMap((name) =>
    name.endsWith(extension) ? `code/${name}` : [],
  );
  if (files.length === 0) throw new Error(`${code} has no ${extension} file. Name another --extension.`);
  const check = (...more) => ({ name: ['check', ...more].join(' '), command: ruleseal('check', 'code', ...more) });
  await race(
    [
      { name: 'the other tool', command: ['sh', '-c', `${peer} "$@"`, 'sh', ...files] },
      { ...check(), against: 'the other tool' },
      { ...check('--fix'), against: 'the other tool', most: 1, output: 'ours' },
    ].map((one) => ({ ...one, before, isWeighed: true })),
    runs,
  );
  console.log(`\n${/^Fixed .*/m.exec(read('ours'))?.[0]}`);
}
