export function select(root: ParentNode, selector: string): Element[] {
  return Array.from(root.querySelectorAll(selector));
}

export function textOf(node: Node): string {
  return (node.textContent ?? '').trim();
}
