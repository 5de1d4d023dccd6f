import type { RuleRecord } from '../ledger/events.js';
import { groupBy } from '../maps.js';
import { UNNAMED_AUTHOR } from '../precision/verdicts.js';
import { joinedIds, type Rule } from '../rules/rule.js';
import { hasWord, listSome } from '../text.js';
import { lastNameOf } from './check.js';
import type { Citation } from './citation.js';
import { entryAt, type RecordedEntry } from './entry.js';
import type { RejectedCandidate } from './map-schema.js';
import { containsQuote } from './quote.js';

type CitedLines = Pick<Citation, 'source_label' | 'first_line' | 'last_line' | 'text'>;

export interface CitingRule extends Pick<Rule, 'id' | 'patterns' | 'symbols' | 'evidence_quote'> {
  evidence_text: readonly CitedLines[];
  joins?: unknown;
}

/** The names by which a rule can be recognised in a text. */
export function namesOfRule(rule: Pick<Rule, 'patterns' | 'symbols'> & { shapes?: unknown; keys?: unknown }): string[] {
  const { symbols = [], patterns, shapes, keys } = rule;
  const texts = [...patterns.map(({ pattern }) => pattern), ...listSpellings([shapes, keys])];
  const spelled = texts.flatMap((text) => text.replace(/\\./g, ' ').match(/[A-Za-z_]\w{2,}/g) ?? []);
  return [...new Set([...symbols.flatMap((symbol) => [lastNameOf(symbol), symbol.keyword ?? []].flat()), ...spelled])];
}

/** The fields of shapes and keys that spell code, at any depth, without their captures. */
function listSpellings(value: unknown): string[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, one]) =>
    typeof one === 'string' && ['pattern', 'context', 'regex', 'path', 'value'].includes(key)
      ? one.replace(/\$+[A-Z_][A-Z\d_]*/g, ' ')
      : listSpellings(one),
  );
}

/**
 * The entries that a rule is about. A cited range stands for one entry at most, so that citing a whole list does not
 * read it: the entry that holds the rule's quote, or else most of its names.
 */
export function entriesCitedBy(rule: CitingRule, entries: readonly RecordedEntry[]): RecordedEntry[] {
  const likeness = (text: string) => {
    const names = namesOfRule(rule);
    const hasQuote = containsQuote(text, rule.evidence_quote ?? '');
    return (hasQuote ? names.length + 1 : 0) + names.filter((name) => hasWord(text, name)).length;
  };
  const cited = rule.evidence_text.flatMap(({ source_label, first_line, last_line, text }) => {
    const near = entries.filter(
      (entry) => entry.source_label === source_label && entry.lines[0] <= last_line && first_line <= entry.lines[1],
    );
    const parts = new Map<RecordedEntry | undefined, string>();
    for (const [index, line] of text.split('\n').entries()) {
      const entry = entryAt(near, source_label, first_line + index);
      parts.set(entry, `${parts.get(entry) ?? ''}${line}\n`);
    }
    if (parts.size === 1 && rule.evidence_text.length === 1) return [...parts.keys()].flatMap((entry) => entry ?? []);
    const [best] = [...parts]
      .flatMap(([entry, part]) => (entry ? { entry, score: likeness(part) } : []))
      .sort((a, b) => b.score - a.score);
    return best && best.score > 0 ? best.entry : [];
  });
  return [...new Set(cited)];
}

/** For each entry, the rules that are about it. */
export function citersOf<Citer extends CitingRule>(
  entries: readonly RecordedEntry[],
  rules: readonly Citer[],
): (entry: RecordedEntry) => Citer[] {
  const citers = new Map(entries.map(({ id }): [string, Citer[]] => [id, []]));
  for (const rule of rules) for (const { id } of entriesCitedBy(rule, entries)) citers.get(id)?.push(rule);
  return ({ id }) => citers.get(id) ?? [];
}

/** What has become of the rules since the entries were recorded. */
export interface Accounts {
  rules: readonly CitingRule[];
  /** Reasons for giving no rule, each for the entries that it names or for the rule that it overrules. */
  reasons: readonly RejectedCandidate[];
  /** Rules that were measured and then taken out, with their citations of the present texts. */
  takenOut: readonly Pick<RuleRecord, 'id' | 'evidence'>[];
}

export const TAKEN_OUT = 'Its rule was measured, and then taken out of the rules input.';

/** The outcome of each entry: what its reading came to, as far as the rules input bears that out or adds to it. */
export function settleEntries(given: readonly RecordedEntry[], accounts: Accounts): RecordedEntry[] {
  const entries = followJoin(given, accounts);
  const present = new Set(accounts.rules.map(({ id }) => id));
  const takenOut = new Set(accounts.takenOut.map(({ id }) => id));
  const citers = citersOf(entries, accounts.rules);
  const reasons = new Map(
    accounts.reasons.flatMap(({ entries = [], reason, overruled_rule }) =>
      overruled_rule ? [] : entries.map((id) => [id, reason] as const),
    ),
  );
  const recorded = new Set(entries.flatMap(({ rules }) => rules));
  const lostTheirRule = new Set(
    accounts.takenOut
      .flatMap(({ id, evidence }) => (recorded.has(id) ? [] : evidence))
      .map(({ label, first, last }) => entryAt(entries, label, last) ?? entryAt(entries, label, first)),
  );
  return entries.map((entry) => {
    const added = citers(entry).flatMap(({ id }) => (entry.rules.includes(id) ? [] : id));
    const rules = [...entry.rules.filter((id) => present.has(id)), ...added];
    const missing = entry.rules.filter((id) => !present.has(id) && !takenOut.has(id));
    const read = (reason: string | undefined, read_by = entry.read_by): RecordedEntry => {
      return { ...entry, outcome: rules.length > 0 ? 'rules' : 'set_aside', reason, rules, read_by };
    };
    if (entry.outcome !== 'unread' && missing.length === 0) {
      if (rules.length > 0) return read(entry.reason);
      return entry.rules.length > 0 ? read(TAKEN_OUT) : entry;
    }
    if (added.length > 0 || reasons.has(entry.id)) return read(reasons.get(entry.id), UNNAMED_AUTHOR);
    if (lostTheirRule.has(entry)) return read(TAKEN_OUT, UNNAMED_AUTHOR);
    if (entry.outcome === 'unread') return { ...entry, rules };
    const reason = rules.length > 0 ? `The rules input lacks ${listSome(missing)}.` : 'No rule cites it.';
    return { ...entry, outcome: 'unread', reason, rules };
  });
}

/** An entry goes by the rules into which its own were joined. One whose only rule was overruled is set aside, and says why. */
function followJoin(entries: readonly RecordedEntry[], { rules, reasons }: Accounts): readonly RecordedEntry[] {
  const heirs = groupBy(
    rules.flatMap((rule) => joinedIds(rule).map((from) => ({ from, id: rule.id }))),
    ({ from }) => from,
  );
  const overruled = new Map(reasons.flatMap((one) => (one.overruled_rule ? [[one.overruled_rule, one] as const] : [])));
  if (heirs.size + overruled.size === 0) return entries;
  const present = new Set(rules.map(({ id }) => id));
  const recorded = new Set(entries.flatMap((entry) => entry.rules));
  // A rule that was written into the rules input is listed in no entry, so its entry is found by its line.
  const byHand = new Map(
    [...overruled].flatMap(([id, { source_label, line = 0, reason }]) =>
      recorded.has(id) ? [] : [[entryAt(entries, source_label, line), reason] as const],
    ),
  );
  const standFor = (id: string) => [
    ...(present.has(id) || !(heirs.has(id) || overruled.has(id)) ? [id] : []),
    ...(heirs.get(id) ?? []).map((heir) => heir.id),
  ];
  return entries.map((entry): RecordedEntry => {
    const own = [...new Set(entry.rules.flatMap(standFor))];
    const listed = entry.rules.map((id) => overruled.get(id)?.reason).find(Boolean);
    const reason = entry.outcome === 'unread' ? byHand.get(entry) : own.length === 0 ? listed : undefined;
    return { ...entry, rules: own, ...(reason && { outcome: 'set_aside', reason }) };
  });
}
