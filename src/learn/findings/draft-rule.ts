import type * as z from 'zod';
import type { Rule } from '../../core/rules/rule.js';
import { slugOf } from '../../core/text.js';
import { listRuleTargets } from '../../detect/table.js';
import { buildExampleTrial } from '../../detect/writing.js';
import { filterByTargets } from '../../scan/targets.js';
import { detectorFaults, proposedDetectorSchema, toDetector } from '../checks/detector.js';
import { measureOnCode } from '../checks/measure-detector.js';
import type { Lesson, Proposal } from '../lessons/lesson.js';
import { toHeadline } from '../lessons/targets.js';
import { type FindingsContext, showChange } from './merged-fixes.js';
import { firstCaseOf, ruleDraftSchema } from './proposal-page.js';

/** A file that the fix changed, with its text before and after. */
interface FixedFile {
  path: string;
  before: string;
  after: string;
}

const schema = ruleDraftSchema.extend({ detector: proposedDetectorSchema.nullish() });
type Answer = z.infer<typeof schema>;

/** A detector finds the bug if it matches before the fix, and finds only the bug if it no longer does after. */
function fixFaults(rule: Rule, files: readonly FixedFile[]): string[] {
  const [isTarget, tryOn] = [filterByTargets(listRuleTargets(rule)), buildExampleTrial(rule)];
  const resultsOn = (side: 'before' | 'after') =>
    files.filter(({ path }) => isTarget(path)).map((file) => ({ path: file.path, result: tryOn(file[side]) }));
  return [
    ...(resultsOn('before').some(({ result }) => result === 'hit')
      ? []
      : ['the detector matches nothing in the files before the fix']),
    ...resultsOn('after').flatMap(({ path, result }) =>
      result === 'miss'
        ? []
        : `the detector ${result === 'hit' ? 'still matches' : 'runs out of time'} in ${path} after the fix`,
    ),
  ];
}

/** Has the page's words drafted, and measures its detector on the code before the fix. The proposal has no path or text yet. */
export async function draftRule({ flow: { store, agent }, repository, fixes }: FindingsContext, lesson: Lesson) {
  const { fix, files: paths } = firstCaseOf(lesson);
  const textAt = (commit: string, path: string) => repository.show(commit, path) ?? '';
  const files = paths.map((path) => ({ path, before: textAt(fix.before, path), after: textAt(fix.after, path) }));
  const faultsOf = (rule: Rule) => fixFaults(rule, files);
  const toProposal = ({ title, why }: Answer): Proposal => ({
    target: 'rule-proposal',
    root: 'project',
    path: '',
    headline: toHeadline(title),
    patch: '',
    rationale: why,
    cites: lesson.evidence.map(({ id }) => id),
  });
  const trialOf = (answer: Answer) => {
    const worded = { lesson, proposal: toProposal(answer) };
    return answer.detector && { ...worded, detector: toDetector(answer.detector, worded) };
  };
  const flaws = (answer: Answer) => {
    const trial = trialOf(answer);
    return trial ? detectorFaults(trial, faultsOf) : [];
  };
  const findings = lesson.evidence.map((one) => store.evidenceText(one).trim());
  const input = { rule: lesson.rule, findings, fix: showChange(fixes.changeOf(fix, paths)) };
  const draft = await agent.ask('draft', input, schema, { attempts: 2, faults: draftFaults, flaws });
  const [flaw] = flaws(draft);
  if (flaw) store.drop('DETECTOR_DROPPED', `${lesson.id} is proposed without its detector: ${flaw}.`);
  const trial = flaw ? undefined : trialOf(draft);
  const copy = (targets: string[], folder: string) => repository.export(fix.before, targets, folder);
  if (trial) await measureOnCode(agent, trial, copy, faultsOf);
  return { lesson, draft, proposal: { ...toProposal(draft), ...(trial && { detector: trial.detector }) } };
}

function draftFaults(draft: Answer): string[] {
  const prose = ['title', 'core_requirement', 'why', 'case_study'] as const;
  return [
    ...prose.flatMap((key) => (draft[key].trim() === '' ? `${key} is empty` : [])),
    ...(['language', 'slug'] as const).flatMap((key) =>
      slugOf(draft[key]) === '' ? `${key} needs Latin letters` : [],
    ),
    ...(['anti_patterns', 'required_patterns'] as const).flatMap((key) =>
      draft[key].length === 0 ? `${key} is empty` : [],
    ),
    ...(draft.checklist.length < 2 || draft.checklist.length > 4 ? ['the checklist must have 2 to 4 questions'] : []),
  ];
}
