import { remember } from '../core/maps.js';
import { addLines, type Edit, noLines, type RuleWork, toWorkLeft, type Way, type WorkLeft } from '../core/work.js';
import { adviceFor } from './advice.js';
import type { CheckedRule, Finding, SpannedFinding } from './finding.js';

/** Of findings in the order of their places: those that need an edit of their own, by line. A notebook has each line in many cells. */
export function groupEditsByLine<One extends Finding>(findings: readonly One[]): One[][] {
  const lines: One[][] = [];
  for (const one of findings) {
    if (one.import_line !== undefined) continue;
    const last = lines.at(-1)?.[0];
    if (last?.line === one.line && last.cell === one.cell && last.file === one.file) lines.at(-1)?.push(one);
    else lines.push([one]);
  }
  return lines;
}

/** Counts the work file by file, as the findings come. It asks no fixer, and so costs next to nothing. */
export class WorkCount {
  readonly #ruleOf: (id: string) => CheckedRule;
  readonly #lines = noLines();
  readonly #rules = new Map<string, RuleWork>();

  constructor(ruleOf: (id: string) => CheckedRule) {
    this.#ruleOf = ruleOf;
  }

  add(findings: readonly SpannedFinding[]): void {
    for (const onLine of groupEditsByLine(findings)) {
      for (const one of onLine) if (onLine.some((next) => this.#qualifies(one, next))) one.isQualifier = true;
      const edits = onLine.map((finding, index): Edit => {
        const rule = this.#ruleOf(finding.rule_id);
        const { id, name, impact } = rule;
        if (onLine.findIndex(({ rule_id }) => rule_id === id) === index) {
          const own = remember(this.#rules, id, () => ({ id, name, impact, lines: 0, by_pattern: 0 }));
          own.lines++;
          if (finding.basis === 'pattern') own.by_pattern++;
        }
        const isMendedAlong = finding.isQualifier || onLine.some((other) => this.#movesWith(finding, other));
        return { impact, way: isMendedAlong ? undefined : expectWay(finding, rule) };
      });
      addLines(this.#lines, edits);
    }
  }

  #qualifies({ end }: SpannedFinding, next: SpannedFinding): boolean {
    const successor = this.#ruleOf(next.rule_id).replacement?.symbol;
    return end?.column === next.column - 1 && successor !== undefined && !successor.name?.includes('.');
  }

  /** In `from old import name`, the fix that moves the name also puts the new module in the old one's place. */
  #movesWith(ofModule: SpannedFinding, ofName: SpannedFinding): boolean {
    const [home, moved] = [ofModule, ofName].map(({ rule_id }) => this.#ruleOf(rule_id).replacement?.symbol);
    return home !== undefined && !home.name && moved?.name !== undefined && moved.module === home.module;
  }

  get total(): WorkLeft {
    return toWorkLeft(this.#lines, [...this.#rules.values()]);
  }
}

/** The best that the rule offers for a finding. */
function expectWay({ uses, rewrite }: SpannedFinding, { replacement }: CheckedRule): Way {
  const advised = replacement ? uses.map(({ overload }) => adviceFor(replacement, overload)) : [];
  if (advised.length === 0 || advised.some(({ symbol }) => !symbol)) return rewrite ? 'unsafe_fix' : 'by_hand';
  return advised.some(({ relation }) => relation === 'successor') ? 'unsafe_fix' : 'fix';
}
