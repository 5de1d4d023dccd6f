import type { ErrorCode, Problem } from '../../core/problems.js';

const NOT_YET: ErrorCode[] = ['SAMPLE_ARTIFACT_MISSING', 'SAMPLE_STALE', 'VERDICTS_MISSING', 'VERDICTS_STALE'];

/** Whether a failure to read a rule's measurement only means that the run has not got that far. */
export function isNotYetMeasured({ code }: Problem): boolean {
  return NOT_YET.includes(code);
}
