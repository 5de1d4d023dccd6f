import { setImmediate as nextTurn } from 'node:timers/promises';
import { lastNameOf } from '../../core/evidence/check.js';
import { type DetectorPattern, detectorHashOf, detectorOf, type Pattern, type Rule } from '../../core/rules/rule.js';
import { plural } from '../../core/text.js';
import type { Site } from '../../languages/language.js';
import { linesOnDisk } from '../../scan/code-text.js';
import type { Hit } from '../../scan/hits.js';
import { type Scan, scan } from '../../scan/scan.js';
import type { Tree } from '../../scan/walk.js';
import type { AgentContext, Rewrite, RewriteInput } from '../agent.js';
import { otherForms, outsideText } from './forms.js';

/** Resolved references that a rewrite must find, so that it does not buy precision by finding little. */
const LEAST_RECALL = 0.9;

/**
 * Tries other forms of the patterns against every reference that can be resolved, and takes the most precise one that
 * finds nearly all of them. The gate then measures it like any other revision.
 */
export async function rewriteFromSites(
  { rule, hits, triedDetectors }: RewriteInput,
  context: AgentContext,
  tryPatterns: TryPatterns,
): Promise<Rewrite> {
  const tree = context.workspace();
  const { symbols = [] } = rule;
  const sites = await context.resolvers().sitesOf(symbols);
  const textAt = ({ file, line }: Pick<Site, 'file' | 'line'>) => linesOnDisk(`${tree.root}/${file}`)?.[line - 1] ?? '';
  const names = symbols.map(lastNameOf);
  // The first line of an import that spans lines does not spell the name.
  const trueLines = sites.map(textAt).filter((text) => names.some((name) => text.includes(name)));
  const falseLines = hits.filter(({ verdict }) => verdict === 'FALSE_POSITIVE').map(({ line_text }) => line_text);
  const hasTextHits = hits.some(({ false_positive_class }) => false_positive_class === 'COMMENT_OR_STRING');
  const candidates = [
    ...(await otherForms(rule, trueLines, falseLines)),
    ...(hasTextHits ? [outsideText(rule.patterns)] : []),
  ]
    .map((patterns) => withPatterns(rule, patterns))
    .filter(
      (candidate) => !triedDetectors.includes(detectorHashOf(candidate)) && context.checkRule(candidate).length === 0,
    );
  if (candidates.length === 0) return { reason: 'No other form of its patterns is known.' };

  const [present, ...tried] = await tryPatterns([rule, ...candidates].map(({ patterns }) => detectorOf(patterns)));
  const scoreOf = (found: typeof present) => {
    const lines = new Set(found?.map(({ file, line }) => `${line} ${file}`));
    const covered = sites.filter(({ file, first, last }) =>
      Array.from({ length: last - first + 1 }).some((_, step) => lines.has(`${first + step} ${file}`)),
    ).length;
    return {
      recall: sites.length > 0 ? covered / sites.length : 1,
      precision: lines.size > 0 ? Math.min(1, covered / lines.size) : 1,
      hits: lines.size,
    };
  };
  const before = scoreOf(present);
  const [best] = candidates
    .flatMap((candidate, index) => (tried[index] ? { candidate, ...scoreOf(tried[index]) } : []))
    .filter(
      ({ recall, precision }) => recall >= LEAST_RECALL && (precision > before.precision || recall > before.recall),
    )
    .sort((a, b) => b.precision * b.recall - a.precision * a.recall);
  if (!best) return { reason: 'No other form finds the true uses and fewer false ones.' };
  return {
    rule: best.candidate,
    reason: `It has ${plural(best.hits, 'hit')}, for ${plural(sites.length, 'resolved reference')}.`,
  };
}

/** The examples were written for the old patterns, and may name just what the new ones leave out. */
function withPatterns({ examples: _examples, ...rule }: Rule, patterns: Pattern[]): Rule {
  return { ...rule, patterns };
}

/** Gives each detector's hits, or undefined for one that ran out of time. */
export type TryPatterns = (detectors: readonly DetectorPattern[][]) => Promise<(Hit[] | undefined)[]>;

/** Detectors that are tried at about the same time share one pass over the workspace. */
export function patternTrials(tree: () => Tree): TryPatterns {
  let filling: { detectors: DetectorPattern[][]; scanned: Promise<Scan> } | undefined;
  const scanAll = () => {
    const detectors = filling?.detectors ?? [];
    filling = undefined;
    return scan(
      tree(),
      detectors.map((detector) => ({ id: 'trial', detector })),
      { maxLineChars: 20 },
    );
  };
  return async (detectors) => {
    filling ??= { detectors: [], scanned: nextTurn().then(scanAll) };
    const start = filling.detectors.push(...detectors) - detectors.length;
    const { rules } = await filling.scanned;
    return rules
      .slice(start, start + detectors.length)
      .map(({ population, hits }) => (population.truncated ? undefined : hits));
  };
}
