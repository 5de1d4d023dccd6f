import { moduleAliasesOf } from '../../src/core/run-config.js';
import { Resolvers } from '../../src/languages/resolvers.js';

export const [TRUE, FALSE, OPEN] = ['TRUE_POSITIVE', 'FALSE_POSITIVE', 'UNDECIDABLE'];

export function resolversIn({ root }, config = {}) {
  const tree = { root, settings: { include_vendored: false, exclude: [] } };
  return new Resolvers({ tree, aliases: moduleAliasesOf(config), javaClasspath: [], progress: () => {} });
}

/** A hit on the last line of the code. */
export function lastLineOf(file, code, match_text = code.split('\n').at(-1)) {
  return { hit_id: 'h', file, line: code.split('\n').length, match_text };
}
