import type { Rule } from '../rules/rule.js';

/** What a source may say of an API, and what that makes of its rule, whoever read it. */
export const FATES = {
  removed: { severity: 'HIGH', category: 'API_REMOVAL' },
  /** For a source that gives a new name, and does not say whether the old one still works. */
  renamed: { severity: 'HIGH', category: 'NAMESPACE' },
  deprecated: { severity: 'MEDIUM', category: 'DEPRECATION' },
} as const satisfies Record<string, Pick<Rule, 'severity' | 'category'>>;

export type Fate = keyof typeof FATES;

export function findFate(category: Rule['category']): Fate | undefined {
  return (Object.keys(FATES) as Fate[]).find((fate) => FATES[fate].category === category);
}
