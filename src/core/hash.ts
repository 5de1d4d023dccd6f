import { hash } from 'node:crypto';
import { sortKeys } from './json.js';

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

/** The first 16 hex digits of the SHA-256 of the parts, joined by NUL. */
export function h16(...parts: (string | number)[]): string {
  return sha256(parts.join('\0')).slice(0, 16);
}

/** The hash of a JSON value, whatever the order of its keys. */
export function digest(value: unknown): string {
  return sha256(JSON.stringify(sortKeys(value)));
}
