import type { ConfigOptions } from '../../run/place.js';
import { readStatusNote, type StatusResult } from '../../run/status-note.js';

export type StatusOptions = ConfigOptions;

/** Says where a run stands and what to do next. It reads the artifacts only, and writes nothing. */
export async function status(options: StatusOptions): Promise<StatusResult> {
  const noted = readStatusNote(options);
  if (noted) return noted;
  const [{ placeOfConfig }, { readRun }, { readStatus }] = await Promise.all([
    import('../../run/open.js'),
    import('../../run/open.js'),
    import('../run-status.js'),
  ]);
  return readStatus(await readRun(placeOfConfig(options), options));
}
