export type Severity = 'CRITICAL' | 'HIGH' | 'MEDIUM' | 'LOW';

/** What a reviewer found, from any of the formats, with its secrets masked. */
export interface ReviewFinding {
  /** From its words and files, since a review's own ids, such as `f1`, repeat. */
  id: string;
  review_id: string;
  severity: Severity | null;
  /** As it was read. */
  body: string;
  /** The body without badges, hidden comments and folded details. */
  text: string;
  files: string[];
  line: number | null;
  pr: number | null;
  url: string | null;
  at: number | null;
  /** The commit that the reviewer saw. */
  reviewed: string | null;
  replies: string[];
}
