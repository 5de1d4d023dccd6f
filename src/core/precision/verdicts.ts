import * as z from 'zod';
import { sampleFile, verdictsFile } from '../artifact-names.js';
import type { Tally } from '../gate/decide.js';
import { digest } from '../hash.js';
import { omit } from '../json.js';
import { type Problem, problem } from '../problems.js';
import { maskText } from '../secrets.js';
import { count, FORMAT_VERSION, formatVersion, nonBlank, sha256Hex } from '../shape.js';
import { listSome } from '../text.js';
import { maskHit } from './masked-hit.js';
import type { Sample, SampledHit } from './sample.js';
import { RESOLVER_JUDGE } from './vouching.js';
import { roundedShare } from './wilson.js';

export const falsePositiveClassSchema = z.enum([
  'NOT_THE_CONSTRUCT',
  'RIGHT_CONSTRUCT_WRONG_CONTEXT',
  'ALREADY_COMPLIANT',
  'COMMENT_OR_STRING',
  'TEST_ONLY',
  'GENERATED_CODE',
  'OTHER',
]);
export type FalsePositiveClass = z.infer<typeof falsePositiveClassSchema>;

const SHORTEST_REASON = 20;

export const editVerdictSchema = z.enum(['RIGHT', 'WRONG']);

export const verdictSchema = z
  .looseObject({
    hit_id: z.string(),
    verdict: z.enum(['TRUE_POSITIVE', 'FALSE_POSITIVE', 'UNDECIDABLE']),
    false_positive_class: falsePositiveClassSchema.nullish(),
    reason: z.string().trim().min(SHORTEST_REASON),
    judged_by: nonBlank.optional(),
    /** Read it with `findEditVerdict`. On a hit without an edit, a judge may have put anything here. */
    rewrite: z.unknown().optional().describe('For a hit with an edit: "RIGHT" or "WRONG".'),
    /** These two are needed only where they differ from those of the hit. */
    rewrite_reason: nonBlank.optional(),
    rewrite_judged_by: nonBlank.optional(),
  })
  .refine((entry) => entry.verdict !== 'FALSE_POSITIVE' || entry.false_positive_class, {
    path: ['false_positive_class'],
    error: `is needed for a false positive, as one of ${falsePositiveClassSchema.options.join(', ')}`,
  });
export type Verdict = z.infer<typeof verdictSchema>;

export const verdictsSchema = z.looseObject({
  schema_version: formatVersion.optional(),
  rule_id: z.string().optional(),
  sample_artifact: z.string().optional(),
  sample_hash: sha256Hex,
  judged_by: nonBlank.optional(),
  verdicts: z.array(verdictSchema),
});
export type VerdictsFile = z.infer<typeof verdictsSchema>;

/** A file that names no author was written by handoff. */
export const UNNAMED_AUTHOR = 'handoff';

/** The file's verdicts, each naming its judge. */
export function verdictsOf(file: VerdictsFile): Verdict[] {
  return file.verdicts.map((entry) => ({ ...entry, judged_by: entry.judged_by ?? file.judged_by ?? UNNAMED_AUTHOR }));
}

const EDIT_FIELDS = ['rewrite', 'rewrite_reason', 'rewrite_judged_by'] as const;

/** What a verdict says of the hit's edit. A resolver never judges one. */
export function findEditVerdict({ rewrite, rewrite_reason, rewrite_judged_by, reason, judged_by }: Verdict) {
  const verdict = editVerdictSchema.safeParse(rewrite).data;
  const judge = rewrite_judged_by ?? (judged_by === RESOLVER_JUDGE ? undefined : judged_by) ?? UNNAMED_AUTHOR;
  return verdict && { verdict, reason: maskReason(rewrite_reason ?? reason), judged_by: judge };
}

/** The verdict on a hit, with what `other` says of its edit. */
export function withEditVerdict(verdict: Verdict, other: Verdict | undefined): Verdict {
  const given = other && findEditVerdict(other);
  return {
    ...(omit(verdict, EDIT_FIELDS) as Verdict),
    ...(given && { rewrite: given.verdict, rewrite_reason: given.reason, rewrite_judged_by: given.judged_by }),
  };
}

/** A judge may quote the code. What is left must still be as long as a reason has to be. */
export function maskReason(reason: string): string {
  const masked = maskText(reason);
  return masked === reason ? reason : masked.padEnd(SHORTEST_REASON, '.');
}

export function toVerdictsFile(sample: Sample, sampleHash: string, verdicts: readonly Verdict[]): VerdictsFile {
  const byHit = new Map(verdicts.map((verdict) => [verdict.hit_id, verdict]));
  return {
    schema_version: FORMAT_VERSION,
    rule_id: sample.rule_id,
    sample_artifact: sampleFile(sample.rule_id),
    sample_hash: sampleHash,
    verdicts: sample.hits
      .flatMap((hit) => byHit.get(hit.hit_id) ?? [])
      .map((verdict) => ({
        ...verdict,
        reason: maskReason(verdict.reason),
        ...(verdict.rewrite_reason && { rewrite_reason: maskReason(verdict.rewrite_reason) }),
      })),
  };
}

/** What is wrong with a verdicts file, apart from hits that it has not judged yet. */
export function checkVerdicts(file: VerdictsFile, sample: Sample, sampleHash: string): Problem[] {
  const name = verdictsFile(sample.rule_id);
  if (file.sample_hash !== sampleHash) {
    const cause = `${name} was written for another sample: ${sampleFile(sample.rule_id)} has the hash ${sampleHash}`;
    return [problem('VERDICTS_STALE', `${cause}. Judge the hits of that sample, or delete the verdicts file.`)];
  }
  const faults = strayVerdicts(file.verdicts, sample.hits);
  const edited = new Set(sample.hits.flatMap(({ hit_id, edit }) => (edit ? hit_id : [])));
  for (const verdict of file.verdicts)
    if (edited.has(verdict.hit_id) && verdict.rewrite != null && !findEditVerdict(verdict))
      faults.push(`the rewrite of hit ${verdict.hit_id} must be "RIGHT" or "WRONG"`);
  if (file.rule_id !== undefined && file.rule_id !== sample.rule_id) {
    faults.push(`rule_id is ${file.rule_id}, not ${sample.rule_id}`);
  }
  return faults.map((fault) =>
    problem('VERDICTS_INVALID', `${name}: ${fault}. Give one verdict for each sampled hit.`),
  );
}

/** Verdicts on hits that nobody asked about, or twice on the same one. */
export function strayVerdicts(verdicts: readonly { hit_id: string }[], hits: readonly { hit_id: string }[]): string[] {
  const asked = new Set(hits.map((hit) => hit.hit_id));
  const open = new Set(asked);
  const ids = verdicts.map((verdict) => verdict.hit_id);
  const invented = ids.filter((id) => !asked.has(id));
  const repeated = ids.filter((id) => asked.has(id) && !open.delete(id));
  return [
    ...(invented.length > 0 ? [`the sample has no hit ${listSome(invented)}`] : []),
    ...(repeated.length > 0 ? [`hit ${listSome(repeated)} is judged more than once`] : []),
  ];
}

export function tallyOf(judged: readonly Pick<Verdict, 'verdict'>[]): Tally {
  const having = (verdict: Verdict['verdict']) => judged.filter((one) => one.verdict === verdict).length;
  return { truths: having('TRUE_POSITIVE'), falses: having('FALSE_POSITIVE'), undecidable: having('UNDECIDABLE') };
}

export function unjudged<Hit extends { hit_id: string }>(hits: readonly Hit[], verdicts: readonly Verdict[]): Hit[] {
  const judged = new Set(verdicts.map((verdict) => verdict.hit_id));
  return hits.filter((hit) => !judged.has(hit.hit_id));
}

export interface JudgedSample {
  sample: Sample;
  verdicts: readonly Verdict[];
}

/**
 * The earlier verdicts that still hold: same rule, pattern, hit and context. Of two, the later one in the list wins.
 * One on an edit holds only for the same edit by the same rewrite.
 */
export function carryVerdicts(sample: Sample, earlier: readonly JudgedSample[]): Verdict[] {
  const question = (stored: SampledHit) => {
    const hit = maskHit(stored);
    return digest([hit.hit_id, hit.match_text, hit.line_text, hit.context_before, hit.context_after]);
  };
  const answers = new Map<string, Verdict>();
  const edits = new Map(sample.hits.map(({ hit_id, edit }) => [hit_id, digest({ edit })]));
  for (const old of earlier.filter((judged) => judged.sample.manifest_rule_hash === sample.manifest_rule_hash)) {
    const byHit = new Map(old.verdicts.map((verdict) => [verdict.hit_id, verdict]));
    for (const hit of old.sample.hits) {
      const verdict = byHit.get(hit.hit_id);
      const isSameEdit =
        old.sample.rewrite_hash === sample.rewrite_hash && edits.get(hit.hit_id) === digest({ edit: hit.edit });
      if (verdict) answers.set(question(hit), isSameEdit ? verdict : withEditVerdict(verdict, undefined));
    }
  }
  return answers.size === 0 ? [] : sample.hits.flatMap((hit) => answers.get(question(hit)) ?? []);
}

export const JUDGE_CHECK_ALGORITHM = 'known-answers-v1';

/** A judge's verdict on a hit whose answer was known, and which it could not tell from the others. */
export const controlSchema = z.strictObject({
  hit_id: z.string(),
  is_true: z.boolean(),
  verdict: verdictSchema.shape.verdict,
});
export type Control = z.infer<typeof controlSchema>;

const tallySchema = z.strictObject({ agreed: count, disagreed: count, undecidable: count });

export const judgeCheckSchema = z.strictObject({
  status: z.enum(['judge checked', 'judge unchecked', 'judge failed']),
  /** Of the known hits that it decided. */
  agreement: z.number().min(0).max(1).nullable(),
  known_true: tallySchema,
  known_false: tallySchema,
});
export type JudgeCheck = z.infer<typeof judgeCheckSchema>;

const FEWEST_OF_EACH_KIND = 2;
const MOST_WRONG = 0.2;

/** True and false hits are counted apart, so that a judge with one answer for everything fails on one of the two. */
export function checkJudge(controls: readonly Control[]): JudgeCheck {
  const countAgreement = (isTrue: boolean) => {
    const { truths, falses, undecidable } = tallyOf(controls.filter(({ is_true }) => is_true === isTrue));
    return { agreed: isTrue ? truths : falses, disagreed: isTrue ? falses : truths, undecidable };
  };
  const [known_true, known_false] = [countAgreement(true), countAgreement(false)];
  const kinds = [known_true, known_false];
  const hasFailed = kinds.some(
    ({ agreed, disagreed }) => disagreed >= FEWEST_OF_EACH_KIND && disagreed / (agreed + disagreed) > MOST_WRONG,
  );
  const isChecked = kinds.every(({ agreed }) => agreed >= FEWEST_OF_EACH_KIND);
  const agreed = known_true.agreed + known_false.agreed;
  const decided = agreed + known_true.disagreed + known_false.disagreed;
  const status = hasFailed ? 'judge failed' : isChecked ? 'judge checked' : 'judge unchecked';
  return { status, agreement: roundedShare(agreed, decided), known_true, known_false };
}
