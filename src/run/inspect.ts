import { type ErrorCode, type Problem, RulesealError } from '../core/problems.js';
import type { RunView } from './run-view.js';

/**
 * What became of something that a run stores. `absent`: the run has not got that far. `stale`: it was right once, and
 * later work has outdated it. `tampered`: it is not what ruleseal wrote, or is damaged.
 */
export type Inspected<T> =
  | { state: 'current'; value: T; problems?: undefined }
  | { state: 'absent' | 'stale' | 'tampered'; value?: undefined; problems: readonly Problem[] };

const ABSENT: ErrorCode[] = [
  'INPUT_NOT_FOUND',
  'SAMPLE_ARTIFACT_MISSING',
  'VERDICTS_MISSING',
  'PRECISION_REPORT_NOT_FOUND',
];
const STALE: ErrorCode[] = ['SAMPLE_STALE', 'VERDICTS_STALE'];

/** Runs one of the readers of this folder, and gives its failure as a result. */
export function inspect<T>(read: () => T): Inspected<T> {
  try {
    return { state: 'current', value: read() };
  } catch (error) {
    const problems = faultsIn(error);
    const tampering = problems.filter(({ code }) => !ABSENT.includes(code) && !STALE.includes(code));
    if (tampering.length > 0) return { state: 'tampered', problems: tampering };
    return { state: problems.some(({ code }) => STALE.includes(code)) ? 'stale' : 'absent', problems };
  }
}

/** The problems of an error that is about the run. A file that cannot be read, or has a later format, says nothing about it. */
export function faultsIn(error: unknown): readonly Problem[] {
  if (!(error instanceof RulesealError) || error.has('READ_FAILED') || error.has('FORMAT_UNSUPPORTED')) throw error;
  return error.problems;
}

export function tamperingIn(result: Inspected<unknown>): readonly Problem[] {
  return result.state === 'tampered' ? result.problems : [];
}

/** For a step that can do without the value. Tampering does not stop it, but is not passed over in silence. */
export function readOptional<T>(run: RunView, read: () => T): T | undefined {
  const result = inspect(read);
  for (const { code, message } of tamperingIn(result)) run.warn(code, message);
  return result.value;
}
