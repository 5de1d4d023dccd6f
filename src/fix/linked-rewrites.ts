import { groupBy, remember } from '../core/maps.js';
import { hasWord } from '../core/text.js';
import { type Edit, holds, isKept, type Proposal } from '../detect/edits.js';
import { fieldOf, isField, kindOf, type Node, nearest, spanOf, spelled } from '../languages/syntax.js';

/** A rewrite that takes a variable away, with the rewrites of that variable's uses. None works without the others. */
export interface Link {
  variable: string;
  proposals: Set<Proposal>;
  /** A use that none of them takes away. It could come to mean a global of that name, and no compiler would mind. */
  stray: Node | undefined;
}

const DECLARATION = /^(?:variable_declarator|assignment)$/;
const FUNCTION = /^(?:\w*function\w*|method_de\w+|constructor_declaration|lambda\w*|program|module)$/;
const BLOCK = /^(?:statement_block|block|class_body|program)$/;

/** `names` are the grammar's kinds of a name. Links that share a proposal are joined. */
export function findLinks(root: Node, names: readonly string[], proposals: readonly Proposal[]): Link[] {
  const kinds = names.filter((kind) => kind !== 'property_identifier');
  const remove = (edit: Edit, node: Node) =>
    holds(edit, spanOf(node)) &&
    !edit.pieces.some((one) =>
      typeof one === 'string' ? hasVariable(one, node.text()) : isKept(one) && holds(one, spanOf(node)),
    );
  const findRemovers = (node: Node) => proposals.filter(({ edits }) => edits.some((edit) => remove(edit, node)));
  const kind = kindOf(root) === 'module' ? 'assignment' : 'variable_declarator';
  const declared = root.findAll({ rule: { kind } }).flatMap((one) => listDeclared(one, kinds));
  const byName = groupBy(declared, (name) => name.text());
  const links = new Map<Proposal, Link>();
  const uses = new Map<string, Node[]>();
  for (const name of declared) {
    const [variable, own] = [name.text(), findRemovers(name)];
    if (own.length === 0) continue;
    const scopes = new Set(byName.get(variable)?.map((one) => findScope(one)?.id()));
    const isMeant = (use: Node) =>
      !['attribute', 'field'].some((field) => isField(use.parent(), field, use)) &&
      use
        .ancestors()
        .find((outer) => scopes.has(outer.id()))
        ?.id() === findScope(name)?.id();
    const link: Link = { variable, proposals: new Set(own), stray: undefined };
    for (const use of remember(uses, variable, () => spelled(root, variable, kinds)).filter(isMeant)) {
      const removers = findRemovers(use);
      if (removers.length === 0) link.stray ??= use;
      for (const one of removers) link.proposals.add(one);
    }
    for (const earlier of new Set([...link.proposals].flatMap((one) => links.get(one) ?? []))) {
      for (const one of earlier.proposals) link.proposals.add(one);
      if (earlier.stray) Object.assign(link, { variable: earlier.variable, stray: earlier.stray });
    }
    for (const one of link.proposals) links.set(one, link);
  }
  return [...new Set(links.values())];
}

function hasVariable(text: string, name: string): boolean {
  return hasWord(text.replaceAll(`.${name}`, ''), name);
}

function listDeclared(declaration: Node, kinds: readonly string[]): Node[] {
  const target = fieldOf(declaration, 'name') ?? fieldOf(declaration, 'left');
  if (!target || /^(?:attribute|subscript)$/.test(kindOf(target))) return [];
  return target.findAll({ rule: { any: kinds.map((kind) => ({ kind })) } });
}

/** A Python variable belongs to its function, and one of the other languages to its block. */
function findScope(name: Node): Node | undefined {
  return nearest(name, kindOf(nearest(name, DECLARATION)) === 'assignment' ? FUNCTION : BLOCK);
}
