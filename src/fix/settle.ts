import { groupBy, remember } from '../core/maps.js';
import { messageOf } from '../core/problems.js';
import { clip, oneLine } from '../core/text.js';
import type { Draft, Drafts } from './drafts.js';
import { type Fault, findIneffective, type NewErrors } from './faults.js';
import { type Change, type Group, listFiles } from './group.js';

/** The groups that hold together, with their files, and why each of the others does not. */
export interface Settled {
  kept: Group[];
  files: Draft[];
  dropped: Map<Group, string>;
}

type Blame = Map<Group, string>;

/**
 * Leaves out groups until the rest pass every check together. So what is written has been checked just as it is.
 * `errors` is undefined for files in no language. `isFinal` adds the checks that the uses are gone, and if
 * `isSafe` that calls reach the same overloads.
 */
export async function settle(
  groups: readonly Group[],
  drafts: Drafts,
  errors: NewErrors | undefined,
  { isFinal, isSafe }: { isFinal: boolean; isSafe: boolean },
): Promise<Settled> {
  const dropped: Blame = new Map();
  const awaited = [...new Set(groups.flatMap(({ lacks }) => lacks ?? []))];
  const findFaults = async (some: readonly Group[]) => (await errors?.find(await drafts.plan(some), awaited)) ?? [];
  for (;;) {
    const kept = groups.filter((group) => !dropped.has(group));
    const files = await drafts.plan(kept);
    let blame = blameUnplanned(kept, files);
    try {
      if (blame.size === 0) blame = await blameFaults(kept, await findFaults(kept), findFaults);
      if (blame.size === 0 && isFinal)
        blame = blameIneffective(kept, await findIneffective(files, drafts.fixer, isSafe));
    } catch (error) {
      const why = `the edit could not be checked (${clip(oneLine(messageOf(error)), 200)})`;
      blame = new Map(kept.map((group) => [group, why]));
    }
    if (blame.size === 0) return { kept, files, dropped };
    for (const [group, why] of blame) dropped.set(group, why);
  }
}

function blameUnplanned(groups: readonly Group[], files: readonly Draft[]): Blame {
  const byPath = new Map(files.map((draft) => [draft.code.path, draft]));
  const blame: Blame = new Map();
  for (const group of groups)
    for (const change of group.changes) {
      const draft = byPath.get(change.file);
      const why = draft?.fault ?? (group.isTied ? draft?.left.get(change) : undefined);
      const place = `all its places must change together, and at ${change.file}:${change.line}`;
      if (why && !blame.has(group)) blame.set(group, group.isTied ? `${place} ${why}` : why);
    }
  return blame;
}

/** Where several subjects may have caused an error, each is tried without the others. Subjects that never meet share a try.
 * Rewrites may need each other, and so fail alone. If a file is sound without just one of its failing subjects, that one is to blame. */
async function blameFaults(
  groups: readonly Group[],
  faults: readonly Fault[],
  findFaults: (groups: readonly Group[]) => Promise<Fault[]>,
): Promise<Blame> {
  const editors = new Map<string, Group[]>();
  for (const group of groups) for (const file of listFiles([group])) remember(editors, file, () => []).push(group);
  const editing = (files: readonly string[]) => files.flatMap((file) => editors.get(file) ?? []);
  const suspectsOf = ({ file, dependsOn }: Fault) => editing([file, ...dependsOn]);
  const blame: Blame = new Map();
  const convict = (found: readonly Fault[], isSuspect: (group: Group) => boolean) => {
    for (const { file, dependsOn, reason } of found) {
      const inFile = editing([file]).filter(isSuspect);
      for (const group of inFile.length > 0 ? inFile : editing(dependsOn).filter(isSuspect)) {
        const isElsewhere = listFiles([group]).some((own) => own !== file);
        remember(blame, group, () => `the edit would cause ${reason}${isElsewhere ? `, in ${file}` : ''}`);
      }
    }
  };
  const suspects = new Set(faults.flatMap(suspectsOf));
  const turns = assignTurns(faults.map((fault) => new Set(suspectsOf(fault).map(({ subject }) => subject))));
  const tries = groupBy(suspects, ({ subject }) => turns.get(subject));
  for (const tried of tries.size > 1 ? tries.values() : []) {
    const isTried = (group: Group) => tried.includes(group);
    convict(await findFaults(groups.filter((group) => !suspects.has(group) || isTried(group))), isTried);
  }
  const shared = faults.filter(
    (fault) => new Set(suspectsOf(fault).flatMap((one) => (blame.has(one) ? one.subject : []))).size > 1,
  );
  const doubted = new Set(
    shared.flatMap(suspectsOf).filter((one) => blame.has(one) && one.changes.some(({ request }) => !request)),
  );
  const [cleared, culprits] = [new Set<Group>(), new Set<Group>()];
  for (const omitted of groupBy(doubted, ({ subject }) => turns.get(subject)).values()) {
    const faulty = (await findFaults(groups.filter((group) => !omitted.includes(group)))).map(({ file }) => file);
    for (const own of shared.filter(({ file }) => !faulty.includes(file)).map(suspectsOf))
      if (!own.some((one) => culprits.has(one)))
        for (const one of own) (omitted.includes(one) ? culprits : cleared).add(one);
  }
  if (culprits.size > 0) for (const one of cleared) if (!culprits.has(one)) blame.delete(one);
  if (blame.size === 0) convict(faults, () => true);
  return blame;
}

/** Numbers the subjects so that those of one set all differ. */
function assignTurns(sets: readonly Set<string>[]): Map<string, number> {
  const turns = new Map<string, number>();
  for (const subject of new Set(sets.flatMap((set) => [...set]))) {
    const taken = new Set(sets.flatMap((set) => (set.has(subject) ? [...set].map((other) => turns.get(other)) : [])));
    let turn = 0;
    while (taken.has(turn)) turn++;
    turns.set(subject, turn);
  }
  return turns;
}

function blameIneffective(groups: readonly Group[], ineffective: ReadonlyMap<Change, string>): Blame {
  return new Map(
    groups.flatMap((group) => {
      const [why] = group.changes.flatMap((one) => ineffective.get(one) ?? []);
      return why ? [[group, why] as const] : [];
    }),
  );
}
