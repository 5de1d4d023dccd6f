import type { Citation } from '../core/evidence/citation.js';
import type { Coverage } from '../core/evidence/coverage.js';
import type { RecordedEntry } from '../core/evidence/entry.js';
import type { EvidenceMap } from '../core/evidence/evidence-map.js';
import { isBlocked, REASONS, type Status } from '../core/gate/decision.js';
import { explainFailure } from '../core/gate/plain-words.js';
import type { Approval, Policy } from '../core/gate/policy.js';
import type { RuleScore } from '../core/precision/report.js';
import type { Sample } from '../core/precision/sample.js';
import type { JudgedHit } from '../core/precision/score.js';
import type { Problem, Warning } from '../core/problems.js';
import { type DraftRule, replacementOf } from '../core/rules/rule.js';
import { compareText, oneLine, plural } from '../core/text.js';
import { classifyImpact, IMPACTS, type WorkLeft } from '../core/work.js';
import { listParts } from '../detect/table.js';
import { byWork, type CountedPlan, NO_WORK, split, type Work } from './counted-plan.js';

/** All that the report page and its summary show. Every string in it may be a stranger's. */
export interface ReportView {
  runId: string;
  project: string;
  /** What the sources are called together. */
  source: string;
  sourceVersion: string | undefined;
  targetVersion: string | undefined;
  toolVersion: string;
  seal: { sealedAt: string; isSigned: boolean; manifestHash: string } | undefined;
  policy: Policy;
  policyChanges: (Approval & { weakened: string[] })[];
  rules: RuleView[];
  sources: SourceView[];
  /** Undefined for a run in format 1, which has only the lines that were left unread. */
  coverage: Coverage | undefined;
  /** What `check` finds in the workspace now. Either this or `noPlan` is set. */
  plan: CountedPlan | undefined;
  noPlan: NoPlan | undefined;
  /** What the rules found when they were measured. It stands in for a plan. */
  measured: WorkLeft | undefined;
  /** The run compared two versions, so `check --trial` works. */
  isUpgrade: boolean;
  /** The workspace, from the folder where the commands work. */
  workspace: string;
  /** Each is for this run, and ready to paste. */
  commands: Record<'check' | 'review' | 'override' | 'run' | 'verify', string>;
  skipped: Skipped[];
  /** Files that should have been scanned and could not be. */
  unreadFiles: string[];
  problems: Problem[];
  warnings: Warning[];
  next: string | null;
}

/** Why only samples are shown. */
export interface NoPlan {
  /** It holds none of the user's text. */
  because: string;
  problems: Warning[];
}

/** The files and folders that the scan left out for one reason. */
export interface Skipped {
  reason: string;
  count: number;
  /** As many of them as are known. */
  paths: string[];
}

export type SampleView = Pick<Sample, 'status' | 'population' | 'recall' | 'lost_true_hits' | 'warnings'>;

export interface RuleView {
  rule: DraftRule;
  citations: CitationInContext[];
  /** Absent until every sampled hit has a verdict, and with the gate off. */
  score: Omit<RuleScore, 'counterexamples' | 'recall' | 'lost_true_hits'> | undefined;
  isWithheld: boolean;
  sample: SampleView | undefined;
  hits: JudgedHit[];
  /** Oldest first. */
  revisions: Revision[];
  lapsedOverride: Approval | undefined;
}

export interface CitationInContext extends Citation {
  before: string[];
  after: string[];
}

export interface Revision {
  revision: number;
  at: string;
  /** Empty if it was never sampled. */
  patterns: string[];
  status: Status | undefined;
}

export interface SourceView
  extends Pick<EvidenceMap['entries'][number], 'source_label' | 'source_url' | 'rejected_candidates' | 'unread_lines'> {
  rules: number;
  /** Those that gave no rule or are unread, each with its words, if the source's text is stored. */
  entries: (RecordedEntry & { words: string | undefined })[];
  /** Where no entries were recorded: the words of each range in `unread_lines`. */
  unreadWords: (string | undefined)[];
  error: string | undefined;
}

/** In the order in which they deserve attention. */
export const GROUPS = ['blocked', 'withheld', 'overridden', 'passed', 'unmeasured'] as const;
export type Group = (typeof GROUPS)[number];

export function groupOf({ score, isWithheld }: Pick<RuleView, 'score' | 'isWithheld'>): Group {
  if (isWithheld) return 'withheld';
  if (score?.status === 'PASS') return 'passed';
  if (score?.status === 'OVERRIDDEN') return 'overridden';
  return score && isBlocked(score.status) ? 'blocked' : 'unmeasured';
}

/** Rules that wait for a person come first. Then, with a plan, what breaks, and of that what makes the most work. */
export function rulesByAttention({ rules, plan }: ReportView): RuleView[] {
  const waits = (one: RuleView) => Number(needsPerson(one));
  const urgency = (one: RuleView) =>
    workOfRule(one, plan).findings > 0 ? IMPACTS.indexOf(classifyImpact(one.rule)) : IMPACTS.length;
  const hitsOf = ({ sample }: RuleView) => sample?.population.total_hits ?? 0;
  return rules.toSorted(
    (a, b) =>
      waits(b) - waits(a) ||
      urgency(a) - urgency(b) ||
      byWork(workOfRule(a, plan), workOfRule(b, plan)) ||
      GROUPS.indexOf(groupOf(a)) - GROUPS.indexOf(groupOf(b)) ||
      hitsOf(b) - hitsOf(a) ||
      compareText(a.rule.id, b.rule.id),
  );
}

/** It blocks the seal, or `check` gives no findings for it. */
export function needsPerson(one: RuleView): boolean {
  return groupOf(one) === 'blocked' || (one.isWithheld && !one.score?.confirmable);
}

/** Whether the gate's figures matter to the reader: a finding is only as good as they are, or a person has a say. */
export function restsOnGate(one: RuleView, { plan, measured }: ReportView): boolean {
  if (needsPerson(one) || groupOf(one) === 'overridden') return true;
  if (plan) return workOfRule(one, plan).uses.some(({ basis, isPossible }) => basis === 'pattern' && !isPossible);
  return !measured || measured.rules.some(({ id, by_pattern }) => id === one.rule.id && by_pattern > 0);
}

export function workOfRule({ rule }: RuleView, plan: CountedPlan | undefined): Work {
  return plan?.byRule.get(rule.id) ?? NO_WORK;
}

/** The source's advice, on one line. Where it differs by overload, it is that for the uses that there are. */
export function adviceOf({ rule }: RuleView, work: Work): string | undefined {
  const replacement = replacementOf(rule);
  if (!replacement?.overloads?.length) return replacement?.advice;
  const all = [...new Set(replacement.overloads.map(({ advice }) => oneLine(advice)))];
  const wanted = [...split(work, 'advice').keys()].map(oneLine).filter((advice) => all.includes(advice));
  return (wanted.length > 0 ? wanted : all).join(' · ');
}

export function countGroups(rules: readonly RuleView[]): Record<Group, number> {
  const counts = { blocked: 0, withheld: 0, overridden: 0, passed: 0, unmeasured: 0 };
  for (const rule of rules) counts[groupOf(rule)]++;
  return counts;
}

export function resultLabel(view: RuleView, policy: Policy): string {
  return !view.score && policy.enabled ? 'not scored' : groupOf(view);
}

export function reasonOf({ score }: RuleView, policy: Policy): string {
  if (score && isBlocked(score.status)) return explainFailure({ ...score, precision: score.pattern_precision });
  if (score?.reason === 'NO_HITS') return 'its patterns matched nothing when the code was measured';
  if (score) return REASONS[score.reason];
  return policy.enabled ? 'it has no whole, current sample and verdicts yet' : 'the gate is off';
}

export function isCensus({ score }: RuleView): boolean {
  return score !== undefined && score.judged > 0 && score.judged === score.population?.total_hits;
}

/** A learned detector is measured on past calls of a coding agent's tools, where nothing is left to change. */
export function isAboutCalls(rules: readonly RuleView[]): boolean {
  return rules.length > 0 && rules.every(({ rule }) => listParts(rule).every(({ pattern }) => pattern.target_tools));
}

/** `quote` makes a name safe where it will be shown. */
export function titleOf({ project, source, rules }: ReportView, quote = (text: string) => text): string {
  return isAboutCalls(rules)
    ? "Rules for a coding agent's calls"
    : `What to change in ${quote(project)} for ${quote(source)}`;
}

export function sealLabel({ seal, policy, problems }: ReportView): string {
  if (problems.length > 0) return 'Does not verify';
  if (!seal) return 'Not sealed';
  return policy.enabled ? 'Sealed' : 'Sealed, precision not measured';
}

export function unreadLinesOf({ unread_lines }: SourceView): number {
  return unread_lines.reduce((sum, [first, last]) => sum + last - first + 1, 0);
}

/** What the rules do not cover, in a few phrases that hold none of the user's text. */
export function leftOutPhrases({ sources, coverage, skipped, unreadFiles, plan }: ReportView): string[] {
  const total = (countOf: (source: SourceView) => number) => sources.reduce((sum, one) => sum + countOf(one), 0);
  const counts: [number, string, string][] = [
    [total(({ error }) => Number(error !== undefined)), 'source', 'not read'],
    [coverage ? 0 : total(unreadLinesOf), 'source line', 'left unread'],
    [total(({ rejected_candidates }) => rejected_candidates.length), 'candidate', 'set aside'],
    [skipped.reduce((sum, { count }) => sum + count, 0), 'path', 'skipped by the scan'],
    [unreadFiles.length + (plan?.unsupportedFiles.length ?? 0), 'file', 'of code not read'],
  ];
  return counts.flatMap(([count, noun, fate]) => (count > 0 ? `${plural(count, noun)} ${fate}` : []));
}
