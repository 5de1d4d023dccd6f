import { parsePatch } from 'diff';
import * as z from 'zod';
import { settleAll } from '../../agents/agent.js';
import { h16 } from '../../core/hash.js';
import { clip, oneLine } from '../../core/text.js';
import { evidenceFault, type Teaching, teachingOf, toStoredText } from '../checks/evidence.js';
import type { FixedFinding, Lesson } from '../lessons/lesson.js';
import { type Change, DIFF_CHARS, type FindingsContext, showChange } from './merged-fixes.js';
import type { ReviewFinding } from './parse-review.js';

const schema = z.object({
  reason: z.string().describe('what the diff does about the finding, in one sentence'),
  fixed_by: z.string().nullable(),
  nature: z.enum(['BUG_CLASS', 'ISOLATED_MISTAKE']),
  rule: z.string().nullish(),
  quote: z.string().nullish(),
});

/** One line that is changed is removed and added, and still one line. Blank lines do not count. */
function isOneLineFix({ diff }: Change): boolean {
  const lines = parsePatch(diff).flatMap(({ hunks }) => hunks.flatMap((hunk) => hunk.lines));
  return ['+', '-'].every(
    (sign) => lines.filter((line) => line.startsWith(sign) && line.slice(1).trim() !== '').length <= 1,
  );
}

function showFinding({ text, files, line, severity, replies }: ReviewFinding) {
  return { severity, files, line, text: clip(text, DIFF_CHARS), replies: replies.map((reply) => clip(reply, 1000)) };
}

/**
 * Gives what a finding teaches, or why it is skipped. It must be serious, merged, fixed, more than one line, and a class of
 * bug. Code checks all that it can, and then the agent reads the diffs and names the fix.
 */
async function triage(
  { flow: { store, agent }, fixes }: FindingsContext,
  finding: ReviewFinding,
): Promise<(Teaching & { fixed: FixedFinding }) | string> {
  const { id, review_id, severity, body, url } = finding;
  if (severity !== 'HIGH' && severity !== 'CRITICAL')
    return severity ? 'not serious: below HIGH' : 'not serious: no severity is marked';
  const search = fixes.search(finding);
  if (typeof search === 'string') return search;
  const { changes, advice } = search;
  const advised = (reason: string) => (advice ? `${reason} (${advice})` : reason);
  if (changes.every(isOneLineFix))
    return advised(`a one-line fix at most, in ${changes.map(({ after }) => after.slice(0, 8)).join(', ')}`);
  const key = `${id}:${h16(...changes.flatMap(({ before, after }) => [before, after]))}`;
  const earlier = store.passedOver.get(key);
  if (earlier !== undefined) return earlier;
  const passOver = (reason: string) => {
    store.passedOver.set(key, reason);
    return reason;
  };

  const named = (hash: string | null) =>
    changes.find(({ after }) => hash && hash.length >= 7 && after.startsWith(hash));
  const flawOf = ({ fixed_by, nature, rule, quote }: z.infer<typeof schema>) =>
    fixed_by !== null && nature === 'BUG_CLASS' ? evidenceFault('the finding', body, rule, quote) : undefined;
  const input = { finding: showFinding(finding), changes: changes.map(showChange) };
  const answer = await agent.ask('triage', input, schema, {
    attempts: 2,
    faults: ({ fixed_by }) => (fixed_by === null || named(fixed_by) ? [] : [`there is no change ${fixed_by}`]),
    flaws: (given) => [flawOf(given) ?? []].flat(),
  });
  const [change, flaw, why] = [named(answer.fixed_by), flawOf(answer), clip(oneLine(answer.reason), 300)];
  if (!change) return passOver(advised(`not fixed: ${why}`));
  if (isOneLineFix(change)) return passOver(`a one-line fix, in ${change.after.slice(0, 8)}`);
  if (answer.nature === 'ISOLATED_MISTAKE') return passOver(`an isolated mistake: ${why}`);
  if (flaw) {
    const cause = `the rule for finding ${review_id} was refused: ${flaw}`;
    store.drop('EVIDENCE_QUOTE_NOT_FOUND', `${cause}. The next run asks again.`);
    return 'its rule has no evidence';
  }
  const { before, after, files } = change;
  const pr = fixes.pullRequestOf(finding, change);
  const fixed = { finding_id: review_id, severity, pr, url, files, fix: { before, after } };
  const said = { id, text: body, session: after, at: finding.at, cwd: null };
  return { ...teachingOf(said, oneLine(answer.rule ?? ''), answer.quote ?? '', 1), fixed };
}

export function teaches({ id }: ReviewFinding, { evidence }: Lesson): boolean {
  return evidence.some((one) => one.id === id);
}

/** Adds the new findings that teach a rule to their lessons. Gives the reason for each of the others, by its id. */
export async function siftFindings(context: FindingsContext, findings: readonly ReviewFinding[]) {
  const { flow } = context;
  const isHeld = (finding: ReviewFinding) => flow.store.lessons.some((lesson) => teaches(finding, lesson));
  for (const { body } of findings.filter(isHeld)) flow.store.keepSource(toStoredText(body));
  const fresh = findings.filter((finding) => !isHeld(finding));
  const outcomes = await settleAll(fresh.map((finding) => triage(context, finding)));
  const teachings = outcomes.filter((outcome) => typeof outcome !== 'string');
  for (const [{ evidence, fixed }, lesson] of await flow.addEvidence('findings', teachings))
    lesson.cases = { ...lesson.cases, [evidence.id]: fixed };
  return new Map(
    outcomes.flatMap((outcome, index) => (typeof outcome === 'string' ? [[fresh[index]?.id, outcome]] : [])),
  );
}
