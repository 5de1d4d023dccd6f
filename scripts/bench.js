// Times ruleseal beside other tools: whole processes, in turns.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { benchCommands } from './bench/commands.js';
import { benchFix } from './bench/fix.js';
import { benchPackages } from './bench/packages.js';
import { benchPatterns } from './bench/patterns.js';
import { benchPeer, benchSince, PEERS } from './bench/peers.js';
import { benchShape } from './bench/shapes.js';
import { benchUpgrade } from './bench/upgrade.js';

const USAGE = `Usage: npm run bench -- commands <code> <--source <source> | --upgrade <new> [--upgrade-from <old>]> [--runs 5]
       npm run bench -- fix <code> <the same flags> --peer <another tool's command> [--extension .java] [--runs 5]
       npm run bench -- packages <project with rxjs and other packages installed> [--runs 5]
       npm run bench -- <tree> <patterns> [--rg <file>] [--naive-runs 1] [--extension .java] [--runs 5]
       npm run bench -- <eslint|ruff|javac> <source> <code> [--runs 5]
       npm run bench -- since <source> <code> [--extension .java] [--runs 5]
       npm run bench -- shape <rule: JSON with symbols and shapes> <code> [--extension .java] [--runs 5]
       npm run bench -- upgrade <code> <its copy beside the new version> --upgrade <name@range> [--runs 5]
<patterns> is a JSON array of {id, pattern}. --rg names the same patterns in ripgrep's syntax, one to a line;
for rules-N.json, a ripgrep-N.txt beside it is used. That needs ripgrep 14 or later on the PATH.`;

const text = (value) => ({ type: 'string', ...(value && { default: value }) });
const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    upgrade: { type: 'string', multiple: true },
    'upgrade-from': { type: 'string', multiple: true },
    source: { type: 'string', multiple: true },
    rg: text(),
    peer: text(),
    runs: text('5'),
    'naive-runs': text('1'),
    extension: text('.java'),
  },
});
const fromCaller = (path) => resolve(process.env.INIT_CWD ?? '.', path);
const options = {
  rg: values.rg && fromCaller(values.rg),
  runs: Number(values.runs),
  naiveRuns: Number(values['naive-runs']),
  extension: values.extension,
  upgrade: values.upgrade,
  peer: values.peer,
  flags: ['source', 'upgrade', 'upgrade-from'].flatMap((name) =>
    (values[name] ?? []).flatMap((one) => [`--${name}`, existsSync(fromCaller(one)) ? fromCaller(one) : one]),
  ),
};
const paths = positionals.slice(-2).map(fromCaller);
const kind = positionals.length === 3 ? positionals[0] : undefined;
const kindOfOne = positionals.length === 2 ? positionals[0] : undefined;

if (kindOfOne === 'commands') await benchCommands(paths[1], options);
else if (kindOfOne === 'fix') await benchFix(paths[1], options);
else if (kindOfOne === 'packages') await benchPackages(paths[1], options);
else if (positionals.length === 2) await benchPatterns(...paths, options);
else if (kind === 'since') await benchSince(...paths, options);
else if (kind === 'shape') benchShape(...paths, options);
else if (kind === 'upgrade' && options.upgrade) await benchUpgrade(...paths, options);
else if (Object.hasOwn(PEERS, kind)) await benchPeer(kind, ...paths, options);
else {
  console.error(USAGE);
  process.exitCode = 2;
}
