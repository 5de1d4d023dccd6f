import { escapeRegex } from '../../core/text.js';
import type { ApiPatterns, NamedApi } from '../language.js';

export function pythonPatterns({ symbol: { module, name }, localName }: NamedApi): ApiPatterns {
  const pattern = (source: string, reason: string, multiline = false) => ({
    type: 'regex' as const,
    pattern: source,
    target_extensions: ['.py', '.pyi'],
    reason,
    ...(multiline && { multiline }),
  });
  const path = [...module.split('.'), ...(name?.split('.') ?? [])];
  const [last = '', owner = ''] = path.toReversed();
  const parent = path.slice(0, -1).join('.');
  const fromParent = pattern(
    String.raw`\bfrom[ \t]+${escapeRegex(parent)}[ \t]+import\b(?:[ \t]*\([^)]{0,5000}?|(?:[^\n;#(\\]|\\\n){0,2000}?)(?<![\w.])(?<!as )${escapeRegex(last)}\b`,
    `imports ${last} from ${parent}`,
    true,
  );
  const byName = [`from ${parent} import ${last}`, `from ${parent} import (\n    other,\n    ${last},\n)`];
  if (name === undefined) {
    const source = String.raw`(?:^|[;:])\s*(?:import\s+(?:[\w.]+(?:\s+as\s+\w+)?\s*,\s*)*|from\s+)${escapeRegex(module)}\b`;
    const patterns = [pattern(source, `imports ${module}`), ...(parent ? [fromParent] : [])];
    return {
      patterns,
      match: [`import ${module}`, `from ${module} import x`, ...(parent ? byName : [])],
      no_match: [`from .${module} import x`, `import ${module}_like`],
    };
  }
  const owners = [...new Set([localName ?? owner, owner])].map(escapeRegex).join('|');
  const isImportable = parent === module;
  return {
    patterns: [
      pattern(String.raw`\b_?(?:${owners})\.${escapeRegex(last)}\b`, `uses ${path.join('.')}`),
      ...(isImportable ? [fromParent] : []),
    ],
    match: [`${localName ?? owner}.${last}`, ...(isImportable ? byName : [])],
    no_match: [`other.${last}`, `# ${owner}.${last}`],
  };
}
