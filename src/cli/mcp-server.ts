import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import { modelAgent } from '../agents/model/agent.js';
import { TaskQueue } from '../agents/model/task-queue.js';
import { type RunOptions, runWith } from '../compile/commands/run.js';
import { status } from '../compile/commands/status.js';
import { DEFAULT_ARTIFACTS, FILES } from '../core/artifact-names.js';
import { digest } from '../core/hash.js';
import { fail, messageOf, RulesealError } from '../core/problems.js';
import { VERSION } from '../store/environment.js';
import { abridge, MOST_ITEMS } from './mcp-abridge.js';
import { checkForAgent, checkRequestSchema } from './mcp-check.js';
import { type LearnRequest, learnRequestSchema, learnWith } from './mcp-learn.js';
import { type Caller, Progress } from './mcp-progress.js';

const INSTRUCTIONS = `ruleseal turns a migration guide into measured detection rules, and you do its reading and judging.
Call next_task, do what the task's instructions say, and call submit_answer, until done is true. Then tell the user
the result. A rule that is left at HUMAN_DECISION is for the user to settle, not for you.
To migrate the code, call check, edit what it finds as its advice says, and call it again.
To learn rules from transcripts or from a code review instead, give next_task the argument learn. The user applies them.`;

const run_config = z
  .string()
  .optional()
  .describe('The path of a run config, if not the run that the server was started for');
const learn = learnRequestSchema
  .optional()
  .describe('A learn command to work on instead of a run. Later calls go on with it until it is done');

interface Work {
  run_config?: string | undefined;
  learn?: LearnRequest | undefined;
}

/** Serves until the client closes stdin. There is no tool that overrides a rule, changes the gate or applies a lesson. */
export async function serveMcp(given: RunOptions): Promise<void> {
  const server = new McpServer({ name: 'ruleseal', version: VERSION }, { instructions: INSTRUCTIONS });
  const progress = new Progress(given.onProgress);
  const options = { ...given, onProgress: progress.tell };
  const queues = new Queues(options, () => `mcp:${server.server.getClientVersion()?.name ?? 'client'}`);
  const configOf = ({ run_config }: Work) => ({
    cwd: options.cwd,
    onProgress: options.onProgress,
    runConfig: run_config ?? options.runConfig ?? `${options.artifactsDir ?? DEFAULT_ARTIFACTS}/${FILES.config}`,
  });
  // Calls take turns: each may move the work on.
  let last: Promise<unknown> = Promise.resolve();
  const reply = (caller: Caller, work: () => Promise<object>) => {
    const turn = progress.during(caller, last.then(work)).then(
      (value) => ({ content: [{ type: 'text' as const, text: JSON.stringify(value) }] }),
      (error) => ({ isError: true, content: [{ type: 'text' as const, text: describe(error) }] }),
    );
    last = turn;
    return turn;
  };

  server.registerTool(
    'next_task',
    {
      description:
        'Takes the run, or a learn command, as far as it can go, and gives the next task with its instructions, input and answer_schema; or done: true and the result.',
      inputSchema: { run_config, learn },
    },
    (args, caller) => reply(caller, () => queues.next(args)),
  );
  server.registerTool(
    'submit_answer',
    {
      description: 'Gives the answer to a task. If it is refused, the error says why, and the task stays open.',
      inputSchema: {
        task_id: z.string(),
        answer: z.record(z.string(), z.unknown()).describe("An object that fits the task's answer_schema"),
        run_config,
        learn,
      },
    },
    (args, caller) =>
      reply(caller, () => queues.submit(args, args.task_id, args.answer).then(() => ({ accepted: true }))),
  );
  server.registerTool(
    'status',
    {
      description: 'Says where the run stands, and how its first rules scored, those that need something first.',
      inputSchema: { run_config },
      annotations: { readOnlyHint: true },
    },
    (args, caller) => reply(caller, async () => abridge(await status(configOf(args)))),
  );
  server.registerTool(
    'check',
    {
      description:
        "Applies the sealed rules to the code as it is now. Gives the first findings, with paths from root and the source's advice. Edit them, and call it again until ok is true. A use that is mended with its import is only counted.",
      inputSchema: { run_config, ...checkRequestSchema.shape },
      annotations: { readOnlyHint: true },
    },
    ({ run_config, ...request }, caller) =>
      reply(caller, async () =>
        abridge(await checkForAgent(request, configOf({ run_config }), run_config !== undefined)),
      ),
  );
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
}

/** One queue for each run and each `learn` command that the client names. */
class Queues {
  readonly #options: RunOptions;
  readonly #author: () => string;
  readonly #queues = new Map<string, TaskQueue<object>>();
  /** The `learn` command that is under way. A call that names no work is about it. */
  #learning: LearnRequest | undefined;

  constructor(options: RunOptions, author: () => string) {
    this.#options = options;
    this.#author = author;
  }

  async next({ run_config, learn = run_config === undefined ? this.#learning : undefined }: Work): Promise<object> {
    this.#learning = undefined;
    const task = await this.#queueFor({ run_config, learn }).next();
    if (task.done) return { ...task, result: abridge(task.result) };
    this.#learning = learn;
    return task;
  }

  submit(
    { run_config, learn = run_config === undefined ? this.#learning : undefined }: Work,
    taskId: string,
    answer: unknown,
  ): Promise<void> {
    const queue = [...this.#queues.values()].find((one) => one.has(taskId)) ?? this.#queueFor({ run_config, learn });
    return queue.submit(taskId, answer);
  }

  #queueFor({ run_config, learn }: Work): TaskQueue<object> {
    if (run_config !== undefined && learn)
      fail('USAGE', 'a call is about a run or about learning. Give run_config or learn, not both.');
    const key = digest([run_config, learn]);
    const { cwd, onProgress } = this.#options;
    const queue =
      this.#queues.get(key) ??
      (learn
        ? new TaskQueue(this.#author(), (transportFor) => learnWith(learn, { cwd, onProgress }, transportFor))
        : this.#runQueue(run_config === undefined ? this.#options : { cwd, onProgress, runConfig: run_config }));
    this.#queues.set(key, queue);
    return queue;
  }

  /** Only the first advance measures again. */
  #runQueue(options: RunOptions): TaskQueue<object> {
    let { remeasure } = options;
    return new TaskQueue(this.#author(), async (transportFor) => {
      const result = await runWith({ ...options, remeasure }, (context) =>
        modelAgent(transportFor(context.answers), context),
      );
      remeasure = false;
      return result;
    });
  }
}

function describe(error: unknown): string {
  const problems = error instanceof RulesealError ? error.problems : [{ code: 'INTERNAL', message: messageOf(error) }];
  const shown = problems.slice(0, MOST_ITEMS).map(({ code, message }) => `ERROR [${code}] ${message}`);
  const more = problems.length - shown.length;
  return [...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join('\n');
}
