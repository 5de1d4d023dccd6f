import { resolve } from 'node:path';
import { fail } from '../../core/problems.js';
import { listSome, plural } from '../../core/text.js';
import { isInside, withoutLinks } from '../../store/paths.js';
import { projectsAmong } from '../lessons/project-scope.js';
import type { LessonStore } from '../lessons/store.js';
import { type Listing, listTranscripts } from './listing.js';
import { readTranscripts } from './read.js';
import type { Turn } from './turn.js';

export interface ReadSummary {
  files: number;
  /** With turns. A fork counts with the session that it came from. */
  sessions: number;
  /** Messages that a person typed, each once. */
  turns: number;
  /** Messages that were left out because they were typed in another project, and the folders of those. */
  other_projects: { turns: number; folders: string[] };
  /** Messages that were left out because another file had them. */
  copies: number;
  damaged_lines: number;
  unknown_records: number;
  /** Files that are no transcripts, and links. */
  other_files: number;
}

export interface ScopeOptions {
  /** Takes the sessions of other projects too. */
  allProjects?: boolean | undefined;
}

const FORMATS =
  'Claude Code or Codex .jsonl files, the conversations.json of a claude.ai export, or correction-candidates.json';

/** The transcripts in the paths that the user named. A path that is not there is refused at once. */
export class Transcripts {
  readonly listing: Listing;
  /** The files and folders, by their absolute paths. */
  readonly named: string[];
  readonly allProjects: boolean;
  readonly #store: LessonStore;

  constructor(store: LessonStore, paths: readonly string[], { allProjects = false }: ScopeOptions) {
    if (paths.length === 0 || paths.some((path) => path.trim() === ''))
      fail('USAGE', `no transcript is named. Give ${FORMATS}.`);
    this.#store = store;
    this.allProjects = allProjects;
    this.named = paths.map((path) => resolve(store.cwd, path));
    this.listing = listTranscripts(this.named, store.dir);
  }

  /** Whether what was said or done in that folder counts. */
  covers(cwd: string | null): boolean {
    return this.allProjects || this.#store.scope.has(cwd);
  }

  /** Streams the turns that count, and says what could not be read. */
  async read(onTurns: (turns: Turn[]) => void): Promise<ReadSummary> {
    const [store, named] = [this.#store, this.named];
    const sessions = new Set<string>();
    const elsewhere = new Set<string>();
    let [turns, turnsElsewhere] = [0, 0];
    const stats = await readTranscripts(this.listing, {
      forks: store.forks,
      isNamed: (path) => [store.dataDir, ...named].some((folder) => isInside(withoutLinks(folder), withoutLinks(path))),
      onFile: (done, total) => store.progress(`Reading: ${done} of ${plural(total, 'file')}`, true),
      onTurns: (all) => {
        const some = all.filter(({ cwd }) => this.covers(cwd));
        for (const { cwd } of all) if (cwd !== null && !this.covers(cwd)) elsewhere.add(cwd);
        turnsElsewhere += all.length - some.length;
        turns += some.length;
        for (const { session } of some) sessions.add(session);
        onTurns(some);
      },
    });
    const { files, copies, unknown_records, damaged, foreign, unread } = stats;
    const shown = (path: string) => store.shown(path);
    const show = (paths: readonly string[]) => listSome(paths.map(shown), 3);
    if (files === 0) {
      if (unread[0]) fail('READ_FAILED', `${show([unread[0].file])} could not be read: ${unread[0].reason}.`);
      fail(
        foreign.length > 0 ? 'INPUT_MALFORMED' : 'INPUT_NOT_FOUND',
        `there is no transcript in ${show(named)}. Give ${FORMATS}.`,
      );
    }
    const damaged_lines = [...damaged.values()].reduce((sum, lines) => sum + lines, 0);
    if (damaged_lines > 0) {
      const cause = `skipped ${plural(damaged_lines, 'damaged line')} in ${show([...damaged.keys()])}`;
      store.warn('DAMAGED_LINES', `${cause}. Whole records on such a line are kept.`);
    }
    if (foreign.length > 0) store.warn('NOT_A_TRANSCRIPT', `no record of a known format stands in ${show(foreign)}.`);
    for (const { file, reason } of unread)
      store.drop('TRANSCRIPT_UNREAD', `${store.shown(file)} was not read whole: ${reason}.`);
    const other_projects = { turns: turnsElsewhere, folders: projectsAmong([...elsewhere]) };
    const read = { files, sessions: store.forks.count([...sessions]), turns, other_projects, copies };
    return { ...read, damaged_lines, unknown_records, other_files: stats.others + foreign.length };
  }
}
