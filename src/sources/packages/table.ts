import { existsSync } from 'node:fs';
import type { PinnedPackage } from '../../core/evidence/versions.js';
import { fail } from '../../core/problems.js';
import type { Ecosystem, FetchContext, Package } from './ecosystem.js';
import { jdk, maven } from './maven.js';
import { npm } from './npm.js';
import { python } from './python.js';

type Language = Ecosystem['language'];

/** The first that accepts a value gets it, so `jdk@21` is no npm package. */
const ECOSYSTEMS: readonly Ecosystem[] = [jdk, npm, python, maven];
/** The one that lays out each language's sets. */
export const BY_LANGUAGE: Record<Language, Ecosystem> = { javascript: npm, python, java: maven };

export interface Obtained extends Package {
  ecosystem: Ecosystem;
}

/** Checks a value's form, and gives the function that obtains its package. */
export function prepare(value: string, context: FetchContext, pin?: PinnedPackage): () => Promise<Obtained> {
  const ecosystem = ECOSYSTEMS.find((one) => one.accepts(value));
  if (ecosystem) return async () => ({ ...(await ecosystem.fetch(value, context, pin)), ecosystem });
  const forms = `Give ${ECOSYSTEMS.map(({ form }) => form).join(', ')}, or the path of a package's folder, a tarball, a wheel or a jar`;
  if (/^[^/\\]{2,}:|^@[^/]+\/[^/]+@.*:/.test(value))
    fail('USAGE', `"${value}" names no version: addresses, git repositories and aliases are not fetched. ${forms}.`);
  const path = context.locate(value);
  if (!existsSync(path)) {
    const isPath = /^[^@]*[/\\]|\.(?:tgz|gz|tar|whl|jar)$/.test(value);
    if (isPath) fail('INPUT_NOT_FOUND', `the package ${path} does not exist. Check the path.`);
    fail('USAGE', `"${value}" names no version and no file. ${forms}.`);
  }
  return async () => {
    for (const one of ECOSYSTEMS) {
      const opened = await one.open(path, context);
      if (opened) return { ...opened, spec: value, ecosystem: one };
    }
    return fail(
      'USAGE',
      `${path} is no package. Name a folder with a package.json, a Python package's own folder, an npm tarball, a wheel or a jar.`,
    );
  };
}

export function isJdk({ name, hash }: PinnedPackage, language: Language): boolean {
  return language === 'java' && name === 'jdk' && hash === undefined;
}

export function ecosystemFor(pin: PinnedPackage, language: Language): Ecosystem {
  return isJdk(pin, language) ? jdk : BY_LANGUAGE[language];
}
