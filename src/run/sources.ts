import { FILES } from '../core/artifact-names.js';
import type { SourceLookup } from '../core/evidence/check.js';
import { type Source, type SourceEntry, type SourceIndex, sourceIndexSchema } from '../core/evidence/source.js';
import { digest } from '../core/hash.js';
import { omit } from '../core/json.js';
import { remember } from '../core/maps.js';
import { failOn, type Problem, problem } from '../core/problems.js';
import { listSome, splitLines } from '../core/text.js';
import type { RunView } from './run-view.js';

export function readIndex(run: RunView): SourceIndex | undefined {
  const fix = 'Restore it from version control, or delete it and fetch the sources again.';
  return run.artifacts.readShape(FILES.sourceIndex, sourceIndexSchema, 'INPUT_MALFORMED', fix);
}

export function sourceEntries(run: RunView): SourceEntry[] {
  return readIndex(run)?.sources ?? [];
}

export function wasRead(entry: SourceEntry): boolean {
  return entry.fetch_status === 'success';
}

/** Those that are the difference of two versions. */
export function differenceEntries(run: RunView): SourceEntry[] {
  return sourceEntries(run).filter(({ versions }) => versions);
}

export function readLines(run: RunView, name: string): string[] | undefined {
  return run.artifacts.parsed(name, splitLines, (content) => splitLines(content.toString()));
}

function fetchCommand(run: RunView, { source_url, source_label, versions }: SourceEntry): string {
  if (versions) return run.command('run', '--remeasure');
  return run.command('fetch-source', '--source-url', source_url, '--source-label', source_label);
}

/** Why the stored copy of a source that was read cannot be trusted, if it cannot. */
export function checkStoredSource(run: RunView, entry: SourceEntry): Problem | undefined {
  const { source_label: label, content_file: file } = entry;
  const damaged = (what: string) =>
    problem('EVIDENCE_SOURCE_TAMPERED', `${what}. Fetch it again: ${fetchCommand(run, entry)}`);
  const recorded = run.ledger.last('source', (event) => event.label === label);
  if (!file || recorded?.entry_hash !== digest(omit(entry, ['stored'])))
    return damaged(`the entry for "${label}" in ${FILES.sourceIndex} is not the one that fetch-source wrote`);
  if (entry.stored === false) return undefined;
  const hash = run.artifacts.hashOf(file);
  return hash === entry.content_hash
    ? undefined
    : damaged(`${file}, the text of "${label}", ${hash ? 'was edited' : 'is missing'}`);
}

function checkText(run: RunView, entry: SourceEntry): Problem | undefined {
  if (entry.stored !== false) return checkStoredSource(run, entry);
  const cause = `the text of "${entry.source_label}" was not kept, because no rule cited it`;
  return problem('EVIDENCE_SOURCE_FAILED', `${cause}. Have it read again: ${run.command('run', '--remeasure')}`);
}

/** Only a source that was read, that the ledger vouches for, and whose text still has its hash can be cited. */
export function sourceLookup(run: RunView, production = run.isProduction): SourceLookup {
  const entries = sourceEntries(run);
  const open = (label: string): Source | Problem => {
    const entry = entries.find(({ source_label }) => source_label === label);
    if (!entry) {
      const known =
        entries.length > 0
          ? `Cite one of: ${listSome(entries.map(({ source_label }) => source_label))}`
          : 'Fetch it first, with fetch-source';
      return problem('EVIDENCE_SOURCE_UNKNOWN', `${FILES.sourceIndex} has no source "${label}". ${known}.`);
    }
    if (!wasRead(entry)) {
      return problem(
        'EVIDENCE_SOURCE_FAILED',
        `"${label}" could not be read (${entry.error_type}). Cite a source that was.`,
      );
    }
    if (production && !entry.is_official) {
      const cause = `"${label}" is not on the allow-list, and the source policy is production`;
      return problem('EVIDENCE_SOURCE_NOT_OFFICIAL', `${cause}. Cite an official source.`);
    }
    return checkText(run, entry) ?? toSource(run, entry);
  };
  const opened = new Map<string, Source | Problem>();
  return (label) => remember(opened, label, () => open(label));
}

/** Every source that was read. */
export function readSources(run: RunView): Source[] {
  const entries = sourceEntries(run).filter(wasRead);
  failOn(entries.flatMap((entry) => checkText(run, entry) ?? []).slice(0, 20));
  return entries.map((entry) => toSource(run, entry));
}

function toSource(run: RunView, entry: SourceEntry): Source {
  return {
    label: entry.source_label,
    url: entry.source_url,
    hash: entry.content_hash ?? '',
    format: entry.format ?? 'text',
    official: entry.is_official ?? false,
    module: entry.module,
    lines: readLines(run, entry.content_file ?? '') ?? [],
  };
}

export function sourceProblems(run: RunView): Problem[] {
  const entries = sourceEntries(run).filter(wasRead);
  if (entries.length === 0)
    return [
      problem('INPUT_NOT_FOUND', 'no source has been read, so there is nothing to seal. Fetch one with fetch-source.'),
    ];
  return entries.flatMap((entry) => checkStoredSource(run, entry) ?? []);
}
