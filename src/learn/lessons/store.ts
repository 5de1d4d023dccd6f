import { join, relative, resolve, win32 } from 'node:path';
import { containsQuote } from '../../core/evidence/quote.js';
import { sha256 } from '../../core/hash.js';
import { toJsonText } from '../../core/json.js';
import { fail, type Warning } from '../../core/problems.js';
import { parseShape } from '../../core/shape.js';
import { listSome, shellWord } from '../../core/text.js';
import { parseJsonBytes, readIfPresent, writeIfChanged } from '../../store/files.js';
import { type ConfirmLock, withLock } from '../../store/lock.js';
import { repositoryAround, shown, withoutLinks } from '../../store/paths.js';
import { withScope } from '../rule-files/homes.js';
import { type RootOptions, Roots } from '../rule-files/roots.js';
import { Forks } from '../transcripts/turn.js';
import { keepOutOfGit } from './keep-out-of-git.js';
import {
  type Compared,
  type FilePlace,
  LESSONS_FORMAT,
  type Lesson,
  type LessonEvidence,
  type LessonsFile,
  lessonsFileSchema,
} from './lesson.js';
import { ProjectScope } from './project-scope.js';

const DEFAULT_DATA_DIR = '.ruleseal';

export interface LessonStoreOptions extends RootOptions {
  /** Where what is learned is kept. `.ruleseal` in the project by default. */
  dataDir?: string | undefined;
  /** Other folders whose sessions are this project's, such as its place before a move or on another machine. */
  projectAlias?: readonly string[] | undefined;
}

/** All that has been learned, opened. Nothing but evidence reaches the disk before `save`. */
export class LessonStore {
  readonly cwd: string;
  readonly roots: Roots;
  readonly scope: ProjectScope;
  readonly dataDir: string;
  /** Our own part of the data directory. */
  readonly dir: string;
  readonly warnings: Warning[] = [];
  readonly progress: NonNullable<RootOptions['onProgress']>;
  lessons: Lesson[] = [];
  forks = new Forks();
  classified = new Map<string, LessonsFile['classified'][string]>();
  passedOver = new Map<string, string>();
  unfinished = new Set<string>();
  comparisons = new Map<string, Compared>();
  /** Set once something was left out, which makes the command exit with 1. */
  isIncomplete = false;
  /** Everything that writes what was read under the lock calls this first. */
  confirmLock: ConfirmLock = () => {
    throw new Error('the lessons were opened for reading only');
  };
  readonly #options: LessonStoreOptions;
  readonly #unsaved = new Map<string, string>();

  constructor(options: LessonStoreOptions) {
    this.#options = options;
    this.cwd = withoutLinks(resolve(options.cwd ?? '.'));
    this.roots = new Roots(options);
    const aliases = options.projectAlias?.map((alias) => (win32.isAbsolute(alias) ? alias : resolve(this.cwd, alias)));
    this.scope = new ProjectScope(this.roots.project, aliases);
    this.dataDir = withoutLinks(
      options.dataDir === undefined ? join(this.roots.project, DEFAULT_DATA_DIR) : resolve(this.cwd, options.dataDir),
    );
    this.dir = join(this.dataDir, 'learn');
    this.progress = options.onProgress ?? (() => {});
    const top = options.project === undefined ? repositoryAround(this.cwd) : undefined;
    if (top !== undefined && top !== this.cwd)
      this.warn(
        'NOT_THE_TOP',
        `this folder is taken as the project, so the rules and lessons above it are left out. For the whole repository, pass --project ${shellWord(relative(this.cwd, top))}.`,
      );
  }

  /** The relative path from the data directory to a root. It identifies a project, also after both have moved. */
  pathToRoot(root: FilePlace['root']): string | undefined {
    const folder = this.roots[root];
    return folder && relative(this.dataDir, folder);
  }

  get #path(): string {
    return join(this.dir, 'lessons.json');
  }

  load(): this {
    const content = readIfPresent(this.#path);
    if (!content) return this;
    const where = this.shown(this.#path);
    const fix = 'Restore it, or use another --data-dir.';
    const file = parseShape(lessonsFileSchema, parseJsonBytes(content, where), 'STATE_CORRUPT', where, fix);
    this.lessons = file.lessons;
    if (file.schema_version === 1) this.lessons.forEach(migrateLesson);
    for (const evidence of this.lessons.flatMap((lesson) => lesson.evidence)) this.place(evidence);
    this.unfinished = new Set(file.unfinished);
    this.forks = new Forks(file.forks);
    this.classified = new Map(Object.entries(file.classified));
    this.passedOver = new Map(Object.entries(file.passed_over));
    this.comparisons = new Map(Object.entries(file.comparisons ?? {}));
    return this;
  }

  /** Notes whether a piece of evidence is this project's. */
  place(evidence: LessonEvidence): void {
    const here = this.pathToRoot('project');
    evidence.isElsewhere = evidence.project !== here && !this.scope.has(evidence.cwd);
    if (!evidence.isElsewhere) evidence.project ??= here;
  }

  /** Holds the lock while `work` goes on. */
  async change<T>(work: () => Promise<T>): Promise<T> {
    const ignore = () => keepOutOfGit(this.dataDir, this.#options.dataDir === undefined);
    const tidy = ignore();
    try {
      return await withLock(this.dir, this.#options, (confirm) => {
        // The command that held the lock before may have removed the .gitignore as unused.
        ignore();
        this.confirmLock = confirm;
        this.load();
        return work();
      });
    } finally {
      tidy();
    }
  }

  save(): void {
    this.confirmLock();
    for (const hash of this.#unsaved.keys()) this.storedSource(hash);
    const file: LessonsFile = {
      schema_version: LESSONS_FORMAT,
      lessons: this.lessons.map((lesson) => ({
        ...lesson,
        evidence: lesson.evidence.map(({ isElsewhere: _, ...stored }) => stored),
      })),
      forks: this.forks.toJSON(),
      classified: Object.fromEntries(this.classified),
      passed_over: Object.fromEntries(this.passedOver),
      unfinished: [...this.unfinished],
      comparisons: Object.fromEntries(
        [...this.comparisons].filter(([stamp]) => this.lessons.some(({ compared }) => compared === stamp)),
      ),
    };
    writeIfChanged(this.#path, toJsonText(lessonsFileSchema.parse(file)));
  }

  /** Transcripts expire and comments get edited, so the text itself is kept, under its hash. */
  keepSource(text: string): void {
    this.#unsaved.set(sha256(text), text);
  }

  /** The path of a source, relative to `dir`. It is on disk once this returns. */
  storedSource(hash: string): string {
    const name = `evidence/${hash}.txt`;
    const text = this.#unsaved.get(hash);
    if (text !== undefined) writeIfChanged(join(this.dir, name), text);
    return name;
  }

  /** The stored text of the evidence. Its hash and its quote are checked on each use. */
  readonly evidenceText = ({ id, source_hash, quote }: LessonEvidence): string => {
    const path = join(this.dir, `evidence/${source_hash}.txt`);
    const text = this.#unsaved.get(source_hash) ?? readIfPresent(path)?.toString();
    if (text === undefined || sha256(text) !== source_hash) {
      const cause = `${this.shown(path)}, the text of ${id}, is missing or was changed`;
      fail('EVIDENCE_SOURCE_TAMPERED', `${cause}. Restore it, or run learn on its source again.`);
    }
    if (!containsQuote(text, quote)) {
      const cause = `the quote from ${id} does not stand in ${this.shown(path)}`;
      fail('EVIDENCE_QUOTE_NOT_FOUND', `${cause}. Restore ${this.shown(this.#path)}.`);
    }
    return text;
  };

  /** By its id, the start of that, or its pattern's id in `corrections.json`. */
  matching(id: string): Lesson[] {
    return this.lessons.filter((one) => one.pattern_id === id || isNamedBy(id, one.id));
  }

  find(id: string): Lesson {
    const found = this.matching(id);
    const [lesson] = found;
    if (lesson && found.length === 1) return lesson;
    if (lesson) fail('LESSON_UNKNOWN', `${id} could be ${listSome(found.map((one) => one.id))}. Give more of the id.`);
    return fail(
      'LESSON_UNKNOWN',
      `${this.shown(this.dataDir)} holds no lesson ${id}. Pass the --data-dir that it was learned with, or see: ${this.command('list')}`,
    );
  }

  readonly warn = (code: string, message: string): void => {
    if (!this.warnings.some((known) => known.message === message)) this.warnings.push({ code, message });
  };

  readonly drop = (code: string, message: string): void => {
    this.isIncomplete = true;
    this.warn(code, message);
  };

  shown(path: string): string {
    return shown(this, path);
  }

  /** A `learn` command on this data, ready to paste. */
  command(...args: string[]): string {
    const { dataDir, project, configRoot } = this.#options;
    const flags = Object.entries({ '--data-dir': dataDir, '--project': project, '--config-root': configRoot });
    const given = flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]));
    return ['ruleseal', 'learn', ...args, ...given].map(shellWord).join(' ');
  }
}

/** An id can be given by its start, with or without `lsn_`. */
export function isNamedBy(given: string, id: string): boolean {
  return given === id || (given.length >= 4 && [id, id.replace(/^lsn_/, '')].some((own) => own.startsWith(given)));
}

/** Brings a lesson of format 1 up to date. */
function migrateLesson(lesson: Lesson): void {
  // Format 1 does not say which project a piece of evidence is from. What a lesson had when it was applied counts for that project.
  for (const { root, root_path, evidence, by_viewer } of lesson.applications)
    if (root === 'project' && !by_viewer)
      for (const one of lesson.evidence.slice(0, evidence)) one.project ??= root_path;
  const globs = lesson.reflection?.file_patterns ?? [];
  if (lesson.applications.length > 0 || globs.length === 0) return;
  for (const proposal of lesson.proposals)
    if (proposal.target === 'project-claude-md' && proposal.replaces === undefined)
      Object.assign(proposal, { globs, patch: withScope(proposal.patch, globs) });
}
