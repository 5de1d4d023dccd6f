import { type Problem, problem } from '../problems.js';
import type { ApiSymbol } from '../rules/rule.js';
import { showValue } from '../shape.js';
import { hasWord, listSome } from '../text.js';
import { HOMES, joinCited, partsOf, placeOf, SYNTAX_WORDS } from './check.js';
import type { Citation } from './citation.js';

export interface RewriteText {
  /** As its author wrote it. */
  text: string;
  /** What it writes of its own: the text before, between and after its captures. */
  writes: string[];
  /** Whole values that it writes, as a setting's name or value. */
  values?: readonly string[] | undefined;
  /** What every match spells. A name that stands here too is kept, not added. */
  matched: string;
  /** The symbols that it imports. */
  imports?: readonly ApiSymbol[] | undefined;
}

const NAME = /(?<![\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}_$]*/gu;
const WORD = /[\p{L}\p{N}_$]+/gu;
const STRING = /(["'`])((?:\\.|(?!\1)[^\\\n])*)\1/g;
/** Keywords of the languages that have shapes. `null`, `true` and the like are values, which the source must give. */
const KEYWORDS = new Set([
  ...SYNTAX_WORDS,
  ...`as async await catch elif except final finally if in instanceof is keyof lambda of or raise readonly satisfies
      super throw try typeof while yield`.split(/\s+/),
]);
const SHORTEST_PART = 3;
const CAPTURE = '\0';

/** What a fix would write comes from the source: each name and string that a rewrite adds stands in the cited lines. */
export function checkRewriteEvidence(
  { writes, values = [], matched, imports = [] }: RewriteText,
  symbols: readonly ApiSymbol[],
  citations: readonly Citation[],
  where: string,
): Problem[] {
  const cited = joinCited(citations);
  const spelled = matched.match(WORD) ?? [];
  const known = new Set([...spelled, ...symbols.flatMap(partsOf)]);
  // A name may be shortened, as when the closing tag `endwhenever` becomes `endwhen`.
  const isKept = (name: string) =>
    known.has(name) ||
    (name.length >= SHORTEST_PART && spelled.some((word) => word.startsWith(name) || word.endsWith(name)));
  const written = writes.join(CAPTURE);
  const strings = [...written.matchAll(STRING)].flatMap(([, , content = '']) => content.split(CAPTURE));
  const names = written.replace(STRING, ' ').match(NAME) ?? [];
  const added = [
    ...[...strings, ...values]
      .map((text) => text.trim())
      .filter((text) => text.match(WORD)?.some((word) => !known.has(word))),
    ...names.filter((name) => !isKept(name) && !KEYWORDS.has(name)),
    ...imports.flatMap(partsOf).filter((part) => !known.has(part) && !HOMES.has(part)),
  ];
  const invented = [...new Set(added)].filter((text) => !hasWord(cited, text));
  if (invented.length === 0) return [];
  const cause = `${where}: its rewrite adds ${listSome(invented.map(showValue))}, and that does not stand in ${placeOf(citations)}`;
  const fix =
    'Also cite a line that spells it, from anywhere in the source. If no line does, leave it or the rewrite out';
  return [problem('EVIDENCE_REWRITE_NOT_FOUND', `${cause}. ${fix}.`)];
}
