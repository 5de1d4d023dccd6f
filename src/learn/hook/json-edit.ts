import { applyEdits, findNodeAtLocation, type JSONPath, modify, type Node, parseTree } from 'jsonc-parser';
import { keepingForm } from '../rule-files/edit-lines.js';

/**
 * Sets a value in a person's JSON file, or with undefined removes it. The library would format the lines around it anew,
 * and breaks an array that ends in `}]`, so it is left only the edits that have no neighbour.
 */
export function edited(text: string, path: JSONPath, value: unknown): string {
  return keepingForm(text, (plain) => {
    const indent = /^[ \t]+(?=")/m.exec(plain)?.[0] ?? '  ';
    const root = parseTree(plain);
    const nodeAt = (length: number) => root && findNodeAtLocation(root, path.slice(0, length));
    const splice = (from: number, to: number, words = '') => plain.slice(0, from) + words + plain.slice(to);
    const node = nodeAt(path.length);
    if (node && value !== undefined) return splice(node.offset, endOf(node), JSON.stringify(value));
    if (node) {
      const member = node.parent?.type === 'property' ? node.parent : node;
      const members = member.parent?.children ?? [];
      const [before, after] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
      if (before) return splice(endOf(before), endOf(member));
      if (after) return splice(member.offset, after.offset);
    } else if (value !== undefined) {
      const depth = path.findLastIndex((_, length) => nodeAt(length));
      const last = nodeAt(depth)?.children?.at(-1);
      const [key, ...below] = path.slice(depth);
      const whole = below.reduceRight((inner, name) => (typeof name === 'number' ? [inner] : { [name]: inner }), value);
      const words = (typeof key === 'string' ? `${JSON.stringify(key)}: ` : '') + JSON.stringify(whole, null, indent);
      if (last)
        return splice(endOf(last), endOf(last), `,\n${words}`.replaceAll('\n', `\n${indent.repeat(depth + 1)}`));
    }
    const formattingOptions = { insertSpaces: !indent.includes('\t'), tabSize: indent.length, eol: '\n' };
    return applyEdits(plain, modify(plain, path, value, { formattingOptions }));
  });
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
