import { resolve } from 'node:path';
import * as z from 'zod';
import { collecting, fail, messageOf } from '../../core/problems.js';
import { parseShape } from '../../core/shape.js';
import { listSome, plural } from '../../core/text.js';
import { parseJsonBytes, readRequired } from '../../store/files.js';
import { AgentSession, type Handoff } from '../agent/session.js';
import { Flow } from '../flow.js';
import { Analysis, StatusFile } from '../formats/chat-arch/index.js';
import { LessonStore } from '../lessons/store.js';
import { type LearnOptions, type LearnResult, resultOf } from '../result.js';
import { type ScopeOptions, Transcripts } from '../transcripts/transcripts.js';
import { CandidateBuffer, type CandidateSearch, searchTranscripts } from './find-candidates.js';
import { runStages, type StageOptions } from './stages.js';

export interface LearnCorrectionsOptions extends LearnOptions, StageOptions, ScopeOptions {
  /** Transcripts, exports, chat-arch's candidates, or folders of them. */
  paths: readonly string[];
  /** False stops after the candidates, and asks no agent. */
  llm?: boolean | undefined;
  /** 30 by default; 0 for all. */
  windowDays?: number | undefined;
  /** Names the status file. `manual` by default. */
  requestId?: string | undefined;
}

export interface LearnCorrectionsResult extends LearnResult {
  read: CandidateSearch['read'];
  candidates: CandidateSearch['candidates'] & { file: string };
  /** How many of them are corrections, and how many were left for the next run. Null until they are classified. */
  corrections: { file: string; count: number; left: number } | null;
}

/** Finds the corrections that people keep giving, and proposes how to end them. The same call resumes a handoff. */
export async function learnCorrections(options: LearnCorrectionsOptions): Promise<LearnCorrectionsResult> {
  checkNumbers(options);
  const store = new LessonStore(options);
  const analysis = new Analysis(store);
  const status = new StatusFile(analysis.dir, options.requestId);
  const ids = options.candidateIdsFile === undefined ? undefined : readIds(store, options.candidateIdsFile);
  const transcripts = new Transcripts(store, options.paths, options);
  const agent =
    options.llm === false ? undefined : await AgentSession.open(store, options, ['corrections', ...options.paths]);

  const work = async (): Promise<LearnCorrectionsResult> => {
    status.enter('starting', `reading ${plural(transcripts.listing.files.length, 'file')}`);
    const flow = agent && (await Flow.open(agent, options, transcripts));
    const candidates = new CandidateBuffer();
    const path = analysis.pathOf('candidates');
    const window = { windowDays: ids ? 0 : (options.windowDays ?? 30), unfinished: store.unfinished };
    const search = await searchTranscripts(transcripts, window, path, store.confirmLock, (one) => {
      if (flow && (ids?.has(one.id) ?? true)) candidates.put(one);
    });
    const found = { ...search, candidates: { file: store.shown(path), ...search.candidates }, corrections: null };
    if (!flow) {
      status.complete([]);
      return { ...resultOf(store, []), ...found };
    }
    const unknown = [...(ids ?? [])].filter((id) => !candidates.has(id));
    if (unknown.length > 0)
      store.drop('CANDIDATE_UNKNOWN', `no candidate in these transcripts has the id ${listSome(unknown)}.`);
    const file = store.shown(analysis.pathOf('corrections'));
    const adopted = analysis.adopt();
    const done = await flow.run(
      () => runStages(flow, candidates, adopted, status, options),
      ({ lessons, classified }) => {
        status.enter('writing', file);
        analysis.save(lessons, classified);
      },
    );
    const lessons = done ? store.lessons.filter(({ origin }) => origin === 'corrections') : [];
    const result = flow.result(lessons);
    if (result.waiting) status.note(describeWait(result.waiting));
    else status.complete(lessons, flow.agent.transport.usage);
    return { ...result, ...found, corrections: done ? { file, count: done.count, left: done.left } : null };
  };
  return store.change(() =>
    work().catch((error) => {
      collecting([], () => status.fail(messageOf(error)));
      throw error;
    }),
  );
}

function describeWait({ instructions, tasks }: Handoff): string {
  return `waiting for ${instructions ? `${plural(tasks.length, 'answer')}: see ${instructions}` : 'answers over MCP'}`;
}

function readIds(store: LessonStore, file: string): Set<string> {
  const value = parseJsonBytes(readRequired(resolve(store.cwd, file), 'file of candidate ids'), file);
  const schema = z.object({ ids: z.array(z.string()) });
  return new Set(parseShape(schema, value, 'INPUT_MALFORMED', file, 'Write {"ids": ["cor_..."]}.').ids);
}

function checkNumbers({ windowDays = 0, minSessions = 1, maxSubAgents = 1 }: LearnCorrectionsOptions): void {
  if (!(windowDays >= 0)) fail('USAGE', `--window-days is ${windowDays}. Give a number of days, or 0 for all.`);
  for (const [flag, value] of Object.entries({ '--min-sessions': minSessions, '--max-sub-agents': maxSubAgents }))
    if (!Number.isInteger(value) || value < 1) fail('USAGE', `${flag} is ${value}. Give a whole number, 1 or more.`);
}
