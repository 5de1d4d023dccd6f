import type { ShownName } from '../../core/evidence/versions.js';
import { digest } from '../../core/hash.js';
import { groupBy } from '../../core/maps.js';
import { fail } from '../../core/problems.js';
import { type ApiSymbol, symbolKey } from '../../core/rules/rule.js';
import { plural } from '../../core/text.js';
import { languageOf } from '../../languages/table.js';
import { firstReference, isRuleOf, parseClaim } from '../../read/difference/join.js';
import { citeChange, type ListedChange, listChanges } from '../../read/difference/read.js';
import { hashVersions, readShownNames } from '../../run/joined-rules.js';
import { upgradeIn } from '../../run/packages.js';
import { differenceEntries, readSources } from '../../run/sources.js';
import type { Run } from '../run.js';

/**
 * Looks up in both versions each name that a rule retires or recommends, unless the difference gave it. The ledger keeps
 * the answers, so no name is looked up twice, and the writer and `verify` need neither version.
 */
export async function askVersions(run: Run, rules: readonly unknown[]): Promise<void> {
  if (differenceEntries(run).length === 0) return;
  const changes = readSources(run).flatMap((source) => (source.format === 'difference' ? listChanges(source) : []));
  const known = readShownNames(run);
  const open = namesToLookUp(rules, changes).filter((symbol) => !Object.hasOwn(known, symbolKey(symbol)));
  const byLanguage = groupBy(open, (symbol) => languageOf(symbol)?.names[0]);
  const upgrade = upgradeIn(run);
  for (const { language } of upgrade?.pins ?? []) {
    const symbols = byLanguage.get(language);
    if (!symbols) continue;
    const [old, fresh] = [await upgrade?.open(language, 'old'), await upgrade?.open(language, 'new')];
    if (!fresh)
      fail('PACKAGE_NOT_FOUND', 'the new version is no longer where it was. Put it back, or give --upgrade again.');
    run.progress(`Looking up ${plural(new Set(symbols.map(symbolKey)).size, 'name')} in both versions`);
    const { withApis } = await import('../../read/difference/produce.js');
    const { VersionLookup } = await import('../../read/difference/look-up.js');
    const names = await withApis({ language, old: old ?? fresh, new: fresh }, run.workspace(), (before, after) => {
      const lookup = new VersionLookup(
        old && before,
        after,
        changes.filter(({ isUnknown }) => !isUnknown),
      );
      return symbols.map((symbol): [string, ShownName] => {
        const { standing, changes: found } = lookup.lookUp(symbol);
        return [symbolKey(symbol), { standing, changes: found.map(citeChange) }];
      });
    });
    run.record({ type: 'lookup', versions_hash: hashVersions(run), names: Object.fromEntries(names) });
  }
}

function namesToLookUp(rules: readonly unknown[], changes: readonly ListedChange[]): ApiSymbol[] {
  const byLines = new Map(changes.map((change) => [change.evidence_ref, change]));
  return rules.flatMap((given) => {
    const claim = parseClaim(given);
    if (!claim) return [];
    const { every_use, symbols = [], replacement } = claim;
    const change = byLines.get(firstReference(claim));
    const own = change && isRuleOf(claim, citeChange(change)) ? change : undefined;
    const advised = [replacement, ...(replacement?.overloads ?? [])].flatMap((one) => one?.symbol ?? []);
    return [
      ...(every_use && !own ? symbols : []),
      ...advised.filter((symbol) => !own?.successor || digest(symbol) !== digest(own.successor)),
    ];
  });
}
