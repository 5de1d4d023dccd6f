import { parseEvidenceRef } from '../../core/evidence/citation.js';
import { entryAt, excerptOf, type RecordedEntry } from '../../core/evidence/entry.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import type { Source } from '../../core/evidence/source.js';
import { digest } from '../../core/hash.js';
import { objectOf } from '../../core/json.js';
import type { AgentContext, ReadingInput, Underway } from '../agent.js';
import { type Assignment, needsAnswer } from './assignments.js';
import { type Attempt, cites, examine, examineLastTry, isAbout, isMendOf, isSameChange, isWithin } from './attempts.js';
import type { Asker } from './question.js';
import { rulesOn, toReadingTask } from './reading-task.js';
import { findDoubts } from './support.js';

const REPAIRS = 2;

/** A change that got no rule. With `isFault`, that is because its rule was refused. */
export interface Omission {
  entry: RecordedEntry | undefined;
  candidate: RejectedCandidate;
  isFault?: boolean;
  /** The model gave a sound rule for it, which the run does not take. */
  isDropped?: boolean;
}

export interface Read {
  accepted: Attempt[];
  omissions: Omission[];
  /** Rules of `builtin`'s that the model has contested, and that the second reading did not find in their lines either. */
  overruled: RejectedCandidate[];
  /** The other rules that it has contested, each with the reason why it stays. */
  upheld: Map<string, string>;
}

/**
 * Has a model account for each entry of a task, mend what is refused, and check each rule against its lines. If an
 * answer will come later, it says how far that has got.
 */
export async function readAssignment(
  assignment: Assignment,
  input: ReadingInput,
  asker: Asker,
  context: AgentContext,
): Promise<Read | Underway> {
  const { source, entries } = assignment;
  const read: Read = { accepted: [], omissions: [], overruled: [], upheld: new Map() };
  const giveUp = (attempt: Attempt) =>
    read.omissions.push({ ...toOmission(attempt, source, attempt.errors.join(' ')), isFault: true });
  let refused: Attempt[] = [];
  const countRules = (attempts: readonly Attempt[]) => attempts.flatMap(({ claim }) => claim?.rules ?? []).length;
  const describeWait = (attempts: readonly Attempt[]): Underway => ({
    accepted: countRules(read.accepted),
    unchecked: countRules(attempts.filter(({ errors }) => errors.length === 0)),
    refusals: attempts.flatMap((attempt) =>
      attempt.errors.length > 0 ? toOmission(attempt, source, attempt.errors.join(' ')).candidate : [],
    ),
  });
  for (let round = 0; round <= REPAIRS; round++) {
    const isOpen = (entry: RecordedEntry) =>
      !read.omissions.some((one) => one.entry === entry) &&
      ![...read.accepted, ...refused].some((one) => isAbout(one, entry) || (!entry.passage && isWithin(one, entry)));
    const left_out = entries.filter(needsAnswer).filter(isOpen);
    const toMend = input.unread.filter(
      (entry) => left_out.includes(entry) || refused.some((one) => isAbout(one, entry)),
    );
    if (round > 0 && toMend.length === 0) break;
    const repairs = { refused: refused.map(({ given, errors }) => ({ rule: given, errors })), left_out, round };
    const answer = await asker.ask(
      round === 0 ? toReadingTask(source, entries, input) : toReadingTask(source, toMend, input, repairs),
    );
    if (!answer) return describeWait(refused);

    const skips = answer.skipped
      .filter(({ reason }) => reason.trim() !== '')
      .flatMap(({ lines, reason }) =>
        lines.map((line) => {
          const entry = [...entries, ...toMend].find((one) => one === entryAt(input.entries, source.label, line));
          return toOmission({ given: { first_line: line }, entry }, source, reason);
        }),
      );
    const attempts: Attempt[] = [];
    for (const given of answer.rules)
      if (!read.accepted.some((attempt) => digest(attempt.given) === digest(given)))
        attempts.push((round < REPAIRS ? examine : examineLastTry)(given, assignment, input, context));
    // A refused rule must come back, or give way to a reason.
    const isAnswered = (old: Attempt) =>
      attempts.some((attempt) => isMendOf(old, attempt)) || skips.some(({ entry }) => entry && isAbout(old, entry));
    for (const old of refused) {
      if (!isAnswered(old)) giveUp(old);
      // The answer may be for another change of the same entry, and this one must not vanish.
      else if (
        !attempts.some((one) => isSameChange(old, one)) &&
        !skips.some(({ candidate }) => cites(old, candidate.line))
      )
        read.omissions.push(
          toOmission(old, source, `Its rule was refused, and not given again. ${old.errors.join(' ')}`),
        );
    }
    read.omissions.push(...skips);

    const wanted = attempts.filter((attempt) => {
      const reason = whyUnwanted(attempt, input);
      if (reason) read.omissions.push({ ...toOmission(attempt, source, reason), isDropped: true });
      return !reason;
    });
    const contests = round === 0 ? toContests(answer.contested, assignment, input) : [];
    const claims = [...wanted.filter(({ errors }) => errors.length === 0), ...contests].flatMap(
      ({ claim }) => claim ?? [],
    );
    const doubts = await findDoubts(source, claims, input.sources, asker);
    if (!doubts) return describeWait(wanted);
    for (const { claim, errors } of wanted)
      if (doubts.has(claim))
        errors.push(`A second reading found that the cited lines do not support it: ${doubts.get(claim)}`);
    read.overruled.push(...contests.flatMap(({ claim, candidate }) => (doubts.has(claim) ? candidate : [])));
    for (const { id } of round === 0 ? answer.contested : []) {
      const contest = contests.find(({ candidate }) => candidate.overruled_rule === id);
      if (!contest)
        read.upheld.set(
          id,
          'only a rule that builtin read from these lines can be contested, and two versions overrule a guide',
        );
      else if (!doubts.has(contest.claim)) read.upheld.set(id, 'a second reading found that its lines support it');
    }
    read.accepted.push(...wanted.filter(({ errors }) => errors.length === 0));
    refused = wanted.filter(({ errors }) => errors.length > 0);
  }
  refused.forEach(giveUp);
  return read;
}

/** The second reading gets a contested rule as it gets any other, and is not told that it is contested. */
function toContests(
  contested: readonly { id: string; reason: string }[],
  { source, entries }: Assignment,
  input: ReadingInput,
) {
  const shown = rulesOn(entries, input);
  return [...new Map(contested.map(({ id, reason }) => [id, reason.trim()]))].flatMap(([id, reason]) => {
    const { rule, entry } = shown.get(id) ?? {};
    if (!rule || !entry || !input.builtinIds.includes(id)) return [];
    const cited = parseEvidenceRef(rule.evidence_ref)?.filter(({ label }) => label === source.label) ?? [];
    const candidate: RejectedCandidate = {
      suspected_change: rule.name,
      reason: `The model contested this rule of builtin's, and a second reading agreed. ${reason}`.trim(),
      source_label: source.label,
      line: entry.lines[0],
      entries: [entry.id],
      overruled_rule: id,
    };
    return { claim: { rules: [rule], ranges: cited.flatMap(({ ranges }) => ranges) }, candidate };
  });
}

/** Why a rule that may be sound does not belong in this run. */
function whyUnwanted({ given, entry, errors }: Attempt, { source_version, target_version }: ReadingInput) {
  if (errors.length > 0) return undefined;
  if (!entry) return 'Its lines lie outside the migration, or were settled by an earlier reading.';
  const version = String(objectOf(given).version ?? '');
  return isOutsideRange(version, source_version, target_version)
    ? `The change belongs to ${version}, outside the migration from ${source_version} to ${target_version}.`
    : undefined;
}

/** A change that the model did not name goes by the words of its line. */
export function toOmission({ given, entry, claim }: Omit<Attempt, 'errors'>, source: Source, reason: string): Omission {
  const { name = claim?.rules[0]?.name, first_line } = objectOf(given);
  const line = Number.isSafeInteger(first_line) && Number(first_line) > 0 ? Number(first_line) : entry?.lines[0];
  const words = typeof name === 'string' ? name.trim() : line && excerptOf({ lines: [line, line] }, source);
  const suspected_change = words || 'a change without a name';
  return { entry, candidate: { suspected_change, reason: reason.trim(), source_label: source.label, line } };
}

/** Whether a change in `version` plainly lies outside a migration. In doubt, as between 5 and 5.1, it does not. */
export function isOutsideRange(version: string, from: string, to: string): boolean {
  const [made, source, target] = [version, from, to].map((text) =>
    /^v?(\d+(?:\.\d+)*)$/.exec(text.trim())?.[1]?.split('.').map(Number),
  );
  if (!made) return false;
  const order = (other: readonly number[]) =>
    made.map((part, index) => part - (other[index] ?? part)).find((step) => step !== 0) ?? 0;
  const isAlreadyMade = source && (order(source) < 0 || made.join() === source.join());
  return Boolean(isAlreadyMade || (target && order(target) > 0));
}
