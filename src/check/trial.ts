import { join, relative } from 'node:path';
import type { Position } from '../core/lines.js';
import { groupBy } from '../core/maps.js';
import { fail, messageOf, RulesealError } from '../core/problems.js';
import { maskSecrets } from '../core/secrets.js';
import { clip, compareText, listSome, oneLine, plural, withCommas } from '../core/text.js';
import { CodeFiles, isOutsideRoot } from '../languages/code-files.js';
import { LANGUAGES, type LanguageRow } from '../languages/table.js';
import type { CompileError, Place } from '../languages/trial.js';
import type { UpgradeSides } from '../run/upgrade-sides.js';
import type { Tree } from '../scan/walk.js';
import type { Side } from '../sources/packages/kept-sets.js';
import { withSlashes } from '../store/paths.js';
import { rulesToApply } from './applied-rules.js';
import { type Changes, changesSince, readUncommitted } from './changed-lines.js';
import { treeOf } from './checked-tree.js';
import { partOf } from './chosen-part.js';
import type { SpannedFinding } from './finding.js';
import { type ManifestSet, openManifests } from './manifest-set.js';
import type { CheckOptions } from './options.js';
import { workspaceOf } from './resolve-rules.js';
import type { TrialCounts, UnexplainedError } from './result.js';
import { groupRules } from './rule-groups.js';
import { search } from './search.js';

type TrialResult = Record<keyof TrialCounts, UnexplainedError[]>;

/** One language of one upgrade. */
interface Attempt {
  tree: Tree;
  upgrade: UpgradeSides;
  language: LanguageRow;
}

type Reported = Omit<CompileError, 'findCauses'>;

interface NewError extends Reported {
  causes: Place[];
}

const LONGEST_MESSAGE = 500;

/**
 * Refuses what cannot be tried and fetches both versions, so that `--fix` writes nothing first. The function that it gives
 * sorts out the errors that the code has only under the new version.
 */
export async function prepareTrial(options: CheckOptions): Promise<() => Promise<TrialResult>> {
  if (options.patternsOnly || options.diff)
    fail('USAGE', '--trial needs the resolvers, and the code as it is on disk. Leave out --patterns-only and --diff.');
  const set = openManifests(options);
  const attempts: Attempt[] = [];
  for (const manifest of set.manifests) {
    const tree = treeOf(manifest, options);
    const { upgrade } = workspaceOf(manifest, tree, options, true);
    for (const pins of upgrade?.pins ?? []) {
      const language = LANGUAGES.find(({ names }) => names.includes(pins.language));
      if (!upgrade || !language) continue;
      for (const side of ['old', 'new'] as const) {
        if ((await upgrade.isInstalled(pins.language, side)) || (await upgrade.open(pins.language, side))) continue;
        const names = listSome(pins[side].map(({ name, version }) => `${name} ${version}`));
        fail(
          'PACKAGE_NOT_INSTALLED',
          `--trial needs ${names}, which is neither in the cache nor published. Install it.`,
        );
      }
      attempts.push({ tree, upgrade, language });
    }
  }
  if (attempts.length === 0)
    fail(
      'USAGE',
      '--trial needs the versions that a run has pinned. Seal one with `ruleseal run --upgrade <new version>`, and keep its source index beside the manifest.',
    );
  return async () => {
    const errors: NewError[] = [];
    for (const attempt of attempts) for (const error of await findNewErrors(attempt, options)) errors.push(error);
    const distinct = [...new Map(errors.map((one) => [`${identify(one)} ${one.message}`, one])).values()];
    const findings = await findFindings(distinct, set, attempts[0]?.tree as Tree, options);
    const sorted = groupBy(distinct, (error) => judge(error, findings));
    const list = (standing: keyof TrialCounts) =>
      (sorted.get(standing) ?? [])
        .map(({ file, start, message }) => ({
          file,
          ...start,
          message: clip(maskSecrets(oneLine(message)), LONGEST_MESSAGE),
        }))
        .sort((a, b) => compareText(a.file, b.file) || a.line - b.line || a.column - b.column);
    return { findings: list('findings'), following: list('following'), unexplained: list('unexplained') };
  };
}

/** A message may differ between the versions by the names of types alone, so errors are matched by place and kind. */
function identify({ file, start, kind }: Reported): string {
  return `${file}:${start.line}:${start.column} ${kind}`;
}

async function findNewErrors(attempt: Attempt, options: CheckOptions): Promise<NewError[]> {
  const { tree: whole, language } = attempt;
  const changes =
    options.since === undefined ? undefined : await changesSince(options.since, whole, language.extensions);
  const tree = { ...whole, part: partOf(whole.root, options, changes?.paths) };
  const earlier: Reported[] = [];
  const [errors, inBoth]: [NewError[], [Reported, Reported][]] = [[], []];
  await compile({ ...attempt, tree }, 'old', options, ({ findCauses: _, ...error }) => earlier.push(error));
  const known = groupBy(earlier, identify);
  await compile({ ...attempt, tree }, 'new', options, ({ findCauses, ...error }) => {
    const same = known.get(identify(error))?.pop();
    if (same) inBoth.push([same, error]);
    else errors.push({ ...error, causes: findCauses() });
  });
  const fresh = changes ? await dropUnchanged(errors, { ...attempt, tree }, changes, options) : errors;
  return [...fresh, ...(await findUncommitted(inBoth, { ...attempt, tree }, options))];
}

/**
 * A mistake in mending the code is an error under both versions. So of those errors, the ones count that the last commit
 * does not have. Each comes as the old version words it, and as the new one does.
 */
async function findUncommitted(inBoth: [Reported, Reported][], attempt: Attempt, options: CheckOptions) {
  const { tree, language } = attempt;
  const former = inBoth.length > 0 ? await readUncommitted(tree, language.extensions) : undefined;
  if (!former?.size) return [];
  const committed: Reported[] = [];
  const edited = new Map([...former].map(([file, { text }]) => [file, text]));
  await compile({ ...attempt, tree: { ...tree, edited } }, 'old', options, (error) => committed.push(error));
  // Lines have moved, and a message may spell a name that was mended, so those with the same words are paired first.
  const unpaired = new Set(committed);
  const withoutPaired = (pairs: typeof inBoth, keyOf: (error: Reported) => string) => {
    const byKey = groupBy(unpaired, keyOf);
    return pairs.filter(([old]) => !unpaired.delete(byKey.get(keyOf(old))?.pop() ?? old));
  };
  const reworded = withoutPaired(inBoth, ({ file, kind, message }) => `${kind} ${file} ${message}`);
  return withoutPaired(reworded, ({ file, kind }) => `${kind} ${file}`).map(
    ([, error]): NewError => ({ ...error, causes: [] }),
  );
}

/** A change can also break a line that it did not touch, so an error is old only if the former text has it too. */
async function dropUnchanged(errors: NewError[], attempt: Attempt, changes: Changes, options: CheckOptions) {
  const isTouched = ({ file, start, end }: NewError) => changes.isTouched({ file, line: start.line, end });
  if (errors.every(isTouched)) return errors;
  const former = changes.readFormerFiles();
  const edited = new Map([...former].map(([file, { text }]) => [file, text]));
  const before = new Set<string>();
  await compile({ ...attempt, tree: { ...attempt.tree, edited } }, 'new', options, (one) => before.add(identify(one)));
  return errors.filter((error) => {
    const line = former.get(error.file)?.lineFor(error.start.line) ?? 0;
    return isTouched(error) || !before.has(identify({ ...error, start: { ...error.start, line } }));
  });
}

async function compile(
  { tree, upgrade, language }: Attempt,
  side: Side,
  { onProgress, dir = '.' }: CheckOptions,
  report: (error: CompileError) => void,
): Promise<void> {
  const files = new CodeFiles(tree, language.extensions);
  // A part may well be empty, but not the tree that it is of.
  if (files.paths.every(isOutsideRoot))
    fail('INPUT_NOT_FOUND', `${dir} holds no ${language.names[0]} file for --trial to compile. Check the path.`);
  try {
    onProgress?.(`Compiling against the ${side} version`);
    let compiled = 0;
    const onCompiled = (more: number) => {
      compiled += more;
      onProgress?.(`Compiling: ${withCommas(compiled)} of ${plural(files.chosen.length, 'file')}`, true);
    };
    if (files.chosen.length > 0) await (await language.loadTrial())(files, upgrade, side, report, onCompiled);
    if (files.unread.size > 0) throw new Error(`${listSome([...files.unread])} could not be read as code`);
  } catch (error) {
    if (error instanceof RulesealError) throw error;
    const cause = `--trial could not compile against the ${side} version (${clip(oneLine(messageOf(error)), 300)})`;
    fail('RESOLVER_UNAVAILABLE', `${cause}. Mend or exclude that code, or update the compiler.`, error);
  }
}

/**
 * By file: the findings that may explain those errors, wherever they lie, and whether or not this check reports them.
 * A possible use may be none, and a deprecated name still compiles, so neither explains anything.
 */
async function findFindings(errors: readonly NewError[], set: ManifestSet, checked: Tree, options: CheckOptions) {
  const files = [...new Set(errors.flatMap(({ causes }) => causes.map(({ file }) => file)))];
  const top = (files.some(isOutsideRoot) && checked.project) || checked.root;
  const move = (file: string, from: string, to: string) => withSlashes(relative(to, join(from, file)));
  const paths = files.map((file) => move(file, checked.root, top)).filter((file) => !isOutsideRoot(file));
  const breaking = rulesToApply(set, {}).rules.filter(({ rule }) => rule.category !== 'DEPRECATION');
  const findings: SpannedFinding[] = [];
  for (const { rules, tree } of paths.length > 0 ? groupRules(set.manifests, breaking, { ...options, dir: top }) : [])
    await search(rules, { ...tree, part: { paths } }, options, (detections) => {
      for (const { finding, isPossible } of detections) if (!isPossible) findings.push(finding);
    });
  return groupBy(findings, ({ file }) => move(file, top, checked.root));
}

function judge({ file, start, causes }: NewError, findings: Map<string, SpannedFinding[]>): keyof TrialCounts {
  const found = causes.flatMap((cause) =>
    (findings.get(cause.file) ?? []).flatMap((one) => (overlaps(one, cause) ? { ...cause, line: one.line } : [])),
  );
  if (found.some((one) => one.file === file && one.line === start.line)) return 'findings';
  return found.length > 0 ? 'following' : 'unexplained';
}

/** A pattern's match may run on over code that has nothing to do with it, so only its first line counts. */
function overlaps({ line, column, end, uses }: SpannedFinding, place: Place): boolean {
  const isBefore = (a: Position, b: Position) => (a.line - b.line || a.column - b.column) < 0;
  const covers = (from: number, to: number) =>
    isBefore({ line, column: from }, place.end) && isBefore(place.start, { line, column: to });
  // One finding stands for all uses on its line.
  return (
    covers(column, end?.line === line ? Math.max(end.column, column + 1) : Infinity) ||
    uses.some((use) => use.line === line && covers(use.column, use.column + use.span.end - use.span.start))
  );
}
