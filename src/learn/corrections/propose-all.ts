import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { settleAll } from '../../agents/agent.js';
import { isBlocked } from '../../core/gate/decision.js';
import { plural } from '../../core/text.js';
import { openTree, walk } from '../../scan/walk.js';
import { isHook } from '../checks/detector.js';
import { hasSeal, measureOnCode } from '../checks/measure-detector.js';
import type { Flow } from '../flow.js';
import type { StatusFile } from '../formats/chat-arch/index.js';
import { measureHooks } from '../hook/measure-hooks.js';
import { isEnforcing, type Lesson, type Proposal } from '../lessons/lesson.js';
import { needsProposals, propose } from './propose.js';
import { tagTopics } from './topics.js';

/** The one way from a lesson of any flow to measured proposals. Topics do not depend on those, and are asked for at once. */
export async function proposeAll(flow: Flow, lessons: readonly Lesson[], status?: StatusFile): Promise<void> {
  const { store, agent, transcripts } = flow;
  const due = lessons.filter(needsProposals);
  const copyProject = (targets: string[], folder: string) => {
    const tree = openTree(store.roots.project, store.dir, { include_vendored: false, exclude: [] }, '');
    for (const file of walk(tree, new Set(targets)).files) cpSync(join(tree.root, file), join(folder, file));
  };
  const proposing = async () => {
    await settleAll(due.map((lesson) => propose(flow, lesson)).map((task) => status?.counting(task) ?? task));
    const live = lessons.filter(({ state }) => state === 'proposed' || state === 'applied' || state === 'covered');
    const trials = live.flatMap((lesson) =>
      lesson.proposals.flatMap((proposal) =>
        proposal.detector ? { lesson, proposal, detector: proposal.detector } : [],
      ),
    );
    const checks = trials.filter(
      (one) => one.proposal.target === 'check' && !(one.detector.measured && hasSeal(store, one)),
    );
    await settleAll([
      ...(transcripts ? [measureHooks(agent, trials.filter(isHook), transcripts)] : []),
      ...checks.map((trial) => measureOnCode(agent, trial, copyProject)),
    ]);
    for (const { proposals } of due) proposals.sort((a, b) => weaknessOf(a) - weaknessOf(b));
    status?.enter('tagging-topics', plural(lessons.length, 'pattern'));
  };
  status?.enter('proposing', plural(due.length, 'pattern'), due.length);
  const tagged = lessons.filter(({ state, origin }) => state !== 'contradicts' && origin === 'corrections');
  // A proposal is not held up for a topic that the cap has no room for. The next run asks for it.
  const unlessHeldBack = (error: unknown) => {
    if (!agent.cap.heldBack.has('topics')) throw error;
  };
  await settleAll([proposing(), tagTopics(agent, tagged).catch(unlessHeldBack)]);
}

/** A detector that the gate blocks comes last, and before it a hook that is known to match right calls. */
function weaknessOf({ target, detector }: Proposal): number {
  const { status, warns_because } = (isEnforcing(target) && detector?.measured) || {};
  if (status && isBlocked(status)) return 2;
  return Number(warns_because !== undefined && status !== 'NO_POPULATION');
}
