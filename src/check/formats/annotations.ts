import type { Warning } from '../../core/problems.js';
import { printable } from '../../core/text.js';
import { type CheckedRule, levelOf, type SpannedFinding } from '../finding.js';
import { explain, precisionLabel } from '../rule-wording.js';

const COMMANDS = { error: 'error', warning: 'warning', note: 'notice' };

/** GitHub workflow commands, one a line. */
export function toAnnotations(
  findings: readonly SpannedFinding[],
  rules: readonly CheckedRule[],
  gaps: readonly Warning[],
): string[] {
  const parts = new Map(
    rules.map((rule) => {
      const title = asProperty(`${rule.id} (${precisionLabel(rule)})`);
      return [
        rule.id,
        { command: COMMANDS[levelOf(rule.severity)], rest: `title=${title}::${asData(explain(rule).join('\n'))}` },
      ];
    }),
  );
  return [
    ...gaps.map(({ code, message }) => `::error title=${code}::${asData(message)}`),
    ...findings.flatMap(({ rule_id, file, line, column, end }) => {
      const part = parts.get(rule_id);
      // GitHub takes columns only within one line.
      const span =
        end && end.line !== line ? `endLine=${end.line}` : `col=${column},endColumn=${end?.column ?? column}`;
      return part ? `::${part.command} file=${asProperty(file)},line=${line},${span},${part.rest}` : [];
    }),
  ];
}

function asData(text: string): string {
  return printable(text.replace(/[%\r\n]/g, encodeURIComponent));
}

function asProperty(text: string): string {
  return asData(text).replace(/[:,]/g, encodeURIComponent);
}
