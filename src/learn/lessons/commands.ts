import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { fail } from '../../core/problems.js';
import { checkStanding } from '../apply/locate.js';
import { Analysis } from '../formats/chat-arch-files.js';
import { type LearnResult, resultOf } from '../result.js';
import { pageOf, showPlace, standingOf } from './lesson.js';
import { Notebook, type NotebookOptions } from './store.js';

export interface LearnListResult extends LearnResult {
  /** The instructions of a handoff that is open. */
  handoff: string | null;
}

/** All lessons, as they stand in the files now. It writes nothing. */
export async function learnList(options: NotebookOptions = {}): Promise<LearnListResult> {
  const notebook = new Notebook(options).load();
  checkStanding(notebook);
  const instructions = join(notebook.dir, FILES.awaitingAgent);
  return {
    ...resultOf(notebook, notebook.lessons),
    handoff: existsSync(instructions) ? notebook.shown(instructions) : null,
  };
}

/** Remembers that a person does not want a lesson. It is not proposed again, however often it comes. */
export function learnReject(options: NotebookOptions & { id: string }): Promise<LearnResult> {
  const notebook = new Notebook(options);
  return notebook.change(async () => {
    const lesson = notebook.find(options.id);
    checkStanding(notebook, [lesson]);
    const [applied] = standingOf(lesson);
    if (applied)
      fail(
        'USAGE',
        `${lesson.id} stands in ${showPlace(applied)}. First take it out, by hand or with: ${notebook.command('apply', lesson.id, '--undo')}`,
      );
    const page = pageOf(lesson);
    const left = lesson.pull_request?.url ?? (page && notebook.roots.read(page) !== undefined && page.path);
    if (left)
      notebook.warn(
        'PROPOSAL_REMAINS',
        `${left} still proposes it. ${lesson.pull_request ? 'Close that' : 'Delete that, and any folder of its name'}.`,
      );
    Object.assign(lesson, { state: 'rejected', own_state: undefined });
    notebook.save();
    if (lesson.origin === 'corrections') new Analysis(notebook).writeCorrections();
    return resultOf(notebook, [lesson]);
  });
}
