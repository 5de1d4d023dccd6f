import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { isGlob } from '../core/rules/targets.js';
import { scannerOf } from '../core/seal/statement.js';
import { listRuleTargets } from '../detect/table.js';
import { isResolvable } from '../languages/table.js';
import { locate } from '../run/place.js';
import { keepFolders, openTree, type Tree } from '../scan/walk.js';
import { isFolder, isInside, repositoryAround, withoutLinks, withSlashes } from '../store/paths.js';
import type { AppliedManifest } from './applied-manifest.js';
import type { CheckOptions } from './options.js';
import { configBeside } from './stored-config.js';

/** The folder to check, with the settings under which the rules were measured. */
export function treeOf(manifest: AppliedManifest, options: CheckOptions): Tree {
  const { cwd = '.', dir = '.', includeVendored } = options;
  const sealed = manifest.seal?.statement.predicate;
  const settings = {
    include_vendored: includeVendored || (sealed?.scan.include_vendored ?? false),
    exclude: sealed?.scan.exclude ?? [],
  };
  const folder = dirname(manifest.path);
  const artifactsDir = existsSync(join(folder, FILES.ledger)) ? folder : undefined;
  const opened = keepFolders(openTree(resolve(cwd, dir), artifactsDir, settings, 'Name the folder to check.'));
  const project = projectAround(opened.root, manifest, options);
  const globPrefix = findGlobPrefix(opened.root, manifest, options);
  const tree = { ...opened, ...(project !== opened.root && { project }), ...(globPrefix && { globPrefix }) };
  if (sealed && scannerOf(sealed) === 'host') return { ...tree, scanner: 'host' };
  const measured = settings.exclude.length > 0 ? measuredFolderOf(manifest, options) : undefined;
  return measured && isSameCode(measured, tree.root) ? { ...tree, excludeFrom: measured } : tree;
}

/**
 * The code through which a folder's names are followed: its repository, or else the measured workspace around it, or else
 * the working directory, if that shows itself to be the project by holding the manifest too.
 */
function projectAround(root: string, manifest: AppliedManifest, options: CheckOptions): string {
  const resolvesNames = [...manifest.rules, ...manifest.withheld].some(({ symbols }) => isResolvable(symbols));
  if (!(resolvesNames || options.trial) || options.patternsOnly) return root;
  const repository = repositoryAround(root);
  if (repository) return repository;
  const measured = measuredFolderOf(manifest, options);
  if (measured && isInside(measured, root)) return measured;
  const cwd = withoutLinks(resolve(options.cwd ?? '.'));
  const isProject = cwd !== dirname(cwd) && isInside(cwd, root) && isInside(cwd, withoutLinks(manifest.path));
  return isProject ? cwd : root;
}

/** `check app/templates` must find in that folder what `check` does, so globs see the way to it from the top of the code. */
function findGlobPrefix(root: string, manifest: AppliedManifest, options: CheckOptions): string {
  if (![...manifest.rules, ...manifest.withheld].flatMap(listRuleTargets).some(isGlob)) return '';
  const tops = [measuredFolderOf(manifest, options), repositoryAround(root), withoutLinks(resolve(options.cwd ?? '.'))];
  const way = relative(tops.find((top) => top !== undefined && isInside(top, root)) ?? root, root);
  return way && `${withSlashes(way)}/`;
}

function measuredFolderOf({ path, seal }: AppliedManifest, options: CheckOptions): string | undefined {
  const way = seal?.statement.predicate.exclude_from;
  const fromConfig = () => {
    const { config, place } = configBeside(path, options);
    return config.workspace_path && locate(place, config, config.workspace_path);
  };
  const folder = way === undefined ? fromConfig() : resolve(withoutLinks(dirname(path)), way);
  return folder && isFolder(folder) ? withoutLinks(folder) : undefined;
}

/** A folder that has nothing to do with the measured one is taken for a copy of it. */
function isSameCode(measured: string, checked: string): boolean {
  const repository = repositoryAround(checked);
  return (
    isInside(measured, checked) ||
    isInside(checked, measured) ||
    (repository !== undefined && repository === repositoryAround(measured))
  );
}
