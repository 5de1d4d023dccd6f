import { describe, expect, test } from 'vitest';
import { webAddressOf } from '../../src/core/evidence/citation.js';
import { h16 } from '../../src/core/hash.js';
import { Folder } from '../support/folder.js';
import { commitAll, git } from '../support/git.js';
import { done, lines, MANIFEST, Project, pattern } from '../support/project.js';

const rule = (id, source, rest = {}, patternRest = {}) => ({ id, patterns: [pattern(source, patternRest)], ...rest });
const draft = (files, rules = [rule('OLD', 'old\\(')]) => new Folder({ 'rules.json': rules, ...files });
const check = (folder, ...args) => folder.cli('check', '--unsealed', '--manifest', 'rules.json', ...args);
const resultOf = async (folder, ...args) => JSON.parse((await check(folder, '--json', ...args)).stdout);
const placesOf = ({ findings }) => findings.map(({ file, line }) => `${file}:${line}`);

test('a finding shows its rule, its precision and the cited words, and an unmeasured rule says so', async () => {
  const project = await Project.scored();
  await done(project.writeRules([project.spin(), project.rule('PAINT', '\\.paint\\(', '15')]));
  await done(project.measure('PAINT'));
  await done(project.on('seal'));
  project.write('code/spin.js', 'widget.spin(1);\nwidget.paint();\n');
  const { stdout } = await done(project.cli('check', 'code'), 1);
  expect(stdout).toContain(
    'spin.js:1:7: HIGH SPIN: SPIN is removed (precision 1.00 on 20 judged, interval 0.84 to 1.00)\n  | widget.spin(1);\n  = guide, lines 5-7: "',
  );
  expect(stdout).toContain('The `spin` function was removed. Call `rotate` instead."');
  expect(stdout).toContain('PAINT is removed (unmeasured)');

  const { findings, rules } = JSON.parse((await project.cli('check', 'code', '--format', 'json')).stdout);
  expect(findings[0]).toEqual({
    rule_id: 'SPIN',
    file: 'spin.js',
    line: 1,
    column: 7,
    text: 'widget.spin(1);',
    basis: 'pattern',
  });
  expect(rules).toMatchObject([
    { id: 'SPIN', precision: 1, status: 'PASS', judged: 20, total_hits: 40, evidence: { first_line: 5 } },
    { id: 'PAINT', precision: null, wilson_95: null, status: 'NO_POPULATION' },
  ]);
  expect((await project.cli('check', 'code', '--unsealed')).stdout).not.toContain('precision 1.00');

  project.edit(MANIFEST, (manifest) => manifest.rules.pop());
  for (const format of ['sarif', 'github']) {
    const refused = await project.refuses(
      () => project.cli('check', 'code', '--format', format),
      'ARTIFACT_TAMPERED',
      1,
    );
    expect(refused.stdout).toBe('');
  }
});

test('--fail-on shows every finding, and fails from that severity up', async () => {
  const folder = draft({ 'a.js': 'old()\n' }, [rule('OLD', 'old\\(', { severity: 'MEDIUM' }), rule('BARE', 'bare\\(')]);
  for (const [severity, exit] of Object.entries({ low: 1, MEDIUM: 1, warning: 1, high: 0, never: 0 }))
    expect((await done(check(folder, '--fail-on', severity), exit)).stdout).toContain('a.js:1:1');
  folder.write('b.js', 'bare()\n');
  expect(await resultOf(folder, '--fail-on', 'blocker')).toMatchObject({ ok: false, failing: 1 });
  expect((await done(check(folder, '--fail-on', 'severe'), 2)).codes).toEqual(['USAGE']);
});

test('an incomplete scan fails whatever --fail-on says, and makes no baseline', async () => {
  const folder = draft({ 'a.js': `${'a'.repeat(60)}!\n` }, [rule('SLOW', '(a+)+b|(a+)+$')]);
  const { stderr, stdout } = await done(
    check(folder, '--fail-on', 'never', '--write-baseline', 'b.json', '--format', 'sarif'),
    1,
  );
  expect(stderr).toContain('BASELINE_NOT_WRITTEN');
  expect(folder.has('b.json')).toBe(false);
  expect(JSON.parse(stdout).runs[0].invocations[0].executionSuccessful).toBe(false);
});

describe('an ignore comment', () => {
  test.each([
    ['on the line', 'old() // ruleseal-ignore OLD: still needed'],
    ['above it', '  // ruleseal-ignore OTHER, OLD: still needed\r\n  old()'],
    ['in a block', '/* ruleseal-ignore OLD: still needed */ old()'],
    ['in JSX', '{/* ruleseal-ignore OLD: still needed */}\n{old()}'],
    ['above another', '// ruleseal-ignore OLD: still needed\n// ruleseal-ignore OTHER: also\nold()'],
    ["above a host's flag", '// ruleseal-ignore OLD: still needed\n// JADE-FLAG: OLD\nold()'],
  ])('%s excuses the finding, and its reason is kept', async (_, code) => {
    const result = await resultOf(draft({ 'a.js': `${code}\n` }));
    expect(result).toMatchObject({ ok: true, findings: [], ignored: [{ rule_id: 'OLD', reason: 'still needed' }] });
  });

  test.each([
    ['without a reason', 'old() // ruleseal-ignore OLD', true],
    ['with an empty reason', 'old() /* ruleseal-ignore OLD: */ + other', true],
    ['without a rule', 'old() // ruleseal-ignore: all of it', true],
    ['for another rule', 'old() // ruleseal-ignore OLDER: still needed', false],
    ['in a string', 'old("// ruleseal-ignore OLD: still needed")', false],
    ['after code on the line above', 'x() // ruleseal-ignore OLD: still needed\nold()', false],
    ['two lines above', '// ruleseal-ignore OLD: still needed\n\nold()', false],
  ])('%s excuses nothing', async (_, code, warns) => {
    const { findings, warnings } = await resultOf(draft({ 'a.js': `${code}\n` }));
    expect(findings).toHaveLength(1);
    expect(warnings.map(({ code }) => code)).toEqual(warns ? ['IGNORE_WITHOUT_REASON'] : []);
  });

  test('does not hide a hit from the measurement', async () => {
    const code = lines(3, (index) => `widget.spin(${index}); // ruleseal-ignore SPIN: still needed`);
    const project = await Project.scored({ files: { 'code/spin.js': code } });
    expect(project.scoreOf('SPIN').population.total_hits).toBe(3);
  });
});

test('a baseline covers lines that move, but not their copies', async () => {
  const folder = draft({ 'a.js': 'old(1)\nold(2)\n' });
  await done(check(folder, '--write-baseline', 'base.json'));
  folder.write('a.js', '\n\nif (x)\n    old(1)\n');
  expect((await done(check(folder, '--baseline', 'base.json'))).stdout).toContain('Gone from the code: 1 finding');
  folder.write('a.js', 'old(1)\nold(1)\nold(2)\n');
  folder.write('b.js', 'old(2)\n');
  expect(placesOf(await resultOf(folder, '--baseline', 'base.json'))).toEqual(['a.js:2', 'b.js:1']);
  await done(check(folder, '--write-baseline', 'base.json'));
  await done(check(folder, '--baseline', 'base.json'));
});

test('a baseline that is missing, damaged or newer is refused, and none replaces another file', async () => {
  const folder = draft({ 'a.js': 'old()\n', 'bad.json': { baseline: [{}] }, 'new.json': { schema_version: 2 } });
  const before = folder.snapshot();
  const codeOf = async (...args) => (await check(folder, ...args)).codes[0];
  expect(await codeOf('--baseline', 'none.json')).toBe('INPUT_NOT_FOUND');
  expect(await codeOf('--baseline', 'bad.json')).toBe('BASELINE_INVALID');
  expect(await codeOf('--baseline', 'new.json')).toBe('FORMAT_UNSUPPORTED');
  expect(await codeOf('--write-baseline', 'rules.json')).toBe('OUTPUT_REFUSED');
  expect(await codeOf('--write-baseline', 'b.json', '--since', 'main')).toBe('USAGE');
  expect(folder.snapshot()).toEqual(before);
});

describe('--since', () => {
  test('holds the findings of a large manifest, of which a copy for each would not fit into a string', async () => {
    const large = rule('LARGE', 'never\\(', { description: 'word '.repeat(400_000) });
    const folder = draft({ 'a.js': '' }, [rule('OLD', 'old\\('), large]);
    commitAll(folder);
    folder.write('a.js', 'old()\n'.repeat(400));
    expect((await resultOf(folder, '--since', 'HEAD')).findings).toHaveLength(400);
  });

  test("counts this branch's committed, uncommitted and untracked lines, and not a rename or main's own work", async () => {
    const odd = 'src/é "q" x.js';
    const folder = draft({
      'src/a.js': 'old(1)\n',
      'src/moved.js': lines(9, (n) => `old(${n})`),
      [odd]: 'old(1)\n',
      'src/fixed.js': 'old()\n',
    });
    commitAll(folder);
    git(folder, 'branch', 'work');
    folder.write('src/fixed.js', 'fresh()\n');
    commitAll(folder);
    git(folder, 'checkout', 'work');
    git(folder, 'config', 'diff.noprefix', 'true');
    git(folder, 'mv', 'src/moved.js', 'src/there.js');
    folder.write('src/a.js', '++ b/fixed.js\nold(1)\nold(2)\n');
    commitAll(folder);
    folder.write(odd, 'old(0)\nold(1)\n');
    folder.write('src/new.js', 'old()\n');
    const result = await resultOf(folder, 'src', '--since', 'main');
    expect(placesOf(result)).toEqual(['a.js:3', 'new.js:1', 'é "q" x.js:1']);
    expect(result.unchanged).toBe(2);
    expect(Object.keys(result.findings[0])).toEqual(['rule_id', 'file', 'line', 'column', 'text', 'basis']);
  });

  test('counts a match that ends on a changed line, a copy above a baseline line, and a file with lone CRs', async () => {
    const rules = [rule('OLD', 'old\\('), rule('LONG', 'call\\(\\s*legacy', {}, { multiline: true })];
    const folder = draft({ 'a.js': 'call(\n  modern)\n', 'b.js': 'x\ny\nold()\n', 'c.js': 'x\ry\rz\nw\n' }, rules);
    await done(check(folder, '--write-baseline', 'base.json'));
    commitAll(folder);
    folder.write('a.js', 'call(\n  legacy)\n');
    folder.write('b.js', 'old()\nx\ny\nold()\n');
    folder.write('c.js', 'x\ry\rz\nold()\n');
    expect(placesOf(await resultOf(folder, '--since', 'HEAD', '--baseline', 'base.json'))).toEqual([
      'a.js:1',
      'b.js:1',
      'c.js:4',
    ]);
  });

  test('says what is wrong with the ref or the folder', async () => {
    const folder = draft({ 'a.js': 'old()\n' });
    expect((await done(check(folder, '--since', 'main'), 3)).codes).toEqual(['GIT_FAILED']);
    commitAll(folder);
    for (const ref of ['nowhere', '--output=x'])
      expect((await done(check(folder, `--since=${ref}`), 2)).codes).toEqual(['GIT_REF_UNKNOWN']);
  });
});

describe('for GitHub', () => {
  const hostile = () => {
    const folder = draft({ 'src/a b,c%.js': '"😀"; old()\n"😀"; old()\n' }, [
      rule('OLD', 'old\\(', { name: 'gone {0} [a](b) 100%\n::error::x', severity: 'LOW' }),
    ]);
    commitAll(folder);
    return folder;
  };

  test('SARIF has what code scanning requires, with paths from the root of the repository', async () => {
    const folder = hostile();
    const runOf = async () => JSON.parse((await done(check(folder, 'src', '--format', 'sarif'), 1)).stdout).runs[0];
    const { results, tool, columnKind } = await runOf();
    expect(columnKind).toBe('utf16CodeUnits');
    expect(results[0].locations[0].physicalLocation).toEqual({
      artifactLocation: { uri: 'src/a%20b%2Cc%25.js' },
      region: { startLine: 1, startColumn: 7, endLine: 1, endColumn: 11 },
    });
    expect(results[0]).toMatchObject({
      level: 'note',
      message: { text: expect.stringContaining('gone {{0}} \\[a\\](b)') },
    });
    const [{ shortDescription, fullDescription, help, properties }] = tool.driver.rules;
    for (const { text } of [shortDescription, fullDescription, help]) expect(text).toContain('gone');
    expect(properties.tags).toEqual(['unmeasured']);
    expect(properties.precision).toBeUndefined();

    const printsOf = (all) => all.map(({ partialFingerprints }) => partialFingerprints['rulesealLineHash/v1']);
    expect(new Set(printsOf(results)).size).toBe(2);
    expect(JSON.stringify(results)).not.toContain('primaryLocationLineHash');
    folder.write('src/a b,c%.js', `\n\n${folder.read('src/a b,c%.js')}`);
    expect(printsOf((await runOf()).results)).toEqual(printsOf(results));
  });

  test("a source's address becomes a strict URI, without its password", () => {
    expect(webAddressOf('https://u:p@example.com/a b|[x]?q={1}#%zz#')).toBe(
      'https://example.com/a%20b%7C%5Bx%5D?q=%7B1%7D#%25zz%23',
    );
    expect(webAddressOf('javascript:alert(1)')).toBeUndefined();
  });

  test('SARIF keeps the most severe 25,000 results, and says so', async () => {
    const rules = [rule('OLD', 'old\\(', { severity: 'LOW' }), rule('BAD', 'bad\\(', { severity: 'HIGH' })];
    const folder = draft({ 'a.js': 'old()\n'.repeat(25_000), 'z.js': 'bad()\n' }, rules);
    const { stdout, stderr } = await check(folder, '--format', 'sarif');
    const { results } = JSON.parse(stdout).runs[0];
    expect([results.length, results[0].ruleId]).toEqual([25_000, 'BAD']);
    expect(stderr).toContain('SARIF_TRUNCATED');
  });

  test("an annotation is one line, whatever a rule's or a file's name holds", async () => {
    const printed = (await done(check(hostile(), 'src', '--format', 'github'), 1)).stdout.trimEnd().split('\n');
    expect(printed).toHaveLength(3);
    expect(printed[0]).toBe(
      '::notice file=src/a b%2Cc%25.js,line=1,col=7,endColumn=11,title=OLD (unmeasured)::gone {0} [a](b) 100%25%0A::error::x%0AUnmeasured: no seal vouches for a precision.',
    );
  });
});

describe('text that is not UTF-8', () => {
  test('windows-1252 keeps its curly quotes, and a baseline that read them as Latin-1 still covers the line', async () => {
    const project = await Project.sealed();
    const line = 'widget.spin("\x93a\x94");';
    project.write('other/a.js', Buffer.from(line, 'latin1'));
    expect((await done(project.cli('check', 'other'), 1)).stdout).toContain('“a”');
    const baseline = [{ file: 'a.js', rule_id: 'SPIN', line_hash: h16(line), count: 1 }];
    project.write('baseline.json', { schema_version: 1, baseline });
    await done(project.cli('check', 'other', '--baseline', 'baseline.json'));
  });

  test('UTF-16 without a BOM is named, and fails the check', async () => {
    const project = await Project.sealed();
    project.write('code/wide.js', Buffer.from('widget.spin();', 'utf16le'));
    for (const outcome of [await project.cli('check', 'code', '--fail-on', 'never'), await project.sample('SPIN')])
      expect(outcome).toMatchObject({ exit: 1, stderr: expect.stringMatching(/wide\.js.*save it as UTF-8/) });
  });
});
