import { realpathSync, statSync } from 'node:fs';
import { relative, sep } from 'node:path';
import { fail } from '../core/problems.js';
import type { ScanSettings } from '../core/run-config.js';
import type { Tree } from './walk.js';

/** Checks that there is a folder to scan. `fix` says how the user names another one. */
export function openTree(path: string, artifactsDir: string | undefined, settings: ScanSettings, fix: string): Tree {
  if (!isFolder(path)) fail('INPUT_NOT_FOUND', `the workspace ${path} is not a folder. ${fix}`);
  const root = realpathSync(path);
  const inside =
    artifactsDir !== undefined && isFolder(artifactsDir) ? relative(root, realpathSync(artifactsDir)) : undefined;
  return { root, artifacts: inside?.split(sep).join('/'), settings };
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
