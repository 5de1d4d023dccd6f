import { groupBy } from '../../core/maps.js';
import { clip, countBy, listSome, oneLine, plural, withCommas } from '../../core/text.js';
import type { LearnApplyResult } from '../../learn/apply/command.js';
import type { LearnCorrectionsResult } from '../../learn/corrections/command.js';
import type { LearnFindingsResult } from '../../learn/findings/command.js';
import type { LearnListResult } from '../../learn/lessons/list-and-reject.js';
import type { LessonSummary } from '../../learn/lessons/summary.js';
import { CHECKS_FOLDER } from '../../learn/lessons/targets.js';
import type { LearnReflectResult } from '../../learn/reflect/command.js';
import type { LearnResult } from '../../learn/result.js';
import { confidenceLines, hookLines, isWaiting, lessonLines, previewLines } from './lesson-lines.js';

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
    ...otherProjectLines(read),
    `${plural(candidates.count, 'candidate')}: ${candidates.file}`,
  ];
  if (waiting) return [...reading, ...waitingLines(result)];
  if (!corrections) return [...reading, ...candidateLines(candidates)];
  const few = result.lessons.filter(({ state, sessions }) => state === 'gathering' && sessions > 0).length;
  const gathering =
    few > 0
      ? [
          `Not shown: ${plural(few, 'rule')} from fewer than ${minSessions} sessions. Later runs go on counting. To see or promote one: ${listCommand(result)}`,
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

function otherProjectLines({ turns, other_projects: others }: LearnCorrectionsResult['read']): string[] {
  if (others.turns === 0) return [];
  const alias = turns === 0 ? ' If one of them is this project under another path, name it with --project-alias.' : '';
  return [
    `Left out: ${plural(others.turns, 'turn')} in ${plural(others.folders.length, 'other project')} (${listSome(others.folders, 3)}). --all-projects takes them.${alias}`,
  ];
}

function listCommand({ apply_command }: LearnResult): string {
  return apply_command.replace('apply <id>', 'list --all');
}

export function promoteLines(result: LearnResult): string[] {
  return result.waiting
    ? waitingLines(result)
    : [...comparedLines(result), ...shownLessons(result), ...nextLines(result)];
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

export function findingsLines(result: LearnFindingsResult, { wasShown = false }): string[] {
  const { findings, files, lessons, previews } = result;
  if (result.waiting) return waitingLines(result);
  const skips = findings.flatMap(({ review_id, skipped }) => (skipped ? { review_id, skipped } : []));
  const anyFinding = (why: string) => why.replace(/--fix \S+=<commit>/, '--fix <finding>=<commit>');
  // Only a serious finding can be given its fix, which takes its id.
  const counted = [...groupBy(skips, ({ skipped }) => anyFinding(skipped))].map(([why, some]) => {
    const ids = why.startsWith('not serious') ? '' : ` (${some.map(({ review_id }) => review_id).join(', ')})`;
    return `  ${plural(some.length, 'finding')}${ids}: ${why}`;
  });
  return [
    `Read ${plural(findings.length, 'finding')}: ${findings.length - skips.length} for ${plural(lessons.length, 'rule')}, ${skips.length} skipped.`,
    ...(skips.length > SKIPS_SHOWN ? counted : skips.map(({ review_id, skipped }) => `  ${review_id}: ${skipped}`)),
    ...comparedLines(result),
    ...shownLessons(result),
    ...files.map((file) => `Wrote ${file}`),
    ...(wasShown ? [] : previews.flatMap((preview) => [...previewLines({ ...preview, lesson: null }), ''])),
    ...(previews.every(({ approved }) => approved)
      ? nextLines(result)
      : [
          `Not approved, and so not pushed.${wasShown ? '' : ' There is no terminal to ask at: to approve, pass --yes.'}`,
        ]),
  ];
}

export function listLines(result: LearnListResult, all = false): string[] {
  const { lessons, hooks } = result;
  const counts = Object.entries(countBy(lessons, ({ state }) => state)).map(
    ([state, count]) => `${count} ${state === 'contradicts' ? 'routed out' : state}`,
  );
  const hidden = lessons.filter((lesson) => !isShown(lesson)).length;
  const canPromote = all && lessons.some(({ state }) => state === 'gathering');
  const lessonPart = [
    `${plural(lessons.length, 'lesson')}: ${counts.join(', ')}.`,
    ...shownLessons(result, all),
    ...(hidden > 0 && !all
      ? [`Not shown: ${plural(hidden, 'lesson')} from too few sessions or other projects. --all shows them.`]
      : []),
    ...(canPromote ? [`To have a gathering lesson proposed now: ${result.promote_command}`] : []),
    ...nextLines(result),
  ];
  const hookPart = [
    `The hook has ${plural(hooks.length, 'rule')} in this project:`,
    ...hooks.flatMap((hook) => ['', ...hookLines(hook)]),
    '',
    `To remove one: ${result.apply_command} --undo --target settings-hook`,
  ];
  const lines = [
    ...(lessons.length > 0 ? lessonPart : []),
    ...(hooks.length > 0 ? hookPart : []),
    ...(result.handoff ? [`A command is waiting for an agent: see ${result.handoff}`] : []),
  ];
  return lines.length > 0
    ? lines
    : ['Nothing has been learned here. If you learned with a --project or a --data-dir, pass it.'];
}

export function applyLines(result: LearnApplyResult, { wasShown = false, advice = '' }): string[] {
  if (result.files.length === 0) return ['There is nothing to change.'];
  return [
    ...(wasShown ? [] : [...previewLines(result), '']),
    result.written ? 'Written.' : `Nothing was written.${advice}`,
    ...(result.written && result.diff.some((line) => line.startsWith(`Writes ${CHECKS_FOLDER}/`))
      ? [`To enforce all approved detectors: ruleseal check --manifest ${CHECKS_FOLDER}`]
      : []),
  ];
}

function waitingLines({ waiting }: LearnResult): string[] {
  const kinds = Object.entries(countBy(waiting?.tasks ?? [], ({ kind }) => kind)).map(([kind, count]) =>
    plural(count, `${kind} task`),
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

/** A lesson none of whose sessions count here is another project's, unless a person has applied it. */
function isShown({ state, sessions, applied, other_projects }: LessonSummary): boolean {
  return state !== 'gathering' && (sessions > 0 || applied.length > 0 || other_projects.length === 0);
}

function shownLessons({ lessons }: LearnResult, all = false): string[] {
  const shown = all ? lessons : lessons.filter(isShown);
  return shown.length > 0
    ? [...shown.flatMap((lesson) => ['', ...lessonLines(lesson)]), '', ...confidenceLines(shown)]
    : [];
}

function nextLines({ lessons, apply_command }: LearnResult): string[] {
  const waiting = lessons.filter(isShown).filter(isWaiting);
  const pages = waiting.flatMap(({ proposals: [first] }) => (first?.target === 'rule-proposal' ? first.file : []));
  const isOpen = waiting.some(
    ({ proposals, pull_request }) => proposals[0]?.target !== 'rule-proposal' && !pull_request,
  );
  return [
    ...pages.map((page) => `After the merge: ruleseal learn index ${page}`),
    ...(isOpen ? [`To see a diff and approve it: ${apply_command}`] : []),
  ];
}
