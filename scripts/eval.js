// From a source to the findings of `check`, compared line by line with a tool that we did not write.
// Exits 1 under 95% found, or over 2% extra.
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { check, run } from '../dist/index.js';
import { linesOnDisk } from '../dist/scan/code-text.js';
import { ORACLES } from './oracles.js';
import { findBreaks } from './upgrade-oracle.js';
import { findJavaBreaks } from './upgrade-oracle-java.js';
import { findPythonBreaks, isSeenByPython } from './upgrade-oracle-python.js';

const USAGE = `Usage: npm run eval -- <tsc|ruff|javac> <source> <code base>
       npm run eval -- upgrade <code base> <its copy beside the new version> --upgrade <name@range>
       npm run eval -- upgrade <Java code base> --upgrade <jar|jdk@N> --upgrade-from <jar|jdk@N>
       npm run eval -- upgrade <Python code base> --upgrade <package's folder> --upgrade-from <package's folder>`;

const options = { upgrade: { type: 'string', multiple: true }, 'upgrade-from': { type: 'string', multiple: true } };
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [oracle, ...paths] = positionals;
const isUpgrade = oracle === 'upgrade';
const namesBoth = isUpgrade && paths.length === 1 && values['upgrade-from'] !== undefined;
const isJava = (value) => /\.jar$|^jdk@/.test(value);
if (!(isUpgrade ? values.upgrade : Object.hasOwn(ORACLES, oracle)) || (paths.length !== 2 && !namesBoth)) {
  console.error(USAGE);
  process.exit(2);
}
const [first, second] = paths.map((path) => realpathSync(resolve(process.env.INIT_CWD ?? '.', path)));
const [upgrade, upgradeFrom] = [values.upgrade, values['upgrade-from']].map((side) =>
  side?.map((one) => (namesBoth && !one.startsWith('jdk@') ? resolve(process.env.INIT_CWD ?? '.', one) : one)),
);
const code = isUpgrade ? first : second;
const cwd = mkdtempSync(join(tmpdir(), 'ruleseal-eval-'));
process.on('exit', () => rmSync(cwd, { recursive: true }));
mkdirSync(join(cwd, 'empty'));

/** Tools disagree on whether an import is a use, so imports count on neither side. */
function isImport(place) {
  const [, file, line] = /^(.*):(\d+)$/.exec(place);
  const upToIt = linesOnDisk(join(code, file))
    .slice(Math.max(0, line - 200), line)
    .join('\n');
  return /(?:^|\n)\s*(?:(?:import|from)\s.*|export\s+(?:type\s+)?\{.*|(?:(?:import|export)\s[\w\s,]*\{|from\s.*\()[^})]*\n.*)$/.test(
    upToIt,
  );
}

async function sealAndCheck(workspace, artifactsDir) {
  const sealed = await run({
    cwd,
    ...(isUpgrade ? { upgrade, upgradeFrom } : { sources: [first] }),
    workspace,
    artifactsDir,
    onReject: 'withhold',
  });
  if (!sealed.ok) throw new Error(`the run on ${workspace} did not seal`);
  const manifest = join(cwd, artifactsDir, '01-breaking-changes-manifest.json');
  const started = performance.now();
  const result = await check({ dir: code, manifest });
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  const { rules, withheld_rules } = JSON.parse(readFileSync(manifest, 'utf8'));
  return { ...result, seconds, all: [...rules, ...withheld_rules] };
}

const linesOf = (places) => new Set(places.filter((place) => !isImport(place)));
const placesOf = (findings) => linesOf(findings.map(({ file, line }) => `${file}:${line}`));

/** `claimed` are the findings that the oracle can show to be wrong. */
function report(sealedOn, truth, { findings, possible, seconds, files_scanned, all }, claimed = findings) {
  const reported = placesOf(findings);
  const missed = [...truth].filter((place) => !reported.has(place));
  const extra = [...placesOf(claimed)].filter((place) => !truth.has(place));
  for (const place of missed) console.log(`missed ${place}`);
  for (const place of extra) console.log(`extra ${place}`);
  const score = `${truth.size - missed.length} of ${truth.size} true lines found, ${extra.length} extra, ${possible.length} possible`;
  console.log(`Sealed on ${sealedOn}: ${score}; ${all.length} rules, ${files_scanned} files, check took ${seconds} s`);
  if (truth.size === 0 || missed.length > 0.05 * truth.size || extra.length > 0.02 * reported.size)
    process.exitCode = 1;
}

const own = await sealAndCheck(code, 'own');
if (isUpgrade) {
  const findBetween = upgrade.some(isJava) ? findJavaBreaks : findPythonBreaks;
  const { lines, broken } = namesBoth ? findBetween(code, upgradeFrom, upgrade) : findBreaks(code, second);
  const removals = new Set(
    own.all.filter((rule) => rule.severity === 'HIGH' && isSeenByPython(rule)).map(({ id }) => id),
  );
  const isClaimed = ({ file, rule_id }) =>
    removals.has(rule_id) && /\.(?:tsx?|java|py)$/.test(file) && !broken.has(file);
  // A line that breaks is not found by calling it deprecated.
  const deprecations = new Set(own.all.filter(({ category }) => category === 'DEPRECATION').map(({ id }) => id));
  const findings = own.findings.filter(({ rule_id }) => !deprecations.has(rule_id));
  report('the code', linesOf(lines), { ...own, findings }, own.findings.filter(isClaimed));
} else {
  const other = await sealAndCheck('empty', 'other');
  const truth = linesOf(ORACLES[oracle](code, first, other.all));
  report('the code', truth, own);
  report('no code', truth, other);
}
