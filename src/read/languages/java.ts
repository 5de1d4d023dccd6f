import type { ApiSymbol } from '../../core/rules/rule.js';
import { isJavaPackage } from '../../core/rules/rule.js';
import { escapeRegex } from '../../core/text.js';
import type { NamedApi } from '../reader.js';
import type { ApiPatterns, Dialect, Language } from './language.js';
import { type ApiWords, argumentsFor, patternMaker } from './language.js';

function javaWords({ symbol, others = [] }: NamedApi): ApiWords {
  const { module, name, kind } = symbol;
  const path = [module, name].filter(Boolean).join('.');
  return {
    id: [module, name ?? (namesPackage(module) ? 'package' : 'type'), kind ?? ''],
    title: name === '<init>' ? `A constructor of ${module}` : `${kind === 'override' ? 'Overriding ' : ''}${path}`,
    description: describe(symbol, others),
    key: `${module}.${name} ${kind}`,
  };
}

function describe(symbol: ApiSymbol, others: readonly ApiSymbol[]): string {
  const { module, name, kind } = symbol;
  if (name === undefined && namesPackage(module)) return `A reference to the package ${module}.`;
  if (kind === undefined)
    return `A reference to ${name === undefined ? `the type ${module}` : `the field ${module}.${name}`}.`;
  const callee = name === '<init>' ? `new ${module}` : `${module}.${name}`;
  const own = [symbol, ...others].filter((one) => one.kind === kind);
  const signatures = own.map(({ parameters = ['…'] }) => `${callee}(${parameters.join(', ')})`).join(' or ');
  const more = own.length <= others.length ? ', or a method that overrides it' : '';
  return `${kind === 'override' ? 'A method declaration that overrides' : 'A call of'} ${signatures}${more}.`;
}

function javaPatterns({ symbol, others = [] }: NamedApi): ApiPatterns {
  const { module, name, kind, arity } = symbol;
  const type = module.split('.').at(-1) ?? module;
  const qualified = `(?:${escapeRegex(module.slice(0, -type.length))})?${escapeRegex(type)}`;
  const call = argumentsFor([symbol, ...others].map((one) => one.arity));
  const passed = arity === 0 ? '()' : '(x)';
  const spelled = (pattern: string, reason: string, match: string, no_match: string): ApiPatterns => {
    return {
      patterns: [patternMaker(['.java'])(pattern, reason)],
      match: [match],
      no_match: [no_match, `// ${match}`],
    };
  };
  if (isJavaPackage(symbol)) {
    const source = String.raw`(?<![\w$.])${escapeRegex(module)}\.(?:[a-z_][\w$]*\.)*[A-Z*]`;
    return spelled(source, `uses the package ${module}`, `import ${module}.*;`, `import ${module}s.Other;`);
  }
  if (name === undefined) {
    const source = String.raw`(?<![\w$.])${qualified}\b`;
    return spelled(source, `uses ${module}`, `import ${module};`, `import like.${module};`);
  }
  if (name === '<init>') {
    const source = String.raw`\bnew\s+${qualified}(?:\s*<[^()]*>)?${call}|\b${escapeRegex(type)}::new\b`;
    return spelled(source, `calls a constructor of ${module}`, `new ${type}${passed}`, `new ${type}[1]`);
  }
  const [member, signature] = [escapeRegex(name), name + passed];
  if (kind === 'override') {
    const source = String.raw`(?:\bvoid|\b(?:public|protected)\s[\w\s.<>,?\[\]]*[\w>\]])\s+${member}${call}`;
    return spelled(source, `overrides ${module}.${name}`, `protected void ${signature} {`, `super.${signature};`);
  }
  if (kind === 'call') {
    const source = String.raw`\.\s*${member}${call}|::${member}\b`;
    return spelled(source, `calls ${module}.${name}`, `x.${signature}`, `void ${signature} {`);
  }
  // A constant with a long name is also used bare, through a static import or in a subclass.
  const owner = /^[A-Z\d]+_\w+$/.test(name)
    ? String.raw`(?:(?<![\w$.])|\b${escapeRegex(type)}\.)`
    : String.raw`\b${escapeRegex(type)}\.`;
  return spelled(String.raw`${owner}${member}\b`, `uses ${module}.${name}`, `${type}.${name}`, `${type}Like.${name}`);
}

const IMPORT = /^[ \t-]{0,40}import (?:static )?([a-z][\w.]{1,300})\.([A-Z]\w*);/gm;

const namesPackage = (module: string) => /^[a-z]\w*(?:\.[a-z]\w*)*$/.test(module);

const javaDialect: Dialect = {
  platform: /^(?:.* (?:in|to|of) )?(?:JDK|Java(?: SE)?) \d/,
  writesWholeNames: true,
  hasTypesAsModules: true,
  partsOf: (module) => module.split('.'),
  packageOf: (path) => /^[a-z]\w*\.[a-z]\w*(?=\..*\b[A-Z])/.exec(path.join('.'))?.[0] ?? '',
  isNameOf: () => false,
  usualPathOf: (path) => [...path],
  platformPathOf: (path) => (/^(?:javax?|jdk|sun)$/.test(path[0] ?? '') ? [...path] : undefined),
  standardPathOf: (path) => (/^javax?$/.test(path[0] ?? '') ? [...path] : undefined),
  importsIn: (text) =>
    [...text.matchAll(IMPORT)].map(([, from = '', local = '']) => ({ local, path: [...from.split('.'), local] })),
  importOfAny: (names) => ({
    pattern: String.raw`^\s*import\s+(?:static\s+)?(${names.map(escapeRegex).join('|')})\.`,
    target_extensions: ['.java'],
  }),
  toApi(path, { isModule, isConstructed, parameters, keyword }) {
    const whole = path.join('.');
    if (isModule) return namesPackage(whole) ? { symbol: { language: 'java', module: whole } } : undefined;
    const type = path.findLastIndex(
      (part, index) => /^[A-Z]/.test(part) && (/[a-z]/.test(part) || /^[a-z]/.test(path[index - 1] ?? '')),
    );
    const [name, further] = path.slice(type + 1);
    // With its parameters, a name is one overload of several.
    if (type < 2 || further || keyword || parameters || isConstructed) return undefined;
    const module = path.slice(0, type + 1).join('.');
    if (name === undefined) return parameters === undefined ? { symbol: { language: 'java', module } } : undefined;
    if (parameters === undefined && !/^[A-Z\d_]+$/.test(name)) return undefined;
    return { symbol: { language: 'java', module, name, ...(parameters !== undefined && { kind: 'call' }) } };
  },
};

export const java: Language = { dialect: javaDialect, patterns: javaPatterns, words: javaWords };
