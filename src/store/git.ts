import { execFile, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { fail, messageOf } from '../core/problems.js';
import { oneLine } from '../core/text.js';
import { isInside, repositoryAround, withoutLinks } from './paths.js';

/** Every setting of the user's that could change a patch's form is overruled. */
export const PLAIN_DIFF = [
  ...['-c', 'core.quotePath=true', 'diff', '--no-color', '--no-ext-diff', '--no-textconv'],
  ...['--src-prefix=a/', '--dst-prefix=b/', '--find-renames', '--submodule=short'],
];

/** A clone can hold a bare repository as plain files, with a config that names programs. */
const RUNS_NOTHING = ['-c', 'core.fsmonitor=false', '-c', 'safe.bareRepository=explicit'];

/** Git sets these for a hook. They hold only in that hook's working directory, and we ask about other folders too. */
const REPOSITORY_VARIABLES = [
  ...['GIT_DIR', 'GIT_WORK_TREE', 'GIT_IMPLICIT_WORK_TREE', 'GIT_COMMON_DIR', 'GIT_INDEX_FILE', 'GIT_PREFIX'],
  ...['GIT_OBJECT_DIRECTORY', 'GIT_ALTERNATE_OBJECT_DIRECTORIES'],
];

/** These would change what our arguments mean. */
const STYLE_VARIABLES = [
  'GIT_DIFF_OPTS',
  'GIT_LITERAL_PATHSPECS',
  'GIT_NOGLOB_PATHSPECS',
  'GIT_GLOB_PATHSPECS',
  'GIT_ICASE_PATHSPECS',
];

export interface GitResult {
  output: string;
  /** What git said, if it did not end with 0. */
  refusal?: string;
}

export interface GitOptions {
  input?: string;
  /** `latin1` gives one character for each byte of the output. */
  encoding?: 'utf8' | 'latin1';
  env?: Record<string, string | undefined>;
}

export function runGit(cwd: string, args: readonly string[], options: GitOptions = {}): GitResult {
  const { input, env, encoding = 'utf8' } = options;
  const { error, status, stdout, stderr } = spawnSync('git', [...RUNS_NOTHING, ...args], {
    ...settingsFor(cwd, env),
    input: input && Buffer.from(input),
    encoding,
  });
  return resultOf(error, status === 0, stdout, stderr);
}

/** Git works while we do. The function that is given waits for it. */
export function startGit(cwd: string, args: readonly string[]): () => Promise<GitResult> {
  const ended = new Promise<Parameters<typeof resultOf>>((finish) =>
    execFile('git', [...RUNS_NOTHING, ...args], settingsFor(cwd), (error, stdout, stderr) =>
      finish([typeof error?.code === 'string' ? error : undefined, !error, stdout, stderr]),
    ),
  );
  return async () => resultOf(...(await ended));
}

function settingsFor(cwd: string, env?: GitOptions['env']) {
  return {
    cwd,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
    env: {
      ...process.env,
      ...Object.fromEntries([...REPOSITORY_VARIABLES, ...STYLE_VARIABLES].map((name) => [name, undefined])),
      ...separateRepository(cwd),
      GIT_OPTIONAL_LOCKS: '0',
      ...env,
    },
  } as const;
}

/** A work tree that has no `.git` is known only by the variables that name it. */
function separateRepository(cwd: string): GitOptions['env'] {
  const { GIT_DIR, GIT_WORK_TREE } = process.env;
  if (!GIT_DIR || !GIT_WORK_TREE) return {};
  const [top, folder] = [withoutLinks(resolve(GIT_WORK_TREE)), withoutLinks(resolve(cwd))];
  const isOwn = isInside(top, folder) && !isInside(top, repositoryAround(folder) ?? resolve(top, '..'));
  return isOwn ? { GIT_DIR: resolve(GIT_DIR), GIT_WORK_TREE: top } : {};
}

function resultOf(error: unknown, hasSucceeded: boolean, output: string, complaint: string): GitResult {
  if (error) fail('GIT_FAILED', `this needs git, which failed: ${messageOf(error)}. Check that git is installed.`);
  return hasSucceeded ? { output } : { output, refusal: oneLine(complaint) };
}
