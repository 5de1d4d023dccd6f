import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as z from 'zod';
import type { RunOptions } from '../compile/commands/run.js';
import { status } from '../compile/commands/status.js';
import { McpTaskQueue } from '../compile/mcp-task-queue.js';
import { FILES } from '../core/artifact-names.js';
import { messageOf, RulesealError } from '../core/problems.js';
import { VERSION } from '../store/environment.js';

const INSTRUCTIONS = `ruleseal turns a migration guide into measured detection rules, and you do its reading and judging.
Call next_task, do what the task's instructions say, and call submit_answer, until done is true. Then tell the user
the result. A rule that is left at HUMAN_DECISION is for the user to settle, not for you.`;

const run_config = z
  .string()
  .optional()
  .describe('The path of a run config, if not the run that the server was started for');

/** Serves until the client closes stdin. There is no tool that overrides a rule or changes the gate. */
export async function serveMcp(options: RunOptions): Promise<void> {
  const server = new McpServer({ name: 'ruleseal', version: VERSION }, { instructions: INSTRUCTIONS });
  const queues = new Map<string | undefined, McpTaskQueue>();
  const queueFor = (runConfig: string | undefined) => {
    const own = runConfig === undefined ? options : { cwd: options.cwd, onProgress: options.onProgress, runConfig };
    const queue =
      queues.get(runConfig) ?? new McpTaskQueue(own, `mcp:${server.server.getClientVersion()?.name ?? 'client'}`);
    queues.set(runConfig, queue);
    return queue;
  };
  // Calls take turns: each may move the run on.
  let last: Promise<unknown> = Promise.resolve();
  const reply = (work: () => Promise<object>) => {
    const turn = last.then(work).then(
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
        'Takes the run as far as it can go, and gives the next task with its instructions, input and answer_schema; or done: true and the result.',
      inputSchema: { run_config },
    },
    (args) => reply(() => queueFor(args.run_config).next()),
  );
  server.registerTool(
    'submit_answer',
    {
      description: 'Gives the answer to a task. If it is refused, the error says why, and the task stays open.',
      inputSchema: {
        task_id: z.string(),
        answer: z.record(z.string(), z.unknown()).describe("An object that fits the task's answer_schema"),
        run_config,
      },
    },
    (args) =>
      reply(() =>
        queueFor(args.run_config)
          .submit(args.task_id, args.answer)
          .then(() => ({ accepted: true })),
      ),
  );
  server.registerTool(
    'status',
    {
      description: 'Says where the run stands, and how each rule scored.',
      inputSchema: { run_config },
      annotations: { readOnlyHint: true },
    },
    (args) =>
      reply(() =>
        status({
          cwd: options.cwd,
          runConfig: args.run_config ?? options.runConfig ?? `${options.artifactsDir ?? 'artifacts'}/${FILES.config}`,
        }),
      ),
  );
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.once('close', resolve).once('end', resolve));
}

function describe(error: unknown): string {
  const problems = error instanceof RulesealError ? error.problems : [{ code: 'INTERNAL', message: messageOf(error) }];
  return problems.map(({ code, message }) => `ERROR [${code}] ${message}`).join('\n');
}
