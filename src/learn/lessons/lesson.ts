import * as z from 'zod';
import { statusSchema } from '../../core/gate/decision.js';
import { sha256 } from '../../core/hash.js';
import { showInterval, showShare } from '../../core/precision/wilson.js';
import { count, sha256Hex } from '../../core/shape.js';
import { plural } from '../../core/text.js';
import { agentSchema, type CodingAgent, toolCallSchema } from '../transcripts/turn.js';

/** Adds which agent was corrected, when a rule was written, and detectors for `check`. */
export const LESSONS_FORMAT = 3;

/** The files in which a project can keep its rules. */
export const HOMES = ['project-claude-md', 'agents-md', 'cursor-rule', 'copilot-instructions'] as const;
export type Home = (typeof HOMES)[number];

/** What a model can choose for a rule. All but `check` are chat-arch's targets. */
export const TARGETS = [
  'global-claude-md',
  'project-claude-md',
  'settings-hook',
  'skill',
  'agent',
  'command',
  'prompt-snippet',
  'check',
] as const;
const targetSchema = z.enum([...TARGETS, ...HOMES, 'harness-rule', 'rule-proposal']);
export type Target = z.infer<typeof targetSchema>;

/** Whether a rule that goes there is a sealed detector, and not words for an agent to read. */
export const isEnforcing = (target: string): boolean => target === 'settings-hook' || target === 'check';

/** A file below `--project` or `--config-root`, with forward slashes. */
const placeShape = { root: z.enum(['project', 'config']), path: z.string() };
export interface FilePlace {
  root: 'project' | 'config';
  path: string;
}

const evidenceSchema = z.strictObject({
  /** Of the message or the finding. */
  id: z.string(),
  /** Names the stored text, in which the quote stands. */
  source_hash: sha256Hex,
  quote: z.string(),
  session: z.string(),
  at: z.number().nullable(),
  cwd: z.string().nullable(),
  /** The relative path from the data directory to the project that it was counted for. It outlasts a move of both. */
  project: z.string().optional(),
  agent: agentSchema.optional(),
  confidence: z.number(),
  rejected: toolCallSchema.optional(),
});
export type LessonEvidence = z.infer<typeof evidenceSchema> & {
  /** Whether it comes from another project than the one at hand. It is worked out on opening, and never stored. */
  isElsewhere?: boolean | undefined;
};

const measuredSchema = z.strictObject({
  /** As they were measured: a rewrite may have changed them. */
  patterns: z.array(z.string()),
  status: statusSchema,
  hits: count.nullable(),
  judged: count,
  precision: z.number().nullable(),
  wilson_95: z.tuple([z.number(), z.number()]).nullable(),
  /** Some of the calls or lines that were judged true. */
  caught: z.array(z.string()).optional(),
  /** Set for a hook that would not block. */
  warns_because: z.string().optional(),
});
export type DetectorScore = z.infer<typeof measuredSchema>;

const detectorSchema = z.strictObject({
  /** What a true hit is. */
  description: z.string(),
  /** `targets` are tools for a hook, and extensions or globs for code. */
  patterns: z.array(
    z.strictObject({ pattern: z.string(), targets: z.array(z.string()), multiline: z.boolean().optional() }),
  ),
  shapes: z.array(z.record(z.string(), z.unknown())).optional(),
  keys: z.array(z.record(z.string(), z.unknown())).optional(),
  /** Globs of the code that it leaves out. */
  exclude: z.array(z.string()).optional(),
  examples: z.strictObject({ match: z.array(z.string()), no_match: z.array(z.string()) }),
  /** For a hook, how much evidence there was. More of it means more calls, and so a new measurement. */
  evidence: count.optional(),
  /** The digest of the words that are sealed with it. A detector without one was sealed with whole lines of its evidence. */
  wording: z.string().optional(),
  measured: measuredSchema.optional(),
});
export type Detector = z.infer<typeof detectorSchema>;

const proposalSchema = z.strictObject({
  target: targetSchema,
  ...placeShape,
  headline: z.string(),
  patch: z.string(),
  rationale: z.string(),
  cites: z.array(z.string()),
  /** The text in that file which the patch takes the place of. */
  replaces: z.string().optional(),
  /** The files that the rule is about, if not all. */
  globs: z.array(z.string()).optional(),
  detector: detectorSchema.optional(),
});
export type Proposal = z.infer<typeof proposalSchema>;

const applicationSchema = z.strictObject({
  target: targetSchema,
  /** Null for a file outside the folders that were named. */
  root: placeShape.root.nullable(),
  /** The relative path from the data directory to that root, since one data directory can serve several projects. */
  root_path: z.string().optional(),
  path: z.string(),
  patch: z.string(),
  at: z.number(),
  /** How much evidence the lesson had. What comes after can be a recurrence. */
  evidence: count,
  /** What undoing puts back: words, or the files of a sealed detector as JSON. */
  previous: z.string().optional(),
  created: z.boolean().optional(),
  /** What ruleseal wrote around the rule in a file that it made. Anything else there is a person's. */
  frame: z.string().optional(),
  /** Recorded by chat-arch's viewer, and so without our markers. */
  by_viewer: z.boolean().optional(),
  ended: z.enum(['undone', 'edited out']).optional(),
});
export type Application = z.infer<typeof applicationSchema>;

const relatedSchema = z.strictObject({
  relation: z.enum(['exact', 'partial', 'contradicts']),
  ...placeShape,
  line: count,
  /** The headings that tell it from the same words elsewhere in its file. */
  under: z.string().optional(),
  text: z.string(),
  is_editable: z.boolean(),
  reason: z.string(),
  /** For a partial match: one rule that says both. */
  merged: z.string().optional(),
  /** For an exact match: since when it has stood there. */
  written_at: z.number().optional(),
});
export type Related = z.infer<typeof relatedSchema>;

export const HARNESS_SCOPES = ['coding-style', 'architecture', 'testing', 'git', 'documentation', 'tooling'] as const;

/** What claude-harness stores beside a rule. */
const reflectionSchema = z.strictObject({
  title: z.string(),
  confidence: z.enum(['high', 'medium']),
  category: z.enum(['project-specific', 'general']),
  scope: z.enum(HARNESS_SCOPES),
  tags: z.array(z.string()),
  file_patterns: z.array(z.string()),
  correct: z.string().nullable(),
  incorrect: z.string().nullable(),
});
export type Reflection = z.infer<typeof reflectionSchema>;

const fixSchema = z.strictObject({ before: z.string(), after: z.string() });
export type Fix = z.infer<typeof fixSchema>;

const caseSchema = z.strictObject({
  /** The finding's id in its review. */
  finding_id: z.string(),
  severity: z.enum(['HIGH', 'CRITICAL']),
  pr: count.nullable(),
  url: z.string().nullable(),
  files: z.array(z.string()),
  fix: fixSchema,
});
export type FixedFinding = z.infer<typeof caseSchema>;

const stateSchema = z.enum([
  'gathering',
  'elsewhere',
  'covered',
  'contradicts',
  'proposed',
  'applied',
  'rejected',
  'retired',
]);

const lessonSchema = z.strictObject({
  id: z.string().regex(/^lsn_[0-9a-f]{12}$/),
  origin: z.enum(['corrections', 'reflect', 'findings']),
  rule: z.string(),
  state: stateSchema,
  evidence: z.array(evidenceSchema),
  /** Set while its evidence from other projects counts too. */
  all_projects: z.literal(true).optional(),
  /** A person wants it proposed, in however few sessions it came. */
  promoted: z.literal(true).optional(),
  /** The id of the lesson from another flow that first said the same. */
  same_as: z.string().optional(),
  /** Set while it is rejected or retired only because such a duplicate is: the state to go back to. */
  own_state: stateSchema.optional(),
  /** When a duplicate was applied, if that still stands. */
  twin_applied_at: z.number().optional(),
  /** The ids of the lessons that say the opposite. */
  opposes: z.array(z.string()).optional(),
  /** Its key in `comparisons`. */
  compared: z.string().optional(),
  related: relatedSchema.optional(),
  /** Best first. */
  proposals: z.array(proposalSchema),
  /** The digest of what the proposals were made from. */
  proposed_from: z.string().optional(),
  applications: z.array(applicationSchema),
  pattern_id: z.string().optional(),
  topic: z.string().optional(),
  reflection: reflectionSchema.optional(),
  /** By the id of the evidence. */
  cases: z.record(z.string(), caseSchema).optional(),
  pull_request: z.strictObject({ branch: z.string(), url: z.string() }).optional(),
});
/** A rule that people taught, with all that is known about it. */
export interface Lesson extends z.infer<typeof lessonSchema> {
  evidence: LessonEvidence[];
}

/** A detector, with the proposal and the lesson that it belongs to. */
export interface Trial {
  lesson: Lesson;
  proposal: Proposal;
  detector: Detector;
}

const comparedSchema = z.strictObject({
  /** The relative path from the data directory to the project. */
  project: z.string(),
  /** The key of each existing rule, and of each that a lesson has added since. */
  rules: z.array(z.string()),
});
export type Compared = z.infer<typeof comparedSchema>;

/** What a model says that a message teaches. */
export const classificationSchema = z.looseObject({
  kind: z.string(),
  distilledRule: z.string(),
  confidence: z.number(),
  actionable: z.boolean(),
  /** The words of the message that the rule rests on. */
  quote: z.string().optional(),
  /** The message's other rules. */
  more: z.array(z.object({ distilledRule: z.string(), quote: z.string(), confidence: z.number() })).optional(),
});
export type Classification = z.infer<typeof classificationSchema>;

export const lessonsFileSchema = z.strictObject({
  schema_version: z.literal([1, 2, LESSONS_FORMAT]),
  lessons: z.array(lessonSchema),
  /** Each session that continues another, with the first. */
  forks: z.record(z.string(), z.string()),
  /** By the id of the message, so that none is classified twice. */
  classified: z.record(z.string(), classificationSchema),
  /** Messages that `reflect` and findings that `findings` made no rule of, with the reason. */
  passed_over: z.record(z.string(), z.string()),
  /** What was left for the next run: messages, which it reads however old they are by then, and lessons whose hook it rewrites. */
  unfinished: z.array(z.string()).optional(),
  /** What lessons were compared with, by its digest. */
  comparisons: z.record(z.string(), comparedSchema).optional(),
});
export type LessonsFile = z.infer<typeof lessonsFileSchema>;

/**
 * A lesson is known by the first message or finding that taught it, never by a model's words. `place` tells one
 * message's rules apart.
 */
export function newLesson(
  origin: Lesson['origin'],
  rule: string,
  first: { id: string; source_hash: string },
  place = 0,
): Lesson {
  const id = `lsn_${sha256([origin, first.id, first.source_hash, ...(place > 0 ? [place] : [])].join('\0')).slice(0, 12)}`;
  return blankLesson(id, origin, rule);
}

export function blankLesson(id: string, origin: Lesson['origin'], rule: string): Lesson {
  return { id, origin, rule, state: 'gathering', evidence: [], proposals: [], applications: [] };
}

/** The evidence that counts for the project at hand. */
export function countedEvidence({ evidence, all_projects }: Lesson): LessonEvidence[] {
  return all_projects ? evidence : evidence.filter(({ isElsewhere }) => !isElsewhere);
}

export function correctedAgents({ evidence }: Lesson): CodingAgent[] {
  return [...new Set(evidence.flatMap(({ agent }) => agent ?? []))];
}

export function activeApplications({ applications }: Lesson): Application[] {
  return applications.filter(({ ended }) => !ended);
}

/** Whether its hook was measured on the whole text of calls, and sealed with whole lines of its evidence. */
export function hasWholeTextHook({ proposals }: Lesson): boolean {
  return proposals.some(({ target, detector }) => target === 'settings-hook' && detector?.wording === undefined);
}

export function pageOf(lesson: Lesson): Proposal | undefined {
  return lesson.proposals.find(({ target }) => target === 'rule-proposal');
}

export function showPlace({ root, path }: { root: FilePlace['root'] | null; path: string }): string {
  return root === 'config' ? `<config-root>/${path}` : path;
}

export function showDetectorScore({ status, hits, judged, precision, wilson_95 }: DetectorScore): string {
  if (status === 'NO_POPULATION') return 'no hits, so its precision is not measured';
  const score =
    precision === null ? '' : `, precision ${showShare(precision)} (95% interval ${showInterval(wilson_95)})`;
  return `${status}, ${plural(hits ?? 0, 'hit')}, ${judged} judged${score}`;
}
