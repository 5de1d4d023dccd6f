import { escapeRegex } from '../core/text.js';
import type { CodeFile } from './code-files.js';
import type { Mention, Surroundings } from './surroundings.js';
import { fieldOf, isField, kindOf, type Node, nearest, partsOf, spanOf } from './syntax.js';

/** As in `owner.name`, `owner['name']`, `require('owner').name` and `patch(owner, 'name')`. */
const OWNER = /([\w$]+)['")\]]*\s*(?:\??\.\s*|\[['"]|,\s*['"]?)$/;
const AS_DOUBLE = /^\.(?:return_value|side_effect|assert_\w+|called|call_(?:count|args)\w*|mock(?:[A-Z]\w*)?)\b/;

export function findMentions(code: CodeFile, root: Node, words: readonly string[], language: Surroundings): Mention[] {
  const { names, stringContents } = language.kinds;
  const anyWord = `(?:${words.map(escapeRegex).join('|')})`;
  const find = (kinds: string[], regex: string) =>
    root.findAll({ rule: { any: kinds.map((kind) => ({ kind })), regex } });
  const ownerBefore = (start: number) => OWNER.exec(code.text.slice(Math.max(0, start - 100), start))?.[1];
  const written = find(names, `^${anyWord}$`).map((node): Mention => {
    const span = spanOf(node);
    const role = findRole(node, code.text.slice(span.end, span.end + 40), language);
    const type = role === 'definition' ? nearest(node, /^(?:\w*class|interface|enum)(?:_de\w+)?$|creation/) : undefined;
    const owner = type ? fieldOf(type, 'name')?.text() : ownerBefore(span.start);
    const isMerged = role === 'key' && isInMergedObject(node, code);
    return { ...span, word: node.text(), role, owner, isMerged, isBesideRest: isBesideRest(node) };
  });
  const quoted = find(stringContents, `^(?:[\\w$%{}]*\\.)*${anyWord}(?:\\.[\\w$]+)*$`).flatMap((node) =>
    [...node.text().matchAll(/[^.]+/g)].flatMap(({ 0: word, index }): Mention | [] => {
      const start = spanOf(node).start + index;
      if (!words.includes(word)) return [];
      const [end, string] = [start + word.length, node.parent() ?? node];
      const role =
        word === node.text() ? findStringRole(string, code.text.slice(end + 2, end + 42), language) : 'string';
      return {
        start,
        end,
        word,
        role,
        owner: ownerBefore(start),
        isMerged: role === 'key' && isInMergedObject(node, code),
      };
    }),
  );
  return [...written, ...quoted];
}

function isBesideRest(name: Node): boolean {
  const item = kindOf(name.parent()) === 'object_pattern' ? name : name.parent();
  const pattern = item?.parent();
  return kindOf(pattern) === 'object_pattern' && kindOf(partsOf(pattern).at(-1)) === 'rest_pattern';
}

function isInMergedObject(key: Node, { text }: CodeFile): boolean {
  const name = fieldOf(nearest(key, /^(?:variable_declarator|arguments|statement_block)$/), 'name')?.text();
  const beside = partsOf(nearest(key, /^(?:object|jsx_(?:opening|self_closing)_element)$/));
  return (name !== undefined && text.includes(`...${name}`)) || beside.some((part) => /^\{?\.\.\./.test(part.text()));
}

/** A string is a name like any other in `owner['name']`, as a key, and where `getattr` takes it. */
function findStringRole(string: Node, after: string, language: Surroundings): Mention['role'] {
  const parent = string.parent();
  if (language.kinds.access.test(kindOf(parent))) return findRole(string, after, language);
  if (kindOf(parent) === 'pair' && isField(parent, 'key', string)) return 'key';
  return /^(?:get|has)attr$/.test(fieldOf(parent?.parent(), 'function')?.text() ?? '') ? 'read' : 'string';
}

function findRole(name: Node, after: string, language: Surroundings): Mention['role'] {
  const { access, imports } = language.kinds;
  const parent = name.parent();
  const isIndex = kindOf(parent) === 'subscript_expression' && kindOf(name) !== 'string';
  if (!parent || !access.test(kindOf(parent)) || isIndex || partsOf(parent)[0]?.id() === name.id()) {
    if (kindOf(parent).endsWith('pattern') && kindOf(name).includes('property')) return 'read';
    // Java reaches a field without `this`.
    if (!language.isDuckTyped && isWritten(name, language)) return 'write';
    return language.findMemberRole(name) ?? (nearest(name, imports) ? 'import' : 'variable');
  }
  if (AS_DOUBLE.test(after) || /^(?:mock\.)?call\./.test(parent.text())) return 'mock';
  if (isWritten(parent, language)) return 'write';
  return /^\s*\(/.test(after) ? 'call' : 'read';
}

function isWritten(target: Node, language: Surroundings): boolean {
  const holder = target.parent();
  if (holder && language.kinds.patterns.test(kindOf(holder))) return isWritten(holder, language);
  if (/assignment|^for_/.test(kindOf(holder))) return isField(holder, 'left', target);
  return /^(?:delete_statement|update_expression)$/.test(kindOf(holder)) || kindOf(holder?.child(0)) === 'delete';
}
