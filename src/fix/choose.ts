import { lastNameOf } from '../core/evidence/check.js';
import { groupBy } from '../core/maps.js';
import { listSome } from '../core/text.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import { findReadiness, packageName, type Readiness } from './availability.js';
import { objectToDifferences } from './differences.js';
import type { Checkers } from './faults.js';
import { type Group, leaveGroup, listFiles, type Unfixed } from './group.js';
import { type Cause, type FixRequest, fullName } from './request.js';
import { survey } from './survey.js';
import { type Objection, tie } from './ties.js';

/** What becomes of the renames in one language, before any edit is planned. */
export interface Choice {
  /** Those to try. One that `lacks` its new name is written only with `--unsafe-fixes`. */
  groups: Group[];
  /** The findings that only `--unsafe-fixes` would try. */
  unsafe: Cause[];
  left: Unfixed[];
}

/** A rename is safe if both names are one thing, the installed library has the new one, and all that belongs to it can change. */
export async function chooseRenames(
  wanted: readonly FixRequest[],
  checkers: Checkers,
  side: PackageSet | undefined,
  allowsUnsafe: boolean,
): Promise<Choice> {
  const choice: Choice = { groups: [], unsafe: [], left: [] };
  const leave = ({ use }: FixRequest, reason: string) => choice.left.push({ file: use.file, line: use.line, reason });
  const allowed: FixRequest[] = [];
  for (const here of groupBy(wanted, ({ use, offset }) => `${offset} ${use.file}`).values()) {
    if (new Set(here.map(({ to }) => fullName(to))).size > 1)
      leave(
        here[0],
        `${lastNameOf(here[0].from[0] ?? here[0].to)} has different replacements in ${listSome(here.map(({ finding }) => finding.rule_id))}`,
      );
    else if (allowsUnsafe || here.some(({ isSameThing }) => isSameThing)) allowed.push(...here);
    else choice.unsafe.push(...here.map(({ finding }) => finding));
  }
  if (allowed.length === 0) return choice;
  const differing = await objectToDifferences(allowed, checkers);
  const requests = allowed.filter((request) => {
    const objection = differing.get(request);
    if (!objection || (allowsUnsafe && !objection.isCertain)) return true;
    leave(request, objection.reason);
    if (!objection.isCertain) choice.unsafe.push(request.finding);
    return false;
  });
  const readiness = await findReadiness(requests, checkers, side);
  for (const [rename, { groups, objections: all }] of await tie(await survey(requests, checkers), checkers)) {
    for (const request of rename.guarded)
      leave(request, `${rename.olds[0]} stands in code that tests for another version`);
    const byFile = groupBy(all, ({ file }) => file);
    for (const group of groups) {
      const states = new Set(group.changes.map(({ request }) => request && readiness.get(request)));
      const objections = [
        ...[undefined, ...listFiles([group])].flatMap((file) => byFile.get(file) ?? []),
        objectToName(states, fullName(rename.to), packageName(rename.to)),
      ];
      const { reason, isCertain } = objections.find((one) => one?.isCertain) ?? objections.find(Boolean) ?? {};
      if (reason && (isCertain || !allowsUnsafe)) {
        choice.left.push(...leaveGroup(group, reason));
        if (!isCertain) choice.unsafe.push(...group.changes.map(({ finding }) => finding));
      } else choice.groups.push(states.has('waits') ? { ...group, lacks: rename.next } : group);
    }
  }
  return choice;
}

function objectToName(
  states: ReadonlySet<Readiness | undefined>,
  name: string,
  library: string,
): Objection | undefined {
  if (states.has('lacking')) return { reason: `${library} has no ${name}`, isCertain: true };
  const reason = `the installed ${library} does not show that it has ${name}`;
  return states.has('unshown') ? { reason, isCertain: false } : undefined;
}
