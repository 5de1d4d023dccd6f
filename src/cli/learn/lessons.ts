import { isBlocked } from '../../core/gate/decision.js';
import { clip, oneLine, plural, shellWord } from '../../core/text.js';
import type { Preview } from '../../learn/apply/preview.js';
import { showDetectorScore } from '../../learn/lessons/lesson.js';
import type { LessonSummary, ProposalSummary } from '../../learn/lessons/summary.js';

const QUOTES = 2;
const brief = (text: string) => clip(oneLine(text), 160);

/** One lesson: what it says, where it stands, what it rests on, and what is proposed. */
export function lessonLines(lesson: LessonSummary, isOpen = isWaiting(lesson)): string[] {
  const { id, rule, related, proposals, evidence, applied, pull_request } = lesson;
  const cited = evidence.toSorted(
    (a, b) => Number(proposals[0]?.cites.includes(b.id)) - Number(proposals[0]?.cites.includes(a.id)),
  );
  const relation = { exact: 'Covered by', partial: 'Partly covered by', contradicts: 'Contradicts' };
  return [
    `${id}  ${describeState(lesson)}`,
    `  ${oneLine(rule)}`,
    ...(isOpen || lesson.state === 'contradicts'
      ? cited.slice(0, QUOTES).map((one) => `    "${brief(one.quote)}" (${one.id})`)
      : []),
    ...(related && applied.length === 0
      ? [`  ${relation[related.relation]} ${related.file}:${related.line}: ${brief(related.text)}`]
      : []),
    ...(isOpen ? lesson.opposes.map((one) => `  The opposite of ${one.id}: ${brief(one.rule)}`) : []),
    ...[...new Set(applied.map(({ file }) => `  Stands in ${file}`))],
    ...(isOpen ? proposals.flatMap(proposalLines) : []),
    ...(pull_request ? [`  Pull request: ${pull_request}`] : []),
  ];
}

export function isWaiting({ state, recurrences }: LessonSummary): boolean {
  return state === 'proposed' || recurrences > 0;
}

export function previewLines({ lesson, diff }: Preview): string[] {
  return [...(lesson ? [...lessonLines(lesson, true), ''] : []), ...diff];
}

function describeState(lesson: LessonSummary): string {
  const { state, origin, sessions, confidence, level, recurrences, topic, evidence } = lesson;
  const words = { contradicts: 'routed out', retired: 'retired: edited out of its file' };
  const weight = {
    corrections: `${plural(sessions, 'session')}, confidence ${confidence.toFixed(2)}`,
    reflect: `${level} confidence`,
    findings: plural(evidence.length, 'finding'),
  }[origin];
  const stateWords = state === 'contradicts' || state === 'retired' ? words[state] : state;
  return [
    recurrences > 0 ? `RECURS: corrected ${plural(recurrences, 'time')} since it was applied` : stateWords,
    weight,
    topic ?? [],
  ]
    .flat()
    .join('; ');
}

function proposalLines(
  { target, file, headline, patch, replaces, detector }: ProposalSummary,
  index: number,
): string[] {
  const effect = target === 'settings-hook' && detector?.status === 'NO_POPULATION' ? '; the hook would only warn' : '';
  return [
    `  ${index + 1}. ${target} (${replaces === null ? '' : 'updates '}${file}): ${headline}`,
    ...(detector?.patterns.map((pattern) => `     Matches: ${pattern}`) ?? []),
    ...(target === 'settings-hook' ? [`     Says: ${oneLine(patch)}`] : []),
    ...(detector ? [`     Detector: ${showDetectorScore(detector)}${effect}`] : []),
    ...(detector && isBlocked(detector.status)
      ? [`     Blocked by the gate. To settle it: ruleseal review --run-config ${shellWord(detector.run_config)}`]
      : []),
  ];
}
