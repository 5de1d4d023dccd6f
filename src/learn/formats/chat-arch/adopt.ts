import { isAbsolute, relative } from 'node:path';
import { maskText } from '../../../core/secrets.js';
import { isInside, withSlashes } from '../../../store/paths.js';
import { teachingOf } from '../../checks/evidence.js';
import { type Application, type Lesson, type LessonEvidence, newLesson, TARGETS } from '../../lessons/lesson.js';
import { moveLesson } from '../../lessons/states.js';
import type { LessonStore } from '../../lessons/store.js';
import { commonNameOf } from '../../rule-files/homes.js';
import type { AppliedEntry, Correction, CorrectionPattern, CorrectionsFile, Upgrade } from './shapes.js';

/** A pattern that is no lesson yet comes back in the form of one. It stays untouched unless a new correction joins it. */
export function adopt(store: LessonStore, file: CorrectionsFile | undefined, entries: AppliedEntry[]): Lesson[] {
  const corrections = new Map(file?.corrections.map((one) => [one.id, one]));
  return (file?.patterns ?? []).flatMap((pattern) => {
    const known = store.lessons.find(({ pattern_id }) => pattern_id === pattern.id);
    const lesson = known ?? toLesson(store, pattern, corrections);
    if (!lesson) return [];
    const recorded = [
      ...entries
        .filter(({ patternId }) => patternId === pattern.id)
        .map(({ proposedUpgrade, appliedAt, targetFiles }) => ({
          ...proposedUpgrade,
          appliedAt,
          targetPath: targetFiles?.[0] ?? proposedUpgrade?.targetPath,
        })),
      ...(pattern.proposedUpgrades ?? []).filter(({ applied }) => applied),
    ];
    for (const upgrade of recorded) {
      const application = toApplication(store, lesson, upgrade);
      const isKnown = lesson.applications.some(
        ({ target, patch }) => commonNameOf(target) === application.target && patch === application.patch,
      );
      if (isKnown) continue;
      lesson.applications.push(application);
      moveLesson(lesson, 'written');
    }
    if (known) return [];
    if (lesson.state !== 'applied') return lesson;
    store.lessons.push(lesson);
    return [];
  });
}

function toLesson(
  store: LessonStore,
  { id, canonicalRule, instanceIds = [], topic }: CorrectionPattern,
  corrections: Map<string, Correction>,
): Lesson | undefined {
  const evidence = instanceIds.flatMap((instance): LessonEvidence | [] => {
    const { excerpt = '', sessionId = '', classification, ruleseal } = corrections.get(instance) ?? {};
    const quote = maskText(excerpt).trim();
    if (!/[\p{L}\d]/u.test(quote)) return [];
    const { at = null, cwd = null } = ruleseal ?? {};
    const said = { id: instance, text: quote, session: sessionId, at, cwd };
    const { source, evidence: adopted } = teachingOf(said, '', quote, classification?.confidence ?? 0);
    store.keepSource(source);
    store.place(adopted);
    return adopted;
  });
  const [first = { id, source_hash: '' }] = evidence;
  return canonicalRule
    ? { ...newLesson('corrections', canonicalRule, first), evidence, pattern_id: id, topic: topic ?? undefined }
    : undefined;
}

function toApplication(
  store: LessonStore,
  lesson: Lesson,
  { target: named, targetPath, patch, appliedAt }: Partial<Upgrade>,
): Application {
  const target = TARGETS.find((known) => known === named) ?? 'project-claude-md';
  const place = placeOf(store, targetPath ?? '');
  return {
    target,
    ...place,
    patch: patch ?? lesson.rule,
    at: appliedAt ?? Math.max(0, ...lesson.evidence.map(({ at }) => at ?? 0)),
    evidence: 0,
    by_viewer: true,
  };
}

function placeOf({ roots }: LessonStore, given: string): Pick<Application, 'root' | 'path'> {
  if (given.startsWith('~/.claude/')) return { root: 'config', path: given.slice('~/.claude/'.length) };
  const path = given.replace(/^<[^>]*>\//, '');
  if (!isAbsolute(path)) return { root: /^[^~].*\.\w+$/.test(path) ? 'project' : null, path };
  const root = (['config', 'project'] as const).find((one) => roots[one] && isInside(roots[one], path));
  return root ? { root, path: withSlashes(relative(roots[root] ?? '', path)) } : { root: null, path };
}
