import type { Citation } from '../evidence/citation.js';
import type { Status } from '../gate/decision.js';

export interface Finding {
  rule_id: string;
  /** Relative to the checked folder, with `/`. */
  file: string;
  line: number;
  /** From 1, in UTF-16 units. */
  column: number;
  text: string;
}

/** Where a match ends. The column is that of the first character after it. */
export interface MatchEnd {
  line: number;
  column: number;
}

/** A finding that knows its end, if the scan was asked for that. */
export interface SpannedFinding extends Finding {
  end?: MatchEnd;
}

export interface IgnoredFinding extends Finding {
  reason: string;
}

/** The words that a rule rests on, and where they stand. */
export interface CitedWords extends Pick<Citation, 'source_label' | 'source_url' | 'first_line' | 'last_line'> {
  quote: string;
}

export interface CheckedRule {
  id: string;
  name: string;
  severity: string | null;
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
}
