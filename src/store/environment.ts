import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';

/** What every function of the API takes. */
export interface CommonOptions {
  /** Relative paths resolve against this folder. By default, the process's own. */
  cwd?: string | undefined;
  /** Told what is going on. A `transient` message counts something up, and the next message replaces it. */
  onProgress?: ((message: string, transient?: boolean) => void) | undefined;
}

/** Loads a CommonJS dependency where an import would be too early, too slow or untyped. */
export const requirePackage = createRequire(import.meta.url);

/** A file that the package ships. This module lies two folders below the root in the sources, the library and the bundle. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

export const VERSION: string = requirePackage(packageFile('package.json')).version;

/** The command's own file, for what has to start it later. */
export function mainPath(): string {
  return packageFile('dist/cli/main.js');
}

/** `SOURCE_DATE_EPOCH` fixes it, for builds that must repeat byte for byte. */
export function nowMs(): number {
  const epoch = process.env.SOURCE_DATE_EPOCH ?? '';
  return /^\d{1,11}$/.test(epoch) ? Number(epoch) * 1000 : Date.now();
}

/** UTC to the second. */
export function now(): string {
  return `${new Date(nowMs()).toISOString().slice(0, 19)}Z`;
}
