import * as z from 'zod';
import { type Approval, approvalSchema } from '../gate/policy.js';
import { decideRewrite, type RewriteMeasurement, rewriteDecisionSchema } from '../gate/rewrite.js';
import { h16 } from '../hash.js';
import { count, counts, interval, share } from '../shape.js';
import { countBy } from '../text.js';
import { type PlacedEdit, placedEditSchema, type SampledEdit, type SampledHit } from './sample.js';
import { findEditVerdict, type Verdict } from './verdicts.js';
import { roundedInterval, roundedShare } from './wilson.js';

export const rewritePrecisionSchema = z.strictObject({
  ...rewriteDecisionSchema.shape,
  value: share.nullable(),
  judged: count,
  right: count,
  wrong: count,
  unjudged: count,
  wilson_95: interval.nullable(),
  judged_by: counts,
  counterexamples: z.array(placedEditSchema.extend({ reason: z.string() })),
  override: approvalSchema.optional(),
});
export type RewritePrecision = z.infer<typeof rewritePrecisionSchema>;

/** What a rewrite's score takes from the ledger. */
export interface RewriteHistory extends Pick<RewriteMeasurement, 'onceWrong'> {
  override: Approval | undefined;
  /** Their word that an edit is right counts for nothing. */
  failedJudges: readonly string[];
}

export type EditedHit = SampledHit & Verdict & { edit: SampledEdit };

const MOST_COUNTEREXAMPLES = 5;
const REPEATED = 'This edit was judged wrong when an earlier rewrite made it.';

/** The hits whose edits count. What a rewrite makes of a false hit says nothing about it. */
export function listEdited(hits: readonly (SampledHit & Verdict)[]): EditedHit[] {
  return hits.filter(
    (hit): hit is EditedHit =>
      hit.edit !== undefined &&
      (hit.verdict === 'TRUE_POSITIVE' || (hit.verdict === 'UNDECIDABLE' && findEditVerdict(hit) !== undefined)),
  );
}

export function listWrong(hits: readonly (SampledHit & Verdict)[]): (PlacedEdit & { reason: string })[] {
  return listEdited(hits).flatMap((hit) => {
    const { verdict, reason = '' } = findEditVerdict(hit) ?? {};
    return verdict === 'WRONG' ? { file: hit.file, line: hit.line, edit: hit.edit, reason } : [];
  });
}

/** Names an edit by what it does, so that neither another layout nor another rule makes it a new one. */
export function hashEdit({ file, edit }: Omit<PlacedEdit, 'line'>): string {
  const side = (sign: string) =>
    edit.diff
      .flatMap((row) => (row[0] === sign || row[0] === ' ' ? row.slice(1) : []))
      .join('')
      .replace(/\s/g, '');
  return h16(file, side('-'), side('+'), ...(edit.imports ?? []));
}

export function scoreRewrite(
  hits: readonly (SampledHit & Verdict)[],
  repeated: readonly PlacedEdit[],
  { onceWrong, override, failedJudges }: RewriteHistory,
): RewritePrecision {
  const edited = listEdited(hits);
  const verdicts = edited
    .flatMap((hit) => findEditVerdict(hit) ?? [])
    .filter(({ verdict, judged_by }) => verdict === 'WRONG' || !failedJudges.includes(judged_by));
  const wrong = listWrong(hits);
  const known = new Set(wrong.map(hashEdit));
  const again = repeated.flatMap((one) => (known.has(hashEdit(one)) ? [] : { ...one, reason: REPEATED }));
  const [judged, right] = [verdicts.length, verdicts.length - wrong.length];
  const unjudged = edited.length - judged;

  return {
    ...decideRewrite({ right, wrong: wrong.length + again.length, unjudged, onceWrong, isOverridden: !!override }),
    value: roundedShare(right, judged),
    judged,
    right,
    wrong: wrong.length,
    unjudged,
    wilson_95: judged > 0 ? roundedInterval(right, judged) : null,
    judged_by: countBy(verdicts, ({ judged_by }) => judged_by),
    counterexamples: [...wrong, ...again].slice(0, MOST_COUNTEREXAMPLES),
    ...(override && { override }),
  };
}
