import { posix } from 'node:path';
import { escapeRegex } from '../../core/text.js';
import type { CodeFile } from '../code-files.js';
import type { Hazard, Renaming } from '../surroundings.js';
import { isField, kindOf, parseAs } from '../syntax.js';

export function findHazards(renaming: Renaming): Hazard[] {
  const reason = findInheritedNamesake(renaming) ?? findConstantAsText(renaming);
  return reason ? [{ reason }] : findBlindCalls(renaming);
}

/** The new name may have other overloads than the old one had, and only its declarations show which one a call reaches. */
function findBlindCalls({ old, next, uses }: Renaming): Hazard[] {
  return uses.flatMap(({ code: { path, text }, start, end, line, isOverloadKnown }) => {
    const hasArguments = /^\s*\(\s*[^\s)]/.test(text.slice(end, end + 200)) || text.endsWith('::', start);
    const isMethod = /^[a-z]/.test(old);
    const reason = `${path}:${line} passes arguments to ${old}, and nothing shows which overload of ${next} they would reach. Is the library on java_classpath?`;
    return isMethod && hasArguments && !isOverloadKnown ? { file: path, reason } : [];
  });
}

/** A member that a class inherits hides an import of the same name, and javac does not mind. */
function findInheritedNamesake({ old, next, owner, users, spelling }: Renaming): string | undefined {
  const imports = new RegExp(String.raw`\bimport\s[^;]*\.(?:${escapeRegex(old)}|${escapeRegex(owner ?? '')}\.\*)\s*;`);
  const heir = users.find(({ text }) => imports.test(text) && /\b(?:extends|implements)\b|\)\s*\{/.test(text));
  if (!heir || old === next) return undefined;
  const stemOf = ({ path }: CodeFile) => posix.parse(path).name;
  const isBase = (code: CodeFile) => {
    const name = escapeRegex(stemOf(code));
    const inherits = new RegExp(String.raw`\b(?:extends|implements)\b[^{;]*\b${name}\b|\bnew\s+${name}\b[^;{]*\)\s*\{`);
    return spelling(stemOf(code)).some(({ text }) => inherits.test(text));
  };
  const base = spelling(next).find((code) => stemOf(code) !== owner && declaresMember(code, next) && isBase(code));
  return base && `${base.path} declares ${next} too, which would hide the import in a class that inherits it`;
}

function declaresMember({ text }: CodeFile, name: string): boolean {
  const names = parseAs('java', text).findAll({ rule: { kind: 'identifier', regex: `^${escapeRegex(name)}$` } });
  return names.some((node) => {
    const parent = node.parent();
    const member = kindOf(parent) === 'variable_declarator' ? parent?.parent() : parent;
    return isField(parent, 'name', node) && /^(?:class|interface)_body$/.test(kindOf(member?.parent()));
  });
}

/** The name of an enum's constant is also its value as text, which may be stored or sent. */
function findConstantAsText({ old, next, owner, spelling }: Renaming): string | undefined {
  if (owner === undefined || old === next || old !== old.toUpperCase()) return undefined;
  const type = escapeRegex(owner);
  const converts = new RegExp(String.raw`\b${type}(?:\.|::)valueOf\b|\bvalueOf\(${type}\.class|\.name\(\)|::name\b`);
  const user = spelling(owner).find(({ text }) => converts.test(text));
  return user && `${user.path} may turn a constant of ${owner} into its name, or a name into one`;
}
