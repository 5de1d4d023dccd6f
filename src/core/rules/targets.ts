// Each thread of a scan loads this file, so it loads no schema.

/** Each star can multiply the time that a glob takes to fail, and each pair of braces its alternatives. */
const MOST_STARS = 6;
const MOST_ALTERNATIVES = 64;
const BRACES = /\{([^{}]*)\}/g;

export const MODEST = `at most ${MOST_STARS} stars and ${MOST_ALTERNATIVES} alternatives`;

export function isModest(glob: string): boolean {
  const alternatives = [...glob.matchAll(BRACES)].reduce((count, [list]) => count * list.split(',').length, 1);
  return (glob.match(/\*+/g)?.length ?? 0) <= MOST_STARS && alternatives <= MOST_ALTERNATIVES;
}

function expandBraces(glob: string): string[] {
  const [found] = glob.matchAll(BRACES);
  if (!found) return [glob];
  return (found[1] ?? '').split(',').flatMap((one) => expandBraces(glob.replace(found[0], () => one)));
}

/** A guide cannot know how a repository is laid out, so each glob holds in any folder. */
export function normaliseGlobs(globs: readonly string[]): string[] {
  const inAnyFolder = (glob: string) => `**/${glob.replace(/^(?:\.\/|\*\*\/)+/, '').replace(/\/$/, '/**')}`;
  return [...new Set(globs.flatMap(expandBraces).map(inAnyFolder))].sort();
}

/** A target is an extension or a normalised glob, and only the glob has a slash. */
export function isGlob(target: string): boolean {
  return target.includes('/');
}

/** For each target, a path that it matches. An example is tried as a file of each of these names. */
export function toExamplePath(target: string): string {
  return isGlob(target) ? target.replaceAll('**/', '').replace(/\*+|\?/g, 'x') : `example${target}`;
}

/** The extensions and globs of a pattern that is normalised already. */
export function joinTargets(pattern: {
  target_extensions: readonly string[];
  files?: readonly string[] | undefined;
}): string[] {
  return [...pattern.target_extensions, ...(pattern.files ?? [])];
}
