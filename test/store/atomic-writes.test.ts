import { chmodSync, lstatSync, renameSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Folder } from '../support/folder.js';
import { commitAll } from '../support/git.js';
import { CONFIG, done, Project, TEXT } from '../support/project.js';

const WRITERS = [
  ['a baseline', 'baseline.json', ['check', 'code', '--write-baseline', 'baseline.json'], '"baseline"'],
  ['a report', 'artifacts/report.html', ['report'], 'SPIN'],
  ['an export', 'rules.yaml', ['export', '--to', 'semgrep', '--output', 'rules.yaml'], 'SPIN'],
  [
    "a run's config",
    CONFIG,
    ['override', 'SPIN', '--run-config', CONFIG, '--reason', 'Reviewed.', '--approved-by', 'lead'],
    'Reviewed.',
  ],
];

describe.skipIf(process.platform === 'win32')('a write', () => {
  async function sealedWith(name) {
    const project = await Project.sealed();
    if (!project.has(name)) project.write(name, '');
    return project;
  }

  test.each(WRITERS)('keeps the mode of %s', async (_, name, command, words) => {
    const project = await sealedWith(name);
    chmodSync(project.path(name), 0o660);
    await done(project.cli(...command));
    expect(project.read(name)).toContain(words);
    expect(statSync(project.path(name)).mode & 0o777).toBe(0o660);
  });

  test.each(WRITERS)('goes through a link to %s', async (_, name, command, words) => {
    const project = await sealedWith(name);
    renameSync(project.path(name), project.path('real'));
    symlinkSync(project.path('real'), project.path(name));
    commitAll(project);
    await done(project.cli(...command));
    expect(project.read('real')).toContain(words);
    expect(lstatSync(project.path(name)).isSymbolicLink()).toBe(true);
  });

  test("follows the user's own link out of a repository, but not one that is committed", async () => {
    const [project, outside] = [await Project.sealed(), new Folder()];
    commitAll(project);
    symlinkSync(outside.path('page'), project.path('artifacts/report.html'));
    await done(project.cli('report'));
    outside.remove('page');
    commitAll(project);
    await project.refuses(() => project.cli('report'), 'OUTPUT_REFUSED');
    expect(outside.snapshot()).toEqual({});
  });

  test.each([
    ['out of an unpacked archive', (_, outside) => outside.path('profile'), () => {}],
    ['out of a clone', (_, outside) => outside.path('profile'), commitAll],
    [
      'to an ignored file of a clone',
      () => '../.env',
      (project) => [project.write('.gitignore', '.env'), project.write('.env', 'mine'), commitAll(project)],
    ],
    ["into a clone's .git", () => '../.git/hooks/pre-commit', commitAll],
  ])("of a run's file follows no link %s", async (_, targetIn, prepare) => {
    const [project, outside] = [Project.create(), new Folder({ profile: 'mine' })];
    symlinkSync(targetIn(project, outside), project.path(TEXT));
    prepare(project);
    await project.refuses(() => project.fetch(), 'OUTPUT_REFUSED');
    expect(outside.read('profile')).toBe('mine');
  });
});
