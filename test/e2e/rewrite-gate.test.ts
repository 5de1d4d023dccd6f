import { describe, expect, test } from 'vitest';
import { Review } from '../../src/compile/commands/review.js';
import { judgeEdit, Mending, SWAPPED, turning, UNSWAPPED } from '../support/mending.js';
import { verdictOn } from '../support/model.js';
import { CONFIG, done, lines, MANIFEST, sampleOf, verdictsOf, WAITING } from '../support/project.js';
import { inTerminal, terminal } from '../support/terminal.js';

const FIXED = "+widget.rotate('up', 0);";
const inputs = (project: Mending, kind: string) => project.tasks.flatMap((one) => (one.kind === kind ? one.input : []));

describe('a rewrite', () => {
  test('is judged by its edits, sealed with its interval, applied and shown', async () => {
    const project = await Mending.given(SWAPPED);
    await project.runWithModel();
    expect(JSON.stringify(inputs(project, 'judge'))).toContain(FIXED);
    const score = { status: 'PASS', value: 1, judged: 4, right: 4, wilson_95: [0.5101, 1] };
    expect(project.rewriteScore()).toMatchObject(score);
    expect(project.statement().predicate.rules[0].rewrite).toMatchObject(score);
    await done(project.on('verify'));
    expect(await project.diff()).toContain(FIXED);
    expect(await project.diff()).not.toContain('REWRITE_UNMEASURED');
    await done(project.on('report', '--output', 'page.html'));
    expect(project.read('page.html')).toMatch(
      /4 right of 4 edits judged.*0\.51 to 1\.00.*class="added">widget\.rotate/s,
    );
  });

  test('that is wrong goes back to its author, and the new one is judged on the same hits', async () => {
    const project = await Mending.given(UNSWAPPED);
    await project.runWithModel({ rewrite: () => ({ reason: 'The order was wrong.', ...SWAPPED }) });
    expect(inputs(project, 'rewrite')[0].wrong_edits).toHaveLength(4);
    expect(project.json(MANIFEST).rules).toMatchObject([
      { shapes: SWAPPED.shapes, rewrite_precision: { status: 'PASS', judged: 4 } },
    ]);
  });

  test('that cannot be mended is withheld, and its rule stays', async () => {
    const project = await Mending.given(UNSWAPPED);
    const { stderr } = await project.runWithModel();
    expect(stderr).toContain('REWRITE_WITHHELD');
    expect(project.rewriteScore()).toMatchObject({ status: 'WITHHELD', value: 0, wrong: 4 });
    expect((await project.cli('check', 'code')).stdout).toContain('TURN');
    expect(await project.diff()).not.toContain('+widget');

    await done(project.approve('TURN', '--rewrite'));
    await project.runWithModel();
    expect(project.rewriteScore()).toMatchObject({ status: 'OVERRIDDEN', override: { approved_by: 'lead' } });
    expect(await project.diff()).toContain('+widget.rotate(0');
  });

  test('that nobody judged is applied, and shown as unmeasured', async () => {
    const project = await Mending.given(SWAPPED);
    await project.sealByHand(() => undefined);
    expect(project.rewriteScore()).toMatchObject({ status: 'NOT_MEASURED', value: null, wilson_95: null, unjudged: 4 });
    expect(await project.diff()).toMatch(/\+widget\.rotate.*REWRITE_UNMEASURED/s);
  });

  test('goes to a model also where a resolver has proved the hits', async () => {
    const symbols = [{ language: 'javascript', module: 'widget', name: 'turn' }];
    const files = { 'code/turn.js': "const widget = require('widget');\nwidget.turn(1, 'up');\n" };
    const project = await Mending.given({ ...SWAPPED, symbols, every_use: true }, { files });
    await project.runWithModel();
    await project.runWithModel({}, '--remeasure');
    expect(project.json(verdictsOf('TURN')).verdicts).toMatchObject([
      { judged_by: 'builtin', rewrite: 'RIGHT', rewrite_judged_by: expect.stringMatching(/^command:/) },
    ]);
    expect(inputs(project, 'judge')).toHaveLength(1);
  });

  test('of a key or a pattern shows its edit too', async () => {
    const keys = [{ files: ['*.yml'], path: 'widget.hue', rename: 'widget.tone' }];
    const project = await Mending.given({ keys }, { files: { 'code/a.yml': 'widget:\n  hue: 1\n' } });
    const edits = () => project.json(sampleOf('TURN')).hits.map(({ edit }) => edit.diff);
    await project.runWithModel();
    expect(edits()).toEqual([['-  hue: 1', '+  tone: 1']]);
    const patterns = [{ pattern: 'hue', files: ['*.yml'], reason: 'renamed', rewrite: 'tone' }];
    project.giveRule({ patterns, examples: { rewrites: [{ before: 'hue', after: 'tone' }] } });
    await project.runWithModel();
    expect([edits(), project.rewriteScore().status]).toEqual([[['-  hue: 1', '+  tone: 1']], 'PASS']);
  });

  test('is judged and mended through the tasks of a handoff', async () => {
    const project = await Mending.given(UNSWAPPED);
    const answers = {
      judge: ({ hits }) => ({
        verdicts: hits.map((hit) => ({
          hit_id: hit.hit_id,
          reason: `The line reads: ${hit.line_text}`,
          ...(hit.line_text.startsWith('//')
            ? { verdict: 'FALSE_POSITIVE', false_positive_class: 'COMMENT_OR_STRING' }
            : { verdict: 'TRUE_POSITIVE', rewrite: judgeEdit(hit) }),
        })),
      }),
      rewrite: () => ({ reason: 'The order was wrong.', ...SWAPPED }),
    };
    const kinds: string[] = [];
    while ((await project.on('run', '--agent', 'handoff')).exit !== 0 && kinds.length < 5) {
      const [, task = '', answer = ''] = /read `(.*)`, write `(.*)`/.exec(project.read(WAITING)) ?? [];
      const { kind, input } = project.json(task);
      kinds.push(kind);
      project.write(answer, answers[kind](input));
    }
    expect([kinds, project.rewriteScore().status]).toEqual([['judge', 'rewrite', 'judge'], 'PASS']);
  });

  test('is judged in review, where one wrong edit withholds it', async () => {
    const project = await Mending.given(SWAPPED);
    await project.sealByHand(() => undefined);
    const review = new Review({ cwd: project.root, runConfig: CONFIG });
    const [shown] = (await review.list()).cases;
    const after = await review.judgeEdit(
      shown,
      shown.openEdits[0],
      { verdict: 'WRONG', reason: 'It loses the way.' },
      'lead',
    );
    expect([after.openEdits.length, after.score.status]).toEqual([3, 'PASS']);
    await done(project.on('run'));
    expect(project.rewriteScore()).toMatchObject({ status: 'WITHHELD', judged_by: { 'person:lead': 1 } });
  });

  inTerminal('is shown as a diff at a terminal', async () => {
    const project = await Mending.given(SWAPPED, { calls: 1 });
    await project.sealByHand(() => undefined);
    const { sees, answer, exit } = terminal(project, `review --run-config ${CONFIG} --name lead`);
    await sees(FIXED);
    await answer('Edit 1 of 1', 'r');
    expect(await exit).toBe(0);
    expect(project.json(verdictsOf('TURN')).verdicts).toMatchObject([
      { rewrite: 'RIGHT', rewrite_judged_by: 'person:lead' },
    ]);
  });
});

describe('a shape', () => {
  test('that is rejected goes back to its author', async () => {
    const files = { 'code/other.js': lines(6, (index) => `camera.turn(${index}, 'up');`) };
    const project = await Mending.given(
      { shapes: [{ language: 'javascript', rule: { pattern: '$O.turn($A, $B)' } }] },
      { files },
    );
    const { shapes } = turning('');
    const narrower = [{ ...shapes[0], rewrite: undefined }];
    await project.runWithModel({ rewrite: () => ({ reason: 'The owner tells.', shapes: narrower }) });
    expect(inputs(project, 'rewrite')[0]).toMatchObject({ rule: { shapes: [{}] }, false_hits: Array(6).fill({}) });
    expect(project.json(MANIFEST).rules).toMatchObject([{ pattern_revision: 2, pattern_precision: { value: 1 } }]);
  });

  test('has two hits on a line, each with its own verdict', async () => {
    const files = {
      'code/turn.js': `${lines(3, (index) => `widget.turn(${index}, 'up');`)}widget.turn(7, 'up'); camera.turn(8, 'up');\n`,
    };
    const project = await Mending.given(
      { shapes: [{ language: 'javascript', rule: { pattern: '$O.turn($A, $B)' } }] },
      { files },
    );
    const judge = ({ hits }) => ({
      verdicts: hits.map(({ hit_id, line_text, line_before_match }) => ({
        hit_id,
        reason: `The line reads: ${line_text}`,
        ...(line_text.startsWith('//') || line_before_match
          ? { verdict: 'FALSE_POSITIVE', false_positive_class: 'OTHER' }
          : { verdict: 'TRUE_POSITIVE' }),
      })),
    });
    await project.runWithModel({ judge });
    const { findings } = JSON.parse((await project.cli('check', 'code', '--json')).stdout);
    expect(findings.filter(({ line }) => line === 4).map(({ column }) => column)).toEqual([1]);
  });
});

test('a judge that calls every edit right fails its check', async () => {
  const project = await Mending.given(SWAPPED);
  const judge = ({ hits }) => ({ verdicts: hits.map((hit) => ({ ...verdictOn(hit), rewrite: 'RIGHT' })) });
  await expect(project.runWithModel({ judge })).rejects.toThrow(/judge failed: .* 2 of 4 known to be false/);
});
