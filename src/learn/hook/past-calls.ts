import { appendFileSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { settleAll } from '../../agents/agent.js';
import { h16 } from '../../core/hash.js';
import { callsExtensionOf, type Tool, toolsAmong, toToolCall } from '../../core/rules/tool-calls.js';
import { plural } from '../../core/text.js';
import { failToWrite, makeFolder } from '../../store/files.js';
import type { AgentSession } from '../agent/session.js';
import { type Trial, unblockedCalls } from '../checks/detector.js';
import { hasBegun, hasSeal, measureDetector, runFolderOf } from '../checks/measure-detector.js';
import type { Lesson } from '../lessons/lesson.js';
import { fingerprintOf } from '../transcripts/copies.js';
import type { Listing } from '../transcripts/files.js';
import { readTranscripts } from '../transcripts/read.js';
import { Forks } from '../transcripts/turn.js';

const FILE_CHARS = 1024 * 1024;

/** Measures each hook that is not sealed yet, on the calls in the transcripts. */
export async function measureHooks(agent: AgentSession, lessons: readonly Lesson[], listing: Listing): Promise<void> {
  const { store } = agent;
  const trials = lessons
    .flatMap((lesson) =>
      lesson.proposals.flatMap((proposal): Trial | [] =>
        proposal.detector ? { lesson, proposal, detector: proposal.detector } : [],
      ),
    )
    .filter((trial) => !trial.detector.measured || !hasSeal(store, trial));
  // A run keeps the calls that it began with, so that a transcript which grows does not outdate its verdicts.
  const fresh = trials.filter((trial) => !hasBegun(store, trial));
  const folder = join(store.dir, 'calls', h16(...fresh.map(runFolderOf)).slice(0, 8));
  if (fresh.length > 0 && !existsSync(folder)) {
    const tools = toolsAmong(fresh.flatMap(({ detector }) => detector.patterns.flatMap(({ targets }) => targets)));
    const stored = await storeCalls(listing, tools, folder, store.dir);
    store.progress(`Stored ${plural(stored, 'past call')} of ${tools.join(', ')}`);
  }
  await settleAll(
    trials.map((trial) => measureDetector(agent, trial, folder, (patterns) => unblockedCalls(patterns, trial.lesson))),
  );
}

/** One line for each call, once however many files hold it, in files by session and tool. */
async function storeCalls(listing: Listing, tools: readonly Tool[], folder: string, parent: string): Promise<number> {
  const scratch = join(parent, '_calls');
  rmSync(scratch, { recursive: true, force: true });
  makeFolder(scratch);
  const seen = new Set<number>();
  const sizes = new Map<string, number>();
  let stored = 0;
  const onCall = (id: string | undefined, session: string, name: unknown, input: unknown) => {
    const call = tools.some((tool) => String(name).endsWith(tool)) ? toToolCall(name, input) : undefined;
    if (!call || call.line === '') return;
    const fingerprint = fingerprintOf(`${id ?? stored}\0${call.line}`);
    if (seen.has(fingerprint)) return;
    seen.add(fingerprint);
    const size = sizes.get(session + call.tool) ?? 0;
    sizes.set(session + call.tool, size + call.line.length);
    const path = join(
      scratch,
      `${h16(session).slice(0, 8)}-${Math.floor(size / FILE_CHARS)}${callsExtensionOf(call.tool)}`,
    );
    try {
      appendFileSync(path, `${call.line}\n`);
    } catch (error) {
      failToWrite(path, error);
    }
    stored++;
  };
  await readTranscripts(listing, { forks: new Forks(), onCall, isNamed: () => false });
  makeFolder(join(folder, '..'));
  renameSync(scratch, folder);
  return stored;
}
