import type { KeyObject } from 'node:crypto';
import { resolve } from 'node:path';
import { parseKey } from '../core/seal/dsse.js';
import { decodeText } from './decode.js';
import { readRequired } from './files.js';

export function readKey(path: string | undefined, kind: 'private' | 'public', cwd = '.'): KeyObject | undefined {
  return path === undefined
    ? undefined
    : parseKey(decodeText(readRequired(resolve(cwd, path), `${kind} key`)), kind, path);
}
