import { resolve } from 'node:path';
import type { SourceEntry } from '../../core/evidence/source.js';
import { collecting, fail, type Problem } from '../../core/problems.js';
import { parseShape } from '../../core/shape.js';
import { listSome } from '../../core/text.js';
import { checkStoredSource, sourceEntries, wasRead } from '../../run/sources.js';
import { admit, cameWithClone } from '../../run/trust.js';
import { readSource, type SourceReading, type SourceRequest } from '../../sources/read-source.js';
import { type Allowlist, allowlistSchema, isUrl, storedAddressOf } from '../../sources/source-policy.js';
import { parseJsonBytes, readIfPresent } from '../../store/files.js';
import { checkRequest, configuredSources, pathOfSource } from '../configure.js';
import type { Run } from '../run.js';
import { compareVersions } from './compare-versions.js';
import { recordSources } from './record-sources.js';

export interface FetchSettings {
  /** Seconds for each source, redirects and retries included. 30 by default. */
  timeout?: number | undefined;
  /** Keeps each whole text in the index, in place of a snippet. */
  fullContent?: boolean | undefined;
  /** Hosts on which a redirect may end. */
  allowRedirectHosts?: readonly string[] | undefined;
}

const DEFAULT_ALLOWLIST = 'docs/sources/official-allowlist.json';
const AT_ONCE = 6;
const LONGEST_TIMEOUT = 86_400;

/** Reads the sources, several at a time. It touches no artifact, so it needs no lock. */
export async function readRequested(
  run: Run,
  requests: readonly SourceRequest[],
  settings: FetchSettings,
): Promise<SourceReading[]> {
  const { timeout = 30, fullContent = false, allowRedirectHosts = [] } = settings;
  if (!(timeout > 0 && timeout <= LONGEST_TIMEOUT))
    fail('USAGE', `the timeout is ${timeout}. Give seconds, above 0 and up to ${LONGEST_TIMEOUT}.`);
  for (const request of requests) checkRequest(request);
  const options = {
    policy: {
      production: run.isProduction,
      allowlist: requests.some(({ url }) => isUrl(url)) ? loadAllowlist(run) : {},
    },
    timeoutSeconds: timeout,
    allowRedirectHosts,
    fullContent,

    artifactsDir: run.place.dir,
    locate: (path: string) => run.admit('sources', pathOfSource(run, path)),
    admitInFolder: (path: string) => void admit(run.place, 'sources', path, true),
  };
  const readings: SourceReading[][] = [];
  const waiting = requests.entries();
  const readOn = async () => {
    for (const [position, request] of waiting) {
      const stored = storedAddressOf(request.url);
      run.progress(`Reading ${stored}`);
      const given = run.givenUrls.get(stored);
      const isPublicOnly = isUrl(stored) && given === undefined && cameWithClone(run.place);
      const read = await readSource({ ...request, url: given ?? request.url }, { ...options, isPublicOnly });
      readings[position] = read.map(({ entry, ...rest }) => ({ ...rest, entry: { ...entry, origin: request.label } }));
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, readOn));
  return readings.flat();
}

function loadAllowlist(run: Run): Allowlist {
  const { source_allowlist: named } = run.config;
  const path = named ? run.admit('source_allowlist', run.locate(named)) : resolve(run.place.cwd, DEFAULT_ALLOWLIST);
  const problems: Problem[] = [];
  const allowlist = collecting(problems, () => {
    const content = readIfPresent(path);
    return content && parseShape(allowlistSchema, parseJsonBytes(content, path), 'ALLOWLIST_LOAD_FAILED', path);
  });
  if (allowlist || (problems.length === 0 && !named && !run.isProduction)) return allowlist ?? {};
  const missing = `the allow-list ${path} does not exist. Write {"allowed_domains": [...]} there, or name another file as source_allowlist.`;
  return fail('ALLOWLIST_LOAD_FAILED', problems[0]?.message ?? missing);
}

/** `missing` reads only what is not there; `local` also reads files again; `all` also downloads again. */
export type Refresh = 'missing' | 'local' | 'all';

/** Makes the index agree with the config's `upgrade` and `sources`. */
export async function syncSources(run: Run, refresh: Refresh, settings: FetchSettings): Promise<void> {
  await compareVersions(run, refresh === 'all');
  const configured = configuredSources(run);
  const entries = sourceEntries(run);
  const isDue = (request: SourceRequest) => {
    const own = entries.filter(({ origin }) => origin === request.label);
    const isSound = (entry: SourceEntry) =>
      wasRead(entry) &&
      storedAddressOf(entry.source_url).startsWith(storedAddressOf(request.url).replace(/[/\\]+$/, '')) &&
      !checkStoredSource(run, entry);
    return own.length === 0 || !own.every(isSound) || refresh === 'all' || (refresh === 'local' && !isUrl(request.url));
  };
  const readings = await readRequested(run, configured.filter(isDue), settings);
  const listed = new Set(readings.filter(({ entry }) => wasRead(entry)).map(({ entry }) => entry.origin));
  const labels = new Set(configured.map(({ label }) => label));
  recordSources(
    run,
    readings.map(({ entry: { content_snippet, ...entry }, ...rest }) => {
      // A snippet of each document would be most of a copy of its folder.
      const snippet = entry.origin === entry.source_label && content_snippet !== undefined && { content_snippet };
      return { ...rest, entry: { ...entry, ...snippet, from_config: true } };
    }),
    ({ origin = '', from_config, versions }) =>
      !versions && (listed.has(origin) || (from_config === true && !labels.has(origin))),
  );
}

/** Reads the local sources of a sealed run again, stores nothing, and names those that differ from their stored text. */
export async function warnOfChangedSources(run: Run, settings: FetchSettings): Promise<void> {
  // What a cloned config may not have us read, it may not have us compare either.
  const isReadable = (url: string) =>
    !isUrl(url) && collecting([], () => run.admit('sources', pathOfSource(run, url))) !== undefined;
  const stored = sourceEntries(run).filter(
    (entry) => wasRead(entry) && !entry.versions && isReadable(entry.source_url),
  );
  const configured = configuredSources(run).filter(({ url }) => isReadable(url));
  const fetched = stored.filter(({ origin }) => !configured.some(({ label }) => label === origin));
  const requests = [...configured, ...fetched.map(({ source_url: url, source_label: label }) => ({ url, label }))];
  const present = (await readRequested(run, requests, settings)).map(({ entry }) => entry).filter(wasRead);
  // The bytes may be the same while a later release makes other text of them, and the other way round.
  const isLike = (a: SourceEntry) => (b: SourceEntry) =>
    a.source_label === b.source_label && (a.content_hash === b.content_hash || a.raw_hash === b.raw_hash);
  const changed = [
    ...stored.filter((entry) => !present.some(isLike(entry))),
    ...present.filter((entry) => !stored.some(({ source_label }) => source_label === entry.source_label)),
  ];
  if (changed.length === 0) return;
  const cause = `the run was sealed on another state of ${listSome(changed.map(({ source_url }) => source_url))}`;
  const fetch = changed.some((entry) => fetched.includes(entry)) ? 'use fetch-source again, and then' : 'run';
  run.warn('SOURCE_CHANGED', `${cause}. To read what has changed, ${fetch}: ${run.command('run', '--remeasure')}`);
}
