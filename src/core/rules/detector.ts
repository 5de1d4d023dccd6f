/** The part of a pattern that decides what it hits. */
export interface DetectorPattern {
  pattern: string;
  target_extensions: string[];
  multiline: boolean;
  scope: 'code' | 'all';
}

export interface WrittenPattern {
  pattern: string;
  target_extensions: readonly string[];
  multiline?: boolean | undefined;
  scope?: 'code' | 'all' | undefined;
}

/** `java`, `*.java` and `.JAVA` all mean `.java`. */
export function normaliseExtensions(extensions: readonly string[]): string[] {
  return [
    ...new Set(
      extensions.map(
        (extension) =>
          `.${extension
            .trim()
            .toLowerCase()
            .replace(/^\*?\./, '')}`,
      ),
    ),
  ];
}

export function detectorOf(patterns: readonly WrittenPattern[]): DetectorPattern[] {
  return patterns.map(({ pattern, target_extensions, multiline = false, scope = 'code' }) => ({
    pattern,
    target_extensions: normaliseExtensions(target_extensions).sort(),
    multiline,
    scope,
  }));
}
