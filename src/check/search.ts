import { own } from '../core/json.js';
import { groupBy } from '../core/maps.js';
import type { Warning } from '../core/problems.js';
import { plural } from '../core/text.js';
import { findHits, takeTurns } from '../detect/search.js';
import { listRuleTargets } from '../detect/table.js';
import { MAX_LINE_CHARS } from '../languages/occurrence.js';
import { languageOf } from '../languages/table.js';
import type { FileHits } from '../scan/hits.js';
import { binaryWarnings } from '../scan/scan.js';
import { filterByTargets } from '../scan/targets.js';
import type { Tree } from '../scan/walk.js';
import type { CommonOptions } from '../store/environment.js';
import type { AppliedManifest } from './applied-manifest.js';
import type { AppliedRule } from './applied-rules.js';
import { type Detection, detectionsOf } from './detections.js';
import { judgedLinesIn } from './judged-lines.js';
import type { CheckOptions } from './options.js';
import { prepareProposing } from './proposals.js';
import { RefutedTruths } from './refuted-truths.js';
import { withoutRepeats } from './repeats.js';
import { resolveRules } from './resolve-rules.js';
import { type Gap, resolverGaps } from './resolver-gaps.js';
import type { CheckResult } from './result.js';

export interface Searched
  extends Pick<
    CheckResult,
    'skipped' | 'files_scanned' | 'resolvers' | 'unsupported_files' | 'binary_files' | 'bundled_files'
  > {
  /** The manifests that some file was read for. */
  reached: AppliedManifest[];
  gaps: Gap[];
  warnings: Warning[];
}

/** By the kind of a scan's warning that leaves a rule's findings incomplete: how its message ends. */
const GAP_ENDS = {
  pattern_timeout: ', so not all of its findings are known. Simplify the pattern.',
  code_unparsed: '. Mend its syntax, or exclude the file.',
};

/** Those that the rules' patterns target, and those that their resolvers read. */
export function listTargetsRead(rules: readonly AppliedRule[]): string[] {
  const resolved = rules.flatMap(({ symbols }) => symbols.flatMap((symbol) => languageOf(symbol)?.extensions ?? []));
  return [...new Set([...rules.flatMap(({ rule }) => listRuleTargets(rule)), ...resolved])];
}

/** Runs both detectors of every rule over a tree. `onFile` gets what they detect, file by file in the order of the paths. */
export async function search(
  rules: readonly AppliedRule[],
  tree: Tree,
  options: CommonOptions & Pick<CheckOptions, 'unsafeFixes'>,
  onFile: (detections: Detection[]) => void,
): Promise<Searched> {
  const onProgress = (scanned: number, total: number) =>
    options.onProgress?.(`Scanning: ${scanned} of ${plural(total, 'file')}`, true);
  const resolved = await resolveRules(rules, tree, options);
  const { resolvers, unsupported } = resolved;
  const byManifest = groupBy(rules, ({ manifest }) => manifest);
  const verdicts = new Map(
    [...byManifest.keys()].flatMap(({ seal }) =>
      (seal?.statement.predicate.rules ?? []).map(({ id, judged_false }) => [id, judged_false] as const),
    ),
  );
  const judgedFalse = rules.map(({ rule, manifest: { seal } }) =>
    judgedLinesIn(tree, verdicts.get(rule.id) ?? [], seal?.statement.predicate.policy.max_line_chars ?? 0),
  );
  const proposers = rules.map(({ rule }) => prepareProposing(rule, tree, options.unsafeFixes));
  const byId = new Map(rules.map((one) => [one.rule.id, one]));
  const refuted = new RefutedTruths(tree);
  const byApi = groupBy(rules.keys(), (index) => resolvers.idOf(rules[index]?.symbols ?? []));
  const detect = (file: string, found: readonly FileHits[]) => {
    const hits = new Map(found.map(({ rule, hits }) => [rule, hits]));
    const { ids, usesOf } = resolvers.usesIn(file);
    const indexes = new Set([...hits.keys(), ...ids.flatMap((id) => byApi.get(id) ?? [])]);
    const detected = [...indexes]
      .sort((a, b) => a - b)
      .flatMap((index) => {
        const [one, isFalse] = [rules[index], judgedFalse[index]];
        if (!one || !isFalse) return [];
        const uses = one.symbols.length > 0 ? usesOf(one.symbols) : undefined;
        refuted.note(one, hits.get(index) ?? [], uses);
        const detections = detectionsOf(one, hits.get(index) ?? [], uses, isFalse);
        proposers[index]?.(file, detections, hits.get(index) ?? [], uses);
        return detections;
      });
    onFile(withoutRepeats(detected, (id) => byId.get(id) as AppliedRule));
  };
  const searches = rules.map(({ rule, symbols }) => ({
    rule,
    usesIn: (file: string) => (symbols.length > 0 ? resolvers.usesIn(file).usesOf(symbols) : undefined),
    files: () => resolvers.filesNaming(symbols),
  }));
  // A file with confirmed uses need have no hit, and takes its turn all the same.
  const scanned = await takeTurns(tree, resolvers.filesWithNames, detect, (onHits) =>
    findHits(tree, searches, {
      maxLineChars: MAX_LINE_CHARS,
      extras: { ends: true, ignores: true },
      onProgress,
      onHits,
    }),
  );

  // The patterns of a withheld rule give no findings, so none is lost with them.
  const unfinished = rules.flatMap(({ rule: { id }, patterns }, index) =>
    (patterns === 'withheld' ? [] : (scanned.rules[index]?.warnings ?? [])).flatMap(({ kind, message }) => {
      const end = own(GAP_ENDS, kind);
      return end ? { code: kind.toUpperCase(), message: `rule ${id}: ${message}${end}`, rules: [id] } : [];
    }),
  );
  const isTarget = filterByTargets(
    rules.flatMap(({ rule }) => listRuleTargets(rule)),
    tree,
  );
  const onlyResolved = [...resolvers.files.values()].flatMap(({ chosen }) => chosen.filter((path) => !isTarget(path)));
  const unscanned = new Set([...scanned.binaries, ...scanned.bundles]);
  const isReached = ({ symbols }: AppliedRule, index: number) =>
    Boolean(scanned.rules[index]?.population.files_scanned) ||
    [...resolvers.files].some(
      ([language, { chosen }]) =>
        symbols.some((symbol) => languageOf(symbol) === language) && chosen.some((path) => !unscanned.has(path)),
    );
  return {
    reached: [...new Set(rules.filter(isReached).map(({ manifest }) => manifest))],
    gaps: [
      ...scanned.unread.map(({ kind, message }) => ({ code: kind.toUpperCase(), message: `${message}.`, rules: [] })),
      ...unfinished,
      ...[...byManifest].flatMap(([{ seal }, applied]) =>
        resolverGaps(applied, resolved, seal?.statement.predicate.resolvers ?? []),
      ),
    ],
    warnings: [...binaryWarnings(scanned), ...resolvers.warnings, ...refuted.warnings],
    skipped: scanned.skipped,
    binary_files: scanned.binaries,
    bundled_files: scanned.bundles,
    files_scanned: scanned.filesScanned + onlyResolved.length,
    resolvers: resolvers.records,
    unsupported_files: unsupported,
  };
}
