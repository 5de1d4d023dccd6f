// What action.yml runs. Its inputs come through the environment, so that no shell ever reads them.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { listManifests } from '../dist/check/manifest-paths.js';
import { runCli } from '../dist/cli/program.js';
import { DEFAULT_ARTIFACTS, FILES } from '../dist/core/artifact-names.js';
import { isFolder } from '../dist/store/paths.js';

const input = (name) => process.env[`RULESEAL_${name}`] ?? '';
const flag = (name, value) => (value ? [`--${name}=${value}`] : []);
const linesOf = (name) =>
  input(name)
    .split('\n')
    .flatMap((line) => line.trim() || []);
const key = flag('public-key', input('PUBLIC_KEY'));
const print = (text) => void process.stdout.write(text);

/** Ends the action unless the exit code is one of `allowed`. The runner obeys nothing that is printed meanwhile. */
async function ruleseal(args, allowed = [0]) {
  const token = randomUUID();
  let stdout = '';
  print(`ruleseal ${args[0]}\n::stop-commands::${token}\n`);
  const exit = await runCli(args, { out: (text) => (stdout += text), err: print });
  if (!allowed.includes(exit)) print(stdout);
  print(`::${token}::\n`);
  if (!allowed.includes(exit))
    throw Object.assign(new Error(`ruleseal ${args[0]} failed. Its log says why.`), { exitCode: exit });
  return { exit, stdout };
}

async function verifyAndReport(folder) {
  const inRun = (name) => join(folder, name);
  const config = flag('run-config', inRun(FILES.config));
  // The writer mends an edited manifest, so what was committed is verified before it gets the chance.
  await ruleseal(['verify', ...config, '--skip-workspace', ...key]);
  const { run_id, source_version, target_version } = JSON.parse(readFileSync(inRun(FILES.manifest), 'utf8'));
  if (existsSync(inRun(FILES.extractedRules))) {
    await ruleseal([
      'write-manifest',
      ...flag('input', inRun(FILES.extractedRules)),
      ...flag('artifacts-dir', folder),
      ...flag('run-id', run_id),
      ...flag('source-version', source_version),
      ...flag('target-version', target_version),
      ...flag('precision-report', existsSync(inRun(FILES.report)) && inRun(FILES.report)),
    ]);
    await ruleseal(['verify', ...config, '--skip-workspace', ...key]);
  }
  const summary = await ruleseal(['report', ...config, '--format=markdown']);
  if (process.env.GITHUB_STEP_SUMMARY) appendFileSync(process.env.GITHUB_STEP_SUMMARY, summary.stdout);
}

async function act() {
  const manifests = linesOf('MANIFEST');
  const runs = linesOf('ARTIFACTS_DIR');
  if (runs.length + manifests.length === 0) runs.push(DEFAULT_ARTIFACTS);
  const foldersOf = (paths) => paths.flatMap((manifest) => listManifests({ manifest }).map(dirname));
  // A manifest that travels with its seal alone has no run to verify. `check` checks that seal.
  const besideManifests = foldersOf(manifests).filter((folder) => existsSync(join(folder, FILES.config)));
  const inRuns = runs.flatMap((run) => (isFolder(run) ? foldersOf([run]) : run));
  for (const folder of new Set([...inRuns, ...besideManifests])) await verifyAndReport(folder);

  const switchOn = (name, value) => (value === 'true' ? [`--${name}`] : []);
  const flags = [
    ...[...runs, ...manifests].flatMap((path) => flag('manifest', path)),
    ...flag('baseline', input('BASELINE')),
    ...flag('fail-on', input('FAIL_ON')),
    ...flag('since', input('SINCE')),
    ...flag('sarif-file', input('SARIF_FILE')),
    ...switchOn('include-vendored', input('INCLUDE_VENDORED')),
    ...switchOn('patterns-only', input('PATTERNS_ONLY')),
    ...switchOn('trial', input('TRIAL')),
  ];
  const { exit, stdout } = await ruleseal(['check', ...flags, ...key, '--format=github', '--', input('PATH')], [0, 1]);
  const end = randomUUID();
  if (process.env.GITHUB_OUTPUT)
    appendFileSync(process.env.GITHUB_OUTPUT, `sarif-file<<${end}\n${input('SARIF_FILE')}\n${end}\n`);
  print(stdout);
  return exit;
}

process.exitCode = await act().catch((error) => {
  print(`::error title=ruleseal::${error.message.replace(/[%\r\n]/g, encodeURIComponent)}\n`);
  return error.exitCode ?? 3;
});
