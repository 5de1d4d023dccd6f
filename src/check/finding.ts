import type { CitedPlace } from '../core/evidence/citation.js';
import type { Status } from '../core/gate/decision.js';
import { own } from '../core/json.js';
import type { Position } from '../core/lines.js';
import type { Replacement, SEVERITIES } from '../core/rules/rule.js';
import { maskSecrets } from '../core/secrets.js';
import type { Impact } from '../core/work.js';
import type { Proposed } from '../detect/edits.js';
import type { Occurrence } from '../languages/occurrence.js';

export interface Finding {
  rule_id: string;
  /** Relative to the checked folder, with `/`. */
  file: string;
  line: number;
  /** From 1, in UTF-16 units. */
  column: number;
  text: string;
  /** `confirmed`: a resolver proved the use. `pattern`: a pattern hit it, and is as good as the gate measured. */
  basis: 'confirmed' | 'pattern';
  /** The resolver's name. */
  confirmed_by?: string;
  /** In a notebook: which cell, from 1. */
  cell?: number;
  /** The source's words on what to use instead. */
  advice?: string;
  /** It needs no edit of its own: mending the import on that line mends it too. */
  import_line?: number;
}

/** A finding with what only `check` itself needs. */
export interface SpannedFinding extends Finding {
  end?: Position | undefined;
  isImport: boolean;
  /** The lines of the patterns' hits on it, by which a baseline may know it. */
  formerTexts: readonly string[];
  /** The confirmed uses on its line. */
  uses: readonly Occurrence[];
  /** How many confirmed uses of its rule the file has, reported or not. */
  usesInFile: number;
  /** If its rule says how to rewrite it. The proposals are worked out only with `unsafeFixes`. */
  rewrite?: Proposed;
  /** It is only the way to a retired name, as `utils` is in `utils.hash`, and goes when that name is replaced. */
  isQualifier?: boolean;
  /** With `since`: it was there before the change. */
  isUnchanged?: boolean;
}

export function toFinding({
  rule_id,
  file,
  line,
  column,
  text,
  basis,
  confirmed_by,
  cell,
  advice,
  import_line,
}: SpannedFinding): Finding {
  const finding: Finding = { rule_id, file, line, column, text: maskSecrets(text), basis };
  if (confirmed_by) finding.confirmed_by = confirmed_by;
  if (cell) finding.cell = cell;
  if (advice) finding.advice = advice;
  if (import_line) finding.import_line = import_line;
  return finding;
}

export interface IgnoredFinding extends Finding {
  reason: string;
  /** No comment excuses it, but the rules by which the language's compiler warns of deprecations. */
  by_compiler?: true;
}

/** The words that a rule rests on, and where they stand. */
export interface CitedWords extends CitedPlace {
  source_url: string;
  quote: string;
}

export interface CheckedRule {
  /** If several manifests have it, with the name of its folder in front: `kiln/OLD_CALL`. */
  id: string;
  /** With several manifests: the path of its own. */
  manifest?: string;
  name: string;
  severity: string | null;
  impact: Impact;
  /** Null unless the seal vouches for a measurement. */
  precision: number | null;
  wilson_95: [number, number] | null;
  /** Of `total_hits`, in the code that was measured. */
  judged: number;
  total_hits: number | null;
  /** `NOT_MEASURED` for a draft, or with the gate off. */
  status: Status | 'NOT_MEASURED';
  description: string | null;
  /** Null for a draft that stores no cited text. */
  evidence: CitedWords | null;
  replacement: Replacement | null;
  /** What its author says to do or to verify. No source backs it. */
  hint?: string;
}

/** Rules may use either of two scales, so two pairs of names rank alike. */
const RANKS: Record<(typeof SEVERITIES)[number], number> = {
  BLOCKER: 5,
  ERROR: 4,
  HIGH: 4,
  MEDIUM: 3,
  WARNING: 3,
  LOW: 2,
  INFO: 1,
};

export const FAIL_ON_CHOICES = [...Object.keys(RANKS), 'NEVER'];

/** A draft may give no severity, or one that we do not know. It then counts as the highest. */
export function rankOf(severity: string | null): number {
  return own<number>(RANKS, severity?.toUpperCase() ?? '') ?? RANKS.BLOCKER;
}

export function isFailing(severity: string | null, failOn: string): boolean {
  return failOn !== 'NEVER' && rankOf(severity) >= rankOf(failOn);
}

export function levelOf(severity: string | null): 'error' | 'warning' | 'note' {
  const rank = rankOf(severity);
  if (rank >= RANKS.ERROR) return 'error';
  return rank >= RANKS.WARNING ? 'warning' : 'note';
}
