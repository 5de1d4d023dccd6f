import { h16 } from '../../core/hash.js';
import { fail, failOn, problem } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { listSome, oneLine } from '../../core/text.js';
import { AgentSession } from '../agent/session.js';
import { LONGEST_RULE, teachingOf } from '../checks/evidence.js';
import { Flow } from '../flow.js';
import { Analysis } from '../formats/chat-arch/index.js';
import { type Lesson, pageOf } from '../lessons/lesson.js';
import { otherProjectsOf, reachOf } from '../lessons/rank.js';
import { LessonStore } from '../lessons/store.js';
import { patchFaults } from '../lessons/targets.js';
import type { LearnOptions, LearnResult } from '../result.js';
import { Transcripts } from '../transcripts/transcripts.js';
import { proposeAll } from './propose-all.js';

/** `paths` are transcripts. Their calls are what a hook is measured on, so without them none is proposed. */
export type LearnPromoteOptions = LearnOptions & { paths?: readonly string[] | undefined };

/** Has a lesson of any flow proposed now, also as a hook or a detector. The same call resumes a handoff. */
export function learnPromote(options: LearnPromoteOptions & { id: string }): Promise<LearnResult> {
  return proposeNow(options, ['promote', options.id], async ({ store }) => store.find(options.id));
}

/** The same for a rule that a person states. Their sentence is its evidence. */
export async function learnAdd(options: LearnPromoteOptions & { rule: string }): Promise<LearnResult> {
  const text = maskText(oneLine(options.rule));
  const faults = /[\p{L}\d]/u.test(text) ? patchFaults(text, LONGEST_RULE) : ['the text has no words'];
  failOn(faults.map((fault) => problem('USAGE', `${fault}. Give the rule as one plain sentence.`)));
  const id = `cor_${h16(text).slice(0, 12)}`;
  // It is dated before all rules, since to state one is not to correct an agent again.
  const teaching = teachingOf({ id, text, session: id, at: 0, cwd: null }, text, text, 1);
  return proposeNow(options, ['add', text], async (flow) => {
    await flow.addEvidence('corrections', [teaching]);
    const lesson = flow.store.lessons.find(({ evidence }) => evidence.some((one) => one.id === id));
    if (!lesson) throw new Error(`${id} has joined no lesson`);
    return lesson;
  });
}

async function proposeNow(
  { paths = [], ...options }: LearnPromoteOptions,
  request: string[],
  find: (flow: Flow) => Promise<Lesson>,
): Promise<LearnResult> {
  const store = new LessonStore(options);
  const transcripts = paths.length > 0 ? new Transcripts(store, paths, {}) : undefined;
  const agent = await AgentSession.open(store, options, [...request, ...paths]);
  return store.change(async () => {
    const flow = await Flow.open(agent, options, transcripts);
    const work = async () => {
      const lesson = await find(flow);
      if (reachOf(lesson) === 'elsewhere') {
        const cause = `${lesson.id} comes from ${listSome(otherProjectsOf(lesson))}, and not from this project`;
        fail('LESSON_NOT_PROPOSED', `${cause}. Learn and promote it there.`);
      }
      if (lesson.state === 'rejected' || lesson.state === 'retired')
        fail('USAGE', `${lesson.id} is ${lesson.state}. See: ${store.command('list', '--all')}`);
      if (transcripts || !lesson.promoted) Object.assign(lesson, { promoted: true, proposed_from: undefined });
      // A lesson's own page would cover it.
      if (!pageOf(lesson)) await flow.compareWithRules([lesson]);
      await proposeAll(flow, [lesson]);
      return [lesson];
    };
    return flow.result(await flow.run(work, (lessons) => new Analysis(store).save(lessons)));
  });
}
