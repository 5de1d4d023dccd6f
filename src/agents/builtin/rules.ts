import { formatEvidenceRef } from '../../core/evidence/citation.js';
import { digest } from '../../core/hash.js';
import { type LanguageName, languageOf } from '../../core/rules/languages.js';
import type { ApiSymbol, Rule } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
import { patternsFor as forJava } from '../../languages/java/patterns.js';
import { GLOBAL } from '../../languages/javascript/modules.js';
import { patternsFor as forJavaScript } from '../../languages/javascript/patterns.js';
import type { NamedApi, Notice, Spelled } from '../../languages/notice.js';
import { patternsFor as forPython } from '../../languages/python/patterns.js';

/** The source's own structure states the change; what is left to doubt is which module a name means. */
const CONFIDENCE = 0.9;

const SPELLERS: Record<LanguageName, (api: NamedApi, aliases: ModuleAliases) => Spelled> = {
  javascript: forJavaScript,
  python: forPython,
  java: forJava,
};

export function spell(api: NamedApi, aliases: ModuleAliases): Spelled | undefined {
  const language = languageOf(api.symbol);
  return language && SPELLERS[language](api, aliases);
}

/** One rule for each API, so that each is measured and passes or fails on its own. */
export function toRules(notices: readonly Notice[], aliases: ModuleAliases): Rule[] {
  const taken = new Set<string>();
  return notices.flatMap(({ source, ranges, quote, apis, removed }) =>
    apis.map((api): Rule => {
      const { symbol, overloads = [] } = api;
      const fate = removed ? 'removed' : 'deprecated';
      const { patterns = [], ...examples } = spell(api, aliases) ?? {};
      const id = uniqueId(symbol, fate, taken);
      return {
        id,
        name: `${titleOf(symbol)} is ${fate}`,
        description: symbol.language === 'java' ? javaDescriptionOf(symbol, overloads) : descriptionOf(symbol),
        severity: removed ? 'HIGH' : 'MEDIUM',
        category: removed ? 'API_REMOVAL' : 'DEPRECATION',
        confidence: CONFIDENCE,
        fix_strategy: `recipe:${id.toLowerCase().replaceAll('_', '-')}`,
        patterns,
        symbols: [symbol, ...overloads],
        examples,
        evidence_ref: formatEvidenceRef(source.label, ranges),
        evidence_hash: source.hash,
        evidence_quote: quote,
      };
    }),
  );
}

/** The last word keeps one id from being the start of another, which a host's flags cannot tell apart. */
function uniqueId(symbol: ApiSymbol, fate: string, taken: Set<string>): string {
  const words = [
    symbol.module === GLOBAL ? '' : symbol.module,
    symbol.name ?? (symbol.language === 'java' ? 'type' : 'module'),
    symbol.kind ?? '',
  ];
  const stem = words
    .join('_')
    .replace(/[^A-Za-z0-9]+/g, '_')
    .replace(/^_|_$/g, '')
    .slice(-90);
  const plain = `${stem}_${fate}`.toUpperCase();
  const id = taken.has(plain) ? `${stem}_${digest(symbol).slice(0, 6)}_${fate}`.toUpperCase() : plain;
  taken.add(id);
  return id;
}

function titleOf({ language, module, name, kind }: ApiSymbol): string {
  if (language === 'java') {
    if (name === '<init>') return `A constructor of ${module}`;
    return `${kind === 'override' ? 'Overriding ' : ''}${[module, name].filter(Boolean).join('.')}`;
  }
  if (name === undefined) return `The ${module} module`;
  const path = module === GLOBAL ? name : `${module}.${name}`;
  return kind === 'call' ? `The ${path}() constructor` : path;
}

function descriptionOf({ module, name, kind }: ApiSymbol): string {
  if (name === undefined) return `An import of the module "${module}", or of a module below it.`;
  const api = module === GLOBAL ? `the global ${name}` : `${name} of the module "${module}"`;
  return kind === 'call'
    ? `A call of ${api}, with or without new.`
    : `A reference to ${api}, whether it is called or not.`;
}

function javaDescriptionOf(symbol: ApiSymbol, overloads: readonly ApiSymbol[]): string {
  const { module, name, kind } = symbol;
  if (kind === undefined)
    return `A reference to ${name === undefined ? `the type ${module}` : `the field ${module}.${name}`}.`;
  const signatures = [symbol, ...overloads].map(
    ({ parameters = [] }) => `${name === '<init>' ? `new ${module}` : `${module}.${name}`}(${parameters.join(', ')})`,
  );
  return `${kind === 'override' ? 'A method declaration that overrides' : 'A call of'} ${signatures.join(' or ')}.`;
}
