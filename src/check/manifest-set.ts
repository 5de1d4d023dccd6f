import { basename, dirname, resolve, sep } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { groupBy } from '../core/maps.js';
import { collecting, fail, failOn, type Problem } from '../core/problems.js';
import { type AppliedManifest, type ManifestOptions, openApplied } from './applied-manifest.js';
import { listManifests } from './manifest-paths.js';
import { explainWaitingRun } from './waiting-run.js';

/** The manifests of one `check` or `export`. No two of them have a rule with the same id. */
export interface ManifestSet {
  manifests: AppliedManifest[];
  /** All that a comment, a baseline or `--rule` may call the rule with this id, the id itself first. */
  namesOf(id: string): readonly string[];
}

/**
 * Opens every manifest, or fails with the faults of all. An id that several of them have gets the name of its folder in
 * front, as in `kiln/OLD_CALL`, so that all later steps can tell the rules apart by their ids alone.
 */
export function openManifests(options: ManifestOptions): ManifestSet {
  const opened = openEach(listManifests(options), options);
  const owners = groupBy(
    opened.flatMap((manifest) => idsIn(manifest).map((id) => ({ id, place: placeOf(manifest) }))),
    ({ id }) => id,
  );
  const names = new Map<string, string[]>();
  const manifests = opened.map((manifest) => {
    const place = placeOf(manifest);
    const renamed = new Map<string, string>();
    for (const id of idsIn(manifest)) {
      const places = owners.get(id)?.map((owner) => owner.place) ?? [];
      const unique = places.length > 1 ? `${labelAmong(place, places)}/${id}` : id;
      if (names.has(unique))
        fail('USAGE', `two manifests have a rule that would be called ${unique}. Rename ${manifest.shownAs}.`);
      // Any longer or shorter form holds too, so that a name outlives a change in which manifests are applied.
      names.set(unique, [id, ...endsOf(place).map((end) => `${end}/${id}`)]);
      renamed.set(id, unique);
    }
    return withIds(manifest, renamed);
  });
  for (const [id, others] of names) names.set(id, [id, ...others.filter((name) => !names.has(name))]);
  return { manifests, namesOf: (id) => names.get(id) ?? [id] };
}

function openEach(paths: readonly string[], options: ManifestOptions): AppliedManifest[] {
  const problems: Problem[] = [];
  const opened = paths.flatMap((manifest) => {
    if (paths.length === 1) return openOne(manifest, options);
    const own: Problem[] = [];
    const one = collecting(own, () => openOne(manifest, options));
    for (const { code, message } of own)
      problems.push({ code, message: message.includes(manifest) ? message : `${manifest}: ${message}` });
    return one ?? [];
  });
  failOn(problems);
  return opened;
}

function openOne(manifest: string, options: ManifestOptions): AppliedManifest {
  try {
    return openApplied({ ...options, manifest });
  } catch (error) {
    throw explainWaitingRun(error, resolve(options.cwd ?? '.', manifest), manifest);
  }
}

function idsIn({ rules, withheld }: AppliedManifest): string[] {
  return [...new Set([...rules, ...withheld].map(({ id }) => id))];
}

/** The folders that lead to a manifest, and its own name if that is not the usual one, in the characters of an id. */
function placeOf({ path }: AppliedManifest): string[] {
  const own = basename(path) === FILES.manifest ? dirname(path) : path.replace(/\.json$/, '');
  return own
    .split(sep)
    .filter((name) => name !== '')
    .map((name) => name.replace(/[^\w.-]/g, (sign) => (sign === ' ' ? '_' : `_${sign.charCodeAt(0).toString(16)}`)));
}

/** Shortest first. */
function endsOf(place: readonly string[]): string[] {
  return place.map((_, index) => place.slice(-index - 1).join('/'));
}

/** The shortest end of a place that no other has. The folders above them all are left out, as they differ between clones. */
function labelAmong(place: readonly string[], all: readonly (readonly string[])[]): string {
  const shared = place.findIndex((name, index) => all.some((one) => one[index] !== name || index === one.length - 1));
  const ends = endsOf(place.slice(shared));
  const isUnique = (end: string) => all.filter((one) => endsOf(one).includes(end)).length === 1;
  return ends.find(isUnique) ?? ends.at(-1) ?? '';
}

/** The seal has been checked by now. What it says of each rule is looked up by id, so it is renamed too. */
function withIds(manifest: AppliedManifest, ids: ReadonlyMap<string, string>): AppliedManifest {
  const renamed = <Rule extends { id: string }>(rules: readonly Rule[]) =>
    rules.map((rule) => ({ ...rule, id: ids.get(rule.id) ?? rule.id }));
  const { seal, rules, withheld } = manifest;
  const own = { ...manifest, rules: renamed(rules), withheld: renamed(withheld) };
  if (!seal) return own;
  const predicate = { ...seal.statement.predicate, rules: renamed(seal.statement.predicate.rules) };
  return { ...own, seal: { ...seal, statement: { ...seal.statement, predicate } } };
}
