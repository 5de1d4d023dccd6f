import { CONFIG, done, lines, MANIFEST, Project, sampleOf, TMP, verdictsOf } from './project.js';
import { serve } from './server.js';

export const turning = (rewrite: string, pattern = 'widget.turn($A, $B)') => ({
  shapes: [{ language: 'javascript', rule: { pattern }, rewrite }],
  examples: { rewrites: [{ before: 'widget.turn(1, 2)', after: rewrite.replace('$A', '1').replace('$B', '2') }] },
});
export const SWAPPED = turning('widget.rotate($B, $A)');
export const UNSWAPPED = turning('widget.rotate($A, $B)');

/** The code has the angle first, as a number, and the guide puts it last. */
export const judgeEdit = ({ edit }) => (/rotate\(\s*(?:\d|$)/.test(edit.diff.join()) ? 'WRONG' : 'RIGHT');

const GUIDE = '# Widget 2\n\nCalls of turn(angle, way) are rotate(way, angle) now, and widget.hue is widget.tone.\n';

/** A run with the rule TURN, whose rewrite must swap two arguments. */
export class Mending extends Project {
  /** What the stand-in was asked. */
  tasks: { kind: string; input: Record<string, never> }[] = [];

  static async given(fields: object, { calls = 4, files = {}, gate = {} } = {}) {
    const code = {
      'guide.md': GUIDE,
      'code/turn.js': lines(calls, (index) => `widget.turn(${index}, 'up');`),
      ...files,
    };
    const { root } = await Project.fetched({ gate, config: { agent: 'builtin' }, files: code });
    const project = Object.assign(new Mending(), { root });
    project.giveRule(fields);
    return project;
  }

  giveRule(fields: object) {
    this.write(TMP, [this.rule('TURN', '', '3', { patterns: [], evidence_quote: 'Calls of turn', ...fields })]);
  }

  /** Runs with a command in a model's place. It judges with care, and gives up on each rewrite unless told otherwise. */
  async runWithModel(behaviour = {}, ...args: string[]) {
    const model = {
      judge: ({ hits }) => ({
        verdicts: hits.map((hit) => {
          const isTrue = /^\s*(?:widget|hue)/.test(hit.line_text);
          return {
            hit_id: hit.hit_id,
            reason: `The line reads: ${hit.line_text}`,
            verdict: isTrue ? 'TRUE_POSITIVE' : 'FALSE_POSITIVE',
            false_positive_class: isTrue ? null : 'NOT_THE_CONSTRUCT',
            rewrite: isTrue && hit.edit ? judgeEdit(hit) : null,
          };
        }),
      }),
      rewrite: () => ({ reason: 'Nothing helps.' }),
      ...behaviour,
    };
    const url = await serve(async (request, response) => {
      const task = JSON.parse(Buffer.concat(await request.toArray()).toString());
      this.tasks.push(task);
      response.end(JSON.stringify(model[task.kind](task.input)));
    });
    const relay = `process.stdin.pipe(require('http').request('${url}', { method: 'POST' }, (reply) => reply.pipe(process.stdout)));`;
    this.write('agent.cjs', relay);
    return done(this.on('run', '--agent-command', 'node agent.cjs', ...args));
  }

  /** Writes, samples, judges and seals step by step, with a verdicts file. */
  async sealByHand(decide: (hit: never) => string | undefined = judgeEdit, id = 'TURN') {
    await done(this.writeManifest());
    await done(this.sample(id));
    this.judgeEdits(decide, id);
    await done(this.score());
    return done(this.on('seal'));
  }

  judgeEdits(decide: (hit: never) => string | undefined, id = 'TURN') {
    this.judge(id, () => 'TRUE_POSITIVE');
    const { hits } = this.json(sampleOf(id));
    this.edit(verdictsOf(id), ({ verdicts }) => {
      for (const [index, hit] of hits.entries()) verdicts[index].rewrite = decide(hit as never);
    });
  }

  rewriteScore() {
    return this.json(MANIFEST).rules[0].rewrite_precision;
  }

  approve(...args: string[]) {
    return this.cli('override', '--run-config', CONFIG, ...args, '--reason', 'Read by hand.', '--approved-by', 'lead');
  }

  /** What an unsafe fix would do. It writes nothing. */
  async diff() {
    const { stdout, stderr } = await this.cli('check', 'code', '--diff', '--unsafe-fixes');
    return stdout + stderr;
  }
}
