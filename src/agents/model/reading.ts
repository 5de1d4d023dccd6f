import { type Entry, REFUSED, type RecordedEntry } from '../../core/evidence/entry.js';
import { pick } from '../../core/json.js';
import type { Rule } from '../../core/rules/rule.js';
import { listSome, withCommas } from '../../core/text.js';
import { type AgentContext, type Extraction, type ReadingInput, settleAll, type Underway } from '../agent.js';
import { type Assignment, needsAnswer, packEntries } from './assignments.js';
import { isAbout, isWithin } from './attempts.js';
import { type Merged, mergeDuplicates } from './duplicates.js';
import { followMoves } from './moves.js';
import { LONGEST_PASSAGE } from './passages.js';
import { type Asker, ifDeclined } from './question.js';
import { type Omission, type Read, readAssignment, toOmission } from './read-assignment.js';
import { listVersionRules } from './versions.js';

/** Has a model read the entries, in as few tasks as will do, and merges its rules with each other and with `builtin`'s. */
export async function readWithModel(input: ReadingInput, asker: Asker, context: AgentContext): Promise<Extraction> {
  const assignments = packEntries(input.sources, input.unread);
  // The entries of a task that the model does not get, or declines, stay unread, so that another reader gets them.
  const unanswered = new Map<Assignment, string>();
  const leave = (one: Assignment, reason: string) => void unanswered.set(one, reason);
  const answers = await settleAll(
    assignments.map(async (one) =>
      one.chars > LONGEST_PASSAGE
        ? leave(one, `It has over ${withCommas(LONGEST_PASSAGE)} characters, which is too long for a model.`)
        : readAssignment(one, input, asker, context).catch(ifDeclined((reason) => leave(one, reason))),
    ),
  );
  const reads = answers.map((answer) => (answer && 'omissions' in answer ? answer : undefined));
  const readings = assignments.flatMap(({ source }, index) => (reads[index] ? { source, ...reads[index] } : []));
  const finished = assignments.filter((one, index) => unanswered.has(one) || reads[index]);
  const accepted = readings.flatMap((read) => read.accepted);
  const overruled = readings.flatMap((read) => read.overruled);
  const standing = input.rules.filter(({ id }) => !overruled.some((one) => one.overruled_rule === id));
  const isSound = (rule: Rule) => context.checkRule(rule).length === 0;
  const written = accepted.flatMap(({ claim }) => claim?.rules ?? []);
  // The writer joins a rule that repeats one of the two versions'. One with the same id completes it here instead.
  const ofVersions = listVersionRules(input);
  const completed = ofVersions.filter(({ id, evidence_hash }) =>
    written.some((rule) => rule.id === id && rule.evidence_hash === evidence_hash),
  );
  const { rules, amended, repeats, mergedInto } = mergeDuplicates(written, {
    present: standing.filter((rule) => !ofVersions.includes(rule) || completed.includes(rule)),
    amendable: new Set([...input.builtinIds, ...completed.map(({ id }) => id)]),
    takenIds: input.rules.map(({ id }) => id),
    isSound,
  });
  const all = [...standing.map((rule) => amended.get(rule.id) ?? rule), ...rules];
  const repeated = readings.flatMap(({ source, accepted }) =>
    accepted.flatMap((attempt) =>
      (attempt.claim?.rules ?? []).flatMap((rule) => {
        const reason = repeats.get(rule);
        return reason ? { ...toOmission(attempt, source, reason), isDropped: true } : [];
      }),
    ),
  );
  const omissions = [...readings.flatMap((read) => read.omissions), ...repeated];
  return {
    rules: rules.map((rule) => followMoves(rule, all, isSound)),
    amended: new Map([...amended].map(([id, rule]) => [id, followMoves(rule, all, isSound)])),
    underway: answers.flatMap((answer) => (!answer ? [] : 'omissions' in answer ? toUnderway(answer) : answer)),
    overruled,
    upheld: new Map(readings.flatMap((read) => [...read.upheld])),
    dropped: omissions.flatMap(({ isDropped, isFault, candidate }) => (isDropped || isFault ? candidate : [])),
    rejected_candidates: omissions.map(({ candidate }) => candidate),
    entries: finished.flatMap((assignment) =>
      assignment.entries.map((entry) => ({
        ...pick(entry, 'source_label', 'heading', 'lines'),
        ...(unanswered.has(assignment)
          ? { outcome: 'unread', reason: unanswered.get(assignment) }
          : deriveOutcome(entry, { accepted, omissions }, { repeats, mergedInto })),
      })),
    ),
  };
}

function toUnderway({ accepted, omissions }: Read): Underway {
  const refusals = omissions.flatMap(({ isFault, candidate }) => (isFault ? candidate : []));
  return { accepted: accepted.flatMap(({ claim }) => claim?.rules ?? []).length, unchecked: 0, refusals };
}

function deriveOutcome(
  entry: RecordedEntry,
  { accepted, omissions }: Pick<Read, 'accepted' | 'omissions'>,
  { repeats, mergedInto }: Pick<Merged, 'repeats' | 'mergedInto'>,
): Pick<Entry, 'outcome' | 'reason'> {
  const own = omissions.filter((omission) => omission.entry === entry);
  const joinReasons = (list: readonly Omission[]) =>
    [...new Set(list.map(({ candidate }) => candidate.reason))].join(' ');
  const faults = own.filter(({ isFault }) => isFault);
  if (faults.length > 0) return { outcome: 'unread', reason: `${REFUSED} ${joinReasons(faults)}` };
  const rules = accepted.flatMap((attempt) => (isAbout(attempt, entry) && attempt.claim?.rules) || []);
  const heirs = [...new Set(rules.flatMap((rule) => mergedInto.get(rule) ?? []))];
  if (rules.some((rule) => !mergedInto.has(rule) && !repeats.has(rule))) return { outcome: 'rules' };
  if (heirs.length > 0) return { outcome: 'set_aside', reason: `Its rule was merged into ${listSome(heirs)}.` };
  if (own.length > 0) return { outcome: 'set_aside', reason: joinReasons(own) };
  if (rules[0]) return { outcome: 'set_aside', reason: repeats.get(rules[0]) };
  if (!entry.passage && accepted.some((attempt) => isWithin(attempt, entry)))
    return { outcome: 'set_aside', reason: 'Its rules are listed with the entries inside it.' };
  if (needsAnswer(entry)) return { outcome: 'unread' };
  return {
    outcome: 'set_aside',
    reason: (entry.outcome === 'set_aside' && entry.reason) || 'The model found no change in it.',
  };
}
