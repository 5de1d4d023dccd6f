import { citationSchema } from '../core/evidence/citation.js';
import { once, remember } from '../core/maps.js';
import type { Warning } from '../core/problems.js';
import { withRelations } from '../core/rules/relation.js';
import type { ApiSymbol, Replacement } from '../core/rules/rule.js';
import { listSome } from '../core/text.js';
import { listRewrites } from '../detect/rewrites.js';
import { type Fixes, type FixRequest, fullName, prepareFixes, type RewriteRequest } from '../fix/index.js';
import { listNewHomes } from '../languages/resolver.js';
import { languageOf, languageOfFile } from '../languages/table.js';
import type { ApplicableRule } from '../run/stored-seal.js';
import type { CommonOptions } from '../store/environment.js';
import { adviceFor } from './advice.js';
import type { AppliedRule } from './applied-rules.js';
import { applyManifests } from './apply.js';
import type { SpannedFinding } from './finding.js';
import type { CheckOptions } from './options.js';
import { workspaceOf } from './resolve-rules.js';
import type { CheckOutcome, CheckStart, Listener } from './result.js';

/** A manifest of an earlier release has no relation, and gets it from its sealed words as the writer would decide it. */
function completeRelations(replacement: Replacement, rule: ApplicableRule | undefined): Replacement {
  const all = [replacement, ...(replacement.overloads ?? [])];
  if (all.every(({ symbol, relation }) => !symbol || relation)) return replacement;
  return withRelations(
    replacement,
    rule?.symbols ?? [],
    citationSchema.array().safeParse(rule?.evidence_text).data ?? [],
  );
}

/** Gives the fixes that a finding asks for. */
export function requestFixes(
  { manifests, groups, ruleOf }: CheckStart,
  options: CommonOptions,
): (finding: SpannedFinding) => (FixRequest | RewriteRequest)[] {
  const rules = new Map(manifests.flatMap((one) => [...one.rules, ...one.withheld]).map((rule) => [rule.id, rule]));
  const workspaces = new Map(
    groups.flatMap(({ tree, rules: applied }) => {
      const resolved = applied.filter(({ symbols }) => symbols.length > 0);
      const first = resolved[0] ?? applied[0];
      const workspace =
        first &&
        once(() => ({
          ...workspaceOf(first.manifest, tree, options),
          newHomes: listNewHomes(resolved.map(({ rule }) => rule)),
        }));
      return applied.map(({ rule }) => [rule.id, workspace] as const);
    }),
  );
  const isWhole = ({ parameters, keyword, arity }: ApiSymbol) => (parameters ?? keyword ?? arity) === undefined;
  // A replacement that is itself retired would only be the next finding.
  const retired = new Set([...rules.values()].flatMap(({ symbols = [] }) => symbols.filter(isWhole).map(fullName)));
  const replacements = new Map<string, Replacement>();
  const requestRenames = (finding: SpannedFinding): FixRequest[] => {
    const { replacement } = ruleOf(finding.rule_id);
    const from = rules.get(finding.rule_id)?.symbols ?? [];
    const workspace = replacement && finding.uses.length > 0 ? workspaces.get(finding.rule_id)?.() : undefined;
    // A rule about one argument is not mended by another name for the function.
    if (!replacement || !workspace || from.some(({ keyword }) => keyword !== undefined)) return [];
    const decided = remember(replacements, finding.rule_id, () =>
      completeRelations(replacement, rules.get(finding.rule_id)),
    );
    return finding.uses.flatMap((use): FixRequest | [] => {
      const advice = adviceFor(decided, use.overload);
      const { symbol: to } = advice;
      if (!to || use.role === 'copy' || languageOf(to) !== languageOfFile(use.file)) return [];
      if (retired.has(fullName(to)) || from.some((symbol) => fullName(symbol) === fullName(to))) return [];
      return {
        offset: use.span.start,
        from,
        to,
        finding,
        use,
        workspace,
        isSameThing: advice.relation === 'same',
      };
    });
  };
  // A rule that has both says more by its rewrite. Without `unsafeFixes` that has no proposals, and a rename may be safe.
  return (finding) => {
    const { rule_id, file, line, rewrite } = finding;
    const renames = rewrite?.proposals.length ? [] : requestRenames(finding);
    const workspace = rewrite && renames.length === 0 ? workspaces.get(rule_id)?.() : undefined;
    if (!rewrite || !workspace) return renames;
    return [{ ...rewrite, finding, file, line, symbols: rules.get(rule_id)?.symbols ?? [], workspace }];
  };
}

/** Names the rewrites that made an edit, though no judge has vouched for them. */
export function warnOfUnmeasured({ manifests }: CheckStart, { files }: Fixes): Warning[] {
  const applied = new Set(
    files.flatMap(({ fixed }) => fixed.flatMap(({ finding, request }) => (request ? [] : finding.rule_id))),
  );
  const ids = manifests
    .flatMap(({ rules, withheld }) => [...rules, ...withheld])
    .filter(
      ({ id, rewrite_precision }) =>
        applied.has(id) && (rewrite_precision?.status ?? 'NOT_MEASURED') === 'NOT_MEASURED',
    )
    .map(({ id }) => id);
  const message = `the rewrites of ${listSome(ids)} are unmeasured: nobody has judged their sampled edits. Read the changes before you commit them.`;
  return ids.length > 0 ? [{ code: 'REWRITE_UNMEASURED', message }] : [];
}

function mayBeFixed({ rule, checked: { replacement } }: AppliedRule): boolean {
  const hasSymbol = [replacement, ...(replacement?.overloads ?? [])].some((one) => one?.symbol);
  return hasSymbol || listRewrites(rule).some(Boolean);
}

/**
 * A check, with the fixes that its findings allow. Nothing is written. Without `onFinding`, the check is only about the
 * rules that have a fix.
 */
export async function checkWithFixes(
  options: CheckOptions,
  onFinding?: (finding: SpannedFinding) => void,
): Promise<{ outcome: CheckOutcome; fixes: Fixes }> {
  const wanted: (FixRequest | RewriteRequest)[] = [];
  const listener: Listener = (start) => {
    const fixesOf = requestFixes(start, options);
    return (findings) => {
      for (const finding of findings) {
        onFinding?.(finding);
        wanted.push(...fixesOf(finding));
      }
    };
  };
  const outcome = await applyManifests(options, listener, onFinding ? undefined : mayBeFixed);
  const fixes = await prepareFixes(wanted, options);
  return { outcome, fixes };
}
