/** Claude Code takes block comments out of an instruction file, so these cost no context. */
export const MARKER = /^\s*<!-- (\/?)ruleseal:(lsn_[0-9a-f]{12}) -->\s*$/;

export function markersOf(lessonId: string): [opening: string, closing: string] {
  return [`<!-- ruleseal:${lessonId} -->`, `<!-- /ruleseal:${lessonId} -->`];
}
