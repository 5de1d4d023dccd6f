import { collecting, fail, type Problem } from '../../core/problems.js';
import type { GitHub } from './github.js';
import type { Repository } from './repository.js';

export interface Remote {
  name: string;
  /** Set for a remote on a host, and not in a folder. */
  host?: string | undefined;
  owner?: string | undefined;
  repo?: string | undefined;
}

const HOSTED =
  /^(?:(?:https?|ssh|git):\/\/(?:[^@/]+@)?([^/:]+)(?::\d+)?\/|(?:[^@/]+@)?([^/:]{2,}):)(([\w.-]+)\/[\w.-]+?)(?:\.git)?\/?$/;

export function remotesOf(repository: Repository): Remote[] {
  const lines = repository.ask('config', '--get-regexp', String.raw`^remote\..*\.url$`) ?? '';
  return [...lines.matchAll(/^remote\.(.*?)\.url (.*)$/gm)].map(([, name = '', url = '']) => {
    const [, host, sshHost, repo, owner] = HOSTED.exec(url) ?? [];
    return { name, host: host ?? sshHost, owner, repo };
  });
}

/** The user's fork: the remote that they name or push to by default, or else one that their login owns. Never, by a guess, someone else's. */
export function forkOf(repository: Repository, github: GitHub, named: string | undefined): Remote {
  const remotes = remotesOf(repository);
  const called = (name: string | undefined) => remotes.find((one) => one.name === name);
  const chosen = named ?? repository.ask('config', 'remote.pushDefault')?.trim();
  if (chosen !== undefined)
    return called(chosen) ?? fail('USAGE', `there is no remote ${chosen}. Name your fork with --remote.`);
  const likely = called('fork') ?? called('origin');
  if (likely && (likely.name === 'fork' || !likely.host)) return likely;
  const problems: Problem[] = [];
  const login = collecting(problems, () => likely?.host && github.login(likely.host).toLowerCase());
  // The host may be an alias in the SSH configuration, which gh does not know.
  for (const { code, message } of problems) fail(code, `${message} Or name your fork with --remote.`);
  const advice = 'Add your fork with gh repo fork --remote, or say where to push with --remote';
  return (
    remotes.find(({ owner }) => login && owner?.toLowerCase() === login) ??
    fail('USAGE', `no remote is a fork of yours. ${advice}.`)
  );
}
