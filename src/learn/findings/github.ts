import { spawnSync } from 'node:child_process';
import * as z from 'zod';
import { parseJson } from '../../core/parse-json.js';
import { fail, messageOf, systemCodeOf } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { parseShape } from '../../core/shape.js';
import { clip, oneLine } from '../../core/text.js';

const SECONDS = 120;
const PULL_URL = /https?:\/\/([^/\s]+)\/([\w.-]+\/[\w.-]+)\/pull\/\d+/;

const pullRequestSchema = z.object({
  number: z.int(),
  url: z.string().regex(PULL_URL, 'must be the address of a pull request'),
  state: z.string(),
  baseRefName: z.string(),
  headRefOid: z.string().regex(/^[0-9a-f]{40,64}$/, 'must be a commit'),
});
export type PullRequest = z.infer<typeof pullRequestSchema> & { host: string; repo: string };

/** GitHub, through the user's own `gh` and its login. */
export class GitHub {
  readonly #cwd: string;
  readonly #repoFlag: string[];

  /** Without `repo`, gh finds it from the remotes. */
  constructor(cwd: string, repo: string | undefined) {
    this.#cwd = cwd;
    this.#repoFlag = repo === undefined ? [] : [`--repo=${repo}`];
  }

  pullRequest(numberOrUrl: string): PullRequest {
    const which = numberOrUrl.replace(/^#/, '');
    if (!/^\d+$/.test(which) && PULL_URL.exec(which)?.index !== 0)
      fail('USAGE', `--pr is "${numberOrUrl}". Give the number or the address of a pull request.`);
    const text = this.#run([
      'pr',
      'view',
      which,
      ...this.#repoFlag,
      '--json',
      Object.keys(pullRequestSchema.shape).join(),
    ]);
    const found = parseShape(
      pullRequestSchema,
      parseJson(text, "gh's answer"),
      'GH_FAILED',
      "gh's answer",
      'Upgrade gh.',
    );
    const [, host = '', repo = ''] = PULL_URL.exec(found.url) ?? [];
    return { ...found, host, repo };
  }

  comments({ host, repo, number }: PullRequest): string {
    return this.#run(['api', `repos/${repo}/pulls/${number}/comments`, '--paginate', '--hostname', host]);
  }

  login(host: string): string {
    return this.#run(['api', 'user', '--jq', '.login', '--hostname', host]).trim();
  }

  /** Gives the address of the new pull request, or of the one that this branch has already. */
  open({ head, base, title, body }: Record<'head' | 'base' | 'title' | 'body', string>): string {
    const args = [
      'pr',
      'create',
      ...this.#repoFlag,
      '--head',
      head,
      '--base',
      base,
      `--title=${title}`,
      '--body-file',
      '-',
    ];
    const text = this.#run(args, body, /already exists/);
    return (
      PULL_URL.exec(text)?.[0] ??
      fail(
        'GH_FAILED',
        `gh named no pull request, but said: ${clip(oneLine(text), 200)}. Check on GitHub whether it was opened.`,
      )
    );
  }

  #run(args: readonly string[], input = '', harmless?: RegExp): string {
    const env = {
      ...process.env,
      GH_PROMPT_DISABLED: '1',
      GH_FORCE_TTY: undefined,
      CLICOLOR_FORCE: undefined,
      NO_COLOR: '1',
    };
    const { error, status, stdout, stderr } = spawnSync('gh', args, {
      cwd: this.#cwd,
      env,
      input,
      encoding: 'utf8',
      timeout: SECONDS * 1000,
      maxBuffer: 2 ** 28,
    });
    if (systemCodeOf(error) === 'ENOENT')
      fail('GH_FAILED', '--pr and --open-pr need the GitHub CLI. Install gh, and run: gh auth login');
    if (status === 0) return stdout;
    if (harmless?.test(stderr)) return stderr;
    const cause = error ? messageOf(error) : clip(maskText(oneLine(stderr)), 400);
    return fail('GH_FAILED', `gh ${args.slice(0, 2).join(' ')} failed: ${cause}. Mend that and run the command again.`);
  }
}
