export type { Usage } from './agents/agent.js';
export type { AgentName } from './core/agent-names.js';
export type { CheckedRule, Finding, IgnoredFinding } from './core/findings/finding.js';
export type { NextAction, Status } from './core/gate/decision.js';
export type { Report, RuleScore } from './core/precision/report.js';
export type { Sample } from './core/precision/sample.js';
export type { Verdict } from './core/precision/verdicts.js';
export { wilson } from './core/precision/wilson.js';
export { type ErrorCode, type Problem, RulesealError, type Warning } from './core/problems.js';
export type { Manifest, ManifestRule } from './core/rules/manifest.js';
export type { Rule } from './core/rules/rule.js';
export type { RunConfig } from './core/run-config.js';
export type { Phase } from './core/run-state.js';
export { type CheckOptions, type CheckResult, check } from './pipeline/commands/check.js';
export { type CheckFormat, checkAs } from './pipeline/commands/check-as.js';
export { type ExportOptions, type ExportResult, exportRules } from './pipeline/commands/export.js';
export { type FetchSourceOptions, type FetchSourceResult, fetchSource } from './pipeline/commands/fetch-source.js';
export { type HookOptions, type HookResult, hook } from './pipeline/commands/hook.js';
export { type JudgeOptions, type JudgeResult, judge } from './pipeline/commands/judge.js';
export {
  type LearnApplyOptions,
  type LearnApplyResult,
  type LearnIndexOptions,
  learnApply,
  learnIndex,
} from './pipeline/commands/learn-apply.js';
export {
  type LearnCorrectionsOptions,
  type LearnCorrectionsResult,
  learnCorrections,
} from './pipeline/commands/learn-corrections.js';
export {
  type LearnFindingsOptions,
  type LearnFindingsResult,
  learnFindings,
} from './pipeline/commands/learn-findings.js';
export { type LearnListResult, learnList, learnReject } from './pipeline/commands/learn-list.js';
export {
  type Decision,
  type LearnReflectOptions,
  type LearnReflectResult,
  learnReflect,
} from './pipeline/commands/learn-reflect.js';
export { type OverrideOptions, type OverrideResult, override } from './pipeline/commands/override.js';
export { type ReportOptions, type ReportResult, report } from './pipeline/commands/report.js';
export { type RunOptions, type RunResult, run } from './pipeline/commands/run.js';
export {
  type SamplePatternHitsOptions,
  type SamplePatternHitsResult,
  samplePatternHits,
} from './pipeline/commands/sample-pattern-hits.js';
export {
  type ScorePatternPrecisionOptions,
  type ScorePatternPrecisionResult,
  scorePatternPrecision,
} from './pipeline/commands/score-pattern-precision.js';
export { type SealOptions, type SealResult, seal } from './pipeline/commands/seal.js';
export { type StatusOptions, status } from './pipeline/commands/status.js';
export { type VerifyOptions, type VerifyResult, verify } from './pipeline/commands/verify.js';
export {
  type WriteManifestOptions,
  type WriteManifestResult,
  writeManifest,
} from './pipeline/commands/write-manifest.js';
export type { Preview } from './pipeline/learn/preview.js';
export type { LearnResult } from './pipeline/learn/result.js';
export type { LessonSummary } from './pipeline/learn/summary.js';
export type { RuleSummary } from './pipeline/results.js';
export type { StatusResult } from './pipeline/status-note.js';
