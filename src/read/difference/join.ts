import * as z from 'zod';
import { lastNameOf, partsOf } from '../../core/evidence/check.js';
import { citeBoth, parseEvidenceRef } from '../../core/evidence/citation.js';
import type { RejectedCandidate } from '../../core/evidence/evidence-map.js';
import { FATES, type Fate, findFate } from '../../core/evidence/fates.js';
import type { CitedChange, ShownName } from '../../core/evidence/versions.js';
import { digest } from '../../core/hash.js';
import { type JsonObject, objectOf, omit } from '../../core/json.js';
import { type ApiSymbol, joinedIds, type Replacement, ruleSchema, symbolKey } from '../../core/rules/rule.js';
import { hasWord, listSome } from '../../core/text.js';

// The rules input keeps each rule as its reader gave it. The writer makes the join anew each time, from that input and
// from what the ledger has of the versions, so it does not matter who read a guide, or when.

const claimSchema = z
  .object(ruleSchema.shape)
  .pick({
    id: true,
    name: true,
    severity: true,
    category: true,
    symbols: true,
    every_use: true,
    replacement: true,
    evidence_ref: true,
  })
  .extend({ joins: z.unknown().optional() });
/** What a rule says of some names. */
export type Claim = z.infer<typeof claimSchema>;

export function parseClaim(given: unknown): Claim | undefined {
  return claimSchema.safeParse(given).data;
}

/** Whether it is the rule that the difference itself gives for that change. */
export function isRuleOf(claim: Claim, { evidence_ref, fate, symbols_hash }: CitedChange): boolean {
  return (
    firstReference(claim) === evidence_ref &&
    claim.category === FATES[fate].category &&
    digest(claim.symbols) === symbols_hash
  );
}

export function firstReference({ evidence_ref }: Claim): string {
  return evidence_ref.split('; ', 1).join();
}

export interface JoinedRule {
  /** The entry of the rules input that it was made from. */
  given: unknown;
  rule: unknown;
}

/** A rule on its way through the join. It is left out if `edits` has no symbols. */
interface Member {
  given: unknown;
  claim: Claim;
  edits: Partial<Claim> & { shapes?: unknown; examples?: unknown };
}

type LookUp = (symbol: ApiSymbol) => ShownName | undefined;

/**
 * Gives each change one rule, which also cites the guides that speak of it, and lets the versions overrule a guide.
 * `overruled` says what was taken out, and why.
 */
export function joinRules(rules: readonly unknown[], shown: Readonly<Record<string, ShownName>>) {
  const lookUp: LookUp = (symbol) => shown[symbolKey(symbol)];
  const members = rules.flatMap((given): Member | [] => {
    const { symbols, replacement } = objectOf(given);
    const claim = symbols || replacement ? parseClaim(given) : undefined;
    return claim ? { given, claim, edits: {} } : [];
  });
  const overruled = members.flatMap((member) => checkReplacement(member, lookUp));
  const retiring = members.filter(({ claim }) => claim.every_use && claim.symbols?.length);
  const changes = new Map(Object.values(shown).flatMap((name) => name.changes.map((one) => [one.evidence_ref, one])));
  const hosts = new Map<string, Member>();
  for (const member of retiring) {
    const change = changes.get(firstReference(member.claim));
    if (change && !hosts.has(change.evidence_ref) && isRuleOf(member.claim, change))
      hosts.set(change.evidence_ref, member);
  }
  const own = new Set(hosts.values());
  const ids = new Set(rules.map((given) => String(objectOf(given).id).toUpperCase()));
  for (const member of retiring) if (!own.has(member)) overruled.push(...settle(member, lookUp, hosts, ids));

  const edited = new Map(members.map(({ given, edits }) => [given, edits]));
  const joined = rules.flatMap((given): JoinedRule | [] => {
    const edits = edited.get(given) ?? {};
    if (edits.symbols?.length === 0) return [];
    return { given, rule: Object.keys(edits).length > 0 ? applyEdits(objectOf(given), edits) : given };
  });
  return { rules: joined, overruled };
}

/** The patterns of a rule that has lost some symbols would still find those, so the writer derives new ones. */
function applyEdits(given: JsonObject, edits: Partial<Claim>): JsonObject {
  const rule = { ...(edits.symbols ? omit(given, ['patterns', 'shapes', 'examples']) : given), ...edits };
  return Object.fromEntries(Object.entries(rule).filter(([, value]) => value !== undefined));
}

/** Advice stays if the new version has the name in another place, since the reader may only have misplaced it. */
function checkReplacement(member: Member, lookUp: LookUp): RejectedCandidate[] {
  const { replacement } = member.claim;
  const lacking: ApiSymbol[] = [];
  const check = <Advised extends Pick<Replacement, 'advice' | 'symbol'>>(advised: Advised): Advised[] => {
    const standing = advised.symbol && lookUp(advised.symbol)?.standing;
    if (!advised.symbol || !standing || !['gone', 'absent', 'elsewhere'].includes(standing)) return [advised];
    lacking.push(advised.symbol);
    return standing === 'elsewhere' ? [{ ...advised, symbol: undefined }] : [];
  };
  const [general] = replacement ? check(replacement) : [];
  const overloads = replacement?.overloads?.flatMap(check);
  if (lacking.length === 0) return [];
  member.edits.replacement = general && { ...general, ...(overloads && { overloads }) };
  const reason = `The new version lacks ${spell(lacking)}, so the rule does not name that as its replacement.`;
  return [toCandidate(member.claim, `The replacement of: ${member.claim.name}`, reason)];
}

/** Hands each symbol of a guide's rule to the change that is about it, and corrects what the rule says of the others. */
function settle(member: Member, lookUp: LookUp, hosts: Map<string, Member>, ids: Set<string>): RejectedCandidate[] {
  const { claim, edits } = member;
  const said = claimedFate(claim);
  const names = (claim.symbols ?? []).map((symbol) => {
    const { standing = 'unknown', changes = [] } = lookUp(symbol) ?? {};
    // A change of behaviour is a change of its own, unless its API is gone.
    return { symbol, standing, changes: changes.filter(({ fate }) => said || fate === 'removed') };
  });
  const { shapes, examples } = objectOf(member.given);
  // A guide may give a name also under a package that was not compared, such as one that the compared one passes on.
  const listAliases = ({ claim: { symbols = [] } }: Member) =>
    names.flatMap(({ symbol, standing }) =>
      shapes && standing === 'unknown' && symbols.some((one) => isNamesake(one, symbol)) ? symbol : [],
    );
  const findHosts = (changes: readonly CitedChange[]) =>
    changes
      .flatMap(({ evidence_ref }) => hosts.get(evidence_ref) ?? [])
      .filter((host) => !shapes || canTakeShapes(host, claim, listAliases(host)));
  const [handed, others] = partition(names, ({ changes }) => findHosts(changes).length > 0);
  const chosen = [...new Set(findHosts(handed.flatMap(({ changes }) => changes)))];
  for (const host of chosen) {
    const aliases = listAliases(host);
    if (aliases.length > 0) host.edits.symbols = [...(host.claim.symbols ?? []), ...aliases];
    addGuide(host, { ...claim, ...edits });
    if (shapes) Object.assign(host.edits, { shapes, examples });
  }
  const left = others.filter(({ symbol }) => !chosen.flatMap(listAliases).includes(symbol));

  const isStillThere = ({ standing }: (typeof names)[number]) => standing === 'kept' || standing === 'deprecated';
  const misread = said === 'removed' ? names.filter(isStillThere) : [];
  // What a guide calls removed may be deprecated so far, and what it calls renamed may still have its old name too.
  const isMerelyDeprecated = left.every(
    ({ standing }) => standing === 'deprecated' || (said === 'renamed' && standing === 'kept'),
  );
  const possible = said === 'removed' && !isMerelyDeprecated ? left.filter((name) => !isStillThere(name)) : left;
  // Beside a name that the versions know, one that neither has is a reader's guess at another spelling.
  const isGuess = ({ standing }: (typeof names)[number]) => standing === 'absent' || standing === 'elsewhere';
  const staying = possible.length < names.length && possible.every(isGuess) ? [] : possible;
  if (staying.length < names.length) edits.symbols = staying.map(({ symbol }) => symbol);
  if (staying.length > 0) {
    const isGone =
      staying.some((name) => name.standing === 'gone') &&
      staying.every((name) => name.standing === 'gone' || isGuess(name));
    if (said === 'deprecated' && isGone) restate(member, 'removed', ids);
    else if (said && said !== 'deprecated' && isMerelyDeprecated) restate(member, 'deprecated', ids);
    if (edits.symbols) edits.replacement = keptFor({ ...claim, ...edits }.replacement, claim, edits.symbols);
    // The change has no rule of its own if a rule that was given has taken its id.
    const cited = staying.flatMap(({ changes }) => changes.map(({ evidence_ref }) => evidence_ref));
    if (cited.length > 0)
      edits.evidence_ref = cited.reduce((all, one) => citeBoth(all, one) ?? all, claim.evidence_ref);
  }
  if (misread.length === 0) return [];
  const state = misread.every(({ standing }) => standing === 'deprecated') ? ', though it is deprecated there' : '';
  const reason = `The new version still has ${spell(misread.map(({ symbol }) => symbol))}${state}.`;
  return [{ ...toCandidate(claim, claim.name, reason), overruled_rule: claim.id }];
}

/** A guide's shapes keep their rewrite only in a rule that has the same names and cites the same lines. Else its rule stays. */
function canTakeShapes(host: Member, guide: Claim, aliases: readonly ApiSymbol[]): boolean {
  const now = { ...objectOf(host.given), ...host.claim, ...host.edits };
  const [own, given] = [[...(now.symbols ?? []), ...aliases], guide.symbols ?? []];
  return (
    !now.shapes &&
    citeBoth(now.evidence_ref, guide.evidence_ref) !== undefined &&
    given.flatMap(partsOf).every((part) => own.flatMap(partsOf).includes(part)) &&
    own.every((one) => given.map(lastNameOf).includes(lastNameOf(one)))
  );
}

function isNamesake(a: ApiSymbol, b: ApiSymbol): boolean {
  return a.name !== undefined && a.name === b.name && a.keyword === b.keyword;
}

function claimedFate({ category, severity }: Claim): Fate | undefined {
  if (!category) return ['BLOCKER', 'ERROR', 'HIGH'].includes(severity) ? 'removed' : 'deprecated';
  return findFate(category);
}

/** An id that ends in a fate gets the new one, unless another rule has that id. */
function restate({ claim, edits }: Member, fate: 'removed' | 'deprecated', ids: Set<string>): void {
  const id = claim.id.replace(/_(?:REMOVED|DEPRECATED|RENAMED)$/, `_${fate.toUpperCase()}`);
  const name = `${spell(edits.symbols ?? claim.symbols ?? [])} is ${fate}`;
  Object.assign(edits, FATES[fate], { name }, !ids.has(id.toUpperCase()) && { id, joins: [claim.id] });
  ids.add(id.toUpperCase());
}

/** The guide's advice takes the place of the versions', unless only theirs names a successor. */
function addGuide(host: Member, guide: Claim): void {
  const now = { ...host.claim, ...host.edits };
  const evidence_ref = citeBoth(now.evidence_ref, guide.evidence_ref);
  host.edits.joins = [...new Set([...joinedIds(now), guide.id])];
  if (!evidence_ref) return;
  host.edits.evidence_ref = evidence_ref;
  const [present, advised] = [now.replacement, keptFor(guide.replacement, guide, now.symbols ?? [])];
  if (!advised) return;
  if (!present?.symbol) host.edits.replacement = advised;
  else if (hasWord(advised.advice, lastNameOf(present.symbol)))
    host.edits.replacement = { ...present, advice: advised.advice };
  else if (advised.symbol) host.edits.replacement = advised;
}

/** A replacement's module may be backed by its rule's symbols alone. With other symbols, only its advice is then kept. */
function keptFor(replacement: Replacement | undefined, from: Claim, symbols: readonly ApiSymbol[]) {
  if (!replacement) return undefined;
  const [before, after] = [(from.symbols ?? []).flatMap(partsOf), symbols.flatMap(partsOf)];
  const isLost = (part: string) => before.includes(part) && !after.includes(part) && !hasWord(replacement.advice, part);
  const named = [replacement, ...(replacement.overloads ?? [])].flatMap(({ symbol }) => symbol ?? []);
  return named.flatMap(partsOf).some(isLost) ? { advice: replacement.advice } : replacement;
}

function toCandidate({ evidence_ref }: Claim, suspected_change: string, reason: string): RejectedCandidate {
  const [{ label = '', ranges = [] } = {}] = parseEvidenceRef(evidence_ref) ?? [];
  return { suspected_change, reason, source_label: label, line: ranges.at(-1)?.[0] };
}

function spell(symbols: readonly ApiSymbol[]): string {
  const names = symbols.map(({ module, name, keyword }) => {
    const path = name === undefined ? module : `${module}.${name}`;
    return keyword === undefined ? path : `${path}(${keyword})`;
  });
  return listSome([...new Set(names)]);
}

function partition<Item>(items: readonly Item[], holds: (item: Item) => boolean): [Item[], Item[]] {
  return [items.filter(holds), items.filter((item) => !holds(item))];
}
