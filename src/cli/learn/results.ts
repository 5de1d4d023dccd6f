import { clip, countBy, oneLine, plural, withCommas } from '../../core/text.js';
import type { LearnApplyResult } from '../../learn/apply/command.js';
import type { LearnCorrectionsResult } from '../../learn/corrections/command.js';
import type { LearnFindingsResult } from '../../learn/findings/command.js';
import type { LearnListResult } from '../../learn/lessons/commands.js';
import type { LearnReflectResult } from '../../learn/reflect/command.js';
import type { LearnResult } from '../../learn/result.js';
import { isWaiting, lessonLines, previewLines } from './lessons.js';

const SKIPS_SHOWN = 10;

export function correctionsLines(result: LearnCorrectionsResult, minSessions = 3): string[] {
  const { read, candidates, corrections, waiting } = result;
  const leftOut = Object.entries({
    'outside the window (--window-days 0 takes all)': read.outside_window,
    'copied in forks or other files': read.copies,
  }).flatMap(([why, count]) => (count > 0 ? `${plural(count, 'turn')} ${why}` : []));
  const skipped = Object.entries({
    'damaged line': read.damaged_lines,
    'unknown record': read.unknown_records,
    'other file': read.other_files,
  }).flatMap(([noun, count]) => (count > 0 ? plural(count, noun) : []));
  const reading = [
    `Read ${plural(read.files, 'file')}: ${plural(read.turns, 'turn')} typed by people, in ${plural(read.sessions, 'session')}.`,
    ...(leftOut.length + skipped.length > 0 ? [`Left out: ${[...leftOut, ...skipped].join(', ')}.`] : []),
    `${plural(candidates.count, 'candidate')}: ${candidates.file}`,
  ];
  if (waiting) return [...reading, ...waitingLines(result)];
  if (!corrections) return [...reading, ...candidateLines(candidates)];
  const few = result.lessons.filter(({ state }) => state === 'gathering').length;
  const gathering =
    few > 0
      ? [
          `Not shown: ${plural(few, 'rule')} from fewer than ${minSessions} sessions. They are kept, and count on in later runs.`,
        ]
      : [];
  return [
    ...reading,
    `${plural(corrections.count, 'correction')}: ${corrections.file}`,
    ...comparedLines(result),
    ...shownLessons(result),
    ...gathering,
    ...nextLines(result),
  ];
}

function candidateLines(candidates: LearnCorrectionsResult['candidates']): string[] {
  const { count, by_signal, examples, estimated_tasks } = candidates;
  if (count === 0) return [];
  const width = withCommas(count).length;
  return [
    '',
    'By cue (a turn can have several):',
    ...Object.entries(by_signal)
      .sort(([, a], [, b]) => b - a)
      .map(([kind, some]) => `  ${withCommas(some).padStart(width)}  ${kind}`),
    ...(examples.length > 0
      ? ['', 'With the most cues:', ...examples.map(({ id, text }) => `  ${id}  ${clip(oneLine(text), 100)}`)]
      : []),
    '',
    `Cues let much through that is no correction. Without --no-llm, an agent sorts them, in up to about ${plural(estimated_tasks, 'task')}.`,
  ];
}

export function reflectLines(result: LearnReflectResult, isDryRun = false): string[] {
  const { enabled, turns, passed_over, files } = result;
  if (!enabled) return ['Reflection is turned off in .claude-harness/config.json, so nothing was read.'];
  if (result.waiting) return waitingLines(result);
  const dropped = Object.entries(passed_over).flatMap(([nature, count]) =>
    nature === 'none' ? [] : plural(count, nature),
  );
  return [
    `Read ${plural(turns, 'turn')}: ${plural(result.lessons.length, 'rule')}.${dropped.length > 0 ? ` Dropped: ${dropped.join(', ')}.` : ''}`,
    ...comparedLines(result),
    ...shownLessons(result),
    ...(files.length > 0 ? [`Wrote, and did not commit: ${files.join(', ')}`] : []),
    ...(isDryRun ? ['This was a dry run, so nothing is saved.'] : nextLines(result)),
  ];
}

export function findingsLines(result: LearnFindingsResult): string[] {
  const { findings, files, lessons } = result;
  if (result.waiting) return waitingLines(result);
  const skips = findings.flatMap(({ review_id, skipped }) => (skipped ? { review_id, skipped } : []));
  const counted = Object.entries(countBy(skips, ({ skipped }) => skipped)).map(
    ([why, count]) => `  ${plural(count, 'finding')}: ${why}`,
  );
  return [
    `Read ${plural(findings.length, 'finding')}: ${findings.length - skips.length} for ${plural(lessons.length, 'rule')}, ${skips.length} skipped.`,
    ...(skips.length > SKIPS_SHOWN ? counted : skips.map(({ review_id, skipped }) => `  ${review_id}: ${skipped}`)),
    ...comparedLines(result),
    ...shownLessons(result),
    ...files.filter((file) => file.endsWith('.md')).map((file) => `Wrote ${file}`),
    ...nextLines(result),
  ];
}

export function listLines(result: LearnListResult): string[] {
  const counts = Object.entries(countBy(result.lessons, ({ state }) => state)).map(
    ([state, count]) => `${count} ${state === 'contradicts' ? 'routed out' : state}`,
  );
  const handoff = result.handoff ? [`A command is waiting for an agent: see ${result.handoff}`] : [];
  if (counts.length === 0)
    return result.handoff
      ? handoff
      : ['Nothing has been learned here. If you learned with a --project or a --data-dir, pass it.'];
  return [
    `${plural(result.lessons.length, 'lesson')}: ${counts.join(', ')}.`,
    ...shownLessons(result),
    ...nextLines(result),
    ...handoff,
  ];
}

export function applyLines(result: LearnApplyResult, { wasShown = false, advice = '' }): string[] {
  if (result.files.length === 0) return ['There is nothing to change.'];
  return [
    ...(wasShown ? [] : [...previewLines(result), '']),
    result.written ? 'Written.' : `Nothing was written.${advice}`,
  ];
}

function waitingLines({ waiting }: LearnResult): string[] {
  const kinds = Object.entries(countBy(waiting?.tasks ?? [], ({ kind }) => kind)).map(
    ([kind, count]) => `${count} to ${kind}`,
  );
  return [
    `Waiting for an agent (${kinds.join(', ')}). Do what ${waiting?.instructions} asks, then run the same command again.`,
  ];
}

function comparedLines({ comparison }: LearnResult): string[] {
  if (!comparison) return [];
  const { existing_rules, files, compared } = comparison;
  const all = `${plural(existing_rules, 'existing rule')} in ${plural(files, 'file')}`;
  if (compared === existing_rules) return [`Compared with ${all}.`];
  return [
    compared === 0 ? `Nothing new to compare with the ${all}.` : `Compared with the nearest ${compared} of ${all}.`,
  ];
}

function shownLessons({ lessons }: LearnResult): string[] {
  const shown = lessons.filter(({ state }) => state !== 'gathering');
  return shown.length > 0 ? [...shown.flatMap((lesson) => ['', ...lessonLines(lesson)]), ''] : [];
}

function nextLines({ lessons, apply_command }: LearnResult): string[] {
  const waiting = lessons.filter(isWaiting);
  const pages = waiting.flatMap(({ proposals: [first] }) => (first?.target === 'rule-proposal' ? first.file : []));
  const isOpen = waiting.some(
    ({ proposals, pull_request }) => proposals[0]?.target !== 'rule-proposal' && !pull_request,
  );
  return [
    ...pages.map((page) => `After the merge: ruleseal learn index ${page}`),
    ...(isOpen ? [`To see a diff and approve it: ${apply_command}`] : []),
  ];
}
