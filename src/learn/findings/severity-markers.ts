import { own } from '../../core/json.js';
import { withoutComments } from '../../core/text.js';
import type { Severity } from './parse-review.js';

const WORDS: Record<string, Severity> = {
  critical: 'CRITICAL',
  p0: 'CRITICAL',
  high: 'HIGH',
  major: 'HIGH',
  p1: 'HIGH',
  medium: 'MEDIUM',
  minor: 'MEDIUM',
  p2: 'MEDIUM',
  low: 'LOW',
  trivial: 'LOW',
  p3: 'LOW',
};
const WORD = `(${Object.keys(WORDS).join('|')})`;

/** Each bot has its own marker. It counts only in its place: "highlight" has "high" in it, and a reply can quote a badge. */
const MARKERS = [
  // Gemini's and Codex's badges, of which a security finding has two.
  String.raw`^(?:\*\*|<sub>|\s)*!\[(?:security-)?${WORD}(?: Badge)?\]\(`,
  // CodeRabbit's first line of cells.
  String.raw`^(?:_[^_\n]+_ \| )*_[^\w\n]*${WORD}_(?: \| _[^_\n]+_)*[ \t]*$`,
  // Bugbot's line under its title.
  String.raw`^(?:#{1,6} [^\n]*\n\s*)?\*\*${WORD} Severity\*\*`,
  // A person's label.
  String.raw`^(?:\*\*)?(?:\[${WORD}\]|Severity:?(?:\*\*)?:? (?:\*\*)?${WORD}\b|${WORD}(?:\*\*)?:)`,
].map((marker) => new RegExp(marker.replace(/^\^/, '(?<![^])'), 'im'));

export function severityNamed(word: unknown): Severity | null {
  return own(WORDS, String(word).trim().toLowerCase()) ?? null;
}

export function severityMarked(body: string): Severity | null {
  const opening = withoutComments(body).trim();
  const found = MARKERS.flatMap((marker) => marker.exec(opening)?.slice(1) ?? []).find(Boolean);
  return severityNamed(found);
}

/** The reviewer's words, without the badges, the folded blocks and what a bot appends later. */
export function plainWords(body: string): string {
  let text = withoutComments(body);
  const innermost = /<details>(?:(?!<details>)[\s\S])*?<\/details>/g;
  while (text.search(innermost) >= 0) text = text.replace(innermost, '');
  return text
    .replace(/!\[[^\]]*\]\([^)]*\)|<\/?sub>|^\W*Addressed in commits? .*$/gm, '')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}
