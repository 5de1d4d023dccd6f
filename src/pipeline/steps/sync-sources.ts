import type { SourceEntry } from '../../core/evidence/source.js';
import { isUrl } from '../../sources/address.js';
import type { SourceRequest } from '../../sources/read-source.js';
import { configuredSources } from '../configure.js';
import type { Run } from '../run-context.js';
import { damageOf, sourceEntries, wasRead } from '../stored/sources.js';
import { type FetchSettings, readRequested } from './read-sources.js';
import { recordSources } from './record-sources.js';

/** `missing` reads only what is not there; `local` also reads files again; `all` also downloads again. */
export type Refresh = 'missing' | 'local' | 'all';

/** Makes the index agree with the config's `sources`. */
export async function syncSources(run: Run, refresh: Refresh, settings: FetchSettings): Promise<void> {
  const configured = configuredSources(run);
  const entries = sourceEntries(run);
  const isDue = (request: SourceRequest) => {
    const own = entries.filter(({ origin }) => origin === request.label);
    const isSound = (entry: SourceEntry) =>
      wasRead(entry) && entry.source_url.startsWith(request.url.replace(/[/\\]+$/, '')) && !damageOf(run, entry);
    return own.length === 0 || !own.every(isSound) || refresh === 'all' || (refresh === 'local' && !isUrl(request.url));
  };
  const readings = await readRequested(run, configured.filter(isDue), settings);
  const listed = new Set(readings.filter(({ entry }) => wasRead(entry)).map(({ entry }) => entry.origin));
  const labels = new Set(configured.map(({ label }) => label));
  recordSources(
    run,
    readings.map(({ entry, ...rest }) => ({ ...rest, entry: { ...entry, from_config: true } })),
    ({ origin = '', from_config }) => listed.has(origin) || (from_config === true && !labels.has(origin)),
  );
}
