// `run` with each of a project's packages as its source, beside rxjs.
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execute, folder, race, read, ruleseal } from './race.js';

const YARDSTICK = 'rxjs';
/** A package may take twice the time of the yardstick for each so many entries, or part of that. */
const ENTRIES = 200;
const MOST_MEGABYTES = 600;

export async function benchPackages(project, { runs }) {
  const { dependencies } = JSON.parse(readFileSync(join(project, 'package.json'), 'utf8'));
  mkdirSync(join(folder, 'empty'));
  const before = () => rmSync(join(folder, 'artifacts'), { recursive: true, force: true });
  const packages = [...new Set([YARDSTICK, ...Object.keys(dependencies)])].map((name) => {
    const source = join(project, 'node_modules', name);
    const command = ruleseal('run', '--source', source, '--workspace', 'empty', '--on-reject', 'withhold', '--json');
    before();
    execute({ command, exitCodes: [0] });
    const entries = (JSON.parse(read('output')).coverage ?? [])
      .flatMap(({ headings }) => headings)
      .reduce((sum, { rules, set_aside, unread }) => sum + rules + set_aside + unread, 0);
    return { name: `${name}, ${entries} entries`, command, before, most: 2 * Math.ceil(entries / ENTRIES || 1) };
  });
  const against = packages[0].name;
  await race(
    packages.map((one) => ({ ...one, against, isWeighed: true, mostMegabytes: MOST_MEGABYTES })),
    runs,
  );
}
