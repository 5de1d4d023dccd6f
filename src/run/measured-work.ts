import type { Report, RuleScore } from '../core/precision/report.js';
import { arePatternsTrusted } from '../core/precision/vouching.js';
import { type DraftRule, replacementOf } from '../core/rules/rule.js';
import { addLines, classifyImpact, noLines, toWorkLeft, type Way, type WorkLeft } from '../core/work.js';
import { listRewrites } from '../detect/rewrites.js';

/**
 * The work that `check` will find, from the counts that the samples have stored. A line that only the patterns of two
 * rules find counts twice, and one that a comment excuses counts too.
 */
export function countMeasuredWork(
  rules: readonly DraftRule[],
  report: Report,
  versionLabels: ReadonlySet<string>,
): WorkLeft {
  const scores = new Map(Object.entries(report.rules));
  const lines = noLines();
  const counted = rules.flatMap((rule) => {
    const score = scores.get(rule.id);
    if (!score) return [];
    const isFromVersions = rule.evidence_text.some(({ source_label }) => versionLabels.has(source_label));
    const confirmed = score.lines_to_edit ?? score.uses?.confirmed ?? 0;
    const by_pattern = countByPattern(rule, score, isFromVersions);
    if (confirmed + by_pattern === 0) return [];
    const impact = classifyImpact(rule);
    const rewritten = listRewrites(rule).some(Boolean) && score.rewrite_precision?.status !== 'WITHHELD';
    const otherwise = rewritten ? 'unsafe_fix' : 'by_hand';
    addLines(lines, [{ impact, way: expectRenaming(rule) ?? otherwise }], confirmed - (score.shared_lines ?? 0));
    addLines(lines, [{ impact, way: otherwise }], by_pattern);
    return { id: rule.id, name: rule.name, impact, lines: confirmed + by_pattern, by_pattern };
  });
  return toWorkLeft(lines, counted);
}

/** The hits that are findings though no resolver proves them. The table in docs/ci.md says which those are. */
function countByPattern(rule: DraftRule, score: RuleScore, isFromVersions: boolean): number {
  const { queue_eligible, uses, population, false_positive, status, judged_by } = score;
  if (!queue_eligible) return 0;
  if (!uses) return (population?.total_hits ?? 0) - false_positive;
  if (arePatternsTrusted(status, judged_by, isFromVersions)) return uses.possible;
  return rule.every_use ? 0 : (score.named_hits ?? uses.possible);
}

export function expectRenaming(rule: DraftRule): Way | undefined {
  const replacement = replacementOf(rule);
  const advised = replacement?.overloads?.length ? replacement.overloads : [replacement];
  if (!advised.some((one) => one?.symbol)) return undefined;
  return advised.some((one) => one?.symbol && one.relation !== 'successor') ? 'fix' : 'unsafe_fix';
}
