import { chmodSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sha256 } from '../../src/core/hash.js';
import { Folder } from '../support/folder.js';
import { commitAll, git } from '../support/git.js';
import { pnpmSessions, proposalFor, relating, School, TEACHER } from '../support/teacher.js';
import { HOUR, Session } from '../support/transcripts.js';

const CORRECTIONS = 'data/analysis/corrections.json';
const GUIDE = '# Shop\n\n- Keep functions short.\n';
const school = (files = {}) => new School({ 'CLAUDE.md': GUIDE, ...files }).teach(...pnpmSessions());
const later = (words) => new Session('later', { at: Date.now() + HOUR }).reply('I ran npm.').user(words);

test('a correction from three sessions is proposed, approved, written once and undone', async () => {
  const folder = school({ '.gitignore': 'data\n' });
  commitAll(folder);
  const { exit, lessons, comparison } = await folder.corrections('--request-id', 'r1');
  expect({ exit, comparison }).toEqual({ exit: 0, comparison: { existing_rules: 1, files: 1, compared: 1 } });
  const [{ id, evidence }] = lessons;
  expect(lessons).toMatchObject([{ state: 'proposed', sessions: 3, confidence: 0.54, topic: 'Daily Tooling' }]);
  for (const { source_hash, quote } of evidence) {
    expect(folder.hash(`data/learn/evidence/${source_hash}.txt`)).toBe(source_hash);
    expect(folder.read(`data/learn/evidence/${source_hash}.txt`)).toContain(quote);
  }
  const { corrections, patterns } = folder.json(CORRECTIONS);
  expect(patterns).toMatchObject([
    {
      id: 'pat_d41ad0cbc919',
      occurrenceCount: 3,
      alreadyEncoded: false,
      scope: { kind: 'project' },
      proposedUpgrades: [{ applied: false }],
    },
  ]);
  expect(
    patterns[0].proposedUpgrades[0].rationale
      .match(/cor_\w+/g)
      .filter((cited) => corrections.some((one) => one.id === cited)),
  ).toHaveLength(2);
  const status = folder.json('data/analysis/correction-status-r1.json');
  expect(status).toMatchObject({ requestId: 'r1', status: 'complete', patternCount: 1, alreadyEncodedCount: 0 });
  expect(status.log.join()).toMatch(
    /starting.*classifying.*ingesting-configs.*clustering.*proposing.*tagging-topics.*writing/,
  );
  expect(Object.keys(folder.snapshot('data')).filter((name) => /\/_|AWAITING/.test(name))).toEqual([]);

  const unapproved = await folder.apply(id);
  expect(unapproved).toMatchObject({ exit: 1, stdout: expect.stringContaining('\n+- Use pnpm, not npm.\n') });
  expect(git(folder, 'status', '--porcelain')).toBe('');
  expect((await folder.apply('pat_d41ad0cbc919', '--yes')).exit).toBe(0);
  const written = folder.read('CLAUDE.md');
  expect(written).toBe(
    `${GUIDE}\n<!-- ruleseal:begin -->\n## Learned rules\n\n<!-- ruleseal:${id} -->\n- Use pnpm, not npm.\n<!-- /ruleseal:${id} -->\n<!-- ruleseal:end -->\n`,
  );
  expect(folder.json(CORRECTIONS).patterns[0]).toMatchObject({
    alreadyEncoded: true,
    proposedUpgrades: [{ applied: true }],
  });
  expect((await folder.apply(id, '--yes')).stdout).toBe('There is nothing to change.\n');
  expect(folder.read('CLAUDE.md')).toBe(written);
  await folder.apply(id, '--undo', '--yes');
  expect(git(folder, 'status', '--porcelain')).toBe('');
  expect((await folder.corrections()).lessons).toMatchObject([{ state: 'proposed', applied: [] }]);
});

test('a rerun asks nothing and changes nothing, and other words from the model give the same lesson', async () => {
  const folder = school();
  const first = await folder.corrections();
  const stored = () => Object.entries(folder.snapshot('data')).filter(([name]) => !name.includes('status'));
  const [before, asked] = [stored(), folder.tasks.length];
  await folder.corrections();
  expect([stored(), folder.tasks.length]).toEqual([before, asked]);

  folder.model.classify = (input) => ({
    messages: TEACHER.classify(input).messages.map((one) => ({ ...one, rule: one.rule && 'Install with pnpm.' })),
  });
  const again = await folder.corrections('--reclassify');
  expect(folder.inputsOf('classify')).toHaveLength(2);
  expect(again.lessons).toEqual(first.lessons);
  folder.remove('data');
  expect((await folder.corrections()).lessons).toMatchObject([{ id: first.lessons[0].id, rule: 'Install with pnpm.' }]);
});

test('reclassifying withdraws what is no correction after all, and 0.6 is the least that is kept', async () => {
  const folder = school();
  await folder.corrections();
  folder.model.classify = (input) => ({
    messages: TEACHER.classify(input).messages.map((one, index) => ({ ...one, confidence: index === 0 ? 0.59 : 0.6 })),
  });
  expect((await folder.corrections('--reclassify')).lessons).toMatchObject([
    { state: 'gathering', sessions: 2, proposals: [] },
  ]);
  expect(folder.json(CORRECTIONS).patterns).toEqual([]);
});

test('forks are one session, and sessions add up over runs after their transcripts have expired', async () => {
  const [first, second, third] = pnpmSessions();
  const folder = new School().teach(first, first.fork('f1').user('again: pnpm'), first.fork('f2'));
  expect((await folder.corrections()).lessons).toMatchObject([{ state: 'gathering', sessions: 1 }]);
  expect((await folder.apply(folder.json('data/learn/lessons.json').lessons[0].id, '--yes')).codes).toEqual([
    'LESSON_NOT_PROPOSED',
  ]);
  folder.remove('logs');
  expect((await folder.teach(second, third).corrections()).lessons).toMatchObject([{ state: 'proposed', sessions: 3 }]);
});

test('a duplicate in other words is skipped, until the rule that covers it is gone', async () => {
  const folder = school({ 'home/rules/tools.md': '# Tools\n\nInstall packages with the performant one.\n' });
  folder.model.compare = relating('exact', 'performant');
  const { lessons } = await folder.corrections('--config-root', 'home');
  expect(lessons).toMatchObject([
    { state: 'covered', proposals: [], related: { file: '<config-root>/rules/tools.md', line: 3 } },
  ]);
  expect(folder.json(CORRECTIONS).patterns).toMatchObject([{ alreadyEncoded: true, proposedUpgrades: [] }]);
  expect((await folder.apply(lessons[0].id, '--yes')).codes).toEqual(['LESSON_NOT_PROPOSED']);
  folder.remove('home/rules');
  expect((await folder.corrections('--config-root', 'home')).lessons[0].state).toBe('proposed');
});

test('a contradiction in nearly the same words is routed out with its rule, and cannot be applied', async () => {
  const folder = school({ 'AGENTS.md': '- Use npm, not pnpm.\n' });
  folder.model.compare = relating('contradicts', 'Use npm');
  const { lessons } = await folder.corrections();
  expect(folder.json(CORRECTIONS)).toMatchObject({
    patterns: [],
    routedOut: [{ contradicts: { file: 'AGENTS.md', line: 1, text: '- Use npm, not pnpm.' } }],
  });
  expect(folder.inputsOf('propose')).toEqual([]);
  expect((await folder.apply(lessons[0].id, '--yes')).stderr).toContain('contradicts AGENTS.md:1');
  expect((await folder.cli('learn', 'list', '--data-dir', 'data')).stdout).toContain(
    'Contradicts AGENTS.md:1: - Use npm, not pnpm.',
  );
});

test('a partial match updates that rule where it stands, in a file with CRLF, a BOM and its own mode', async () => {
  const original = '\uFEFF# Tools\r\n\r\n1. Install with pnpm,\r\n   as CI does.\r\n2. Test.\r\n';
  const folder = school({ 'AGENTS.md': original, 'CLAUDE.md': '@AGENTS.md\n' });
  chmodSync(folder.path('AGENTS.md'), 0o600);
  folder.model.compare = relating('partial', 'Install with', { merged: 'Always pnpm.' });
  const [{ id, proposals }] = (await folder.corrections()).lessons;
  expect(proposals).toMatchObject([{ file: 'AGENTS.md', replaces: '1. Install with pnpm,\n   as CI does.' }]);
  await folder.apply(id, '--yes', '--text', 'Use pnpm for $& and @scope/pkg.');
  expect(folder.read('AGENTS.md')).toBe(
    `\uFEFF# Tools\r\n\r\n<!-- ruleseal:${id} -->\r\n1. Use pnpm for $& and \`@scope/pkg\`.\r\n<!-- /ruleseal:${id} -->\r\n2. Test.\r\n`,
  );
  await folder.apply(id, '--undo', '--yes');
  expect([folder.read('AGENTS.md'), statSync(folder.path('AGENTS.md')).mode & 0o777]).toEqual([original, 0o600]);
  folder.write('AGENTS.md', '1. Something else.\n');
  expect((await folder.apply(id, '--yes')).codes).toEqual(['PROPOSAL_OUTDATED']);
});

test('an applied rule that recurs comes first, and is reworded in place', async () => {
  const tabs = [1, 2, 3, 4, 5].map((number) => new Session(`tabs${number}`).user('no, tabs'));
  const folder = school().teach(...tabs);
  const { id } = (await folder.corrections()).lessons[1];
  await folder.apply(id, '--yes');
  folder.teach(new Session('earlier').user('no, pnpm, as I said last week'));
  expect((await folder.corrections()).lessons[1]).toMatchObject({ id, recurrences: 0 });

  folder.teach(later('again, pnpm!'));
  folder.model.propose = (input) => ({ proposals: [proposalFor(input), proposalFor(input, { target: 'skill' })] });
  const { waiting } = await folder.corrections();
  expect(waiting.tasks[0].refused).toEqual([
    expect.stringContaining('stands there already'),
    expect.stringContaining('one of project-claude-md, settings-hook'),
    expect.stringContaining('stands there already'),
  ]);
  folder.model.propose = (input) => ({ proposals: [proposalFor(input, { patch: '- Never run npm. Run pnpm.' })] });
  folder.answer(waiting.tasks);
  expect((await folder.corrections()).lessons[0]).toMatchObject({ id, recurrences: 1 });
  expect(folder.json(CORRECTIONS).patterns.map((one) => one.recurringPostApplication)).toEqual([true, false]);
  await folder.apply(id, '--yes');
  expect(folder.read('CLAUDE.md').match(/^- .*npm.*/gm)).toEqual(['- Never run npm. Run pnpm.']);
  await folder.apply(id, '--undo', '--yes');
  expect(folder.read('CLAUDE.md').match(/^- .*npm.*/gm)).toEqual(['- Use pnpm, not npm.']);
});

test('a rule that is edited out is retired and not proposed again; one that is reworded or in another project is not', async () => {
  const folder = school({ 'other/README.md': '' });
  await folder.apply((await folder.corrections()).lessons[0].id, '--yes');
  const stateAfter = async (text, ...args) => {
    folder.write('CLAUDE.md', text);
    return (await folder.corrections(...args)).lessons[0].state;
  };
  const written = folder.read('CLAUDE.md');
  expect(await stateAfter(written.replace('Use pnpm', 'Only ever pnpm'))).toBe('applied');
  expect(await stateAfter(written.replace(/<!--.*\n/g, ''))).toBe('applied');
  expect(await stateAfter(written, '--project', 'other')).toBe('applied');
  folder.teach(later('again, pnpm!'));
  expect(await stateAfter(written.replace('- Use pnpm, not npm.\n', ''))).toBe('retired');
  expect(folder.inputsOf('propose')).toHaveLength(1);
  expect(folder.json(CORRECTIONS).patterns[0]).toMatchObject({
    recurringPostApplication: false,
    proposedUpgrades: [{ applied: false }],
  });
  folder.model.propose = () => ({ proposals: [] });
  expect(await stateAfter(written)).toBe('applied');
});

test("chat-arch's own entries are kept, and what its viewer applied can recur", async () => {
  const upgrade = {
    target: 'project-claude-md',
    targetPath: '<repo>/CLAUDE.md',
    patch: '<!-- theirs -->\n- Prefer pnpm.',
    applied: false,
    theirs: 1,
  };
  const untouched = { id: 'pat_other', canonicalRule: 'Be brief.', instanceIds: [], proposedUpgrades: [], theirs: 2 };
  const old = {
    id: 'cor_old',
    sessionId: 'old',
    excerpt: 'pnpm please',
    classification: { kind: 'tone', distilledRule: 'x', confidence: 1, actionable: true },
  };
  const folder = new School({
    'CLAUDE.md': '<!-- theirs -->\n- Prefer pnpm.\n',
    [CORRECTIONS]: {
      theirs: 3,
      corrections: [old],
      patterns: [
        untouched,
        {
          id: 'pat_theirs',
          canonicalRule: 'Prefer pnpm.',
          instanceIds: ['cor_old'],
          proposedUpgrades: [upgrade],
          theirs: 4,
        },
      ],
    },
    'data/analysis/correction-candidates.json': { corrections: [old], scanStats: { theirs: 5 } },
    'data/analysis/applied-improvements.json': {
      schemaVersion: 1,
      entries: [{ patternId: 'pat_theirs', appliedAt: Date.now() - HOUR, proposedUpgrade: upgrade }],
    },
  }).teach(later('no, pnpm'));
  folder.model.propose = (input) => ({ proposals: [proposalFor(input, { patch: '- Use pnpm, not npm.' })] });
  const [{ id }] = (await folder.corrections()).lessons;
  expect(folder.json(CORRECTIONS)).toMatchObject({
    theirs: 3,
    corrections: [old, { excerpt: 'no, pnpm' }],
    patterns: [
      {
        id: 'pat_theirs',
        theirs: 4,
        recurringPostApplication: true,
        proposedUpgrades: [{ applied: false }, { theirs: 1, applied: true }],
      },
      untouched,
    ],
  });
  expect(folder.json('data/analysis/correction-candidates.json')).toMatchObject({
    corrections: [old, { excerpt: 'no, pnpm' }],
    scanStats: { theirs: 5 },
  });
  await folder.apply(id, '--yes');
  expect(folder.read('CLAUDE.md').match(/^- .*/gm)).toEqual(['- Use pnpm, not npm.']);
});

test.each([
  ['global-claude-md', 'home/CLAUDE.md', /^<!-- ruleseal:begin/],
  [
    'skill',
    '.claude/skills/etc-pnpm/SKILL.md',
    /^---\nname: "etc-pnpm"\ndescription: "a: b c d e f g h i j k l m n o…"\n---\n/,
  ],
  ['agent', '.claude/agents/etc-pnpm.md', /^---\nname: /],
  ['command', '.claude/commands/etc-pnpm.md', /^---\ndescription: /],
  ['prompt-snippet', '.claude/prompt-snippets/etc-pnpm.md', /Use pnpm/],
])('a proposal for %s goes to %s, and undoing takes that away', async (target, path, content) => {
  const folder = school({ 'home/settings.json': '{}' });
  folder.model.propose = (input) => ({
    proposals: [
      proposalFor(input, { target, name: '../../etc/pnpm', headline: 'a: b c d e f g h i j k l m n o p q' }),
      proposalFor(input),
    ],
  });
  const [{ id }] = (await folder.corrections()).lessons;
  const apply = (...args) => folder.apply(id, '--yes', '--config-root', 'home', ...args);
  await apply();
  expect(folder.read(path)).toMatch(content);
  expect((await apply('--target', 'project-claude-md')).stderr).toContain('no second copy');
  await apply('--undo');
  expect([folder.has(path), folder.has('.claude')]).toEqual([false, false]);
});

test('existing rules come from the named folders alone, without comments or keys', async () => {
  const outside = new Folder({ 'CLAUDE.md': '- outside\n' });
  const folder = school({
    'CLAUDE.md':
      '# A\n\nAvoid:\n- listed\n\n<!-- hidden\nstill -->\n@docs/more.md\n@tsconfig.json\n\n```sh\n# no heading\n```\n',
    'tsconfig.json': '// no JSON\n',
    'docs/more.md': 'imported\n',
    'docs/unrelated.md': 'not imported\n',
    'api/AGENTS.md': '| in | a table |\n|---|---|\n',
    '.claude/skills/x/SKILL.md': '---\nname: x\ndescription: a skill\n---\n',
    '.claude/agents/x.md': 'an agent\n',
    '.claude/rules/deep/x.md': 'a rule with password=abcdef12\n',
    '.claude/settings.json': {
      env: { KEY: 'private' },
      permissions: { deny: ['Bash(rm:*)'] },
      hooks: { Stop: [{ hooks: [{ command: 'make lint' }] }] },
    },
    '.cursor/rules/x.mdc': '---\nglobs: *.ts\n---\nfor Cursor\n',
  });
  symlinkSync('CLAUDE.md', folder.path('AGENTS.md'));
  symlinkSync(outside.path('CLAUDE.md'), folder.path('CLAUDE.local.md'));
  const { warnings } = await folder.corrections();
  const existing_rules = folder.inputsOf('compare').flatMap((input) => input.existing_rules);
  expect(existing_rules.map(({ text }) => text)).toEqual([
    ...['Avoid:', '- listed', '```sh\n# no heading\n```', 'imported', '| in | a table |', 'Bash(rm:*)', 'make lint'],
    ...['a rule with password=<masked>', 'for Cursor'],
  ]);
  expect(existing_rules[1].under).toBe('A > Avoid:');
  expect(warnings).toMatchObject([{ code: 'RULES_NOT_READ', message: expect.stringContaining('CLAUDE.local.md') }]);
});

test('the agent sees all existing rules, in batches', async () => {
  const folder = school({ 'CLAUDE.md': Array.from({ length: 320 }, (_, number) => `- Rule ${number}.\n`).join('') });
  folder.model.compare = relating('contradicts', 'Rule 319.');
  expect(await folder.corrections()).toMatchObject({
    comparison: { compared: 320 },
    lessons: [{ state: 'contradicts' }],
  });
  expect(folder.inputsOf('compare').map(({ existing_rules }) => existing_rules.length)).toEqual([150, 150, 20]);
});

test('of a long rule file, the agent is not shown what only describes the project', async () => {
  const entries = Array.from({ length: 120 }, (_, number) => `- \`part${number}.ts\`: draws a chart\n`).join('');
  const shown = ['- Keep commits small.', '- `yarn`: never run it', '- **Packages**: pnpm', '```sh\nnpm ci\n```'];
  const text = `# App\n## Code\n### Files\n${entries}\n\`\`\`\nsrc/\n\`\`\`\n${shown[0]}\n### Tools\n${shown.slice(1).join('\n\n')}\n`;
  const folder = school({ 'CLAUDE.md': text });
  expect((await folder.corrections()).comparison).toMatchObject({ existing_rules: 125, compared: 4 });
  const [{ existing_rules }] = folder.inputsOf('compare');
  expect(existing_rules.map((rule) => rule.text)).toEqual(shown);
  expect(existing_rules.slice(0, 2).map(({ under }) => under)).toEqual(['App > Code > Files', '… > Tools']);
});

test('apply refuses altered evidence, a link that leads out, a file that is not UTF-8 and a marker in the words', async () => {
  const folder = school();
  const [{ id, evidence }] = (await folder.corrections()).lessons;
  const codes = async (...args) => (await folder.apply(id, '--yes', ...args)).codes;
  expect(await codes('--text', 'a <!-- ruleseal:end --> b')).toEqual(['USAGE']);
  expect(await codes('--text', 'Pin to <masked>.')).toEqual(['USAGE']);
  folder.write('CLAUDE.md', Buffer.from('caf\xe9', 'latin1'));
  expect(await codes()).toEqual(['OUTPUT_REFUSED']);
  const outside = new Folder();
  folder.remove('CLAUDE.md');
  symlinkSync(outside.path('new.md'), folder.path('CLAUDE.md'));
  expect([await codes(), readdirSync(outside.root)]).toEqual([['OUTPUT_REFUSED'], []]);
  expect(evidence[0].source_hash).toBe(sha256(`${evidence[0].quote}\n`));
  folder.write(`data/learn/evidence/${evidence[0].source_hash}.txt`, `${evidence[0].quote} and more\n`);
  expect(await codes()).toEqual(['EVIDENCE_SOURCE_TAMPERED']);
});

test('--no-llm writes the candidates and a summary, within the window, and never reads its own output', async () => {
  const folder = school().teach(new Session('old', { at: Date.now() - 31 * 24 * HOUR }).user('never do that'));
  const run = (...args) => folder.cli('learn', 'corrections', '.', '--no-llm', ...args);
  const { exit, stdout } = await run();
  expect(exit).toBe(0);
  expect(stdout).toMatch(
    /^Read 4 files: 7 turns typed by people, in 4 sessions.\nLeft out: 1 turn outside the window.*\n3 candidates: /,
  );
  expect((await run('--window-days', '0')).stdout).toContain('4 candidates');
  folder.remove('logs/old.jsonl');
  expect((await run('--window-days', '0')).stdout).toContain('3 candidates');
  expect(folder.json('.ruleseal/analysis/correction-candidates.json').corrections[0]).toMatchObject({
    sessionId: 's0',
    userTurnIndex: 1,
    classification: null,
  });
  expect([folder.read('.ruleseal/.gitignore'), folder.has('.ruleseal/analysis/corrections.json')]).toEqual([
    '*\n',
    false,
  ]);
});

test('a cap with room for no candidate stops a headless run, unless ids are given', async () => {
  const folder = school();
  expect(await folder.corrections('--max-sub-agents', '1')).toMatchObject({ exit: 1, codes: ['TOO_MANY_TASKS'] });
  expect([folder.tasks, folder.json('data/analysis/correction-status-manual.json').status]).toEqual([[], 'error']);
  const ids = folder
    .json('data/analysis/correction-candidates.json')
    .corrections.slice(1)
    .map(({ id }) => id);
  folder.write('ids.json', { ids: [...ids, 'cor_unknown'] });
  const result = await folder.corrections(
    '--max-sub-agents',
    '1',
    '--candidate-ids-file',
    'ids.json',
    '--min-sessions',
    '2',
  );
  expect(result).toMatchObject({
    exit: 1,
    warnings: [{ code: 'CANDIDATE_UNKNOWN' }],
    lessons: [{ state: 'proposed', sessions: 2 }],
  });
});

test('a transcript that grows during a handoff outdates no answer', async () => {
  const folder = school();
  const run = async () => JSON.parse((await folder.cli('learn', 'corrections', 'logs', '--json')).stdout).waiting.tasks;
  folder.answer(await run());
  expect(folder.read('.ruleseal/learn/AWAITING_AGENT.md')).toContain('ruleseal learn corrections logs --json');
  folder.teach(new Session('a-first').user('no, not that'));
  expect((await run()).map(({ task_file }) => folder.json(task_file).input.messages.length)).toEqual([1]);
});

test.each([
  [['missing'], 3, 'INPUT_NOT_FOUND'],
  [['logs', '--project', 'missing'], 3, 'INPUT_NOT_FOUND'],
  [['logs', '--request-id', '../x'], 2, 'USAGE'],
  [['logs', '--window-days', '-1'], 2, 'USAGE'],
  [['logs', '--min-sessions', '0'], 2, 'USAGE'],
  [['logs', '--agent', 'builtin'], 2, 'USAGE'],
  [['logs', '--candidate-ids-file', 'CLAUDE.md'], 2, 'JSON_PARSE'],
])('learn corrections %j is refused, and nothing is written', async (args, exit, code) => {
  const folder = school();
  expect(await folder.cli('learn', 'corrections', ...args)).toMatchObject({ exit, codes: [code] });
  expect(folder.has('.ruleseal')).toBe(false);
});

test.each([CORRECTIONS, 'data/analysis/correction-candidates.json', 'data/learn/lessons.json'])(
  'a damaged or newer %s is never overwritten',
  async (name) => {
    for (const [text, code] of [
      ['{"corrections": [', 'JSON_PARSE'],
      ['{"schema_version": 9}', 'FORMAT_UNSUPPORTED'],
    ]) {
      const folder = school({ [name]: text });
      expect([(await folder.corrections()).codes, folder.read(name)]).toEqual([[code], text]);
    }
  },
);

test('a run on other transcripts leaves the earlier patterns as they are', async () => {
  const folder = new School().teach(...pnpmSessions().slice(1));
  await folder.corrections('--min-sessions', '2');
  const { patterns } = folder.json(CORRECTIONS);
  folder.remove('logs');
  await folder.teach(new Session('other').user('no, tabs')).corrections();
  expect([patterns.length, folder.json(CORRECTIONS).patterns]).toEqual([1, patterns]);
});

test('words that were pasted by hand, or written just before a crash, get no second copy', async () => {
  const folder = school();
  const [{ id }] = (await folder.corrections()).lessons;
  const unrecorded = folder.read('data/learn/lessons.json');
  await folder.apply(id, '--yes');
  folder.write('data/learn/lessons.json', unrecorded);
  expect((await folder.apply(id, '--yes')).stdout).toBe('There is nothing to change.\n');
  await folder.apply(id, '--undo', '--yes');
  expect(folder.read('CLAUDE.md')).toBe(GUIDE);
  folder.write('CLAUDE.md', 'Use pnpm,\nnot npm.\n');
  expect((await folder.apply(id, '--yes')).stdout).toBe('There is nothing to change.\n');
});

test('a retired rule can be applied anew, with a warning if its file is too long', async () => {
  const folder = school();
  const [{ id }] = (await folder.corrections()).lessons;
  await folder.apply(id, '--yes');
  folder.write('CLAUDE.md', 'A line.\n'.repeat(200));
  expect((await folder.apply(id, '--yes', '--force')).stderr).toContain('FILE_TOO_LONG');
  await folder.apply(id, '--undo', '--yes');
  expect((await folder.corrections()).lessons[0].state).toBe('proposed');
});

test('a proposal that contradicts one which was applied since is routed out', async () => {
  const folder = school().teach(...[1, 2, 3, 4].map((number) => new Session(`tabs${number}`).user('no, tabs')));
  await folder.apply((await folder.corrections()).lessons[0].id, '--yes');
  folder.model.compare = relating('contradicts', 'Indent with tabs');
  expect((await folder.corrections()).lessons.map(({ state }) => state)).toEqual(['applied', 'contradicts']);
});
