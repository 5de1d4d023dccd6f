import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './folder.js';

export function codeBlocksOf(page, language) {
  const blocks = readFileSync(join(ROOT, page), 'utf8').matchAll(/^```(\w*)\n(.*?)^```$/gms);
  return [...blocks].filter(([, named]) => named === language).map(([, , text]) => text);
}
