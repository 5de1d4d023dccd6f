import * as z from 'zod';
import { digest } from '../../core/hash.js';
import { clip, oneLine, slugOf } from '../../core/text.js';
import type { Model } from '../agent/model.js';
import {
  citedEvidenceOf,
  proposedDetectorSchema,
  toDetector,
  unblockedCalls,
  writerFaults,
} from '../checks/detector.js';
import { showRejected } from '../checks/evidence.js';
import {
  type Application,
  activeApplications,
  type FilePlace,
  type Lesson,
  type LessonEvidence,
  type Proposal,
  showPlace,
  TARGETS,
  type Target,
} from '../lessons/lesson.js';
import { recurrencesOf, sessionsOf } from '../lessons/rank.js';
import { patchFaults, placeOfTarget, targetOfPlace, toHeadline } from '../lessons/targets.js';
import type { Forks } from '../transcripts/turn.js';

const INSTANCES_SHOWN = 12;
const MOST_PROPOSALS = 3;

const proposedSchema = z.object({
  target: z.enum(TARGETS),
  name: z.string().nullish().describe('of the skill, agent, command or snippet'),
  headline: z.string(),
  patch: z.string(),
  rationale: z.string(),
  cites: z.array(z.string()),
  detector: proposedDetectorSchema('Bash, Write or Edit').nullish().describe('only for settings-hook'),
});
type Proposed = z.infer<typeof proposedSchema>;
const schema = z.object({ proposals: z.array(proposedSchema) });

export interface ProposeContext {
  model: Model;
  forks: Forks;
  sourceOf(evidence: LessonEvidence): string;
  /** As they stand in their file now, since a person may have edited them. */
  wordsOf(lesson: Lesson, application: Application): string;
}

/** Where a lesson's rule is written already. */
interface WrittenPlace extends FilePlace {
  target: Target;
  text: string;
  isOurs: boolean;
}

export function needsProposals(lesson: Lesson): boolean {
  const isOpen = lesson.state === 'proposed' || (lesson.state !== 'contradicts' && recurrencesOf(lesson).length > 0);
  return isOpen && lesson.proposed_from !== groundsOf(lesson);
}

/** Asks how to end a correction. A proposal with a flaw is left out, with a message. */
export async function propose(lesson: Lesson, context: ProposeContext): Promise<void> {
  const written = writtenPlaceOf(lesson, context);
  const allowed = allowedTargets(lesson, written);
  const again = recurrencesOf(lesson);
  const instances = instancesOf(lesson, again, context.forks);
  const applied = activeApplications(lesson).map((one) => ({
    target: one.target,
    file: showPlace(one),
    text: context.wordsOf(lesson, one),
  }));
  const { related } = lesson;
  if (applied.length === 0 && related?.relation === 'exact')
    applied.push({ target: targetOfPlace(related), file: showPlace(related), text: related.text });
  const input = {
    rule: lesson.rule,
    sessions: sessionsOf(lesson, context.forks),
    working_directories: [...new Set(lesson.evidence.flatMap(({ cwd }) => cwd ?? []))].slice(0, INSTANCES_SHOWN),
    allowed_targets: allowed,
    ...(applied.length > 0
      ? { applied }
      : written && { partly_covered_by: { file: showPlace(written), text: written.text } }),
    instances: instances.map((one) => ({
      id: one.id,
      person_said: clip(context.sourceOf(one).trim(), 1000),
      ...showRejected(one.rejected),
      ...(again.includes(one) && { after_applying: true }),
    })),
  };
  const check = (all: readonly Proposed[]) =>
    all.slice(0, MOST_PROPOSALS).map((proposed, index) => {
      const proposal = toProposal(proposed, written);
      const flaws = [
        ...(allowed.includes(proposed.target) ? [] : [`its target must be one of ${allowed.join(', ')}`]),
        ...(all.findIndex(({ target }) => target === proposed.target) < index
          ? ['its target has a proposal already']
          : []),
        ...flawsOf(lesson, proposal, context, written),
      ];
      return { proposal, flaws: flaws.map((flaw) => `proposal ${index + 1}: ${flaw}`) };
    });
  const { proposals } = await context.model.ask('propose', input, schema, {
    attempts: 2,
    faults: (answer) => (answer.proposals.length === 0 && applied.length === 0 ? ['it has no proposal'] : []),
    flaws: (answer) => check(answer.proposals).flatMap(({ flaws }) => flaws),
  });
  const checked = check(proposals);
  for (const flaw of checked.flatMap(({ flaws }) => flaws))
    context.model.drop('PROPOSAL_DROPPED', `a proposal for ${lesson.id} was left out after one retry: ${flaw}.`);
  lesson.proposals = checked.flatMap(({ proposal, flaws }) => (flaws.length === 0 ? proposal : []));
  for (const { detector } of lesson.proposals) if (detector) detector.evidence = lesson.evidence.length;
  lesson.proposed_from = lesson.proposals.length > 0 || proposals.length === 0 ? groundsOf(lesson) : undefined;
}

function groundsOf({ evidence, related }: Lesson): string {
  return digest([evidence.map(({ id }) => id), related?.path, related?.under, related?.text]).slice(0, 16);
}

function writtenPlaceOf(lesson: Lesson, { wordsOf }: ProposeContext): WrittenPlace | undefined {
  const written = activeApplications(lesson).findLast(({ target }) => target !== 'settings-hook');
  if (written?.root)
    return { ...written, root: written.root, text: wordsOf(lesson, written).trim(), isOurs: !written.by_viewer };
  const { related } = lesson;
  const canMerge = !written && related?.is_editable && related.relation !== 'contradicts';
  return canMerge ? { ...related, target: targetOfPlace(related), isOurs: false } : undefined;
}

/** A rule that is written in one file may be changed there or become a hook, but is not copied to another file. */
function allowedTargets(lesson: Lesson, written: WrittenPlace | undefined): Target[] {
  if (written) return [written.target, 'settings-hook'];
  const isWritten =
    lesson.state === 'covered' || activeApplications(lesson).some(({ target }) => target !== 'settings-hook');
  return isWritten ? ['settings-hook'] : [...TARGETS];
}

/** The evidence to show: recurrences first, then refused calls, then one piece from each session. */
function instancesOf({ evidence }: Lesson, again: readonly LessonEvidence[], forks: Forks): LessonEvidence[] {
  const firsts = new Set(new Map(evidence.map((one) => [forks.rootOf(one.session), one])).values());
  const weight = (one: LessonEvidence) =>
    4 * Number(again.includes(one)) + 2 * Number(!!one.rejected) + Number(firsts.has(one));
  return evidence.toSorted((a, b) => weight(b) - weight(a)).slice(0, INSTANCES_SHOWN);
}

function toProposal(
  { target, name, headline, patch, rationale, cites, detector }: Proposed,
  written: WrittenPlace | undefined,
): Proposal {
  const place =
    written?.target === target
      ? { root: written.root, path: written.path, ...(!written.isOurs && { replaces: written.text }) }
      : placeOfTarget(target, slugOf(name ?? '') || slugOf(headline) || 'learned');
  return {
    target,
    ...place,
    headline: toHeadline(headline),
    // In the harness's JSON, a rule is a sentence and no list item.
    patch: patch.trim().replace(/^- /, 'replaces' in place && place.path.endsWith('.json') ? '' : '$&'),
    rationale: oneLine(rationale),
    cites: [...new Set(cites)],
    ...(target === 'settings-hook' && detector && { detector: toDetector(detector) }),
  };
}

function flawsOf(lesson: Lesson, proposal: Proposal, context: ProposeContext, written?: WrittenPlace): string[] {
  const { target, headline, patch, cites } = proposal;
  const fewest = Math.min(2, lesson.evidence.length);
  const isSame = written?.target === target && oneLine(written.text) === oneLine(patch);
  return [
    ...(headline === '' ? ['it has no headline'] : []),
    ...patchFaults(patch),
    ...(isSame ? ['its patch says what stands there already'] : []),
    ...cites.flatMap((id) =>
      lesson.evidence.some((one) => one.id === id) ? [] : `it cites ${id}, which is no instance`,
    ),
    ...(cites.length < fewest ? [`it must cite ${fewest} instances`] : []),
    ...(target === 'settings-hook' ? hookFlaws(lesson, proposal, context) : []),
  ];
}

function hookFlaws(lesson: Lesson, proposal: Proposal, { sourceOf }: ProposeContext): string[] {
  const cited = citedEvidenceOf(lesson);
  if (!proposal.detector || !cited) return ['a hook needs a detector'];
  const { rule, faults } = writerFaults({ lesson, proposal, detector: proposal.detector }, sourceOf(cited));
  return faults.length > 0 ? faults : unblockedCalls(rule.patterns, lesson);
}
