import type { ApiSymbol } from '../../../core/rules/rule.js';
import { GLOBAL } from '../../../languages/javascript/modules.js';
import type { NamedApi } from '../../reader.js';
import { type Language, moduleWords } from '../language.js';
import { javascriptDialect } from './dialect.js';
import { javascriptPatterns } from './patterns.js';

export const javascript: Language = {
  dialect: javascriptDialect,
  patterns: javascriptPatterns,
  words({ symbol, others = [], member }) {
    const first = moduleWords({ ...symbol, name: symbol.name?.replace(/^default\./, '') }, GLOBAL);
    const words = { ...first, title: nameSharedOption(symbol, others, member) ?? first.title };
    const lists = [symbol, ...others].flatMap(({ parameters }) => (parameters ? `(${parameters.join(', ')})` : []));
    const signatures = [...new Set(lists)];
    if (signatures.length > 0) {
      const title = `An overload of ${words.title.replace(/^The /, 'the ')}`;
      const description = `A call of ${symbol.name} that resolves to the signature ${signatures.join(' or ')}.`;
      return { ...words, title, description, key: words.key + signatures.join() };
    }
    const used = `A use of the member ${symbol.name} of the module "${symbol.module}"`;
    const description = `${used}: on an instance, or as an option or a prop.`;
    return member && !symbol.keyword ? { ...words, description } : words;
  },
};

/** An option that several functions take belongs to none of them, and the first is seldom the one that the code calls. */
function nameSharedOption(symbol: ApiSymbol, others: readonly ApiSymbol[], member: NamedApi['member']) {
  const takers = [symbol, ...others].map(({ name = '', keyword }) => {
    const taker = name.split('.').at(keyword ? -1 : -2) ?? '';
    // A capital marks the type that declares the option, or a component, and either is a good name for it.
    return taker !== 'default' && (keyword || (member === 'given' && /^[a-z]/.test(taker))) ? taker : undefined;
  });
  const isShared = takers[0] && new Set(takers.filter(Boolean)).size > 1;
  return isShared ? `The option ${symbol.keyword ?? symbol.name?.split('.').at(-1)} of ${symbol.module}` : undefined;
}
