import { resolve } from 'node:path';
import * as z from 'zod';
import { collecting, fail, messageOf } from '../../core/problems.js';
import { parseShape } from '../../core/shape.js';
import { listSome, plural } from '../../core/text.js';
import { jsonOf, readRequired } from '../../store/files.js';
import { Desk } from '../agent/session.js';
import { Gates } from '../checks/lesson-checks.js';
import { Analysis } from '../formats/chat-arch-files.js';
import { StatusFile } from '../formats/chat-arch-status.js';
import { isEncoded } from '../lessons/rank.js';
import { Notebook } from '../lessons/store.js';
import { type LearnOptions, type LearnResult, resultOf } from '../result.js';
import { Transcripts } from '../transcripts/transcripts.js';
import { type Recall, recall, Shelf } from './find-candidates.js';
import { Mining, type MiningOptions } from './stages.js';

export interface LearnCorrectionsOptions extends LearnOptions, MiningOptions {
  /** Transcripts, exports, chat-arch's candidates, or folders of them. */
  paths: readonly string[];
  /** False stops after the candidates, and asks no agent. */
  llm?: boolean | undefined;
  /** 30 by default; 0 for all. */
  windowDays?: number | undefined;
  /** The path of `{"ids": [...]}`. Only those candidates are classified, whatever their age and number. */
  candidateIdsFile?: string | undefined;
  /** Names the status file. `manual` by default. */
  requestId?: string | undefined;
}

export interface LearnCorrectionsResult extends LearnResult {
  read: Recall['read'];
  candidates: Recall['candidates'] & { file: string };
  /** How many of them are corrections. Null until they are classified. */
  corrections: { file: string; count: number } | null;
}

/** Finds the corrections that people keep giving, and proposes how to end them. The same call resumes a handoff. */
export async function learnCorrections(options: LearnCorrectionsOptions): Promise<LearnCorrectionsResult> {
  checkNumbers(options);
  const notebook = new Notebook(options);
  const analysis = new Analysis(notebook);
  const status = new StatusFile(analysis.dir, options.requestId);
  const ids = options.candidateIdsFile === undefined ? undefined : readIds(notebook, options.candidateIdsFile);
  const transcripts = new Transcripts(notebook, options.paths);
  const desk =
    options.llm === false ? undefined : await Desk.open(notebook, options, ['corrections', ...options.paths]);

  const work = async (): Promise<LearnCorrectionsResult> => {
    status.enter('starting', `reading ${plural(transcripts.listing.files.length, 'file')}`);
    const gates = desk && (await Gates.open(notebook, desk, options));
    const candidates = new Shelf();
    const path = analysis.pathOf('candidates');
    const recalled = await recall(transcripts, ids ? 0 : (options.windowDays ?? 30), path, (one) => {
      if (desk && (ids?.has(one.id) ?? true)) candidates.put(one);
    });
    const found = {
      ...recalled,
      candidates: { file: notebook.shown(path), ...recalled.candidates },
      corrections: null,
    };
    if (!desk || !gates) {
      status.complete({ patternCount: 0, alreadyEncodedCount: 0, tokenCost: null });
      return { ...resultOf(notebook, []), ...found };
    }
    const unknown = [...(ids ?? [])].filter((id) => !candidates.has(id));
    if (unknown.length > 0)
      notebook.drop('CANDIDATE_UNKNOWN', `no candidate in these transcripts has the id ${listSome(unknown)}.`);
    const mining = new Mining(
      { notebook, desk, gates, analysis, status, listing: transcripts.listing },
      { ...options, hasIds: !!ids },
    );
    const waiting = await desk.attend(() => mining.mine(candidates));
    if (waiting) {
      status.note(`waiting for ${plural(waiting.tasks.length, 'answer')}: see ${waiting.instructions}`);
      return { ...resultOf(notebook, [], { desk, gates, waiting }), ...found };
    }
    desk.clear();
    const lessons = notebook.lessons.filter(({ origin }) => origin === 'corrections');
    const patterns = lessons.filter(({ state }) => state !== 'gathering' && state !== 'contradicts');
    const { usage } = desk.transport;
    const tokenCost = usage ? usage.input_tokens + usage.cached_input_tokens + usage.output_tokens : null;
    status.complete({
      patternCount: patterns.length,
      alreadyEncodedCount: patterns.filter(isEncoded).length,
      tokenCost,
    });
    const corrections = { file: notebook.shown(analysis.pathOf('corrections')), count: mining.kept };
    return { ...resultOf(notebook, lessons, { desk, gates }), ...found, corrections };
  };
  return notebook.change(() =>
    work().catch((error) => {
      collecting([], () => status.fail(messageOf(error)));
      throw error;
    }),
  );
}

function readIds(notebook: Notebook, file: string): Set<string> {
  const value = jsonOf(readRequired(resolve(notebook.cwd, file), 'file of candidate ids'), file);
  return new Set(
    parseShape(z.object({ ids: z.array(z.string()) }), value, 'INPUT_MALFORMED', file, 'Write {"ids": ["cor_..."]}.')
      .ids,
  );
}

function checkNumbers({ windowDays = 0, minSessions = 1, maxSubAgents = 1 }: LearnCorrectionsOptions): void {
  if (!(windowDays >= 0)) fail('USAGE', `--window-days is ${windowDays}. Give a number of days, or 0 for all.`);
  for (const [flag, value] of Object.entries({ '--min-sessions': minSessions, '--max-sub-agents': maxSubAgents }))
    if (!Number.isInteger(value) || value < 1) fail('USAGE', `${flag} is ${value}. Give a whole number, 1 or more.`);
}
