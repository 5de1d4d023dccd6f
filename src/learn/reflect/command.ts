import { own } from '../../core/json.js';
import { fail, RulesealError } from '../../core/problems.js';
import { countBy, listSome, plural } from '../../core/text.js';
import { nowMs } from '../../store/environment.js';
import { AgentSession } from '../agent/session.js';
import { planApplying } from '../apply/edit-plan.js';
import { type Preview, previewOf } from '../apply/preview.js';
import { proposeAll } from '../corrections/propose-all.js';
import { Flow } from '../flow.js';
import { HARNESS, type ReflectionConfig, readReflectionConfig } from '../formats/harness.js';
import { isEnforcing, type Lesson } from '../lessons/lesson.js';
import { countProjects, ranked, recurrencesOf } from '../lessons/rank.js';
import { isSettled, moveLesson, oppositesOf } from '../lessons/states.js';
import { LessonStore } from '../lessons/store.js';
import { type LearnOptions, type LearnResult, resultOf } from '../result.js';
import { type ScopeOptions, Transcripts } from '../transcripts/transcripts.js';
import type { Turn } from '../transcripts/turn.js';
import { reflect, reflectionProposals } from './reflections.js';

/** `{ text }` approves the rule in other words, and with `files` for other files. */
export type Decision = 'approve' | 'reject' | 'skip' | 'quit' | { text: string; files?: string[] | undefined };

export interface LearnReflectOptions extends LearnOptions, ScopeOptions {
  transcript: string;
  /** Which conversation, if the file holds several. */
  session?: string | undefined;
  /** A date and time, or a time back from now such as `2h`. */
  since?: string | undefined;
  /** Reads again the messages that have been read. */
  reclassify?: boolean | undefined;
  /** Saves, without asking, the rules of high confidence, or those that the harness's config allows. */
  auto?: boolean | undefined;
  /** Says what would be proposed, and saves nothing. */
  dryRun?: boolean | undefined;
  /** Asked for each rule. Without it, the rules stay proposed. */
  decide?: ((preview: Preview) => Promise<Decision>) | undefined;
}

export interface LearnReflectResult extends LearnResult {
  /** False if the harness's config turns reflection off. */
  enabled: boolean;
  turns: number;
  /** The messages that teach nothing, by what they are. */
  passed_over: Record<string, number>;
  /** The files that were written. Those of the harness are staged too. */
  files: string[];
}

/** Draws rules from one conversation. The same call resumes a handoff. */
export async function learnReflect(options: LearnReflectOptions): Promise<LearnReflectResult> {
  const since = options.since === undefined ? -Infinity : parseSince(options.since);
  const store = new LessonStore(options);
  const transcripts = new Transcripts(store, [options.transcript], options);
  const config = readReflectionConfig(store.roots);
  const nothing = { enabled: config.enabled, turns: 0, passed_over: {}, files: [] };
  if (!config.enabled) return { ...resultOf(store, []), ...nothing };
  const agent = await AgentSession.open(store, options, ['reflect', options.transcript]);
  return store.change(async () => {
    const flow = await Flow.open(agent, options, transcripts);
    const turns = (await conversationIn(store, transcripts, options)).filter(({ at }) => at === null || at >= since);
    const ids = new Set(turns.map(({ id }) => id));
    const taught = () =>
      store.lessons.filter(({ origin, evidence }) => origin === 'reflect' && evidence.some(({ id }) => ids.has(id)));
    const work = async () => {
      await reflect(flow, turns, taught(), options.reclassify);
      for (const lesson of taught().filter((one) => !isSettled(one))) countProjects(lesson, transcripts.allProjects);
      await flow.compareWithRules(taught());
      const open = ranked(taught(), store.forks).filter(({ state }) => state === 'proposed');
      for (const lesson of open) if (!lesson.promoted) lesson.proposals = reflectionProposals(lesson, store);
      const failing = taught().filter((one) => recurrencesOf(one).length > 0);
      await proposeAll(flow, failing);
      return open;
    };
    const open = await flow.run(work, options.dryRun ? null : undefined);
    if (!open) return { ...flow.result(), ...nothing, turns: turns.length };
    const files = options.dryRun ? [] : await settle(store, open, config, options);
    const result = flow.result(taught());
    const isUnasked = !options.dryRun && !options.auto && !options.decide && open.length > 0;
    const natures = turns.flatMap(({ id }) => store.passedOver.get(id) ?? []);
    const passed_over = countBy(natures, String);
    return { ...result, ok: result.ok && !isUnasked, enabled: true, turns: turns.length, passed_over, files };
  });
}

async function conversationIn(
  store: LessonStore,
  transcripts: Transcripts,
  { session, transcript }: LearnReflectOptions,
): Promise<Turn[]> {
  const all: Turn[] = [];
  const { other_projects } = await transcripts.read((turns) => {
    for (const turn of turns) all.push(turn);
  });
  const elsewhere = listSome(other_projects.folders, 3);
  if (all.length === 0 && other_projects.turns > 0) {
    const cause = `${transcript} took place in ${elsewhere}, and not in this project`;
    const fix =
      'Name its project with --project, or pass --project-alias if that folder is this project, or --all-projects for a global rule';
    fail('USAGE', `${cause}. ${fix}.`);
  }
  if (other_projects.turns > 0)
    store.warn(
      'OTHER_PROJECTS',
      `left out ${plural(other_projects.turns, 'turn')} in ${elsewhere}. --all-projects takes them.`,
    );
  const rootOf = (one: string) => store.forks.rootOf(one);
  const sessions = [...new Set(all.map((turn) => rootOf(turn.session)))];
  if (session === undefined ? sessions.length > 1 : !sessions.includes(rootOf(session))) {
    const cause =
      session === undefined ? `holds ${plural(sessions.length, 'conversation')}` : `holds no conversation ${session}`;
    fail(
      'USAGE',
      `${transcript} ${cause}. Name one with --session (${listSome(sessions, 3)}), or use: ruleseal learn corrections`,
    );
  }
  return all.filter((turn) => session === undefined || rootOf(turn.session) === rootOf(session));
}

async function settle(
  store: LessonStore,
  open: readonly Lesson[],
  config: ReflectionConfig,
  { auto, decide }: LearnReflectOptions,
): Promise<string[]> {
  const files = new Set<string>();
  if (auto && !config.autoApproveHighConfidence && open.length > 0)
    store.warn('AUTO_IS_OFF', `${HARNESS.config} sets autoApproveHighConfidence to false, so --auto saves nothing.`);
  for (const lesson of open) {
    const [proposal] = lesson.proposals;
    if (!proposal || (auto ? !isTrusted(store, lesson, config) : !decide)) continue;
    // A rule that cannot be written holds up no other.
    const plan = (edited = {}) =>
      planApplying(store, lesson, proposal, edited).catch((error) => {
        if (!(error instanceof RulesealError)) throw error;
        for (const { code, message } of error.problems) store.drop(code, message);
      });
    const proposed = await plan();
    if (!proposed) continue;
    const decision = auto ? 'approve' : await decide?.(await previewOf(store, lesson, proposed.changes));
    if (decision === 'quit') break;
    if (decision === 'reject') {
      moveLesson(lesson, 'rejected');
      store.save();
    }
    const approved = typeof decision === 'object' ? await plan(decision) : decision === 'approve' && proposed;
    if (!approved) continue;
    approved.commit();
    for (const { path } of approved.changes) files.add(path);
  }
  return [...files];
}

/**
 * It is left to a person to change a rule outside the harness, to write a global one, to redo what they undid, and to
 * choose between opposites.
 */
function isTrusted(store: LessonStore, lesson: Lesson, config: ReflectionConfig): boolean {
  const { target = '', root, replaces } = lesson.proposals[0] ?? {};
  return (
    !isEnforcing(target) &&
    config.autoApproveHighConfidence &&
    (config.minConfidenceForAuto !== 'high' || lesson.reflection?.confidence === 'high') &&
    (target === 'harness-rule' || (root === 'project' && replaces === undefined)) &&
    lesson.applications.length === 0 &&
    oppositesOf(lesson, store.lessons).length === 0
  );
}

const UNIT_MS = { m: 60_000, h: 3_600_000, d: 86_400_000 };

/** Only ISO dates, since 01/02 is two different days. */
function parseSince(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?([mhd])$/.exec(text.trim()) ?? [];
  const time = /^\d{4}-\d\d-\d\d(?:[T ]|$)/.test(text.trim())
    ? Date.parse(text.trim())
    : nowMs() - Number(amount) * (own(UNIT_MS, unit) ?? 0);
  return Number.isNaN(time)
    ? fail('USAGE', `--since is "${text}". Give a time such as 2026-03-01T09:00Z, or 90m, 2h or 3d.`)
    : time;
}
