import type { SourceEntry } from '../../core/evidence/source.js';
import { fail, type Result } from '../../core/problems.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { sourceEntries, wasRead } from '../../run/sources.js';
import { type SourceSummary, summariseSource } from '../../run/summaries.js';
import { noteNamed } from '../configure.js';
import { changeRun, Run, syncPolicy } from '../run.js';
import { save } from '../save.js';
import { type FetchSettings, readRequested } from '../steps/read-sources.js';
import { recordSources } from '../steps/record-sources.js';

export interface FetchSourceOptions extends ConfigOptions, FetchSettings {
  /** A URL, a file, or a folder of documents. */
  sourceUrl: string;
  /** The name by which rules cite it. */
  sourceLabel: string;
}

export interface FetchSourceResult extends Result {
  /** One for each document. */
  sources: SourceSummary[];
}

const REQUIRED_KEYS = ['run_id', 'artifacts_path', 'source_version', 'target_version'] as const;

/** Reads one source into the run as hashed, citable text. A failure is recorded, and is no error. */
export async function fetchSource(options: FetchSourceOptions): Promise<FetchSourceResult> {
  const place = placeOfConfig(options, 'CONFIG_NOT_FOUND');
  const request = { url: options.sourceUrl.trim(), label: options.sourceLabel.trim() || 'unnamed' };
  const before = await Run.open(place, options);
  const missing = REQUIRED_KEYS.filter((key) => before.config[key] === undefined);
  if (missing.length > 0)
    fail('CONFIG_INVALID', `${options.runConfig} has no ${missing.join(', ')}. Add what is missing.`);
  noteNamed(before, [request]);
  const readings = await readRequested(before, [request], options);
  const ok = readings.every(({ entry }) => wasRead(entry));
  return changeRun(place, options, async (run) => {
    if (!run.ledger.last('sample')) syncPolicy(run);
    const wasListed = readings.some(({ entry }) => wasRead(entry));
    const isGone = (entry: SourceEntry) =>
      wasListed && entry.origin === request.label && (!wasRead(entry) || entry.source_url.startsWith(request.url));
    recordSources(run, readings, isGone);
    save(run, { message: `fetch-source: ${request.label}` });
    const stored = new Map(sourceEntries(run).map((entry) => [entry.source_label, entry]));
    const sources = readings.map(({ entry }) =>
      summariseSource((wasRead(entry) && stored.get(entry.source_label)) || entry),
    );
    return { ok, sources, warnings: run.warnings };
  });
}
