import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { oncePer } from '../core/maps.js';
import type { RunConfig } from '../core/run-config.js';
import { shellWord } from '../core/text.js';
import type { CommonOptions } from '../store/environment.js';
import { shown } from '../store/paths.js';

const { existsSync } = process.getBuiltinModule('node:fs');

/** Where a run lives. All paths are absolute. */
export interface Place {
  cwd: string;
  dir: string;
  /** It need not exist. */
  configPath: string;
}

export interface ConfigOptions extends CommonOptions {
  /** The path of the run config. */
  runConfig: string;
}

/** A config beside a ledger uses that folder, whatever its `artifacts_path` says, so a copied run never writes to the original. */
export function placeAround(options: ConfigOptions, artifactsPath: string | undefined): Place {
  const cwd = resolve(options.cwd ?? '.');
  const configPath = resolve(cwd, options.runConfig);
  const folder = dirname(configPath);
  const isAtHome = basename(configPath) === FILES.config && existsSync(join(folder, FILES.ledger));
  return { cwd, configPath, dir: isAtHome || !artifactsPath ? folder : resolve(cwd, artifactsPath) };
}

export function placeOfFolder(artifactsDir: string, options: CommonOptions): Place {
  const cwd = resolve(options.cwd ?? '.');
  const dir = resolve(cwd, artifactsDir);
  return { cwd, dir, configPath: join(dir, FILES.config) };
}

/**
 * A path from the config. It is relative to the working directory; but if the artifacts are not where the config
 * says, as in a clone or from another directory, what lay beside them is first looked for beside them.
 */
export function locate(place: Place, config: RunConfig, path: string): string {
  const asWritten = resolve(place.cwd, path);
  const { artifacts_path } = config;
  if (artifacts_path === undefined || isAbsolute(artifacts_path) !== isAbsolute(path)) return asWritten;
  const from = resolve(place.cwd, artifacts_path);
  const way = relative(from, asWritten);
  const climbed = way.split(sep).filter((part) => part === '..').length;
  const tailOf = (dir: string) => (climbed === 0 ? '' : dir.split(sep).slice(-climbed).join(sep));
  const moved = resolve(place.dir, way);
  return tailOf(from) === tailOf(place.dir) && existsSync(moved) ? moved : asWritten;
}

/** The path of one of the run's files, as the user would type it. */
export function pathIn(place: Place, name: string): string {
  return shown(place, join(place.dir, name));
}

/** A command on the run, ready to paste. */
export function commandOn(place: Place, name: string, args: readonly (string | number)[] = []): string {
  const words = ['ruleseal', name, '--run-config', shownConfig(place), ...args];
  return words.map((word) => shellWord(String(word))).join(' ');
}

const shownConfig = oncePer((place: Place) => shown(place, place.configPath));
