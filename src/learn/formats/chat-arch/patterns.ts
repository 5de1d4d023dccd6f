import { clip } from '../../../core/text.js';
import type { Candidate } from '../../corrections/cues.js';
import {
  activeApplications,
  type Classification,
  countedEvidence,
  type Lesson,
  type Proposal,
  showPlace,
} from '../../lessons/lesson.js';
import { projectsAmong } from '../../lessons/project-scope.js';
import { confidenceOf, isEncoded, ranked, reachOf, recurrencesOf, sessionsOf } from '../../lessons/rank.js';
import { commonNameOf } from '../../rule-files/homes.js';
import type { Forks } from '../../transcripts/turn.js';
import { type Correction, type CorrectionPattern, patternIdOf, type Upgrade } from './shapes.js';

const EXCERPT_CHARS = 500;

export function toCorrection(candidate: Candidate, classification: Classification | null): Correction {
  const { id, session, index, text, before, signals, at, cwd, channel, rejected } = candidate;
  return {
    id,
    sessionId: session,
    userTurnIndex: index,
    excerpt: clip(text, EXCERPT_CHARS),
    precedingAssistantExcerpt: before,
    signals,
    classification,
    ruleseal: {
      at,
      cwd,
      channel,
      ...(rejected && { rejected: { tool: rejected.tool, line: clip(rejected.line, EXCERPT_CHARS) } }),
    },
  };
}

/** An entry that is there keeps its fields, and takes only the classification. */
export function mergeCorrections(present: readonly Correction[], found: readonly Correction[]): Correction[] {
  const merged = new Map(present.map((one) => [one.id, one]));
  for (const one of found) merged.set(one.id, { ...(merged.get(one.id) ?? one), classification: one.classification });
  return [...merged.values()];
}

/** Ours in order of rank, then the others as they were. A lesson that contradicts a rule is no pattern, so no viewer offers it. */
export function mergePatterns(present: readonly CorrectionPattern[], lessons: readonly Lesson[], forks: Forks) {
  const own = ranked(lessons, forks).filter(({ origin }) => origin === 'corrections');
  const idOf = (lesson: Lesson) => lesson.pattern_id ?? patternIdOf(lesson.rule);
  const byId = new Map(present.map((pattern) => [pattern.id, pattern]));
  const shown = own.filter((lesson) => isPattern(lesson) && !isOnlyWatched(lesson, byId.get(idOf(lesson))));
  const [ownIds, shownIds] = [new Set(own.map(idOf)), new Set(shown.map(idOf))];
  const isOurs = ({ id, ruleseal }: CorrectionPattern) => (ruleseal ? ownIds : shownIds).has(id);
  return {
    patterns: [
      ...shown.map((lesson) => toPattern(lesson, idOf(lesson), forks, byId.get(idOf(lesson)))),
      ...present.filter((pattern) => !isOurs(pattern)),
    ],
    routedOut: own.flatMap(({ id, rule, state, evidence, related }) =>
      state === 'contradicts' && related
        ? {
            lesson: id,
            rule,
            instanceIds: evidence.map((one) => one.id),
            contradicts: { file: showPlace(related), line: related.line, text: related.text },
            reason: related.reason,
          }
        : [],
    ),
  };
}

export function isPattern({ state }: Lesson): boolean {
  return state !== 'gathering' && state !== 'elsewhere' && state !== 'contradicts';
}

/** Whether this is another tool's pattern that was applied and has no new evidence. It is then left as it is. */
function isOnlyWatched({ state, evidence }: Lesson, present: CorrectionPattern | undefined): boolean {
  return (
    !!present &&
    !present.ruleseal &&
    state === 'applied' &&
    evidence.every(({ id }) => present.instanceIds?.includes(id))
  );
}

/** Without a directory, as from claude.ai, nothing ties a rule to a project. */
function scopeOf(lesson: Lesson, present: CorrectionPattern | undefined): unknown {
  if (reachOf(lesson) === 'several') return { kind: 'global' };
  const evidence = reachOf(lesson) === 'here' ? countedEvidence(lesson) : lesson.evidence;
  const [projectId] = projectsAmong(evidence.flatMap(({ cwd }) => cwd ?? []));
  return projectId === undefined ? (present?.scope ?? { kind: 'global' }) : { kind: 'project', projectId };
}

function toPattern(lesson: Lesson, id: string, forks: Forks, present?: CorrectionPattern): CorrectionPattern {
  const times = lesson.evidence.flatMap(({ at }) => at ?? []).sort((a, b) => a - b);
  const earliest = Math.min(times[0] ?? Infinity, Number(present?.firstSeen) || Infinity);
  return {
    ...present,
    id,
    canonicalRule: lesson.rule,
    instanceIds: [
      ...new Set([...(present?.ruleseal ? [] : (present?.instanceIds ?? [])), ...lesson.evidence.map((one) => one.id)]),
    ],
    occurrenceCount: sessionsOf(lesson, forks),
    firstSeen: Number.isFinite(earliest) ? earliest : 0,
    lastSeen: times.at(-1) ?? present?.lastSeen ?? 0,
    scope: scopeOf(lesson, present),
    proposedUpgrades: upgradesOf(lesson, present?.proposedUpgrades ?? []),
    confidence: confidenceOf(lesson, forks),
    recurringPostApplication: recurrencesOf(lesson).length > 0,
    alreadyEncoded: isEncoded(lesson),
    topic: lesson.topic ?? present?.topic,
    ruleseal: { lesson: lesson.id, state: lesson.state },
  };
}

/** An upgrade that was applied stays on the list after the proposals have moved on. */
function upgradesOf(lesson: Lesson, present: readonly Upgrade[]): Upgrade[] {
  const isSame = (one: { target: string; patch?: string | undefined }) => (other: typeof one) =>
    commonNameOf(one.target) === commonNameOf(other.target) && one.patch === other.patch;
  const withAppliedState = (upgrade: Upgrade): Upgrade => {
    const applied = activeApplications(lesson).findLast(isSame(upgrade));
    return applied || upgrade.ruleseal || lesson.applications.some(isSame(upgrade))
      ? { ...upgrade, applied: !!applied, appliedAt: applied?.at ?? null }
      : upgrade;
  };
  const proposed = lesson.proposals
    .filter(({ target }) => lesson.state !== 'rejected' && target !== 'check')
    .map((proposal) => ({
      ...present.find(isSame(proposal)),
      ...toUpgrade(proposal),
    }));
  const earlier = present.filter(
    (one) => !proposed.some(isSame(one)) && (!one.ruleseal || lesson.applications.some(isSame(one))),
  );
  return [...proposed, ...earlier].map(withAppliedState);
}

function toUpgrade({ target, root, path, headline, patch, rationale, cites, replaces, detector }: Proposal): Upgrade {
  return {
    target: commonNameOf(target),
    targetPath: root === 'config' ? `~/.claude/${path}` : path,
    headline,
    patch,
    rationale: `${rationale} Seen in ${cites.join(', ')}.`,
    ruleseal: { cites, replaces, measured: detector?.measured },
  };
}
