import type { ConfigOptions } from '../place.js';
import { readStatusNote, type StatusResult } from '../status-note.js';

export type StatusOptions = ConfigOptions;

/** Says where a run stands and what to do next. It reads the artifacts only, and writes nothing. */
export async function status(options: StatusOptions): Promise<StatusResult> {
  const noted = readStatusNote(options);
  if (noted) return noted;
  const [{ placeOfConfig }, { readRun }, { statusOf }] = await Promise.all([
    import('../config-file.js'),
    import('../open.js'),
    import('../summary.js'),
  ]);
  return statusOf(await readRun(placeOfConfig(options), options));
}
