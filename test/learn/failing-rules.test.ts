import { utimesSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { commitAll, git } from '../support/git.js';
import { HARNESS, hookFor, pnpmSessions, proposalFor, relating, School } from '../support/teacher.js';
import { jsonLines, Session } from '../support/transcripts.js';

const RULE = '- Use pnpm, not npm.\n';
const REWORDED = '- Install with `pnpm add`: npm writes a second lockfile.';

function school(files) {
  const folder = new School(files);
  folder.model.compare = relating('exact', 'pnpm');
  folder.model.propose = (input) => ({ proposals: [proposalFor(input, { patch: REWORDED })] });
  return folder;
}

/** The files stay new, as in a fresh clone. */
function commitLongAgo(folder) {
  commitAll(folder);
  git(folder, 'commit', '--amend', '--no-edit', '--date=2019-05-01T00:00:00Z');
}

test("a person's rule that is corrected again is reworded where it stands, and never in the same words", async () => {
  const folder = school({ 'CLAUDE.md': RULE });
  commitLongAgo(folder);
  const stubborn = folder.teach(...pnpmSessions()).copy();
  const [{ id, recurrences, proposals }] = (await folder.corrections()).lessons;
  expect([recurrences, proposals]).toMatchObject([3, [{ replaces: RULE.trim() }]]);
  await folder.apply(id, '--yes');
  expect(folder.read('CLAUDE.md').split('\n')[1]).toBe(REWORDED);

  stubborn.model = {
    ...folder.model,
    propose: (input) => ({ proposals: [proposalFor(input, { patch: '* use pnpm; not npm' })] }),
  };
  const { waiting } = await stubborn.teach(...pnpmSessions()).corrections();
  expect(waiting.tasks[0].refused).toEqual([expect.stringContaining('stands there already')]);
});

test('a failing rule is shown with the days of its corrections, and its confidence is explained', async () => {
  const folder = school({ 'CLAUDE.md': RULE });
  commitLongAgo(folder);
  const times = [3, 2, 2].map((days) => Date.now() - days * 86_400_000 - (Date.now() % 86_400_000) + 3_600_000);
  folder.teach(...times.map((at, number) => new Session(`s${number}`, { at }).bash('npm ci').refuse('no, use pnpm')));
  const days = times.slice(0, 2).map((at) => new Date(at).toISOString().slice(0, 10));
  expect((await folder.corrections()).lessons).toMatchObject([{ recurrences: 3, recurred_on: days }]);
  const { stdout } = await folder.cli('learn', 'list', '--data-dir', 'data');
  expect(stdout).toContain(`Corrected again on ${days.join(', ')}\n`);
  expect(stdout).toMatch(/confidence 0\.\d\d[\s\S]*\nConfidence, from 0 to 1, is/);
});

test('a rule that was written after the corrections is not failing, and one without git is as old as its file', async () => {
  const [late, old] = [1, 2].map(() => school({ 'CLAUDE.md': RULE }).teach(...pnpmSessions()));
  commitAll(late);
  expect((await late.corrections()).lessons).toMatchObject([{ state: 'covered', recurrences: 0, proposals: [] }]);
  utimesSync(old.path('CLAUDE.md'), 1e9, 1e9);
  old.model.propose = (input) => ({ proposals: [hookFor(input)] });
  const [{ id }] = (await old.corrections()).lessons;
  await old.apply(id, '--yes');
  expect(old.has(`.claude/ruleseal/${id}`)).toBe(true);
});

test('one correction is enough for a rule that was learned on another clone', async () => {
  const id = 'lsn_0123456789ab';
  const folder = school({ 'CLAUDE.md': `<!-- ruleseal:${id} -->\n${RULE}<!-- /ruleseal:${id} -->\n` });
  commitLongAgo(folder);
  expect((await folder.teach(pnpmSessions()[0]).corrections()).lessons).toMatchObject([{ id, recurrences: 1 }]);
  await folder.apply(id, '--yes');
  expect(folder.read('CLAUDE.md')).toBe(`<!-- ruleseal:${id} -->\n${REWORDED}\n<!-- /ruleseal:${id} -->\n`);
});

test('reflect offers other words for a rule of its own that is corrected again', async () => {
  const folder = school({}).teach(pnpmSessions()[0]);
  await folder.learn('reflect', 'logs/s0.jsonl', '--auto');
  folder.teach(new Session('later', { at: Date.now() + 5000 }).user('pnpm, once more'));
  const { lessons } = await folder.learn('reflect', 'logs/later.jsonl');
  expect(lessons).toMatchObject([{ recurrences: 1, proposals: [{ patch: REWORDED }] }]);
});

test.each([
  ['.claude/agents/helper.md', '# App\n', 'proposed'],
  ['.claude/skills/deps/SKILL.md', '# App\n', 'proposed'],
  ['.cursor/rules/deps.mdc', '# App\n', 'proposed'],
  ['AGENTS.md', '# App\n', 'proposed'],
  ['AGENTS.md', '@AGENTS.md\n', 'covered'],
  ['.claude/rules/deps.md', '# App\n', 'covered'],
])('for Claude Code, a rule in %s beside a CLAUDE.md of %j leaves the lesson %s', async (file, claude, state) => {
  const folder = school({ 'CLAUDE.md': claude, [file]: RULE }).teach(...pnpmSessions());
  expect((await folder.corrections()).lessons).toMatchObject([{ state }]);
});

test('a correction of Codex is not covered by CLAUDE.md, and goes to AGENTS.md', async () => {
  const folder = school({ 'CLAUDE.md': RULE });
  const timestamp = new Date().toISOString();
  const records = [
    { timestamp, type: 'session_meta', payload: { id: 'one', cwd: folder.root } },
    { timestamp, type: 'event_msg', payload: { type: 'user_message', message: 'no, pnpm' } },
  ];
  folder.write('logs/rollout.jsonl', jsonLines(records));
  const { lessons } = await folder.corrections('--min-sessions', '1');
  expect(lessons).toMatchObject([{ state: 'proposed', proposals: [{ file: 'AGENTS.md' }] }]);
});

test('a line of the index is reworded by itself, and keeps its number', async () => {
  const folder = school({ 'AGENTS.md': '001|brief|Be brief.\n002|deps|Use pnpm.\n003|kind|Be kind.\n' });
  commitLongAgo(folder);
  await folder.apply((await folder.teach(...pnpmSessions()).corrections()).lessons[0].id, '--yes');
  expect(folder.read('AGENTS.md').match(/^\d.*/gm)).toEqual([
    '001|brief|Be brief.',
    `002|deps|${REWORDED.slice(2)}`,
    '003|kind|Be kind.',
  ]);
});

test('a lesson with too few sessions is compared with nothing', async () => {
  const folder = new School({ 'CLAUDE.md': '- Be brief.\n' }).teach(
    ...pnpmSessions(),
    new Session('t').user('no, tabs'),
  );
  await folder.corrections();
  expect(folder.inputsOf('compare').map(({ new_rules }) => new_rules)).toEqual([
    [{ number: 1, rule: 'Use pnpm, not npm.' }],
  ]);
});

test('the cap holds for tasks of all kinds over all rounds, and the next run goes on from there', async () => {
  const rules = Array.from({ length: 600 }, (_, number) => `- Shelf ${number} is full.\n`).join('');
  const folder = new School({ 'CLAUDE.md': rules }).teach(...pnpmSessions());
  const run = () => folder.corrections('--max-sub-agents', '4');
  expect([(await run()).codes, folder.tasks.length]).toEqual([['TOO_MANY_TASKS'], 4]);
  expect([(await run()).lessons, folder.tasks.length]).toMatchObject([[{ state: 'proposed' }], 7]);
});

test.each([{}, { '.claude-harness/memory/.okf-migrated': '' }])(
  'a failing rule of the harness is reworded in its files (%j)',
  async (files) => {
    const folder = school({ ...HARNESS, ...files }).teach(pnpmSessions()[0]);
    const [{ id }] = (await folder.learn('reflect', 'logs/s0.jsonl', '--auto')).lessons;
    const written = () =>
      Object.keys(folder.snapshot('.claude-harness'))
        .map((name) => folder.read(name))
        .join();
    await folder
      .teach(new Session('later', { at: Date.now() + 5000 }).user('pnpm, once more'))
      .learn('reflect', 'logs/later.jsonl');
    expect((await folder.cli('learn', 'apply', id, '--yes')).codes).toEqual([]);
    expect(written()).toContain('second lockfile');
    await folder.cli('learn', 'apply', id, '--undo', '--yes');
    expect([written().includes('second lockfile'), written().includes('Use pnpm, not npm.')]).toEqual([false, true]);
  },
);

test('in a shallow clone, a rule may be older than the first commit that is there', async () => {
  const origin = new School({ 'CLAUDE.md': RULE });
  commitAll(origin);
  commitAll(origin);
  const folder = school({});
  git(folder, 'clone', '--depth=1', pathToFileURL(origin.root).href, '.');
  expect((await folder.teach(...pnpmSessions()).corrections()).lessons).toMatchObject([{ recurrences: 3 }]);
});
