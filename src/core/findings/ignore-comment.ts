export const IGNORE_MARK = 'ruleseal-ignore';

/** `ruleseal-ignore RULE_A, RULE_B: the reason`. */
export interface IgnoreComment {
  ruleIds: string[];
  /** Empty if the comment gives none. It then ignores nothing. */
  reason: string;
}

/** `text` begins after the mark, and ends with the comment or its line. */
export function parseIgnoreComment(text: string): IgnoreComment {
  const [, ids = '', rest = ''] = /^[ \t]+([\w.-]+(?:[ \t]*,[ \t]*[\w.-]+)*)(?:[ \t]*:(.*))?/s.exec(text) ?? [];
  const [reason = ''] = rest.split(/\*\/|-->/, 1);
  return {
    ruleIds: ids.split(',').flatMap((id) => id.trim() || []),
    reason: /[\p{L}\p{N}]/u.test(reason) ? reason.trim() : '',
  };
}
