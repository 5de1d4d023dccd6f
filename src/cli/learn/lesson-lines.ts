import { isBlocked } from '../../core/gate/decision.js';
import { groupBy } from '../../core/maps.js';
import { clip, listSome, oneLine, plural, shellWord, splitLines } from '../../core/text.js';
import type { Preview } from '../../learn/apply/preview.js';
import type { InstalledHook } from '../../learn/hook/installed.js';
import { isEnforcing, showDetectorScore } from '../../learn/lessons/lesson.js';
import type { LessonSummary, ProposalSummary } from '../../learn/lessons/summary.js';

const QUOTES = 2;
const DAYS_LISTED = 4;
const brief = (text: string) => clip(oneLine(text), 160);

/** One lesson: what it says, where it stands, what it rests on, and what is proposed. */
export function lessonLines(lesson: LessonSummary, isOpen = isWaiting(lesson)): string[] {
  const { id, rule, related, proposals, evidence, applied, pull_request } = lesson;
  const cited = evidence.toSorted(
    (a, b) => Number(proposals[0]?.cites.includes(b.id)) - Number(proposals[0]?.cites.includes(a.id)),
  );
  const quoted = [...groupBy(cited, (one) => (lesson.origin === 'corrections' ? one.session : one.id)).values()]
    .slice(0, QUOTES)
    .map(([first]) => first);
  const relation = { exact: 'Covered by', partial: 'Partly covered by', contradicts: 'Contradicts' };
  return [
    `${id}  ${describeState(lesson)}`,
    `  ${oneLine(rule)}`,
    ...recurrenceLines(lesson),
    ...(lesson.other_projects.length > 0
      ? [`  From ${listSome([...(lesson.is_here ? ['this project'] : []), ...lesson.other_projects])}`]
      : []),
    ...(isOpen || lesson.state === 'contradicts' || lesson.state === 'gathering'
      ? quoted.map((one) => `    "${brief(one.quote)}"${lesson.origin === 'findings' ? ` (${one.id})` : ''}`)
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

function recurrenceLines({ recurred_on: days }: LessonSummary): string[] {
  if (days.length === 0) return [];
  const when = days.length > DAYS_LISTED ? `${days.length} days from ${days[0]} to ${days.at(-1)}` : days.join(', ');
  return [`  Corrected again on ${when}`];
}

/** A sentence from `learn add` is a session of its own, so neither a count nor a confidence says anything of it. */
function isStated({ evidence }: LessonSummary): boolean {
  return evidence.length > 0 && evidence.every(({ id, session }) => id === session);
}

/** Explains the figure once, below the lessons that show one. */
export function confidenceLines(lessons: readonly LessonSummary[]): string[] {
  return lessons.some((one) => one.origin === 'corrections' && one.sessions > 0 && !isStated(one))
    ? ['Confidence, from 0 to 1, is how sure the agent is that a standing rule was meant, lowered below five sessions.']
    : [];
}

export function isWaiting({ state, recurrences, promoted, proposals, applied }: LessonSummary): boolean {
  const isOffered = proposals.some(({ target }) => state === 'covered' || (state === 'applied' && isEnforcing(target)));
  const isEnforced = applied.some(({ target }) => isEnforcing(target));
  return state === 'proposed' || recurrences > 0 || (promoted && isOffered && !isEnforced);
}

export function previewLines({ lesson, diff, pull_request }: Preview): string[] {
  const request = pull_request && [
    `Branch ${pull_request.branch}, for the remote ${pull_request.remote}`,
    `Title: ${pull_request.title}`,
    ...splitLines(pull_request.body).map((line) => `  ${line}`.trimEnd()),
    '',
  ];
  return [
    ...(lesson ? [...lessonLines(lesson, true), ...confidenceLines([lesson]), ''] : []),
    ...(request ?? []),
    ...diff,
  ];
}

export function hookLines({ id, effect, because, says, patterns, parses_calls }: InstalledHook): string[] {
  const does = { blocks: 'blocks', warns: 'only warns', asks: 'asks at each call', off: 'is off' }[effect];
  return [
    `${id}  ${does}${because ? `: ${because}` : ''}`,
    ...patterns.map((pattern) => `  Matches: ${pattern}`),
    ...(says === null ? [] : [`  Says: ${oneLine(says)}`]),
    ...(parses_calls
      ? []
      : [
          '  It also matches heredocs and messages. If it is about commands, run learn corrections and apply it again.',
        ]),
  ];
}

function describeState(lesson: LessonSummary): string {
  const { state, origin, sessions, confidence, level, recurrences, topic, evidence } = lesson;
  const words: Partial<Record<typeof state, string>> = {
    contradicts: 'routed out',
    retired: 'retired: edited out of its file',
    elsewhere: "another project's: run learn there",
  };
  const weight = {
    corrections:
      sessions === 0 ? 'no session here' : `${plural(sessions, 'session')}, confidence ${confidence.toFixed(2)}`,
    reflect: `${level} confidence`,
    findings: plural(evidence.length, 'finding'),
  }[origin];
  const stateWords = words[state] ?? state;
  return [
    recurrences > 0 ? `RECURS: corrected ${plural(recurrences, 'time')} since it was written down` : stateWords,
    isStated(lesson) ? "in a person's own words" : weight,
    topic ?? [],
  ]
    .flat()
    .join('; ');
}

function proposalLines(
  { target, file, headline, patch, rationale, replaces, detector }: ProposalSummary,
  index: number,
): string[] {
  const why =
    detector?.status === 'NO_POPULATION' ? '' : detector?.warns_because && `, since ${detector.warns_because}`;
  const effect = target === 'settings-hook' && why !== undefined ? `; the hook would only warn${why}` : '';
  return [
    `  ${index + 1}. ${target} (${replaces === null ? '' : 'updates '}${file}): ${headline}`,
    `     Why: ${clip(oneLine(rationale), 300)}`,
    ...(detector?.patterns.map((pattern) => `     Matches: ${pattern}`) ?? []),
    ...(isEnforcing(target) ? [`     Says: ${oneLine(patch)}`] : []),
    ...(detector ? [`     Detector: ${showDetectorScore(detector)}${effect}`] : []),
    ...(detector?.exclude.length ? [`     Leaves out: ${detector.exclude.join(', ')}`] : []),
    ...(detector?.caught ?? []).map(
      (hit) => `     Would have ${target === 'settings-hook' ? 'blocked' : 'found'}: ${clip(oneLine(hit), 240)}`,
    ),
    ...(detector && isBlocked(detector.status)
      ? [`     Blocked by the gate. To settle it: ruleseal review --run-config ${shellWord(detector.run_config)}`]
      : []),
  ];
}
