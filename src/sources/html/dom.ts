export function select(root: ParentNode, selector: string): Element[] {
  return Array.from(root.querySelectorAll(selector));
}

export function trimmedText(node: Node): string {
  return (node.textContent ?? '').trim();
}
