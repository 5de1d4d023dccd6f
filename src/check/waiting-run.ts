import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { attempt, problem, RulesealError } from '../core/problems.js';
import { runStateSchema } from '../core/run-state.js';
import { shellWord } from '../core/text.js';
import { parseJsonBytes, readRequired } from '../store/files.js';

/** What `check` meets in the folder of a run that has stopped short of its seal. */
const SYMPTOMS = ['INPUT_NOT_FOUND', 'SEAL_MISSING', 'ARTIFACT_TAMPERED'];

/** The same error, in words that say that the run beside the manifest is waiting, if it is. */
export function explainWaitingRun(error: unknown, path: string, shownAs: string): unknown {
  const [first] = error instanceof RulesealError ? error.problems : [];
  const folder = dirname(path);
  if (!first || !SYMPTOMS.includes(first.code) || basename(path) !== FILES.manifest) return error;
  const statePath = join(folder, FILES.state);
  const run = attempt(() => runStateSchema.parse(parseJsonBytes(readRequired(statePath, 'state'), statePath)));
  if (!run?.phase || run.phase === 'SEALED' || !existsSync(join(folder, FILES.config))) return error;
  const status = `ruleseal status --run-config ${shellWord(join(dirname(shownAs), FILES.config))}`;
  const draft = existsSync(path) ? ' To try the rules that it has so far, add --unsealed.' : '';
  const cause = `the run in ${dirname(shownAs)} is waiting ${describeNeed(run.state, run.phase)}, so its rules are not sealed yet`;
  return new RulesealError([problem(first.code, `${cause}.${draft} To see how to go on, run: ${status}`)]);
}

function describeNeed(state: string | undefined, phase: string): string {
  if (state === 'AWAITING_SOURCE_INPUT') return 'for a source that can be read';
  if (state === 'AWAITING_AGENT') return 'for entries to be read or hits to be judged';
  return phase === 'PRECISION_GATE_READY' ? 'for its rules to be settled and sealed' : 'to be resumed';
}
