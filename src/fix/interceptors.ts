import { escapeRegex, hasWord } from '../core/text.js';
import type { CodeFile } from '../languages/code-files.js';
import type { Hazard, Renaming, Surroundings } from '../languages/surroundings.js';
import { partsOf } from '../languages/syntax.js';

const DECLARED = /\b(?:class|def|function|const|let|var) +([\w$]+)|\bexports\.([\w$]+)/;

/** Code that lists the members of a class, or computes the name of one, would find an override under another name. */
export function findReflection({ old, uses, spelling }: Renaming): Hazard[] {
  const asksFor = (holder: string) =>
    new RegExp(
      String.raw`\b(?:dir|vars|getmembers|getOwnPropertyNames)\(${holder}\b|\bgetattr\(${holder}(?:\(\))?, (?!['"]\w+['"] *[,)])|\b${holder}(?:\[[^'"\]\d]|\.__dict__|\.class\.get\w*Method)`,
    );
  return uses.flatMap(({ role, owner, code }) => {
    if (role !== 'definition' || owner === undefined) return [];
    const named = asksFor(escapeRegex(owner));
    const file = asksFor('(?:self|cls|this)').test(code.text)
      ? code
      : spelling(owner).find(({ text }) => named.test(text));
    return file ? { reason: `${file.path} may look up ${owner}.${old} by a name that it does not spell` } : [];
  });
}

/**
 * A proxy is handed the name of each member, and may do anything with it. It counts if it is made, or what makes it is
 * named, in a file that uses the old name or names its class.
 */
export function findInterceptors(renaming: Renaming, { interceptor, isDuckTyped, parse }: Surroundings): Hazard[] {
  const { old, next, owner, modules, users, uses, spelling } = renaming;
  const isOwnOrModule = (receiver = '') =>
    /^(?:self|this|cls|super)$/.test(receiver) || (owner === undefined && !interceptor.wrapsModules);
  const exposed = uses.filter(({ role, owner: receiver }) => /^(?:call|read)$/.test(role) && !isOwnOrModule(receiver));
  if (old === next || exposed.length === 0) return [];
  const near = [...users, ...(owner === undefined ? [] : spelling(owner))];
  // Where types are declared, a proxy can only stand for an interface, and an interface is never constructed.
  const constructs = new RegExp(String.raw`\bnew ${escapeRegex(owner ?? '')}(?:<[^(]*)?\([^()]*\)\s*[;.,)]`);
  if (!isDuckTyped && near.some(({ text }) => constructs.test(text))) return [];
  const isNamedNear = (code: CodeFile) =>
    partsOf(parse(code)).some((statement) => {
      const [, declared, exported = declared] =
        (interceptor.form.test(statement.text()) && DECLARED.exec(statement.text())) || [];
      return exported !== undefined && near.some(({ text }) => hasWord(text, exported));
    });
  const found = interceptor.words
    .flatMap(spelling)
    .find(
      (code) => interceptor.form.test(code.text) && (near.some(({ path }) => path === code.path) || isNamedNear(code)),
    );
  if (!found) return [];
  const reason = `${found.path} has a proxy, which may stand for ${owner ?? modules[0]} and act on the name ${old}`;
  return [...new Set(exposed.map(({ code }) => code.path))].map((file) => ({ file, reason }));
}
