import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProgram } from '../../scripts/browser.js';
import { codeBlocksOf } from '../support/docs.js';
import { Folder, MAIN, ROOT } from '../support/folder.js';
import { commitAll, git } from '../support/git.js';
import { done, MANIFEST, Project, SEAL, TMP } from '../support/project.js';
import { testWith } from '../support/tools.js';

const ACTION = readFileSync(join(ROOT, 'action.yml'), 'utf8');
const WORKFLOWS = codeBlocksOf('docs/ci.md', 'yaml');

/** Runs the action's last step as a runner would. Its first step is the build, which has been done. */
function act(project, given = {}) {
  const { inputs, runs } = parse(ACTION);
  const { env, run } = runs.steps.at(-1);
  const filled = Object.entries(env).map(([name, expression]) => {
    const [, input] = /inputs\.([\w-]+)/.exec(expression);
    return [name, given[input] ?? inputs[input].default];
  });
  const runner = {
    GITHUB_ACTION_PATH: ROOT,
    GITHUB_OUTPUT: project.path('output'),
    GITHUB_STEP_SUMMARY: project.path('summary'),
  };
  return project.spawn('bash', ['-ec', run], { ...Object.fromEntries(filled), ...runner });
}

async function committed() {
  const project = await Project.sealed();
  commitAll(project);
  const clone = project.copy();
  git(clone, 'checkout', '-b', 'work');
  git(clone, 'update-ref', 'refs/remotes/origin/main', 'main');
  return clone;
}

const mend = (project) => project.write('code/spin.js', project.read('code/spin.js').replace('spin(0)', 'rotate(0)'));

test('the action stays green for a change that mends a finding, and annotates one that adds a call', async () => {
  const project = await committed();
  mend(project);
  expect((await done(act(project, { since: 'main' }))).stdout.match(/^ruleseal check$/gm)).toHaveLength(1);
  expect(git(project, 'status', '--short', 'artifacts')).toBe('');
  expect(project.json('ruleseal.sarif').runs[0].results).toHaveLength(39);
  expect(project.json('ruleseal.sarif').runs[0].tool.driver.rules[0].properties.precision).toBe('high');
  expect(project.read('summary')).toContain('**Sealed.**');
  expect(project.read('output')).toMatch(/^sarif-file<<.*\nruleseal\.sarif\n/);

  project.write('code/new.js', 'widget.spin();\n');
  const { stdout } = await done(act(project, { since: 'main', path: 'code' }), 1);
  expect(stdout.match(/^::error file=[^,]*/gm)).toEqual(['::error file=code/new.js']);
  await done(act(project, { since: 'main', 'fail-on': 'blocker' }));
  await done(act(project, { since: '$(touch pwned)' }), 2);
  expect(project.has('pwned')).toBe(false);
});

test('the action applies every run and manifest that it is given, and fails for a folder without one', async () => {
  const project = await committed();
  for (const file of [MANIFEST, SEAL]) project.write(file.replace('artifacts', 'shared/copy'), project.read(file));
  const resultsOf = async (inputs) => {
    await done(act(project, inputs), 1);
    return project.json('ruleseal.sarif').runs[0].results.length;
  };
  expect(await resultsOf({ manifest: 'shared' })).toBe(40);
  expect(await resultsOf({ manifest: 'shared', 'artifacts-dir': 'artifacts' })).toBe(80);
  expect(await resultsOf({ manifest: `shared\r\n${MANIFEST}\n` })).toBe(80);
  await done(act(project, { 'artifacts-dir': 'artifacts\ncode', 'fail-on': 'never' }), 3);
});

test.each([
  ['manifest', (project) => project.edit(MANIFEST, (manifest) => manifest.rules.pop())],
  ['rules file', (project) => project.edit(TMP, (rules) => Object.assign(rules[0], { severity: 'INFO' }))],
])('the action fails when the %s was edited after sealing', async (_, edit) => {
  const project = await committed();
  edit(project);
  expect((await done(act(project, { 'fail-on': 'never' }), 1)).stdout).toContain(
    '::error title=ruleseal::ruleseal verify failed',
  );
  expect(project.has('ruleseal.sarif')).toBe(false);
});

test('--sarif-file writes the log of --format sarif beside another format, and over no file of the user', async () => {
  const project = await committed();
  const { stdout } = await done(project.cli('check', '--sarif-file', 'logs/a.sarif'), 1);
  expect(stdout).toContain('code/spin.js:2:7: HIGH SPIN');
  expect(project.read('logs/a.sarif')).toBe((await done(project.cli('check', '--format', 'sarif'), 1)).stdout);
  expect((await done(project.cli('check', '--sarif-file', 'code/spin.js'), 2)).stderr).toContain('OUTPUT_REFUSED');
});

test('the documented workflow without the action stays green for a mend, and fails for a new call', async () => {
  const steps = WORKFLOWS.flatMap((text) => Object.values(parse(text).jobs).flatMap((job) => job.steps));
  const commands = steps.flatMap(({ run }) => (run?.includes('npx ruleseal') ? run : []));
  expect(commands.join('\n')).toMatch(/write-manifest.*--precision-report.*verify.*--skip-workspace.*--sarif-file/s);
  const project = await committed();
  const script = `npx() { shift; "$NODE" "$MAIN" "$@"; }\n${commands.join('\n')}`;
  const workflow = () => project.spawn('bash', ['-ec', script], { NODE: process.execPath, MAIN, BASE: 'origin/main' });
  mend(project);
  await done(workflow());
  project.write('code/new.js', 'widget.spin();\n');
  expect((await done(workflow(), 1)).stdout).toContain('::error file=code/new.js');
});

testWith('actionlint', findProgram('actionlint'))(
  'actionlint accepts the documented workflows and the action',
  async () => {
    const files = WORKFLOWS.map((text, index) => [`.github/workflows/${index}.yml`, text]);
    expect(files.length).toBeGreaterThan(1);
    const folder = new Folder({ ...Object.fromEntries(files), 'node_modules/ruleseal/action.yml': ACTION });
    commitAll(folder);
    await done(folder.spawn('actionlint', []));
    folder.write(files[0][0], files[0][1].replace('since:', 'until:'));
    expect((await done(folder.spawn('actionlint', []), 1)).stdout).toContain('input "until" is not defined');
  },
);
