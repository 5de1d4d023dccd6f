import { builtinModules } from 'node:module';
import type { ApiSymbol } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
import { anyOf, escapeRegex } from '../../core/text.js';
import { JAVASCRIPT_EXTENSIONS, TYPESCRIPT_EXTENSIONS } from '../../languages/javascript/extensions.js';
import { isKnownGlobal } from '../../languages/javascript/known-globals.js';
import { GLOBAL, isNodeModule, packageOf, withoutScheme } from '../../languages/javascript/modules.js';
import type { NamedApi } from '../reader.js';
import type { ApiPatterns, Dialect, Import } from './language.js';
import { type Language, moduleWords, passing, patternMaker } from './language.js';

const COMMONJS_NAMES = ['module', 'require', 'exports'];
const SPECIFIER = String.raw`(?:node:|@[\w.-]{1,100}/)?\w[\w.-]{0,100}(?:/[\w.-]{1,100}){0,9}`;
const BY_IMPORT = String.raw`\bimport (?:type )?([\w$*{}\s,]{1,300}?) from ['"](${SPECIFIER})['"]`;
const BY_REQUIRE = String.raw`\b(?:const|let|var) ([\w{}$\s,]{1,300}?)= ?require\(['"](${SPECIFIER})['"]\)(?![.(])`;
const IMPORT = new RegExp(`${BY_IMPORT}|${BY_REQUIRE}`, 'g');
const MODULE = new RegExp(String.raw`^(?:require\(['"](${SPECIFIER})['"]\)|(${SPECIFIER}))$`);

/** Code calls `react-dom` ReactDOM, and `left-pad` leftPad. */
function spelledAsPackage(word: string): string {
  const parts = word.split(/(?<=[a-z])(?=[A-Z])|_/);
  return parts.map(escapeRegex).join('[-_]?');
}

const javascriptDialect: Dialect = {
  platform: /^(?:.* (?:in|to|of) )?Node(?:\.js\b| v?\d)/i,
  platformModules: builtinModules.filter((name) => /^[a-z][a-z\d_]*$/.test(name)),
  isPlatformModule: isNodeModule,
  partsOf: (module) => [module],
  packageOf: ([specifier = '']) => packageOf(specifier),
  isNameOf: (word, module) => word.replaceAll('_', '').toLowerCase() === module.replace(/[-_]/g, '').toLowerCase(),
  platformPathOf(path) {
    const [head = ''] = path;
    if (COMMONJS_NAMES.includes(head)) return [GLOBAL, ...path];
    if (isNodeModule(head)) return [...path];
    return isKnownGlobal(head) ? [GLOBAL, ...path] : undefined;
  },
  standardPathOf(path) {
    const [head = '', member] = path;
    const isModule = member !== undefined && isNodeModule(head) && head !== 'console' && head !== 'process';
    return isModule ? [...path] : isKnownGlobal(head) ? [GLOBAL, ...path] : undefined;
  },
  moduleOf(text) {
    const [, required, plain] = MODULE.exec(text) ?? [];
    const specifier = required ?? plain;
    const isSure = !!required || /^(?:node:|@)/.test(text);
    return specifier ? { module: withoutScheme(specifier), isSure } : undefined;
  },
  importsIn: (text) =>
    [...text.matchAll(IMPORT)].flatMap((found): Import[] => {
      const module = withoutScheme(found[2] ?? found[4] ?? '');
      const [whole = '', named = ''] = (found[1] ?? found[3] ?? '').split(/[{}]/);
      const local = whole.split(/[\s,*]/).findLast(Boolean);
      const names = named.split(',').flatMap((name) => /^[\w$]+$/.exec(name.trim()) ?? []);
      return [
        ...(local ? [{ local, path: [module] }] : []),
        ...names.map((name) => ({ local: name, path: [module, name] })),
      ];
    }),
  importOfAny: (names) => ({
    pattern: String.raw`(?:\brequire\s*\(|\bfrom)\s*['"](${names.map(spelledAsPackage).join('|')})['"]`,
    target_extensions: [...JAVASCRIPT_EXTENSIONS],
  }),
  toApi([module = '', ...members], { isModule, isOfInstance, isConstructed, parameters, keyword }) {
    if (members.length === 0) return isModule ? { symbol: { language: 'javascript', module } } : undefined;
    const isOfClass = /^[A-Z]/.test(members.at(-2) ?? '') && module !== GLOBAL && !/^[A-Z]/.test(members.at(-1) ?? '');
    if (isOfInstance && !isOfClass) return undefined;
    // A class whose constructor is deprecated keeps its static members, so only calls count.
    const onlyCalls = isConstructed || (parameters !== undefined && /^[A-Z][a-z]/.test(members.at(-1) ?? ''));
    const symbol = { language: 'javascript', module, name: members.join('.') };
    const member = isOfClass ? 'accessed' : undefined;
    return { symbol: { ...symbol, ...(keyword ? { keyword } : onlyCalls && { kind: 'call' }) }, member };
  },
  lookUp: async (symbols, workspace) =>
    (await import('../../languages/javascript/installed.js')).lookUpInstalled(symbols, workspace),
};

const START = String.raw`(?<![\w$])`;
const UNQUALIFIED = String.raw`(?<![\w$.])(?<!function )`;
const END = String.raw`(?![\w$])`;
const DOT = String.raw`\s*\??\.\s*`;

function javascriptPatterns(api: NamedApi, aliases: ModuleAliases): ApiPatterns {
  const { module, name } = api.symbol;
  const pattern = patternMaker(api.isType ? TYPESCRIPT_EXTENSIONS : JAVASCRIPT_EXTENSIONS);
  const dropIns = [...aliases].flatMap(([dropIn, original]) => (original === module ? dropIn : []));
  const scheme = isNodeModule(module) ? '(?:node:)?' : '';
  const modulesWith = (own: string | undefined) => [
    ...new Set([api.symbol, ...(api.others ?? [])].flatMap((symbol) => (symbol.name === own ? symbol.module : []))),
  ];
  const specifier = anyOf([...modulesWith(name).map((one) => scheme + escapeRegex(one)), ...dropIns.map(escapeRegex)]);
  if (name === undefined) {
    const opening = String.raw`(?:(?:require|import)\s*\(\s*|from\s*|import\s*)`;
    const below = api.symbol.exact ? String.raw`(?:/|/index)?(?:\.[cm]?js)?` : `(?:/[^'"]*)?`;
    const imports = `${START}${opening}['"]${specifier}${below}['"]`;
    const match = [`require('${module}')`, `import x from '${module}'`];
    return { patterns: [pattern(imports, `imports ${module}`)], match, no_match: [`require('./${module}')`] };
  }

  const members = name.replace(/^default\./, '').split('.');
  const isCall = api.symbol.kind === 'call' || api.symbol.parameters !== undefined;
  const last = members.at(-1) ?? name;
  const { keyword } = api.symbol;
  if (keyword !== undefined) {
    const given = pattern(START + escapeRegex(last) + passing(keyword, '[:,}]'), `passes ${keyword} to ${name}`, true);
    const tag = String.raw`<(?:[\w$]+\.)?${escapeRegex(last)}\s(?:[^<>]|=>){0,1000}?(?<![\w$.-])`;
    const asProp = pattern(tag + escapeRegex(keyword) + END, `sets ${keyword} of ${name}`, true);
    const patterns = /^[A-Z]/.test(last) ? [given, asProp] : [given];
    return { patterns, match: [`x.${last}(a, { ${keyword}: 1 })`], no_match: [`x.${last}(a)`] };
  }
  if (api.member) {
    const accessed = pattern(String.raw`\.\s*${escapeRegex(last)}${isCall ? String.raw`\s*\(` : END}`, `uses ${name}`);
    const given = pattern(String.raw`(?<![\w$.-])${escapeRegex(last)}(?:=[{"']|\s*:(?!:))`, `sets ${name}`);
    const patterns = api.member === 'accessed' ? [accessed] : [accessed, given];
    return { patterns, match: [`x.${last}(y)`], no_match: [`x.${last}Like(y)`] };
  }
  const wholes = modulesWith('default');
  const byDefault = pattern(
    String.raw`${START}import\s+[\w$]+\s*(?:,[^;'"]{0,500})?from\s*['"]${anyOf(wholes.map(escapeRegex))}['"]`,
    `imports the default export of ${wholes[0]}`,
  );
  if (name === 'default')
    return { patterns: [byDefault], match: [`import x from '${module}'`], no_match: [`import { x } from '${module}'`] };
  const tail = members.map(escapeRegex).join(DOT) + (isCall ? String.raw`\s*\(` : END);
  if (module === GLOBAL) {
    const source = String.raw`(?:${UNQUALIFIED}|${START}(?:globalThis|global|window)\.)${tail}`;
    const no_match = [`${name}Like.${name}()`, `${name}Like()`];
    return { patterns: [pattern(source, `uses ${name}`)], match: [`${name}(x)`], no_match };
  }

  const locals = localNamesOf(api, dropIns);
  const local = anyOf(locals.map(escapeRegex));
  const required = String.raw`require\s*\(\s*['"]${specifier}['"]\s*\)`;
  const patterns = [pattern(`${START}(?:_?${local}_?|${required})${DOT}${tail}`, `uses ${module}.${name}`)];
  const written = members.join('.');
  const match = [`${locals[0]}.${written}(x)`, `require('${module}').${written}(x)`];
  if (members.length > 1 || isCall) {
    // The import alone is no hit here, since it may serve another member or overload, which is not deprecated.
    patterns.push(pattern(UNQUALIFIED + tail, `uses ${name}, imported by name`));
    match.push(`${written}(x)`);
  } else {
    const from = String.raw`(?:from\s*['"]${specifier}['"]|=\s*(?:${required}|${local}${END})(?!\s*[.(\[]))`;
    const item = String.raw`(?<![\w$.])(?<!as )(?<!: )${escapeRegex(written)}${END}`;
    const source = String.raw`${item}(?=[^{}()]{0,2000}\}\s*${from})`;
    patterns.push(pattern(source, `imports ${name} from ${module}`, true), ...(wholes.length > 0 ? [byDefault] : []));
    match.push(`import { ${written} } from '${module}'`, `const { ${written} } = require('${module}')`);
  }
  return { patterns, match, no_match: [`${locals[0]}.${name}Like(x)`, `// ${locals[0]}.${name}(x)`] };
}

/** What code tends to call a module: `child_process` is also childProcess and ChildProcess. */
function localNamesOf({ symbol, localName }: NamedApi, dropIns: readonly string[]): string[] {
  const spellings = [symbol.module, ...dropIns].flatMap((specifier) => {
    const words: string[] = specifier.replace(/^@[^/]*\//, '').match(/[A-Za-z0-9]+/g) ?? [];
    const pascal = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join('');
    const camel = pascal.charAt(0).toLowerCase() + pascal.slice(1);
    const names = [specifier.includes('_') ? words.join('_') : camel, camel];
    // `Buffer` is a class of the module `buffer`, not a name for it.
    if (!isKnownGlobal(pascal)) names.push(pascal);
    return specifier.includes('/') && !specifier.startsWith('@') ? [...names, words.at(-1) ?? camel] : names;
  });
  return [...new Set([...(localName ? [localName] : []), ...spellings])];
}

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
