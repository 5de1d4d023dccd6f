import type { KeyObject } from 'node:crypto';
import { resolve } from 'node:path';
import { decodeText } from '../core/decode.js';
import { parseKey } from '../core/seal/dsse.js';
import { readRequired } from '../store/files.js';
import type { CommonOptions } from './environment.js';

export function readKey(
  path: string | undefined,
  kind: 'private' | 'public',
  { cwd = '.' }: CommonOptions,
): KeyObject | undefined {
  return path === undefined
    ? undefined
    : parseKey(decodeText(readRequired(resolve(cwd, path), `${kind} key`)), kind, path);
}
