import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { describeTasks, type OpenTask, TaskFiles } from '../../agents/handoff.js';
import { loadTransport } from '../../agents/load.js';
import { Asker, asked, type Transport } from '../../agents/model/question.js';
import type { TransportFor } from '../../agents/model/task-queue.js';
import { type AgentSettings, agentConfigOf } from '../../compile/index.js';
import type { AnyKind } from '../../core/agent-names.js';
import { FILES } from '../../core/artifact-names.js';
import { inBatches } from '../../core/batches.js';
import { h16 } from '../../core/hash.js';
import { paragraphs } from '../../core/markdown-output.js';
import { fail, RulesealError } from '../../core/problems.js';
import { answerStore } from '../../store/answers.js';
import { readIfPresent, writeIfChanged } from '../../store/files.js';
import type { LessonStore } from '../lessons/store.js';
import type { Turn } from '../transcripts/turn.js';
import { INSTRUCTIONS } from './instructions.js';
import { TaskCap } from './task-cap.js';

const AWAITING_TASKS_TITLE = '# ruleseal learn is waiting for you';
const AT_ONCE = 4;
export const MESSAGES_PER_TASK = 20;

/** What a request keeps between the rounds of a handoff, beside its answers. */
const planSchema = z.object({ batches: z.array(z.array(z.string())) });
const startedSchema = z.object({ tasks: z.array(z.string()) });

/** Thrown when an answer will come later, in a file. The same command then starts over, and finds it stored. */
export class Waiting extends Error {}

/** Whether the agent could not do one task, which need not stop the others. */
export function hasFailed(error: unknown): error is RulesealError {
  return error instanceof RulesealError && (error.has('AGENT_FAILED') || error.has('AGENT_ANSWER_INVALID'));
}

interface Checks<Answer> {
  /** What makes the whole answer useless. */
  faults?(answer: Answer): string[];
  /** What spoils only a part. It is sent back too, but the last try is taken, and the caller leaves that part out. */
  flaws?(answer: Answer): string[];
  attempts?: number;
}

export interface AgentSessionOptions extends AgentSettings {
  /** The command line that a handoff tells the agent to run again. */
  resumeCommand?: string | undefined;
  /** In place of an agent: the queue from which `ruleseal mcp` serves the tasks. */
  transportFor?: TransportFor | undefined;
}

export interface Handoff {
  /** The file that says what to do. Empty if the tasks are served over MCP. */
  instructions: string;
  tasks: OpenTask[];
}

/**
 * The agent of one request, with the answers that it has given so far. A request saves nothing until it is done, so
 * resuming is starting over with those answers at hand. They are scratch, and go at the end.
 */
export class AgentSession {
  readonly transport: Transport;
  /** A detector's run keeps its answers in a store of its own. */
  readonly transportFor: TransportFor;
  readonly cap: TaskCap;
  readonly asker: Asker;
  readonly store: LessonStore;
  readonly #dir: string;
  readonly #resume: string;

  /** `request` tells this one from others that wait in the same data directory. */
  static async open(
    store: LessonStore,
    options: AgentSessionOptions,
    request: readonly string[],
  ): Promise<AgentSession> {
    const { agent = 'handoff', agent_options } = agentConfigOf({}, options);
    if (agent === 'builtin') fail('USAGE', 'the builtin agent reads no prose. Choose handoff, command or anthropic.');
    const dir = join(store.dir, '_work', `${request[0]}-${h16(...request).slice(0, 8)}`);
    const context = {
      cwd: store.cwd,
      settings: { concurrency: AT_ONCE, ...agent_options, batch: options.batch, tokenBudget: options.tokenBudget },
      answers: answerStore(dir),
      progress: store.progress,
      outlastsFailures: (kind: string) => kind === 'classify',
    };
    const resume = options.resumeCommand ?? store.command(...request);
    if (options.transportFor) return new AgentSession(store, options.transportFor, dir, resume);
    const transport = agent === 'handoff' ? new TaskFiles(dir, store) : await loadTransport(agent, context);
    return new AgentSession(store, () => transport, dir, resume);
  }

  private constructor(store: LessonStore, transportFor: TransportFor, dir: string, resume: string) {
    this.store = store;
    this.cap = new TaskCap(startedSchema.safeParse(answerStore(dir).get('started')).data?.tasks ?? []);
    this.transportFor = (answers) => this.cap.around(transportFor(answers));
    this.transport = transportFor(answerStore(dir));
    this.#dir = dir;
    this.#resume = resume;
    this.asker = new Asker(this.cap.around(this.transport), answerStore(dir));
  }

  async ask<Answer>(
    kind: AnyKind & keyof typeof INSTRUCTIONS,
    input: object,
    schema: z.ZodType<Answer>,
    { faults, flaws, attempts }: Checks<Answer>,
  ): Promise<Answer> {
    const check = (answer: Answer, isLastTry: boolean) => {
      const found = faults?.(answer) ?? [];
      return found.length > 0 || isLastTry ? found : (flaws?.(answer) ?? []);
    };
    const question = asked({ kind, instructions: INSTRUCTIONS[kind], input }, { shown: schema, parsed: schema }, check);
    const answer = await this.asker.ask(question, attempts);
    if (answer === undefined) throw new Waiting();
    return answer;
  }

  /** The batches that this request has asked for already. */
  get plan(): string[][] {
    return planSchema.safeParse(answerStore(this.#dir).get('batches')).data?.batches ?? [];
  }

  /** Batches that were asked for before stay as they are, so that a transcript which has grown outdates no answer. */
  planBatches(turns: readonly Turn[]): Turn[][] {
    const left = new Map(turns.map((turn) => [turn.id, turn]));
    const kept = this.plan.map((ids) => ids.flatMap((id) => left.get(id) ?? [])).filter((batch) => batch.length > 0);
    for (const { id } of kept.flat()) left.delete(id);
    const batches = [...kept, ...inBatches([...left.values()], MESSAGES_PER_TASK)];
    if (batches.length > 0)
      answerStore(this.#dir).put('batches', { batches: batches.map((batch) => batch.map(({ id }) => id)) });
    return batches;
  }

  /** Hands out the open tasks, once the work has thrown `Waiting`. It fails if the work waits only for room under the cap. */
  handOut(): Handoff {
    const { isAwaited, started, limit, heldBack } = this.cap;
    answerStore(this.#dir).put('started', { tasks: isAwaited ? [...started] : [] });
    if (!isAwaited) {
      this.removeInstructions();
      const cause = `--max-sub-agents allows ${limit} tasks, and there are more to ${[...heldBack].join(' and ')}`;
      fail('TOO_MANY_TASKS', `${cause}. The answers so far are kept. To go on, run it again or raise that number.`);
    }
    if (!(this.transport instanceof TaskFiles)) return { instructions: '', tasks: [] };
    const tasks = this.transport.handOut();
    const limits = 'Applying a proposal is for a person to decide, not for you.';
    writeIfChanged(this.#instructions, paragraphs(AWAITING_TASKS_TITLE, describeTasks(tasks, this.#resume), limits));
    return { instructions: this.store.shown(this.#instructions), tasks };
  }

  /** Call it once all is saved. */
  clear(): void {
    rmSync(this.#dir, { recursive: true, force: true });
    const parent = dirname(this.#dir);
    if (existsSync(parent) && readdirSync(parent).length === 0) rmdirSync(parent);
  }

  /** In our own folder, since a data directory may also hold a run that waits. */
  get #instructions(): string {
    return join(this.store.dir, FILES.awaitingAgent);
  }

  removeInstructions(): void {
    if (readIfPresent(this.#instructions)?.includes(AWAITING_TASKS_TITLE)) rmSync(this.#instructions);
  }
}
