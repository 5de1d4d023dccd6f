import { type SourceEntry, toLabel } from '../../core/evidence/source.js';
import type { PinnedVersions } from '../../core/evidence/versions.js';
import { sha256 } from '../../core/hash.js';
import { fail, RulesealError } from '../../core/problems.js';
import type { Upgrade } from '../../core/run-config.js';
import { maskKeys } from '../../core/secrets.js';
import { listSome, shellWord, withCommas } from '../../core/text.js';
import { packageContextOf, upgradeIn } from '../../run/packages.js';
import { checkStoredSource, differenceEntries } from '../../run/sources.js';
import type { Versions } from '../../sources/packages/package-set.js';
import type { SourceReading } from '../../sources/read-source.js';
import { describeSource } from '../../sources/read-source.js';
import { shown } from '../../store/paths.js';
import { editConfig } from '../configure.js';
import type { Run } from '../run.js';
import { recordSources } from './record-sources.js';
import { UNSPECIFIED } from './write-rules.js';

/**
 * Makes the index agree with the config's `upgrade`: one source for each language, which is the difference of two versions.
 * Once compared, the versions stay pinned, so that installing the new one or a later release of a range changes nothing.
 */
export async function compareVersions(run: Run, again: boolean): Promise<void> {
  const { upgrade } = run.config;
  const stored = differenceEntries(run);
  const address = upgrade && addressOf(upgrade);
  const isAsked = stored.length > 0 && stored.every(({ source_url }) => source_url === address);
  if (isAsked ? !again && !stored.some((entry) => checkStoredSource(run, entry)) : !upgrade && stored.length === 0)
    return;
  if (upgrade && run.isProduction)
    fail(
      'CONFIG_INVALID',
      'source_policy_mode is production, so rules may cite only allow-listed pages. Leave out --upgrade, or set that mode to development.',
    );
  const readings: SourceReading[] = [];
  for (const versions of upgrade ? await versionsFor(run, upgrade, isAsked ? stored : []) : [])
    readings.push(await readDifference(run, versions, address ?? ''));
  recordSources(run, readings, ({ versions }) => versions !== undefined);
  fillInVersions(run, stored[0]?.versions, readings[0]?.entry.versions);
}

/** `check` never downloads, so a sealed run gets the versions for it. The seal holds without them, so a failure only warns. */
export async function restoreVersions(run: Run): Promise<void> {
  const upgrade = upgradeIn(run);
  if (!upgrade) return;
  try {
    for (const { language } of upgrade.pins)
      for (const side of ['old', 'new'] as const) await upgrade.open(language, side);
  } catch (error) {
    if (!(error instanceof RulesealError)) throw error;
    run.warn('PACKAGE_MISSING', `a version that was compared cannot be had: ${error.message}`);
  }
  for (const cause of upgrade.lacking.values())
    run.warn('PACKAGE_MISSING', `the old version, ${cause}. It was never published, so install it and run again.`);
}

function addressOf({ to, from = [] }: Upgrade): string {
  return [
    ...to.map((one) => `--upgrade ${shellWord(one)}`),
    ...from.map((one) => `--upgrade-from ${shellWord(one)}`),
  ].join(' ');
}

async function versionsFor(run: Run, { to, from = [] }: Upgrade, stored: readonly SourceEntry[]): Promise<Versions[]> {
  const { fetchVersions, restoreSet } = await import('../../sources/packages/versions.js');
  const context = { ...packageContextOf(run), mayDownload: true };
  const restored: Versions[] = [];
  for (const pins of stored.flatMap(({ versions }) => versions ?? [])) {
    const [old, fresh] = [await restoreSet(pins, 'old', context), await restoreSet(pins, 'new', context)];
    if (old && fresh) restored.push({ language: pins.language, old, new: fresh });
  }
  return stored.length > 0 && restored.length === stored.length ? restored : fetchVersions({ to, from }, context);
}

async function readDifference(run: Run, versions: Versions, address: string): Promise<SourceReading> {
  const { pinned } = await import('../../sources/packages/versions.js');
  const { findDifference } = await import('../../read/difference/kept.js');
  const { readNotes } = await import('../../read/difference/text.js');
  const title = titleOf(versions);
  run.progress(`Comparing ${title}`);
  const onVisit = (count: number) => run.progress(`Comparing: ${withCommas(count)} names so far`, true);
  const text = maskKeys(await findDifference(versions, title, run.workspace(), onVisit));
  nameDocuments(run, versions);
  const { doubts, gaps } = readNotes(text);
  nameDoubts(run, doubts);
  if (gaps)
    run.warn(
      'PARTLY_COMPARED',
      `${gaps} More may break than the rules find. Add a guide with --source, and run your tests.`,
    );
  const entry: SourceEntry = {
    ...describeSource({ url: address, label: toLabel(title) }, 'local'),
    content_hash: sha256(text),
    content_length: text.length,
    format: 'difference',
    from_config: true,
    versions: pinned(versions),
  };
  return { entry, text };
}

function titleOf({ old, new: fresh }: Versions): string {
  const titles = fresh.packages.map(({ name, version }, index) => {
    const earlier = old.packages[index]?.version;
    return earlier === version ? `${name}, old to new` : `${name} ${earlier} to ${version}`;
  });
  return titles.join(', ');
}

function nameDocuments(run: Run, { new: fresh }: Versions): void {
  const documents = fresh.packages.flatMap((one) => one.documents).map((path) => shown(run.place, path));
  if (documents.length === 0 || run.config.sources?.length) return;
  const seen = `the new version comes with ${listSome(documents)}`;
  run.warn(
    'GUIDE_NOT_READ',
    `${seen}. You can go on without it. For advice, add a migration guide with --source, and have a coding agent or a model read it.`,
  );
}

function nameDoubts(run: Run, names: readonly string[]): void {
  if (names.length === 0) return;
  const cause = `your code spells ${listSome(names, 20)}, which the new version no longer declares`;
  run.warn(
    'NAMES_UNKNOWN',
    `${cause}. It makes names as it runs, so no rule and no compiler can tell whether they are gone. Import them under the new version to see.`,
  );
}

/** A guide is read for the releases between these two. Those that the user gave stay. */
function fillInVersions(run: Run, earlier: PinnedVersions | undefined, present: PinnedVersions | undefined): void {
  for (const side of ['old', 'new'] as const) {
    const key = side === 'old' ? 'source_version' : 'target_version';
    const isOurs = [undefined, UNSPECIFIED, earlier?.[side][0]?.version].includes(run.config[key]);
    if (isOurs) editConfig(run, [key], present?.[side][0]?.version);
  }
}
