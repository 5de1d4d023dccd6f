import type { SourceEntry } from '../core/evidence/source.js';
import type { Report } from '../core/precision/report.js';
import type { Problem } from '../core/problems.js';
import type { Phase } from '../core/run-state.js';
import type { Statement } from '../core/seal/statement.js';
import { hasNewRulesInput, readDraft, type StoredDraft } from './draft.js';
import { type Inspected, inspect, tamperingIn } from './inspect.js';
import { inspectReport } from './report.js';
import type { RunView } from './run-view.js';
import { checkStoredSource, sourceEntries, wasRead } from './sources.js';

/** How far the stored files take a run. The workspace plays no part. */
export interface DerivedPhase {
  phase: Phase;
  /** What keeps it from a later phase that it had reached, or that its files claim. */
  problems: Problem[];
  report?: Report | undefined;
  statement?: Statement | undefined;
}

/** The phase is worked out from the files each time, so no file can claim one that the others do not bear out. */
export function derivePhase(run: RunView, seal: Inspected<Statement>): DerivedPhase {
  const inputChanged = hasNewRulesInput(run);
  if (seal.value && !inputChanged) return { phase: 'SEALED', problems: [], statement: seal.value };
  const problems = [...tamperingIn(seal)];
  const add = (found: readonly Problem[]) =>
    problems.push(...found.filter(({ message }) => !problems.some((known) => known.message === message)));
  const look = <T>(result: Inspected<T>): T | undefined => {
    add(tamperingIn(result));
    return result.value;
  };

  const sources = look(inspect(() => sourceEntries(run).filter(wasRead))) ?? [];
  const damage = sources.flatMap((entry) => checkStoredSource(run, entry) ?? []);
  add(damage);
  if (damage.length === sources.length) return { phase: 'INIT', problems };

  const stored = look(inspect(() => readDraft(run)));
  if (!stored || inputChanged || damage.length > 0 || !citesPresentText(stored, sources))
    return { phase: 'SOURCES_READY', problems };

  const report = look(inspectReport(run, stored));
  return { phase: report ? 'PRECISION_GATE_READY' : 'MANIFEST_READY', problems, report };
}

function citesPresentText({ rules }: StoredDraft, sources: readonly SourceEntry[]): boolean {
  const present = new Set(sources.map(({ content_hash }) => content_hash));
  return rules.every(({ record }) => record.evidence.every(({ source_hash }) => present.has(source_hash)));
}
