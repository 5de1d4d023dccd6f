import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import type { Usage } from '../../agents/agent.js';
import { Asker } from '../../agents/model/asker.js';
import type { Transport } from '../../agents/model/question.js';
import { type AgentSettings, agentConfigOf, usageLine } from '../../compile/index.js';
import { FILES } from '../../core/artifact-names.js';
import { h16 } from '../../core/hash.js';
import { fail } from '../../core/problems.js';
import { answerStore } from '../../store/answers.js';
import { readIfPresent, writeIfChanged } from '../../store/files.js';
import { planBatches } from '../corrections/classify.js';
import type { LessonStore } from '../lessons/store.js';
import type { Turn } from '../transcripts/turn.js';
import { Model, Waiting } from './model.js';
import { AWAITING_TASKS_TITLE, awaitingTasks, type OpenTask, TaskFiles } from './task-files.js';

const AT_ONCE = 4;
const PLAN_KEY = 'batches';
const planSchema = z.object({ batches: z.array(z.array(z.string())) });

export interface AgentSessionOptions extends AgentSettings {
  /** The command line that a handoff tells the agent to run again. */
  resumeCommand?: string | undefined;
}

export interface Handoff {
  /** The file that says what to do. */
  instructions: string;
  tasks: OpenTask[];
}

/**
 * The agent of one request, with the answers that it has given so far. A request saves nothing until it is done, so
 * resuming is starting over with those answers at hand. They are scratch, and go at the end.
 */
export class AgentSession {
  readonly name: string;
  readonly transport: Transport & { usage?: Usage };
  readonly model: Model;
  readonly #store: LessonStore;
  readonly #dir: string;
  readonly #resume: string;

  /** `request` tells this one from others that wait in the same data directory. */
  static async open(
    store: LessonStore,
    options: AgentSessionOptions,
    request: readonly string[],
  ): Promise<AgentSession> {
    const { agent = 'handoff', agent_options } = agentConfigOf({}, options);
    if (agent === 'builtin')
      fail(
        'USAGE',
        'the builtin agent reads no prose, so it cannot learn from people. Choose handoff, command or anthropic.',
      );
    const dir = join(store.dir, '_work', `${request[0]}-${h16(...request).slice(0, 8)}`);
    const context = {
      cwd: store.cwd,
      settings: { concurrency: AT_ONCE, ...agent_options, batch: options.batch, tokenBudget: options.tokenBudget },
      answers: answerStore(dir),
      progress: store.progress,
      outlastsFailures: (kind: string) => kind === 'classify',
    };
    const transport = await {
      handoff: async () => new TaskFiles(dir, (path) => store.shown(path)),
      command: async () => (await import('../../agents/command/transport.js')).commandTransport(context),
      anthropic: async () => new (await import('../../agents/anthropic/transport.js')).AnthropicTransport(context),
    }[agent]();
    return new AgentSession(store, agent, transport, dir, options.resumeCommand ?? store.command(...request));
  }

  private constructor(store: LessonStore, name: string, transport: Transport, dir: string, resume: string) {
    this.#store = store;
    this.name = name;
    this.transport = transport;
    this.#dir = dir;
    this.#resume = resume;
    this.model = new Model(new Asker(transport, answerStore(dir)), store.drop);
  }

  get hasOpenTasks(): boolean {
    return this.transport instanceof TaskFiles && this.transport.open.length > 0;
  }

  /** The batches that this request has asked for already. */
  get plan(): string[][] {
    return planSchema.safeParse(answerStore(this.#dir).get(PLAN_KEY)).data?.batches ?? [];
  }

  batchesOf<Item extends Turn>(turns: readonly Item[]): Item[][] {
    const batches = planBatches(turns, this.plan);
    if (batches.length > 0)
      answerStore(this.#dir).put(PLAN_KEY, { batches: batches.map((batch) => batch.map(({ id }) => id)) });
    return batches;
  }

  /** Gives the handoff if the work has to wait for answers, and null once it is done. */
  async runUntilHandoff(work: () => Promise<void>): Promise<Handoff | null> {
    try {
      await work();
      this.#removeInstructions();
      return null;
    } catch (error) {
      if (!(error instanceof Waiting && this.transport instanceof TaskFiles)) throw error;
      const tasks = this.transport.open;
      for (const { answer_file, refused } of tasks)
        for (const fault of refused)
          this.#store.warn(
            'AGENT_ANSWER_INVALID',
            `${answer_file} was refused: ${fault.replace(/\.$/, '')}. Correct it.`,
          );
      writeIfChanged(this.#instructions, awaitingTasks(tasks, this.#resume));
      return { instructions: this.#store.shown(this.#instructions), tasks };
    } finally {
      if (this.transport.usage) this.#store.progress(usageLine(this.transport.usage));
    }
  }

  /** Call it once all is saved. */
  clear(): void {
    rmSync(this.#dir, { recursive: true, force: true });
    const parent = dirname(this.#dir);
    if (existsSync(parent) && readdirSync(parent).length === 0) rmdirSync(parent);
  }

  /** In our own folder, since a data directory may also hold a run that waits. */
  get #instructions(): string {
    return join(this.#store.dir, FILES.awaitingAgent);
  }

  #removeInstructions(): void {
    if (readIfPresent(this.#instructions)?.includes(AWAITING_TASKS_TITLE)) rmSync(this.#instructions);
  }
}
