import { spawnSync } from 'node:child_process';
import * as z from 'zod';
import { parseJson } from '../../core/parse-json.js';
import { fail, messageOf, systemCodeOf } from '../../core/problems.js';
import { maskText } from '../../core/secrets.js';
import { parseShape } from '../../core/shape.js';
import { clip, oneLine } from '../../core/text.js';

const LIMITS = { timeout: 120_000, maxBuffer: 2 ** 28 };
const PLAIN_OUTPUT = { GH_PROMPT_DISABLED: '1', GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, NO_COLOR: '1' };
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
    const fields = Object.keys(pullRequestSchema.shape).join();
    const value = parseJson(this.#run(['pr', 'view', which, ...this.#repoFlag, '--json', fields]), "gh's answer");
    const found = parseShape(pullRequestSchema, value, 'GH_FAILED', "gh's answer", 'Upgrade gh.');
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
    const args = ['pr', 'create', ...this.#repoFlag, '--head', head, '--base', base, `--title=${title}`];
    const text = this.#run([...args, '--body-file', '-'], body, /already exists/);
    const cause = `gh named no pull request, but said: ${clip(oneLine(text), 200)}`;
    return PULL_URL.exec(text)?.[0] ?? fail('GH_FAILED', `${cause}. Check on GitHub whether it was opened.`);
  }

  #run(args: readonly string[], input = '', harmless?: RegExp): string {
    const options = { cwd: this.#cwd, env: { ...process.env, ...PLAIN_OUTPUT }, input, ...LIMITS };
    const { error, status, stdout, stderr } = spawnSync('gh', args, { ...options, encoding: 'utf8' });
    if (systemCodeOf(error) === 'ENOENT')
      fail('GH_FAILED', '--pr and --open-pr need the GitHub CLI. Install gh, and run: gh auth login');
    if (status === 0) return stdout;
    if (harmless?.test(stderr)) return stderr;
    const cause = error ? messageOf(error) : clip(maskText(oneLine(stderr)), 400);
    return fail('GH_FAILED', `gh ${args.slice(0, 2).join(' ')} failed: ${cause}. Mend that and run the command again.`);
  }
}
