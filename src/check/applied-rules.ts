import { objectOf } from '../core/json.js';
import { arePatternsTrusted } from '../core/precision/vouching.js';
import { fail } from '../core/problems.js';
import { listSome } from '../core/text.js';
import type { Api } from '../languages/resolver.js';
import { isResolvable } from '../languages/table.js';
import type { ApplicableRule } from '../run/stored-seal.js';
import { type AppliedManifest, toCheckedRule } from './applied-manifest.js';
import type { CheckedRule } from './finding.js';
import type { ManifestSet } from './manifest-set.js';
import type { CheckOptions } from './options.js';

/** A rule as `check` applies it. */
export interface AppliedRule {
  rule: ApplicableRule;
  manifest: AppliedManifest;
  /** How far its patterns are trusted where no resolver can tell. */
  patterns: 'trusted' | 'unmeasured' | 'withheld';
  /** It cites the difference of two versions. */
  isFromVersions: boolean;
  /** Empty if no resolver is asked about it. */
  symbols: Api;
  checked: CheckedRule;
}

/** A withheld rule that no resolver covers has nothing left to apply. */
export function rulesToApply(
  { manifests, namesOf }: ManifestSet,
  { rule: chosen, patternsOnly }: Pick<CheckOptions, 'rule' | 'patternsOnly'>,
) {
  const wanted = [chosen ?? []].flat();
  const all = manifests.flatMap((manifest) =>
    [...manifest.rules, ...manifest.withheld].map((rule) => ({ rule, manifest })),
  );
  const unknown = wanted.filter((name) => !all.some(({ rule }) => namesOf(rule.id).includes(name)));
  const lacks = manifests.length > 1 ? 'no manifest has. Their' : 'the manifest does not have. Its';
  if (unknown.length > 0)
    fail(
      'USAGE',
      `--rule names ${listSome(unknown)}, which ${lacks} rules are ${listSome(all.map(({ rule }) => rule.id))}.`,
    );
  const rules = all
    .filter(({ rule }) => wanted.length === 0 || namesOf(rule.id).some((name) => wanted.includes(name)))
    .map(({ rule, manifest }): AppliedRule => {
      const checked = toCheckedRule(rule, manifest);
      const isFromVersions = citesVersions(rule, manifest);
      const verdictsByJudge = objectOf(rule.pattern_precision?.judged_by);
      const measured = arePatternsTrusted(checked.status, verdictsByJudge, isFromVersions) ? 'trusted' : 'unmeasured';
      return {
        rule,
        manifest,
        isFromVersions,
        checked: manifests.length > 1 ? { ...checked, manifest: manifest.shownAs } : checked,
        patterns: manifest.withheld.includes(rule) ? 'withheld' : measured,
        symbols: !patternsOnly && isResolvable(rule.symbols) ? (rule.symbols ?? []) : [],
      };
    });
  const withheld = rules
    .filter(({ patterns }) => patterns === 'withheld')
    .map(({ rule, symbols }) => ({ id: rule.id, applied_by_symbols: rule.every_use === true && symbols.length > 0 }));
  return {
    rules: rules.filter(({ patterns, symbols }) => patterns !== 'withheld' || symbols.length > 0),
    withheld,
    chosen: rules,
  };
}

function citesVersions({ evidence_text }: ApplicableRule, { seal }: AppliedManifest): boolean {
  const cites = (label: string) => [evidence_text].flat().some((one) => objectOf(one).source_label === label);
  return seal?.statement.predicate.sources.some(({ label, versions }) => versions && cites(label)) ?? false;
}
