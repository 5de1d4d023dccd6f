import { settleAll } from '../../agents/agent.js';
import { h16 } from '../../core/hash.js';
import { toStoredText } from '../checks/evidence.js';
import type { LessonChecks } from '../checks/lesson-checks.js';
import type { Lesson } from '../lessons/lesson.js';
import type { ReviewFinding } from './parse-review.js';
import type { FindingsContext } from './propose-pages.js';
import { isOneLineFix, triage } from './triage.js';

export function teaches({ id }: ReviewFinding, { evidence }: Lesson): boolean {
  return evidence.some((one) => one.id === id);
}

/** Serious, merged, fixed, more than one line, and a class of bug. Code checks all that it can before a model is asked. */
export async function siftFindings(
  { store, agentSession, fixes }: FindingsContext,
  checks: LessonChecks,
  findings: readonly ReviewFinding[],
  skipped: Map<string, string>,
): Promise<void> {
  const sift = async (finding: ReviewFinding) => {
    const { severity } = finding;
    if (severity !== 'HIGH' && severity !== 'CRITICAL')
      return severity ? 'not serious: below HIGH' : 'not serious: no severity is marked';
    const changes = fixes.changesFor(finding);
    if (typeof changes === 'string') return changes;
    if (changes.every(isOneLineFix))
      return `a one-line fix at most, in ${changes.map(({ after }) => after.slice(0, 8)).join(', ')}`;
    const key = `${finding.id}:${h16(...changes.flatMap(({ before, after }) => [before, after]))}`;
    const earlier = store.passedOver.get(key);
    if (earlier !== undefined) return earlier;
    const triaged = await triage(agentSession.model, finding, changes);
    if ('teaching' in triaged) return { ...triaged, finding, severity };
    const doubt = triaged.isUnfixed && fixes.doubtAbout(finding);
    const reason = doubt ? `${triaged.reason} (${doubt})` : triaged.reason;
    if (triaged.isSettled) store.passedOver.set(key, reason);
    return reason;
  };
  const isHeld = (finding: ReviewFinding) => store.lessons.some((lesson) => teaches(finding, lesson));
  for (const { body } of findings.filter(isHeld)) store.keepSource(toStoredText(body));
  const fresh = findings.filter((finding) => !isHeld(finding));
  const passed = (await settleAll(fresh.map(sift))).flatMap((outcome, index) => {
    if (typeof outcome !== 'string') return outcome;
    skipped.set(fresh[index]?.id ?? '', outcome);
    return [];
  });
  const placed = await checks.addEvidence(
    'findings',
    passed.map(({ teaching }) => teaching),
  );
  for (const { finding, severity, change } of passed) {
    const lesson = placed.get(finding.id);
    const { before, after, files } = change;
    const own = {
      finding_id: finding.review_id,
      severity,
      pr: fixes.pullRequestOf(finding, change),
      url: finding.url,
      files,
      fix: { before, after },
    };
    if (lesson) lesson.cases = { ...lesson.cases, [finding.id]: own };
  }
}
