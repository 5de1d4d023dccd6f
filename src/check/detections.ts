import { remember } from '../core/maps.js';
import type { JudgedLine } from '../core/precision/judged-lines.js';
import { isProvedByName, RESOLVER_JUDGE } from '../core/precision/vouching.js';
import type { Replacement } from '../core/rules/rule.js';
import { oneLine } from '../core/text.js';
import { trackImports } from '../languages/imported-uses.js';
import { isConfirmed, type Occurrence } from '../languages/occurrence.js';
import { linesOfHit, type Uses } from '../languages/uses.js';
import type { Hit } from '../scan/hits.js';
import type { IgnoreComment } from '../scan/ignore-comments.js';
import { adviceFor } from './advice.js';
import type { AppliedRule } from './applied-rules.js';
import type { SpannedFinding } from './finding.js';

/** A line that a rule applies to, before ignore comments, `--since` and a baseline have their say. */
export interface Detection {
  finding: SpannedFinding;
  /** It may be a use, and nothing vouches for that. */
  isPossible: boolean;
  ignores: readonly IgnoreComment[];
  /** Why the language's own compiler accepts it. */
  excuse?: string | undefined;
}

const IMPORT_LINE = /^\s*(?:import\s|from\s+\S+\s+import\b)/;

/**
 * Joins what a rule's patterns hit in one file with what the resolvers say. `uses` is absent if they were not asked.
 */
export function detectionsOf(
  { rule, patterns, isFromVersions, checked: { replacement } }: AppliedRule,
  hits: readonly Hit[],
  uses: Uses | undefined,
  judgedFalse: (file: string, line: number, column?: number) => JudgedLine | undefined,
): Detection[] {
  // These count even where no pattern matches.
  const usesHere = uses && rule.every_use ? [...uses.confirmed, ...uses.plausible] : NONE;
  const detections: Detection[] = [];
  const hitsOn = new Map<Occurrence, Hit[]>();
  for (const hit of hits) {
    const { file, line, column, text, end, ignores = [] } = hit;
    const here = uses?.covers(file) ? uses.at(linesOfHit(hit)) : undefined;
    const verdict = here && uses?.judgeHit(hit).verdict;
    const proved = (hit.onName !== 'UNDECIDABLE' && here?.filter(isConfirmed)) || NONE;
    const [proof] = proved;
    for (const one of here ?? []) remember(hitsOn, one, () => []).push(hit);
    if (
      verdict === 'FALSE_POSITIVE' ||
      (proof && isProvedByName(rule)) ||
      stands(judgedFalse(file, line, hit.column), proof)
    )
      continue;
    const isPossible =
      hit.isPossible === true || patterns === 'withheld' || (verdict === 'UNDECIDABLE' && patterns === 'unmeasured');
    // Two versions give hundreds of rules about members, and names such as `message` stand everywhere.
    if (isPossible && isFromVersions && here && areStray(here)) continue;
    const isImport = proof ? isImported(proof) : IMPORT_LINE.test(text);
    detections.push({
      finding: {
        rule_id: rule.id,
        file,
        line,
        column,
        text,
        // The name may be the API's, but it is the pattern that says this use is affected.
        basis: 'pattern',
        end,
        isImport,
        formerTexts: NONE,
        uses: NONE,
        ...(replacement && { advice: adviceAt(replacement, proved) }),
        usesInFile: uses?.confirmedIn(file) ?? 0,
      },
      isPossible,
      ignores,
    });
  }
  if (usesHere.length === 0) return detections;
  const confirmed = usesHere.filter(isConfirmed).flatMap((one) => {
    const own = hitsOn.get(one) ?? [];
    return own.some(({ file, line }) => stands(judgedFalse(file, line), one))
      ? []
      : { excuse: rule.category === 'DEPRECATION' ? one.excuse : undefined, ...detectionAt(rule.id, one, own, uses) };
  });
  const taken = new Set(confirmed.map(({ finding }) => finding.line));
  if (replacement) for (const { finding } of confirmed) finding.advice = adviceAt(replacement, finding.uses);
  const findImport = uses && confirmed.length > 1 ? trackImports(rule, uses) : undefined;
  for (const { finding } of confirmed) {
    const imported = finding.cell ? undefined : findImport?.(finding);
    if (imported) finding.import_line = imported.line;
  }
  const reported = new Set([...taken, ...hits.map(({ line }) => line)]);
  const possible = usesHere
    .filter((one) => !isConfirmed(one) && !hitsOn.has(one) && !reported.has(one.line))
    .map((one) => detectionAt(rule.id, one, NONE, uses));
  return [...confirmed, ...detections.filter(({ finding }) => !taken.has(finding.line)), ...possible];
}

function areStray(names: readonly Occurrence[]): boolean {
  const open = names.filter(({ resolution }) => resolution.verdict !== 'FALSE_POSITIVE');
  return open.length > 0 && open.every(({ isStray }) => isStray);
}

function adviceAt(replacement: Replacement, uses: readonly Occurrence[]): string {
  const each = (uses.length > 0 ? uses : [undefined]).map((use) => adviceFor(replacement, use?.overload));
  return [...new Set(each.map(({ advice }) => oneLine(advice)))].join(' ');
}

const NONE: readonly never[] = [];

/** A resolver's own false verdict lapses once the name resolves to the API, as it does when an import has changed. */
function stands(verdict: JudgedLine | undefined, proof: Occurrence | undefined): boolean {
  return verdict !== undefined && !(proof && verdict.judged_by === RESOLVER_JUDGE);
}

function isImported({ role }: Occurrence): boolean {
  return role === 'import' || role === 'load';
}

/** `hits` may begin on an earlier line, as in an import that spans several. A comment or a baseline may name that one. */
function detectionAt(rule_id: string, use: Occurrence, hits: readonly Hit[], uses: Uses | undefined): Detection {
  const { file, line, column, cell, span, text, ignores = [] } = use;
  return {
    finding: {
      rule_id,
      file,
      line,
      column,
      text,
      ...(isConfirmed(use) ? { basis: 'confirmed', confirmed_by: use.by } : { basis: 'pattern' }),
      ...(cell && { cell }),
      end: { line, column: column + span.end - span.start },
      isImport: isImported(use),
      formerTexts: hits.map(({ text }) => text),
      uses: uses?.at({ file, line, last: line }).filter(isConfirmed) ?? NONE,
      usesInFile: uses?.confirmedIn(file) ?? 0,
    },
    isPossible: !isConfirmed(use),
    ignores: [...ignores, ...hits.flatMap((hit) => hit.ignores ?? [])],
  };
}
