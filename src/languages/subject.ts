import type { Source } from '../core/evidence/source.js';

/** In order of preference, where a document shows as many signs of one as of another. */
const SIGNS = {
  javascript:
    /\b(?:JavaScript|TypeScript|Node\.js|npm)\b|\brequire\(['"]|^ *```(?:[cm]?[jt]sx?|javascript|typescript)\b/gm,
  python: /\b(?:Python|NumPy|pip)\b|^ *(?:```|\.\. code-block:: )(?:py|python)\b|^ *>>> |:(?:func|meth|mod|class):`/gm,
  other: /\b(?:Java|Kotlin|Ruby|PHP|Rust|Maven)\b|^ *(?:```|\.\. code-block:: )(?:java|go|ruby|php|rust|csharp)\b/gm,
};

/** The language that a guide is about. Both Node and Python have an `os` and an `http`. */
export function subjectOf({ lines, format }: Source): keyof typeof SIGNS | undefined {
  if (format === 'declarations') return undefined;
  const text = lines.join('\n');
  const signsOf = (language: keyof typeof SIGNS) => text.match(SIGNS[language])?.length ?? 0;
  return (['javascript', 'python', 'other'] as const).toSorted((a, b) => signsOf(b) - signsOf(a))[0];
}
