import { groupBy } from '../core/maps.js';
import type { ApiSymbol } from '../core/rules/rule.js';
import type { Availability } from '../languages/surroundings.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import type { Checkers } from './faults.js';
import { type FixRequest, fullName } from './request.js';

/** `waits` until the new version is installed. `lacking`: no version has it. `unshown`: the library does not show it. */
export type Readiness = 'ready' | 'waits' | 'lacking' | 'unshown';

/** The first part of a module's name, or in a scope the first two. */
export function packageName({ module }: ApiSymbol): string {
  return /^(?:@[^/]+\/)?[^./]+/.exec(module)?.[0] ?? module;
}

/** Whether each new name can be written now. `side` is the new version, if a run has compared it and it is not installed. */
export async function findReadiness(
  requests: readonly FixRequest[],
  { surroundings: { libraries }, workspace }: Checkers,
  side: PackageSet | undefined,
): Promise<Map<FixRequest, Readiness>> {
  const readiness = new Map<FixRequest, Readiness>();
  if (!libraries) return readiness;
  const folderOf = ({ use, to }: FixRequest) => libraries.locate(workspace.tree.root, use.file, to.module);
  const byFile = groupBy(requests, ({ use, to }) => `${to.module}\0${use.file}`).values();
  for (const [folder, lists] of groupBy(byFile, ([first]) => folderOf(first))) {
    const alike = [...groupBy(lists.flat(), ({ from, to }) => [to, ...from].map(fullName).join()).values()];
    const [news, olds] = [alike.map(([{ to }]) => to), alike.map(([{ from, to }]) => from[0] ?? to)];
    const installed = await libraries.lookUp([...news, ...olds], folder);
    const upcoming = side && (await libraries.lookUp(news, folder, side));
    for (const [index, own] of alike.entries()) {
      const [next = 'unknown', old = 'unknown'] = [installed[index], installed[alike.length + index]];
      const changesPackage = own[0].from.every((one) => packageName(one) !== packageName(own[0].to));
      const [{ from, to }] = own;
      const lags = next === 'present' && libraries.lagsBehindTypes?.(from[0] ?? to, to, folder);
      const state = lags ? 'waits' : judge({ next, old, upcoming: upcoming?.[index] }, changesPackage);
      for (const request of own) readiness.set(request, state);
    }
  }
  return readiness;
}

function judge(
  { next, old, upcoming }: { next: Availability; old: Availability; upcoming: Availability | undefined },
  changesPackage: boolean,
): Readiness {
  if (upcoming === 'absent') return 'lacking';
  if (next === 'present' || next === 'built in') return 'ready';
  if (next === 'unknown') return 'unshown';
  if (next === 'not installed')
    return changesPackage && old !== 'not installed' && old !== 'built in' ? 'waits' : 'ready';
  // A version that has lost the old name is the new one, so no later install will bring the new name.
  return old === 'absent' && !upcoming ? 'lacking' : 'waits';
}
