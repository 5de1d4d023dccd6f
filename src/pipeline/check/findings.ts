import type { IgnoredFinding, SpannedFinding } from '../../core/findings/finding.js';
import { IGNORE_MARK } from '../../core/findings/ignore-comment.js';
import type { Warning } from '../../core/problems.js';
import { compareText } from '../../core/text.js';
import type { Hit } from '../../scan/hits.js';

export interface Found {
  findings: SpannedFinding[];
  ignored: IgnoredFinding[];
  warnings: Warning[];
}

/** Each hit is a finding, unless a comment names its rule and gives a reason. */
export function findingsOf(results: readonly { id: string; hits: readonly Hit[] }[]): Found {
  const found: Found = { findings: [], ignored: [], warnings: [] };
  for (const { id: rule_id, hits } of results) {
    for (const { file, line, column, text, end, ignores } of hits) {
      const finding: SpannedFinding = { rule_id, file, line, column, text };
      const reason = ignores?.find((comment) => comment.reason && comment.ruleIds.includes(rule_id))?.reason;
      if (reason) {
        found.ignored.push({ ...finding, reason });
        continue;
      }
      if (end) finding.end = end;
      found.findings.push(finding);
      if (ignores?.some((comment) => !comment.reason)) {
        const message = `${file}:${line}: an ignore comment needs a rule and a reason, so this finding stands. Write: ${IGNORE_MARK} ${rule_id}: <why>`;
        found.warnings.push({ code: 'IGNORE_WITHOUT_REASON', message });
      }
    }
  }
  found.warnings.sort((a, b) => compareText(a.message, b.message));
  return { ...found, findings: inFileOrder(found.findings), ignored: inFileOrder(found.ignored) };
}

/** By file, line and column. Grouping first spares comparing long paths over and over. */
function inFileOrder<F extends SpannedFinding>(findings: readonly F[]): F[] {
  const byFile = new Map<string, F[]>();
  for (const finding of findings) {
    const sameFile = byFile.get(finding.file);
    if (sameFile) sameFile.push(finding);
    else byFile.set(finding.file, [finding]);
  }
  return [...byFile]
    .sort(([a], [b]) => compareText(a, b))
    .flatMap(([, sameFile]) => sameFile.sort((a, b) => a.line - b.line || a.column - b.column));
}
