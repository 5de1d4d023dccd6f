import { basename, join } from 'node:path';
import type { Agent, AgentContext, Usage } from '../agents/agent.js';
import { TaskFiles } from '../agents/handoff.js';
import { loadTransport } from '../agents/load.js';
import { modelAgent } from '../agents/model/agent.js';
import type { Transport } from '../agents/model/question.js';
import { type AgentName, QUESTION_KINDS, type QuestionKind } from '../core/agent-names.js';
import { TASKS_FOLDER } from '../core/artifact-names.js';
import { omit } from '../core/json.js';
import { once } from '../core/maps.js';
import { fail } from '../core/problems.js';
import { validateRule } from '../core/rules/validate.js';
import { agentOptionsSchema, type RunConfig } from '../core/run-config.js';
import { parseShape } from '../core/shape.js';
import { plural, withCommas } from '../core/text.js';
import { answerStore } from '../store/answers.js';
import type { Run } from './run.js';
import { ruleChecksOf } from './steps/write-rules.js';

export interface AgentSettings {
  /** `builtin` for a new run; `handoff` for a config that names none. */
  agent?: AgentName | undefined;
  /** For the `command` agent: a shell command that reads a task and prints the answer. */
  agentCommand?: string | undefined;
  /** Seconds for one answer. 600 by default. */
  agentTimeout?: number | undefined;
  /** How many tasks are under way at once. */
  concurrency?: number | undefined;
  /** For `anthropic`: one model for everything, or a model for some kinds of task. */
  models?: string | Partial<Record<QuestionKind, string>> | undefined;
  baseUrl?: string | undefined;
  /** For `anthropic`, in this call only: sends Message Batches. */
  batch?: boolean | undefined;
  /** For `anthropic`, in this call only: stops before it would spend more tokens. */
  tokenBudget?: number | undefined;
}

export type AgentFactory = (context: AgentContext) => Agent;

/** How much of what `builtin` leaves goes to the agent. */
interface Duties {
  /**
   * Work that a run can end without: entries that may be withheld, hits that a resolver found undecidable, and
   * rewrites. It is only `offered` where nobody may come back, so that the run does not wait for ever.
   */
  optionalWork: 'none' | 'offered' | 'awaited';
  /** Whether the run pauses, rather than fails, for a hand-written rule whose cited lines are gone. */
  mendsCitations: boolean;
  /** Whether `--remeasure` has the sources read although the run was given its rules. */
  addsToGivenRules: boolean;
}

const MODEL_DUTIES: Duties = { optionalWork: 'awaited', mendsCitations: false, addsToGivenRules: true };
const DUTIES: Record<AgentName, Duties> = {
  builtin: { optionalWork: 'none', mendsCitations: false, addsToGivenRules: false },
  handoff: { optionalWork: 'offered', mendsCitations: true, addsToGivenRules: false },
  anthropic: MODEL_DUTIES,
  command: MODEL_DUTIES,
};

/** Every run has an agent. Unless a model was chosen, its tasks travel through `handoff`. */
export interface RunAgent extends Agent, Duties {
  handoff: TaskFiles;
}

/** Where a task goes is for the user alone to say, by a flag or in the environment. A config is shared, and may be a stranger's. */
const USERS_OWN = [
  {
    key: 'command',
    agent: 'command',
    setting: 'agentCommand',
    flag: '--agent-command',
    variable: 'RULESEAL_AGENT_COMMAND',
  },
  { key: 'base_url', agent: 'anthropic', setting: 'baseUrl', flag: '--base-url', variable: 'ANTHROPIC_BASE_URL' },
] as const;

export const UNSTORED_OPTIONS = USERS_OWN.map(({ key }) => key);

function refuseStored(config: RunConfig, settings: AgentSettings): void {
  for (const { key, agent, setting, flag, variable } of USERS_OWN) {
    const chosen = settings.agent ?? (settings.agentCommand === undefined ? agent : 'command');
    if (config.agent_options?.[key] === undefined || chosen !== agent || (settings[setting] ?? process.env[variable]))
      continue;
    const cause = `the run config has agent_options.${key}, which is never taken from a file`;
    fail('CONFIG_INVALID', `${cause}. If you trust it, pass it with ${flag}, or set ${variable}; else delete it.`);
  }
}

/** The config's `agent` and `agent_options`, with the settings laid over them. */
export function agentConfigOf(config: RunConfig, settings: AgentSettings): Pick<RunConfig, 'agent' | 'agent_options'> {
  refuseStored(config, settings);
  const { agentTimeout: timeout, concurrency, baseUrl: base_url, tokenBudget, batch } = settings;
  const agent = settings.agent ?? (settings.agentCommand === undefined ? config.agent : 'command');
  const command = settings.agentCommand ?? (process.env.RULESEAL_AGENT_COMMAND?.trim() || undefined);
  const stored = config.agent_options && omit(config.agent_options, UNSTORED_OPTIONS);
  const named =
    typeof settings.models === 'string'
      ? Object.fromEntries(QUESTION_KINDS.map((kind) => [kind, settings.models]))
      : settings.models;
  if (agent !== 'anthropic' && [named, base_url, tokenBudget, batch].some((value) => value !== undefined)) {
    fail(
      'USAGE',
      '--model, --base-url, --batch and --token-budget are for one agent only. Add --agent anthropic, or leave them out.',
    );
  }
  if (tokenBudget !== undefined && !(tokenBudget > 0))
    fail('USAGE', `the token budget is ${tokenBudget}. Give a number above 0.`);
  const models = named && { ...config.agent_options?.models, ...named };
  const needs_base_url = (base_url ?? config.agent_options?.base_url) === undefined ? undefined : true;
  const options = { command, timeout, concurrency, base_url, needs_base_url, models };
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  if (given.length === 0) return { agent, agent_options: stored };
  const merged = { ...stored, ...Object.fromEntries(given) };
  return { agent, agent_options: parseShape(agentOptionsSchema, merged, 'USAGE', "the agent's settings") };
}

/** Lends `work` the run's agent, loaded when it is first needed, and says afterwards what it used. */
export async function withAgent<T>(
  run: Run,
  settings: AgentSettings,
  work: (agent: () => Promise<RunAgent>) => Promise<T>,
  factory?: AgentFactory,
) {
  const { agent: name = 'handoff', agent_options } = agentConfigOf(run.config, settings);
  const answers = answerStore(run.place.dir);
  // The sources are opened at the first check, when they have all been read.
  const checks = once(() => ruleChecksOf(run));
  const checkRule = (rule: unknown) => validateRule(rule, 0, checks()).problems;
  const context = { workspace: () => run.workspace(), answers, checkRule };
  const handoff = new TaskFiles(join(run.place.dir, TASKS_FOLDER), {
    shown: (path) => run.pathOf(`${TASKS_FOLDER}/${basename(path)}`),
    warn: (code, message) => run.warn(code, message),
  });
  let transport: Transport = handoff;
  async function load(): Promise<RunAgent> {
    if (factory) return { ...factory(context), ...MODEL_DUTIES, handoff };
    const options = { ...agent_options, batch: settings.batch, tokenBudget: settings.tokenBudget };
    if (name === 'anthropic' || name === 'command')
      transport = await loadTransport(name, { cwd: run.place.cwd, settings: options, answers, progress: run.progress });
    return { ...modelAgent(transport, context), ...DUTIES[name], handoff };
  }
  try {
    const value = await work(once(load));
    return { value, usage: transport.usage ?? null };
  } finally {
    if (transport.usage) run.progress(usageLine(transport.usage));
  }
}

export function usageLine({ requests, input_tokens, cached_input_tokens, output_tokens }: Usage): string {
  const tokens = `${withCommas(input_tokens)} tokens in, ${withCommas(cached_input_tokens)} more from the cache, ${withCommas(output_tokens)} out`;
  return `Usage: ${plural(requests, 'request')}, ${tokens}`;
}
