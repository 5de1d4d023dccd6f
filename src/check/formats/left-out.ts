import type { Coverage } from '../../core/evidence/coverage.js';
import { describeCoverage, totalsOf } from '../../core/evidence/coverage-text.js';
import type { Warning } from '../../core/problems.js';
import { listSome, plural, withCommas } from '../../core/text.js';
import type { CheckTotals } from '../result.js';

/** All that `check` did not apply or read. Every format shows it. */
export function leftOutOf(result: CheckTotals): Warning[] {
  const { withheld, unsupported_files, binary_files, bundled_files, patterns_only } = result;
  const ids = (isApplied: boolean) =>
    withheld.flatMap(({ id, applied_by_symbols }) => (applied_by_symbols === isApplied ? id : []));
  const listed = (code: string, title: string, items: string[], most?: number) =>
    items.length > 0 ? [{ code, message: `${title} (${withCommas(items.length)}): ${listSome(items, most)}.` }] : [];
  const unresolved = {
    code: 'PATTERNS_ONLY',
    message: 'Patterns only: no resolver was asked, so uses are neither confirmed nor refuted.',
  };
  return [
    ...(patterns_only ? [unresolved] : []),
    ...unreadOf(result.coverage ?? []),
    ...listed('RULES_WITHHELD', 'Withheld rules, which give no findings, so look for their uses yourself', ids(false)),
    ...listed(
      'PATTERNS_WITHHELD',
      'Rules that report only confirmed uses and need nothing from you, as just their search by text is withheld',
      ids(true),
      2,
    ),
    ...listed(
      'FILES_UNSUPPORTED',
      'Files that spell a name of the rules, in a language that cannot be read',
      unsupported_files,
    ),
    ...listed('FILES_BINARY', 'Files that are not text', binary_files),
    ...listed('FILES_BUNDLED', 'Bundles, which --include-vendored scans', bundled_files),
  ];
}

function unreadOf(coverage: Coverage): Warning[] {
  const { unread } = totalsOf(coverage);
  const read = listSome(describeCoverage(coverage).headings, 3);
  const message = `Unread entries of the sources, which may retire more (${withCommas(unread)}). Read: ${read}.`;
  return unread > 0 ? [{ code: 'ENTRIES_UNREAD', message }] : [];
}

export function possibleOf({ possible }: CheckTotals): Warning[] {
  const message = `${plural(possible.length, 'possible use')} could not be decided; --possible lists them.`;
  return possible.length > 0 ? [{ code: 'POSSIBLE_USES', message }] : [];
}
