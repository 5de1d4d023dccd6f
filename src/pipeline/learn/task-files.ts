import { join } from 'node:path';
import type { Asked, Transport } from '../../agents/model/question.js';
import { toJsonText } from '../../core/json.js';
import { UNNAMED_AUTHOR } from '../../core/precision/verdicts.js';
import { collecting, type Problem } from '../../core/problems.js';
import type { OpenTask } from '../../outputs/learned/awaiting-tasks.js';
import { jsonOf, readIfPresent, writeIfChanged } from '../../store/files.js';

/** The handoff: each question is a file, and its answer a file beside it. A refused answer leaves its task open. */
export class TaskFiles implements Transport {
  readonly open: OpenTask[] = [];
  readonly #folder: string;
  readonly #shown: (path: string) => string;

  constructor(folder: string, shown: (path: string) => string) {
    this.#folder = folder;
    this.#shown = shown;
  }

  authorOf(): string {
    return UNNAMED_AUTHOR;
  }

  async send(asked: Asked<unknown>, key: string): Promise<unknown> {
    const { kind } = asked.question;
    const stem = join(this.#folder, `${kind}-${key.slice(0, 12)}`);
    const [taskFile, answerFile] = [`${stem}.json`, `${stem}.answer.json`];
    const content = readIfPresent(answerFile);
    const problems: Problem[] = [];
    const answer = content && collecting(problems, () => jsonOf(content, 'it'));
    const refused = answer === undefined ? problems.map(({ message }) => message) : asked.accept(answer).faults;
    if (answer !== undefined && refused.length === 0) return answer;
    writeIfChanged(taskFile, toJsonText(asked.question));
    const task = { kind, task_file: this.#shown(taskFile), answer_file: this.#shown(answerFile), refused };
    if (!this.open.some(({ task_file }) => task_file === task.task_file)) this.open.push(task);
    return undefined;
  }
}
