import { FILES } from '../artifact-names.js';
import { type Approval, type Policy, weakenings } from '../gate/policy.js';
import { digest } from '../hash.js';
import { isObject, omit } from '../json.js';
import { remember } from '../maps.js';
import { attempt, fail } from '../problems.js';
import { NEWEST_FORMAT, refuseNewerFormat } from '../shape.js';
import { splitLines } from '../text.js';
import { type EntryOf, type LedgerEntry, type LedgerEvent, ledgerEntrySchema } from './events.js';

export const LEDGER_ALGORITHM = 'sha256-chain-v1';

export const RESTORE_LEDGER = 'Restore it from version control, or start a new run in an empty artifacts directory.';

export type ReadonlyLedger = Omit<Ledger, 'append'>;

/** What happened in a run, in order. Each entry holds the hash of the one before it. */
export class Ledger {
  readonly #entries: LedgerEntry[] = [];
  readonly #lines: string[] = [];
  readonly #byType = new Map<LedgerEntry['type'], LedgerEntry[]>();
  readonly #indexes = new Map<string, { length: number; byValue: Map<unknown, LedgerEntry[]> }>();

  static parse(text: string): Ledger {
    const ledger = new Ledger();
    for (const line of splitLines(text.replaceAll('\r\n', '\n'))) ledger.#add(parseEntry(line, ledger.head), line);
    return ledger;
  }

  get head(): LedgerEntry | undefined {
    return this.#entries.at(-1);
  }

  get entries(): readonly LedgerEntry[] {
    return this.#entries;
  }

  get length(): number {
    return this.#entries.length;
  }

  has(hash: string): boolean {
    return this.#entries.some((entry) => entry.hash === hash);
  }

  all<Type extends LedgerEntry['type']>(type: Type): readonly EntryOf<Type>[] {
    return (this.#byType.get(type) ?? []) as EntryOf<Type>[];
  }

  /** The entries of a type that have that value in one field. A run asks this for each of thousands of rules. */
  having<Type extends LedgerEntry['type'], Field extends keyof EntryOf<Type> & string>(
    type: Type,
    field: Field,
    value: EntryOf<Type>[Field],
  ): readonly EntryOf<Type>[] {
    const all = this.all(type);
    const index = remember(this.#indexes, `${type} ${field}`, () => ({ length: 0, byValue: new Map() }));
    for (const entry of all.slice(index.length)) remember(index.byValue, entry[field], () => []).push(entry);
    index.length = all.length;
    return (index.byValue.get(value) ?? []) as EntryOf<Type>[];
  }

  last<Type extends LedgerEntry['type']>(
    type: Type,
    where?: (entry: EntryOf<Type>) => boolean,
  ): EntryOf<Type> | undefined {
    return this.all(type).findLast(where ?? (() => true));
  }

  append(event: LedgerEvent, ts: string): void {
    const prev = this.head?.hash ?? null;
    const body = { schema_version: NEWEST_FORMAT, seq: this.length + 1, ts, ...event, prev } as const;
    const entry = { ...body, hash: digest(body) };
    this.#add(entry, JSON.stringify(entry));
  }

  toText(): string {
    return this.#lines.map((line) => `${line}\n`).join('');
  }

  #add(entry: LedgerEntry, line: string): void {
    this.#entries.push(entry);
    this.#lines.push(line);
    remember(this.#byType, entry.type, () => []).push(entry);
  }
}

function parseEntry(line: string, previous: LedgerEntry | undefined): LedgerEntry {
  const seq = (previous?.seq ?? 0) + 1;
  const corrupt = (what: string) => fail('LEDGER_CORRUPT', `${FILES.ledger} line ${seq} ${what}. ${RESTORE_LEDGER}`);
  const value = attempt((): unknown => JSON.parse(line));
  if (value === undefined) return corrupt('is not JSON');
  if (!isObject(value) || value.hash !== digest(omit(value, ['hash'])))
    return corrupt('was edited: it does not have its hash');
  refuseNewerFormat(value, `${FILES.ledger} line ${seq}`, NEWEST_FORMAT);
  const { data: entry } = ledgerEntrySchema.safeParse(value);
  if (!entry) return corrupt('is not a ledger entry');
  if (entry.seq !== seq || entry.prev !== (previous?.hash ?? null))
    return corrupt('does not follow the line before it');
  return entry;
}

/** The entry that a changed policy needs. Once a sample has been seen, an easier one needs a person's approval. */
export function policyChange(ledger: ReadonlyLedger, policy: Policy, approval?: Approval): LedgerEvent | undefined {
  const recorded = ledger.last('policy')?.policy;
  if (recorded && digest(recorded) === digest(policy)) return undefined;
  const weakened = recorded && ledger.last('sample') ? weakenings(recorded, policy) : [];
  if (weakened.length === 0) return { type: 'policy', policy };
  if (approval) return { type: 'policy', policy, weakened, approval };
  const fix =
    'Restore the settings, or have a person record the change: ruleseal override --policy --reason <why> --approved-by <name>';
  return fail('POLICY_WEAKENED', `precision_gate was loosened after the first sample: ${weakened.join(', ')}. ${fix}`);
}
