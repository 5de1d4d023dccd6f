import { posix } from 'node:path';
import { remember } from '../../core/maps.js';
import { type ApiSymbol, isJavaPackage } from '../../core/rules/rule.js';
import type { Span } from '../../core/text.js';
import type { CodeFile, CodeFiles } from '../code-files.js';
import { inertTextOf } from '../inert-text.js';
import { confirmed, type Resolution, refuted } from '../resolution.js';
import type { Sighting } from '../resolver.js';

/** A dotted name of a package, with the statement that it opens and the subpackages after it. */
interface PackageName extends Span {
  module: string;
  /** Such as `.keys` in `a.b.keys.Key`. */
  rest: string;
  keyword: string | undefined;
}

const PART = String.raw`[a-z_][\w$]*`;
/** A dot at the end of a line more likely ends a comment. */
const DOT = String.raw`\s*\.[ \t]*`;
const BEFORE = new RegExp(
  String.raw`(?<=(?:\b(import|package)\s+(?:static\s+)?)?(?<![\w$]|\.[ \t]*)((?:${PART}${DOT})*))`,
  'y',
);
const AFTER = new RegExp(String.raw`(${PART})((?:${DOT}${PART})*)(?:${DOT}([A-Z][\w$]*|\*))?`, 'y');

/** These lie below packages that have left the JDK or were never in it, and stay where they are. */
const OF_THE_JDK = `accessibility annotation.processing crypto imageio lang.model management naming net print rmi.ssl
  script security.cert security.sasl smartcardio sound sql swing tools transaction.xa
  security.auth.callback security.auth.kerberos security.auth.login security.auth.spi security.auth.x500
  xml.catalog xml.crypto xml.datatype xml.namespace xml.parsers xml.stream xml.transform xml.validation xml.xpath`
  .split(/\s+/)
  .map((name) => `javax.${name}`);

/** The package whose last name stands at that offset. Outside an import, only a type after it shows that it is one. */
export function findPackageEndingAt(text: string, offset: number): PackageName | undefined {
  BEFORE.lastIndex = AFTER.lastIndex = offset;
  const [before, after] = [BEFORE.exec(text), AFTER.exec(text)];
  if (!before || !after) return undefined;
  const [[, keyword, head = ''], [, name = '', rest = '', type]] = [before, after];
  // `store.SIZE` is more likely a variable's field than a type in a package of one name.
  const isType = type !== undefined && (keyword !== undefined || head + rest !== '' || /[a-z]/.test(type));
  if (!isType && keyword !== 'package') return undefined;
  const [module = '', below = ''] = [head + name, rest].map((dotted) => dotted.replace(/\s/g, ''));
  return { start: offset - head.length, end: offset + name.length, module, rest: below, keyword };
}

/** Finds the uses of whole packages. Code spells a package in full wherever it uses one, so this needs no jar. */
export class PackageUses {
  readonly #files: CodeFiles;
  readonly #newHomes: readonly string[];
  readonly #declared = new Map<string, boolean>();
  #folders: string[] | undefined;

  constructor(files: CodeFiles, newHomes: readonly string[]) {
    this.#newHomes = newHomes;
    this.#files = files;
  }

  /** `name` is the last name of these packages. */
  find(code: CodeFile, name: string, symbols: readonly ApiSymbol[], by: string): Sighting[] {
    const modules = symbols.filter(isJavaPackage).map(({ module }) => module);
    if (modules.length === 0) return [];
    const isInert = inertTextOf(code.text, '.java');
    return code.placesOf([name]).flatMap(({ start: index, end }): Sighting | [] => {
      if (isInert(index, end)) return [];
      const found = findPackageEndingAt(code.text, index);
      const position = code.positionOf(index);
      const resolution = this.#judge(found, modules, `\`${name}\` on line ${position.line}`);
      return {
        ...{ ...position, length: name.length, resolution, by },
        first: code.positionOf(found?.start ?? index).line,
        last: position.line,
        role: found?.keyword === 'import' ? 'load' : 'use',
        isTheApi: resolution.verdict === 'TRUE_POSITIVE',
      };
    });
  }

  #judge(found: PackageName | undefined, modules: readonly string[], subject: string): Resolution {
    if (!found || !modules.includes(found.module))
      return refuted(`${subject} is not the package ${modules.join(' or ')}.`);
    const { module, rest, keyword } = found;
    const whole = module + rest;
    if (keyword === 'package')
      return refuted(`${subject} is being declared, not used.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
    const leadsTo = (one: string) => one.startsWith(`${module}.`) && `${whole}.`.startsWith(`${one}.`);
    if (OF_THE_JDK.some(leadsTo)) return refuted(`${subject} leads to ${whole}, which is a package of the JDK.`);
    if (this.#newHomes.some(leadsTo)) return refuted(`${subject} leads to ${whole}, to which a package has moved.`);
    // If the workspace has the package itself, it holds the library's sources, and those below it are the library's too.
    if (this.#declares(whole) && !this.#declares(module))
      return refuted(`${subject} leads to ${whole}, which is the code's own package.`);
    return confirmed(`${subject} names the package ${module}.`);
  }

  #declares(module: string): boolean {
    this.#folders ??= [...new Set(this.#files.paths.map((path) => `/${posix.dirname(path)}`))];
    const below = `/${module.replaceAll('.', '/')}`;
    return remember(this.#declared, module, () => this.#folders?.some((folder) => folder.endsWith(below)) ?? false);
  }
}
