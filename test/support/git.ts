import { execFileSync } from 'node:child_process';
import { devNull } from 'node:os';

export function git(folder, ...args) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  const env = { ...process.env, GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1' };
  return execFileSync('git', [...identity, ...args], { cwd: folder.root, env, encoding: 'utf8', stdio: 'pipe' });
}

export function commitAll(folder) {
  if (!folder.has('.git')) git(folder, 'init', '--initial-branch=main');
  git(folder, 'add', '--all');
  git(folder, 'commit', '--allow-empty', '--message=change');
}
