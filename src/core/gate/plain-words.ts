import { plural } from '../text.js';
import type { Reason } from './decision.js';

// `status` prints these, so this file loads no schema.

interface Figures {
  reason: Reason | null;
  judged: number;
  undecidable: number;
  precision: number | null;
}

/** What was wrong with a rule that the gate did not pass, for a reader who does not know the gate. */
export function explainFailure({ reason, judged, undecidable, precision }: Figures): string {
  const right = Math.round((precision ?? 0) * (judged - undecidable));
  const tried = `the ${plural(judged, 'line')} that it was tried on`;
  const words: Partial<Record<Reason, string>> = {
    BELOW_THRESHOLD: `its search was right on ${right > 0 ? `only ${right}` : 'none'} of ${tried}`,
    UNDECIDABLE_HITS: `nothing shows whether its search was right on ${undecidable} of ${tried}`,
    BROKEN_PATTERN: 'its search finds none of the uses that the code has',
    LOW_RECALL: 'its search misses too many of the uses that the code has',
    WEAK_PATTERN: 'one of its searches was mostly wrong',
    PATTERN_TIMEOUT: 'its search ran out of time',
    REVISIONS_SPENT: 'its search was rewritten too often for its figures to be trusted',
    JUDGE_FAILED: 'its judge got lines with known answers wrong',
    HITS_HIDDEN: 'its search was wrong in files that git now ignores; delete them, or name them in scan.exclude',
  };
  return (reason && words[reason]) ?? `its search was right on ${right} of ${tried}, which settles nothing`;
}
