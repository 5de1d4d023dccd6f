import { FILES } from '../../core/artifact-names.js';
import { isForModel } from '../../core/evidence/entry.js';
import { contentFileFor, type FetchErrors, type SourceEntry, type SourceIndex } from '../../core/evidence/source.js';
import { digest } from '../../core/hash.js';
import { omit, pick, toJsonText } from '../../core/json.js';
import { fail } from '../../core/problems.js';
import { FORMAT_VERSION } from '../../core/shape.js';
import { readEvidenceMap } from '../../run/coverage.js';
import { checkStoredSource, readIndex, wasRead } from '../../run/sources.js';
import type { SourceReading } from '../../sources/read-source.js';
import { storedAddressOf } from '../../sources/source-policy.js';
import { now } from '../../store/environment.js';
import type { Run } from '../run.js';

/** Puts readings into the index, in memory. `isGone` names the entries that no longer have a source. */
export function recordSources(run: Run, readings: SourceReading[], isGone: (entry: SourceEntry) => boolean): void {
  const index = readIndex(run);
  if (index && run.config.run_id !== undefined && index.run_id !== run.id) {
    const cause = `${FILES.sourceIndex} belongs to the run "${index.run_id}", and the run config says "${run.id}"`;
    fail('RUN_MISMATCH', `${cause}. Give each run its own artifacts directory.`);
  }
  const fresh = new Set(readings.map(({ entry }) => entry.source_label));
  const before = index?.sources ?? [];
  const gone = before.filter((entry) => !fresh.has(entry.source_label) && isGone(entry));
  for (const entry of gone) retire(run, entry);
  const entries = before.filter((entry) => !gone.includes(entry));
  for (const reading of readings) {
    const position = entries.findIndex(({ source_label }) => source_label === reading.entry.source_label);
    const others = entries.filter((_, other) => other !== position);
    entries[position < 0 ? entries.length : position] = merge(run, entries[position], reading, others);
  }
  if (entries.length > 0 && digest(entries) !== digest(before)) writeIndex(run, index, entries);
  writeErrors(run, entries);
}

function merge(
  run: Run,
  old: SourceEntry | undefined,
  { entry, text }: SourceReading,
  others: readonly SourceEntry[],
): SourceEntry {
  const label = entry.source_label;
  const wasThere = old && wasRead(old);
  if (wasThere && storedAddressOf(old.source_url) !== entry.source_url && !(entry.from_config && old.from_config)) {
    const cause = `the label "${label}" already stands for ${old.source_url}`;
    fail('SOURCE_LABEL_TAKEN', `${cause}. Give ${entry.source_url} another label.`);
  }
  const damage = wasThere ? checkStoredSource(run, old) : undefined;
  if (text === undefined) {
    if (!wasThere) return old && isSame(old, entry) ? old : entry;
    run.warn(
      'SOURCE_KEPT',
      `"${label}" could not be read again, so the copy of ${old.fetched_at} stays. ${entry.error_message}`,
    );
    return old;
  }
  const content_file = old?.content_file && !damage ? old.content_file : contentFileFor(label, others);
  const stored = { ...entry, content_file };
  if (old && !damage && isSame(old, stored)) {
    if (old.stored !== false) return old;
    run.artifacts.write(content_file, text);
    const { stored: _wasDropped, ...restored } = old;
    return restored;
  }
  if (damage) run.warn('SOURCE_RESTORED', `the stored copy of "${label}" had been altered, and was read anew.`);
  if (run.artifacts.hashOf(content_file) !== entry.content_hash) run.artifacts.archive(content_file);
  run.artifacts.write(content_file, text);
  run.record({ type: 'source', label, content_hash: entry.content_hash ?? '', entry_hash: digest(stored) });
  return stored;
}

/** Reading the same text again changes nothing, so that it does not outdate a seal. */
function isSame(a: SourceEntry, b: SourceEntry): boolean {
  const incidental = ['fetched_at', 'raw_hash', 'charset', 'error_message', 'origin', 'from_config', 'stored'];
  // An entry need have no snippet.
  if (b.content_snippet === undefined) incidental.push('content_snippet');
  return digest(omit(a, incidental)) === digest(omit(b, incidental));
}

function retire(run: Run, entry: SourceEntry): void {
  if (!entry.content_file || checkStoredSource(run, entry)) return;
  run.artifacts.archive(entry.content_file);
  run.artifacts.remove(entry.content_file);
}

/** The errors file exists for as long as a source has failed. */
function writeErrors(run: Run, entries: readonly SourceEntry[]): void {
  const failed = entries.filter((entry) => !wasRead(entry));
  if (failed.length === 0) {
    run.artifacts.remove(FILES.fetchErrors);
    return;
  }
  const file: FetchErrors = {
    schema_version: FORMAT_VERSION,
    run_id: run.id,
    generated_at: failed.at(-1)?.fetched_at ?? now(),
    errors: failed.map((entry) => pick(entry, 'source_label', 'source_url', 'error_type', 'error_message')),
    message:
      failed.length === entries.length
        ? 'No source could be read. Mend one of these, or give another address or a saved copy.'
        : 'These sources could not be read, so no rule comes from them.',
  };
  run.artifacts.write(FILES.fetchErrors, toJsonText(file));
}

/** A folder may hold hundreds of documents. Only those that are cited or have entries for a model are kept with the seal. */
export function dropIdleDocuments(run: Run): void {
  const [index, map] = [readIndex(run), readEvidenceMap(run)];
  if (!index || !map) return;
  const idle = new Set(
    map.entries.flatMap(({ source_label, extracted_rules, source_entries }) =>
      extracted_rules.length === 0 && source_entries?.every((entry) => !isForModel(entry)) ? source_label : [],
    ),
  );
  const sources = index.sources.map((entry): SourceEntry => {
    const { source_label, origin = source_label, from_config, content_file } = entry;
    if (!idle.has(source_label) || origin === source_label || !from_config || !content_file) return entry;
    run.artifacts.remove(content_file);
    return { ...entry, stored: false };
  });
  if (digest(sources) !== digest(index.sources)) writeIndex(run, index, sources);
}

function writeIndex(run: Run, index: SourceIndex | undefined, sources: readonly SourceEntry[]): void {
  run.artifacts.write(
    FILES.sourceIndex,
    toJsonText({ schema_version: FORMAT_VERSION, run_id: run.id, ...index, sources }),
  );
}
