import * as z from 'zod';
import { digest } from '../../core/hash.js';
import { clip, oneLine, slugOf } from '../../core/text.js';
import { currentWords } from '../apply/locate.js';
import { detectorFaults, proposedDetectorSchema, toDetector } from '../checks/detector.js';
import { showRejectedLines } from '../checks/evidence.js';
import type { Flow } from '../flow.js';
import { unblockedCalls } from '../hook/hook-faults.js';
import {
  activeApplications,
  countedEvidence,
  type FilePlace,
  hasWholeTextHook,
  isEnforcing,
  type Lesson,
  type LessonEvidence,
  type Proposal,
  pageOf,
  showPlace,
  TARGETS,
  type Target,
} from '../lessons/lesson.js';
import { isWaiting, reachOf, recurrencesOf, sessionsOf } from '../lessons/rank.js';
import type { LessonStore } from '../lessons/store.js';
import { patchFaults, placeOfTarget, targetOfPlace, toHeadline } from '../lessons/targets.js';
import { commonNameOf, homePath, homesOf, inHome, toGlobs, withScope } from '../rule-files/homes.js';
import { INDEX_LINE } from '../rule-files/managed-section.js';
import type { Forks } from '../transcripts/turn.js';

const INSTANCES_SHOWN = 12;
const MOST_PROPOSALS = 3;

const proposedSchema = z.object({
  target: z.enum(TARGETS),
  name: z.string().nullish().describe('of the skill, agent, command or snippet'),
  headline: z.string(),
  patch: z.string(),
  file_patterns: z.array(z.string()).nullish().describe('globs, if the rule holds only for some files'),
  rationale: z.string(),
  cites: z.array(z.string()),
  detector: proposedDetectorSchema.nullish().describe('only for settings-hook and check'),
});
type Proposed = z.infer<typeof proposedSchema>;
const schema = z.object({ proposals: z.array(proposedSchema) });

/** Where a lesson's rule is written already. */
interface WrittenPlace extends FilePlace {
  target: Target;
  text: string;
  isOurs: boolean;
}

export function needsProposals(lesson: Lesson): boolean {
  return (
    isWaiting(lesson) &&
    (lesson.proposed_from !== groundsOf(lesson) || (lesson.state === 'proposed' && hasWholeTextHook(lesson)))
  );
}

/** Asks how to end a correction. A proposal with a flaw is left out, with a message. */
export async function propose({ agent, store, transcripts }: Flow, lesson: Lesson): Promise<void> {
  const written = writtenPlaceOf(lesson, store);
  // The words that another flow has proposed stand, and only a way to enforce them is added.
  const isWorded = lesson.origin !== 'corrections' && (lesson.state === 'proposed' || pageOf(lesson));
  const kept = lesson.proposals.filter(({ target }) => isWorded && !isEnforcing(target));
  // A hook needs past calls to be measured on.
  const allowed = allowedTargets(lesson, written).filter((target) =>
    isEnforcing(target) ? transcripts !== undefined || target === 'check' : kept.length === 0,
  );
  const evidence = countedEvidence(lesson);
  const again = recurrencesOf(lesson);
  const instances = instancesOf(evidence, again, store.forks);
  const applied = showApplied(lesson, store, written);
  const input = {
    rule: lesson.rule,
    sessions: sessionsOf(lesson, store.forks),
    working_directories: [...new Set(evidence.flatMap(({ cwd }) => cwd ?? []))].slice(0, INSTANCES_SHOWN),
    allowed_targets: allowed,
    project_rule_file: homePath(store.roots, homesOf(store.roots, lesson)[0]),
    ...(applied.length > 0
      ? { applied }
      : written && { partly_covered_by: { file: showPlace(written), text: written.text } }),
    instances: instances.map((one) => ({
      id: one.id,
      person_said: clip(store.evidenceText(one).trim(), 1000),
      ...showRejectedLines(one.rejected),
      ...(again.includes(one) && { after_applying: true }),
    })),
  };
  const check = (all: readonly Proposed[]) =>
    all.slice(0, MOST_PROPOSALS).map((proposed, index) => {
      const proposal = toProposal(proposed, lesson, store, written);
      const flaws = [
        ...(allowed.includes(proposed.target) ? [] : [`its target must be one of ${allowed.join(', ')}`]),
        ...(all.findIndex(({ target }) => target === proposed.target) < index
          ? ['its target has a proposal already']
          : []),
        ...flawsOf(lesson, proposal, written),
        ...(namesFolder(proposal, [store.roots.project, ...input.working_directories])
          ? ['it names a folder of one machine']
          : []),
      ];
      return { proposal, flaws: flaws.map((flaw) => `proposal ${index + 1}: ${flaw}`) };
    });
  const { proposals } = await agent.ask('propose', input, schema, {
    attempts: 2,
    faults: (answer) =>
      answer.proposals.length === 0 && lesson.state !== 'applied' && kept.length === 0 ? ['it has no proposal'] : [],
    flaws: (answer) => check(answer.proposals).flatMap(({ flaws }) => flaws),
  });
  const checked = check(proposals);
  for (const flaw of checked.flatMap(({ flaws }) => flaws))
    store.drop('PROPOSAL_DROPPED', `a proposal for ${lesson.id} was left out after one retry: ${flaw}.`);
  const sound = checked.flatMap(({ proposal, flaws }) => (flaws.length === 0 ? proposal : []));
  for (const { detector } of sound) if (detector) detector.evidence = lesson.evidence.length;
  lesson.proposals = [...kept, ...sound];
  lesson.proposed_from = sound.length > 0 || proposals.length === 0 ? groundsOf(lesson) : undefined;
}

/** Where the rule stands already, whoever wrote it. */
function showApplied(lesson: Lesson, store: LessonStore, written: WrittenPlace | undefined): object[] {
  const { related } = lesson;
  const own = activeApplications(lesson).map((one) => ({
    target: commonNameOf(one.target),
    file: showPlace(one),
    text: currentWords(store, lesson, one),
  }));
  if (own.length > 0 || related?.relation !== 'exact') return own;
  const target = commonNameOf(targetOfPlace(related));
  return [{ target, file: showPlace(related), text: related.text, is_fixed: !written || undefined }];
}

function groundsOf(lesson: Lesson): string {
  const { path, under, text } = lesson.related ?? {};
  const ids = countedEvidence(lesson).map(({ id }) => id);
  return digest([ids, path, under, text, ...(reachOf(lesson) === 'several' ? ['several'] : [])]).slice(0, 16);
}

function writtenPlaceOf(lesson: Lesson, store: LessonStore): WrittenPlace | undefined {
  const written = activeApplications(lesson).findLast(({ target }) => !isEnforcing(target));
  if (written?.root)
    return {
      ...written,
      root: written.root,
      text: currentWords(store, lesson, written).trim(),
      isOurs: !written.by_viewer && written.target !== 'harness-rule',
    };
  const { related } = lesson;
  const canMerge = !written && related?.is_editable && related.relation !== 'contradicts';
  return canMerge ? { ...related, target: targetOfPlace(related), isOurs: false } : undefined;
}

/**
 * A rule that is written in one file may be changed there or be enforced, but is not copied to another file. One that
 * spans projects goes only into the global file.
 */
function allowedTargets(lesson: Lesson, written: WrittenPlace | undefined): string[] {
  const isGlobal = reachOf(lesson) !== 'here';
  const enforcing = isGlobal && written?.root === 'config' ? [] : TARGETS.filter(isEnforcing);
  if (written) return [commonNameOf(written.target), ...enforcing];
  if (activeApplications(lesson).some(({ target }) => !isEnforcing(target))) return enforcing;
  return isGlobal ? ['global-claude-md'] : [...TARGETS];
}

/** The evidence to show: recurrences first, then refused calls, then one piece from each session. */
function instancesOf(
  evidence: readonly LessonEvidence[],
  again: readonly LessonEvidence[],
  forks: Forks,
): LessonEvidence[] {
  const firsts = new Set(new Map(evidence.map((one) => [forks.rootOf(one.session), one])).values());
  const weight = (one: LessonEvidence) =>
    4 * Number(again.includes(one)) + 2 * Number(!!one.rejected) + Number(firsts.has(one));
  return evidence.toSorted((a, b) => weight(b) - weight(a)).slice(0, INSTANCES_SHOWN);
}

function toProposal(
  { target, name, patch, file_patterns, rationale, cites, detector, ...proposed }: Proposed,
  lesson: Lesson,
  { roots }: LessonStore,
  written: WrittenPlace | undefined,
): Proposal {
  const globs = target === 'project-claude-md' || target === 'global-claude-md' ? toGlobs(file_patterns) : [];
  const words = {
    headline: toHeadline(proposed.headline),
    patch: withScope(patch.trim(), globs),
    rationale: oneLine(rationale),
    cites: [...new Set(cites)],
    ...(globs.length > 0 && { globs }),
  };
  if (written && commonNameOf(written.target) === target) {
    const { root, path, isOurs, text } = written;
    // In the harness's JSON, a rule is a sentence and no list item.
    const sentence = !isOurs && path.endsWith('.json') && { patch: words.patch.replace(/^- /, '') };
    return { ...words, ...sentence, target: written.target, root, path, ...(!isOurs && { replaces: text }) };
  }
  if (target === 'project-claude-md') return inHome(words, homesOf(roots, lesson)[0], lesson, roots);
  const slug = target === 'check' ? lesson.id : slugOf(name ?? '') || slugOf(words.headline) || 'learned';
  const proposal = { ...words, target, ...placeOfTarget(target, slug) };
  return isEnforcing(target) && detector
    ? { ...proposal, detector: toDetector(detector, { lesson, proposal }) }
    : proposal;
}

function flawsOf(lesson: Lesson, proposal: Proposal, written?: WrittenPlace): string[] {
  const { target, headline, patch, cites } = proposal;
  const fewest = Math.min(2, countedEvidence(lesson).length);
  const wordsOf = (text = '') =>
    text
      .replace(INDEX_LINE, '')
      .toLowerCase()
      .match(/[\p{L}\d]+/gu)
      ?.join(' ');
  const isSame = !isEnforcing(target) && wordsOf((written ?? lesson.related)?.text) === wordsOf(patch);
  return [
    ...(headline === '' ? ['it has no headline'] : []),
    ...patchFaults(patch),
    ...(isSame ? ['its patch says what stands there already'] : []),
    ...cites.flatMap((id) =>
      lesson.evidence.some((one) => one.id === id) ? [] : `it cites ${id}, which is no instance`,
    ),
    ...(cites.length < fewest ? [`it must cite ${fewest} instances`] : []),
    ...(isEnforcing(target) ? detectorFlaws(lesson, proposal) : []),
  ];
}

/** Backslashes are left out on both sides, since a pattern escapes parts of a path. A folder such as /app could be any words. */
function namesFolder({ headline, patch, detector }: Proposal, folders: readonly string[]): boolean {
  const words = JSON.stringify([headline, patch, detector?.description, detector?.patterns]).replaceAll('\\', '');
  return folders.some((folder) => /.[/\\]./.test(folder) && words.includes(folder.replaceAll('\\', '')));
}

function detectorFlaws(lesson: Lesson, proposal: Proposal): string[] {
  const { detector } = proposal;
  if (!detector) return ['it needs a detector'];
  return detectorFaults({ lesson, proposal, detector }, ({ patterns }) =>
    proposal.target === 'check' ? [] : unblockedCalls(patterns, lesson),
  );
}
