import { execFile, spawnSync } from 'node:child_process';
import { fail, messageOf } from '../core/problems.js';
import { oneLine } from '../core/text.js';

/** Every setting of the user's that could change a patch's form is overruled. */
export const PLAIN_DIFF = [
  ...['-c', 'core.quotePath=true', 'diff', '--no-color', '--no-ext-diff', '--no-textconv'],
  ...['--src-prefix=a/', '--dst-prefix=b/', '--find-renames', '--submodule=short'],
];

/** A clone can hold a bare repository as plain files, with a config that names programs. */
const RUNS_NOTHING = ['-c', 'core.fsmonitor=false', '-c', 'safe.bareRepository=explicit'];

export interface GitResult {
  output: string;
  /** What git said, if it did not end with 0. */
  refusal?: string;
}

export interface GitOptions {
  input?: string;
  env?: Record<string, string | undefined>;
}

export function runGit(cwd: string, args: readonly string[], { input, env }: GitOptions = {}): GitResult {
  const { error, status, stdout, stderr } = spawnSync('git', [...RUNS_NOTHING, ...args], {
    ...settingsFor(cwd, env),
    input,
  });
  return resultOf(error, status === 0, stdout, stderr);
}

/** Git works while we do. The function that is given waits for it. */
export function startGit(cwd: string, args: readonly string[]): () => Promise<GitResult> {
  const ended = new Promise<Parameters<typeof resultOf>>((resolve) =>
    execFile('git', [...RUNS_NOTHING, ...args], settingsFor(cwd), (error, stdout, stderr) =>
      resolve([typeof error?.code === 'string' ? error : undefined, !error, stdout, stderr]),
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
      GIT_DIFF_OPTS: undefined,
      GIT_LITERAL_PATHSPECS: undefined,
      GIT_NOGLOB_PATHSPECS: undefined,
      GIT_GLOB_PATHSPECS: undefined,
      GIT_OPTIONAL_LOCKS: '0',
      ...env,
    },
  } as const;
}

function resultOf(error: unknown, hasSucceeded: boolean, output: string, complaint: string): GitResult {
  if (error) fail('GIT_FAILED', `this needs git, which failed: ${messageOf(error)}. Check that git is installed.`);
  return hasSucceeded ? { output } : { output, refusal: oneLine(complaint) };
}
