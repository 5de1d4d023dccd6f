import { moduleAliasesOf } from '../../src/core/run-config.js';
import { Resolvers } from '../../src/languages/resolvers.js';

export const [TRUE, FALSE, OPEN] = ['TRUE_POSITIVE', 'FALSE_POSITIVE', 'UNDECIDABLE'];

/** `apis` are resolved together, at the first question. */
export function resolversIn({ root }, config = {}, apis = [], settings = {}) {
  const tree = { root, settings: { include_vendored: false, exclude: [] } };
  return new Resolvers(
    { tree, aliases: moduleAliasesOf(config), javaClasspath: [], progress: () => {}, ...settings },
    apis,
  );
}

/** The verdict on a hit on the last line of the code. */
export async function judgeLastLine(resolvers, symbol, file, code, match_text = code.split('\n').at(-1)) {
  return (await resolvers.usesOf([symbol])).judgeSampled({ file, line: code.split('\n').length, match_text });
}
