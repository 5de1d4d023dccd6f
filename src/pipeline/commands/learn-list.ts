import { standingOf } from '../../core/learning/lesson.js';
import { fail } from '../../core/problems.js';
import { Analysis } from '../learn/analysis.js';
import { Notebook, type NotebookOptions } from '../learn/notebook.js';
import { type LearnResult, resultOf } from '../learn/result.js';
import { checkStanding } from '../learn/standing.js';

/** All lessons, as they stand in the files now. It writes nothing. */
export async function learnList(options: NotebookOptions = {}): Promise<LearnResult> {
  const notebook = new Notebook(options).load();
  checkStanding(notebook);
  return resultOf(notebook, notebook.lessons);
}

/** Remembers that a person does not want a lesson. It is not proposed again, however often it comes. */
export function learnReject(options: NotebookOptions & { id: string }): Promise<LearnResult> {
  const notebook = new Notebook(options);
  return notebook.change(async () => {
    const lesson = notebook.find(options.id);
    checkStanding(notebook, [lesson]);
    if (standingOf(lesson).length > 0)
      fail('USAGE', `${lesson.id} is applied. First run: ${notebook.command('apply', lesson.id, '--undo')}`);
    lesson.state = 'rejected';
    notebook.save();
    if (lesson.origin === 'corrections') new Analysis(notebook).writeCorrections();
    return resultOf(notebook, [lesson]);
  });
}
