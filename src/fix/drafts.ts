import { setImmediate } from 'node:timers/promises';
import { groupBy, remember } from '../core/maps.js';
import type { Proposal } from '../detect/edits.js';
import { type CodeFile, openCode } from '../languages/code-files.js';
import type { Editable, Fixer, TextEdit } from '../languages/fixer.js';
import { standsIn } from '../languages/occurrence.js';
import type { Workspace } from '../languages/resolver.js';
import { readRequired } from '../store/files.js';
import { type Rewritten, rewrite } from './bytes.js';
import type { EditPlan } from './edits.js';
import type { Change, Group } from './group.js';
import { whyUnwritable } from './journal.js';
import { planCode, planText } from './proposals.js';
import { isRelayed, toRenames } from './renames.js';

/** One file with the changes of some groups. */
export interface Draft {
  code: CodeFile;
  changes: readonly Change[];
  edits: TextEdit[];
  fixed: Change[];
  /** Those that stay, each with a sentence that says why. */
  left: Map<Change, string>;
  /** Undefined if nothing changes, or the file has a `fault`. */
  result?: Rewritten & { original: Buffer };
  fault?: string;
}

/** Plans the files of one language. A file is planned again only if its changes are others than the last time. */
export class Drafts {
  readonly workspace: Workspace;
  readonly fixer: Fixer | undefined;
  readonly #codes = new Map<string, CodeFile | undefined>();
  readonly #last = new Map<string, Draft>();

  constructor(workspace: Workspace, fixer: Fixer | undefined) {
    this.workspace = workspace;
    this.fixer = fixer;
  }

  open(file: string): CodeFile | undefined {
    return remember(this.#codes, file, () => openCode(this.workspace.tree.root, file));
  }

  /** Why no change can be made in that file, whatever it is. */
  whyUntouchable(file: string, changes: readonly Change[]): string | undefined {
    const [code, uses] = [this.open(file), changes.flatMap(({ request }) => request?.use ?? [])];
    if (uses.some(({ cell }) => cell)) return 'a notebook is not edited';
    if (!code || !uses.every((use) => standsIn(code, use))) return 'it has changed since it was read';
    return whyUnwritable(`${this.workspace.tree.root}/${file}`);
  }

  async plan(groups: readonly Group[]): Promise<Draft[]> {
    const byFile = groupBy(
      groups.flatMap(({ changes }) => changes),
      ({ file }) => file,
    );
    const isCurrent = (file: string, changes: readonly Change[]) => {
      const known = this.#last.get(file)?.changes;
      return known?.length === changes.length && known.every((one, index) => one === changes[index]);
    };
    const stale = [...byFile].flatMap(([file, changes]) => (isCurrent(file, changes) ? [] : file));
    await this.withEach(stale, (code, planFor) => {
      const changes = byFile.get(code.path) ?? [];
      this.#last.set(code.path, this.#toDraft(code, changes, planFor(changes)));
    });
    return [...byFile.keys()].flatMap((file) => this.#last.get(file) ?? []);
  }

  /** Gives `work` each of the files, with the means to plan any of its changes. */
  async withEach(
    files: readonly string[],
    work: (code: CodeFile, planFor: (changes: readonly Change[]) => EditPlan<Change>) => void,
  ): Promise<void> {
    const [fixer, codes] = [this.fixer, files.flatMap((file) => this.open(file) ?? [])];
    if (!fixer) for (const code of codes) work(code, (changes) => planText(code, listProposals(changes)));
    else if (codes.length > 0)
      await fixer.open(codes, this.workspace, async ({ editable }) => {
        for (const code of codes) {
          const file = editable(code);
          work(code, (changes) => planChanges(code, file, fixer, changes));
          // The memory of a syntax tree is only given back between two turns of the event loop.
          await setImmediate();
        }
      });
  }

  #toDraft(code: CodeFile, changes: readonly Change[], { edits, fixed, left }: EditPlan<Change>): Draft {
    const describe = ({ request }: Change) =>
      request ? code.text.slice(request.use.span.start, request.use.span.end) : 'the match';
    const reasons = new Map([...left].map(([change, why]) => [change, `${describe(change)} ${why}`]));
    const draft = { code, changes, edits, fixed, left: reasons };
    if (edits.length === 0) return { ...draft, fixed: [] };
    const original = readRequired(`${this.workspace.tree.root}/${code.path}`, 'file');
    const rewritten = rewrite(original, code.whole, edits);
    return rewritten
      ? { ...draft, result: { ...rewritten, original } }
      : { ...draft, fault: 'it could not be written back with its other bytes unchanged' };
  }
}

/** Two rules may ask for the same rename, which then mends the findings of both. */
function planChanges(code: CodeFile, file: Editable, fixer: Fixer, changes: readonly Change[]): EditPlan<Change> {
  const needed = changes.filter(({ request, proposal }) => !(request && proposal && isRelayed(file, request)));
  const alike = [...groupBy(needed, (one) => one.request?.offset ?? one).values()];
  const renames = toRenames(
    file,
    fixer,
    alike.flatMap(([{ request, proposal }]) => (request && !proposal ? request : [])),
  );
  const plan = planCode<object>(code, file, fixer, renames, listProposals(alike.map(([first]) => first)));
  const left = new Map<Change, string>();
  for (const same of alike) {
    const why = plan.left.get((same[0].proposal ? undefined : same[0].request) ?? same[0]);
    if (why !== undefined) for (const change of same) left.set(change, why);
  }
  return { edits: plan.edits, fixed: changes.filter((one) => !left.has(one)), left };
}

function listProposals(changes: readonly Change[]): Map<Change, Proposal> {
  return new Map(changes.flatMap((change) => (change.proposal ? [[change, change.proposal] as const] : [])));
}
