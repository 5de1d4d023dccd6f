import { remember } from '../core/maps.js';
import { PackedByFile } from '../store/packed.js';
import { type BaselineMatcher, type Entry, entriesOf, writeBaseline } from './baseline.js';
import type { Found } from './excuses.js';
import { rankOf, type SpannedFinding, toFinding } from './finding.js';
import type { CheckOptions } from './options.js';
import type { CheckStart, CheckTotals, RuleCounts } from './result.js';
import { WorkCount } from './work-count.js';

type Counted = Pick<CheckTotals, 'counts' | 'work' | 'possible' | 'ignored' | 'unchanged' | 'baseline' | 'warnings'>;

/** Decides, file by file, which findings count, and keeps what the totals need of the rest. */
export class Tally {
  readonly #options: CheckOptions;
  readonly #ruleOf: CheckStart['ruleOf'];
  readonly #baseline: BaselineMatcher | undefined;
  readonly #counts = new Map<string, RuleCounts>();
  readonly #kept: Pick<Counted, 'possible' | 'ignored' | 'warnings'> = {
    possible: new PackedByFile(),
    ignored: new PackedByFile(),
    warnings: [],
  };
  readonly #accepted: Entry[] = [];
  readonly #work: WorkCount;
  #unchanged = 0;
  #known = 0;

  constructor(options: CheckOptions, ruleOf: CheckStart['ruleOf'], baseline: BaselineMatcher | undefined) {
    this.#options = options;
    this.#ruleOf = ruleOf;
    this.#baseline = baseline;
    this.#work = new WorkCount(ruleOf);
  }

  count({ findings, possible, ignored, warnings }: Found): SpannedFinding[] {
    const isChanged = (finding: SpannedFinding) => !finding.isUnchanged;
    this.#kept.ignored.add(ignored[0]?.file ?? '', ignored);
    for (const one of warnings) this.#kept.warnings.push(one);
    const open = possible.filter(isChanged);
    this.#kept.possible.add(open[0]?.file ?? '', open.map(toFinding));
    for (const one of open) this.#countsOf(one).possible++;
    if (this.#options.writeBaseline !== undefined) {
      for (const entry of entriesOf(findings)) this.#accepted.push(entry);
      this.#known += findings.length;
      return [];
    }
    const changed = findings.filter(isChanged);
    // Old lines use up the baseline first, or a new copy placed above one would take its entry.
    // An entry that fits two rules with one id covers the less severe, so that it cannot hide the one that fails.
    const rank = ({ rule_id }: SpannedFinding) => rankOf(this.#ruleOf(rule_id).severity);
    const inTurn = this.#baseline
      ? findings.toSorted((a, b) => +isChanged(a) - +isChanged(b) || rank(a) - rank(b))
      : [];
    const covered = new Set(inTurn.filter((one) => this.#baseline?.takes(one)));
    const fresh = changed.filter((one) => !covered.has(one));
    this.#unchanged += findings.length - changed.length;
    this.#known += changed.length - fresh.length;
    for (const one of fresh) this.#countsOf(one)[one.basis]++;
    unfoldOrphans(fresh);
    this.#work.add(fresh);
    return fresh;
  }

  /** Writes the baseline that was asked for, unless findings may be missing from it. */
  finish(isComplete: boolean, wasSeen: (file: string) => boolean): Counted {
    const { writeBaseline: path } = this.#options;
    const counted: Counted = { ...this.#kept, counts: Object.fromEntries(this.#counts), work: this.#work.total };
    if (this.#options.since !== undefined) counted.unchanged = this.#unchanged;
    if (this.#baseline) counted.baseline = { known: this.#known, gone: this.#baseline.unused(wasSeen) };
    if (path !== undefined && isComplete) {
      writeBaseline(path, this.#accepted, this.#options);
      counted.baseline = { known: this.#known, gone: 0, written: path };
    } else if (path !== undefined) {
      const message = `the scan is incomplete, so ${path} was left as it is.`;
      counted.warnings.push({ code: 'BASELINE_NOT_WRITTEN', message });
    }
    return counted;
  }

  #countsOf({ rule_id }: SpannedFinding): RuleCounts {
    return remember(this.#counts, rule_id, () => ({ confirmed: 0, pattern: 0, possible: 0 }));
  }
}

/** A use stands for itself if its import is not reported, as when a baseline covers that. */
function unfoldOrphans(findings: readonly SpannedFinding[]): void {
  if (!findings.some(({ import_line }) => import_line)) return;
  const imports = new Set(findings.flatMap(({ isImport, rule_id, line }) => (isImport ? `${line} ${rule_id}` : [])));
  for (const one of findings)
    if (one.import_line && !imports.has(`${one.import_line} ${one.rule_id}`)) delete one.import_line;
}
