import { join } from 'node:path';
import * as z from 'zod';
import type { PinnedVersions } from '../../core/evidence/versions.js';
import { isIntact, keepFolder, keptFolderSchema, pathOfFolder, readRecord, writeRecord } from './cache.js';
import type { FetchContext, Package, PackageContext } from './ecosystem.js';
import { isDocument } from './files.js';
import type { PackageSet } from './package-set.js';
import { BY_LANGUAGE, isJdk } from './table.js';

export type Side = 'old' | 'new';

const strings = z.array(z.string());
const setRecordSchema = z.object({
  folder: keptFolderSchema,
  packages: z.array(z.object({ paths: strings, documents: strings })),
  searchPath: strings,
});
type SetRecord = z.infer<typeof setRecordSchema>;

/** A set borrows peers from its workspace, so that workspace's own record goes first. The other serves a moved one. */
function recordKeys(pins: PinnedVersions, side: Side, { workspace }: PackageContext): unknown[] {
  const key = ['set', pins.language, pins[side]];
  return [[...key, workspace], key];
}

/** Undefined unless the cache has that side, with every file as it was kept. */
export function findKeptSet(pins: PinnedVersions, side: Side, context: PackageContext): PackageSet | undefined {
  for (const key of recordKeys(pins, side, context)) {
    const record = readRecord(key, setRecordSchema);
    if (record && isIntact(record.folder)) return toSet(record, pins, side, context);
  }
  return undefined;
}

export async function keepSet(
  packages: Package[],
  pins: PinnedVersions,
  side: Side,
  context: FetchContext,
): Promise<PackageSet> {
  const { files, paths, searchPath } = await BY_LANGUAGE[pins.language].layOut(packages, context);
  const record = {
    folder: keepFolder(files),
    packages: packages.map((one, index) => {
      const own = paths[index] ?? [];
      const documents = [...one.files.keys()].filter(isDocument).sort();
      return { paths: own, documents: documents.map((name) => (files.has(name) ? name : `${own[0]}/${name}`)) };
    }),
    searchPath,
  };
  for (const key of recordKeys(pins, side, context)) writeRecord(key, record);
  return toSet(record, pins, side, context);
}

function toSet(record: SetRecord, pins: PinnedVersions, side: Side, context: PackageContext): PackageSet {
  const folder = pathOfFolder(record.folder);
  const absolute = (paths: readonly string[] = []) => paths.map((path) => join(folder, path));
  const names = [...pins.old, ...pins.new].map(({ name }) => name);
  const release = pins[side].find((pin) => isJdk(pin, pins.language))?.version;
  return {
    packages: pins[side].map((pin, index) => ({
      ...pin,
      paths: absolute(record.packages[index]?.paths),
      documents: absolute(record.packages[index]?.documents),
    })),
    searchPath: [
      ...absolute(record.searchPath),
      ...(BY_LANGUAGE[pins.language].findSurroundings?.(names, context) ?? []),
    ],
    ...(release && { release: Number(release) }),
  };
}
