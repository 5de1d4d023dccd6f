import { fail } from '../core/problems.js';
import { filterOf } from '../scan/part.js';
import { walk } from '../scan/walk.js';
import type { AppliedManifest } from './applied-manifest.js';
import { type AppliedRule, rulesToApply } from './applied-rules.js';
import { readBaseline } from './baseline.js';
import { partOf } from './chosen-part.js';
import { findingsOf } from './excuses.js';
import { type CheckedRule, FAIL_ON_CHOICES, isFailing } from './finding.js';
import { refuseManifestAsCode } from './manifest-paths.js';
import { openManifests } from './manifest-set.js';
import type { CheckOptions } from './options.js';
import type { Gap } from './resolver-gaps.js';
import type { CheckOutcome, Listener } from './result.js';
import { groupRules, type RuleGroup } from './rule-groups.js';
import { listTargetsRead } from './search.js';
import { type ChosenGroup, searchGroups } from './search-groups.js';
import { Tally } from './tally.js';

/** Hands the findings to the listener, and keeps only their totals. Rules that are not `isWanted` are not searched for. */
export async function applyManifests(
  options: CheckOptions,
  listener: Listener,
  isWanted: (rule: AppliedRule) => boolean = () => true,
): Promise<CheckOutcome> {
  const failOn = checkUsage(options);
  refuseManifestAsCode(options);
  const set = openManifests(options);
  const { manifests, namesOf } = set;
  const { rules, withheld, chosen } = rulesToApply(set, options);
  const isNarrowed = [options.rule ?? []].flat().length > 0;
  const asked = isNarrowed ? [...new Set(chosen.map(({ manifest }) => manifest))] : manifests;
  const groups: ChosenGroup[] = [];
  for (const group of groupRules(asked, rules.filter(isWanted), options)) groups.push(await choosePart(group, options));
  const checked = new Map(rules.map((one) => [one.rule.id, one.checked]));
  const ruleOf = (id: string) => checked.get(id) as CheckedRule;
  const start = { root: groups[0]?.tree.root ?? '', manifests, groups, ruleOf };
  const chosenIds = isNarrowed ? chosen.map(({ rule }) => rule.id) : undefined;
  const baseline =
    options.baseline === undefined ? undefined : readBaseline(options.baseline, namesOf, chosenIds, options.cwd);
  const tally = new Tally(options, ruleOf, baseline);
  const report = listener(start);
  const { gaps, warnings, reached, ...searched } = await searchGroups(groups, set, options, (detections) => {
    const findings = tally.count(findingsOf(detections, namesOf));
    if (findings.length > 0) report(findings);
  });

  if (gaps.length === 0)
    for (const group of groups)
      for (const manifest of group.manifests.filter((one) => !reached.includes(one)))
        gaps.push(...nothingScanned(manifest, group, manifests.length > 1, options));
  const filters = groups.map(({ tree }) => filterOf(tree.part));
  const wasSeen = (file: string) => filters.some((isInPart) => isInPart(file));
  const { counts, warnings: remarks, ...setAside } = tally.finish(gaps.length === 0, wasSeen);
  const failing = Object.entries(counts)
    .filter(([id]) => isFailing(ruleOf(id).severity, failOn))
    .reduce((sum, [, { confirmed, pattern }]) => sum + confirmed + pattern, 0);
  const problems = gaps.map(({ code, message }) => ({ code, message }));
  const coverages = manifests.map(({ seal }) => seal?.statement.predicate.coverage);
  const totals = {
    ok: failing === 0 && gaps.length === 0,
    ...setAside,
    ...searched,
    incomplete: [...new Set(gaps.flatMap((gap) => gap.rules))],
    rules: [...checked.values()].filter(({ id }) => Object.hasOwn(counts, id)),
    counts,
    withheld,
    coverage: coverages.some(Boolean) ? coverages.flatMap((coverage) => coverage ?? []) : null,
    patterns_only: options.patternsOnly ?? false,
    failing,
    ...(manifests.length > 1 && { manifests: manifests.map(({ shownAs }) => shownAs) }),
    warnings: [...problems, ...manifests.flatMap((manifest) => manifest.warnings), ...warnings, ...remarks],
  };
  return { ...start, totals, gaps: problems };
}

async function choosePart(group: RuleGroup, options: CheckOptions): Promise<ChosenGroup> {
  const { tree, rules } = group;
  const changes =
    options.since === undefined
      ? undefined
      : await (await import('./changed-lines.js')).changesSince(options.since, tree, listTargetsRead(rules));
  return { ...group, changes, tree: { ...tree, part: partOf(tree.root, options, changes?.paths) } };
}

/** For a manifest that no file was read for. One without rules asks for none. */
function nothingScanned(
  manifest: AppliedManifest,
  { tree, rules }: RuleGroup,
  isOneOfSeveral: boolean,
  { dir = '.' }: CheckOptions,
): Gap[] {
  if (manifest.rules.length + manifest.withheld.length === 0) return [];
  const applied = rules.filter((one) => one.manifest === manifest);
  // A part may well be empty, but not the tree that it is of.
  if (tree.part && walk({ ...tree, part: undefined }, new Set(listTargetsRead(applied))).files.length > 0) return [];
  const message =
    applied.length > 0
      ? `${dir} holds no file that a rule applies to, so nothing was checked. Check the path, and what is ignored or excluded.`
      : 'every rule is withheld, so nothing was checked. Settle them with: ruleseal review';
  return [{ code: 'NO_FILES', message: isOneOfSeveral ? `for ${manifest.shownAs}, ${message}` : message, rules: [] }];
}

/** Returns `failOn` as the table of severities spells it. */
function checkUsage(options: CheckOptions): string {
  const { failOn = 'INFO', since, baseline, writeBaseline, rule, files, shard } = options;
  if ((options.fix || options.diff) && (options.patternsOnly || options.unsealed || writeBaseline !== undefined))
    fail(
      'USAGE',
      'only confirmed uses of sealed rules are fixed. Leave out --patterns-only, --unsealed and --write-baseline.',
    );
  if (!FAIL_ON_CHOICES.includes(failOn.toUpperCase()))
    fail('USAGE', `--fail-on is "${failOn}". Choose one of ${FAIL_ON_CHOICES.join(', ').toLowerCase()}.`);
  if (writeBaseline !== undefined && (since ?? baseline ?? rule ?? files ?? shard) !== undefined)
    fail(
      'USAGE',
      '--write-baseline records every finding. Name one folder, and leave out --since, --baseline, --rule and --shard.',
    );
  if ([since, baseline, writeBaseline].some((value) => value?.trim() === ''))
    fail('USAGE', '--since, --baseline and --write-baseline may not be blank. Give a value, or leave the flag out.');
  return failOn.toUpperCase();
}
