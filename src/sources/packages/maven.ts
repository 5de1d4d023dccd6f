import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { fail } from '../../core/problems.js';
import { isFolder } from '../../store/paths.js';
import { readZip } from './archives.js';
import { type Ecosystem, type Package, UNKNOWN_VERSION } from './ecosystem.js';
import { type Files, isJar, readArchiveFile } from './files.js';
import { listDependencies } from './maven-pom.js';
import { fileName, MavenRepositories, parseCoordinates } from './maven-repositories.js';

export const maven: Ecosystem = {
  language: 'java',
  form: 'group:artifact:version',
  installedIn: 'java_classpath',
  accepts: (value) => parseCoordinates(value) !== undefined,
  spell: (name, version) => `${name}:${version}`,

  async fetch(value, context) {
    const coordinates = parseCoordinates(value) ?? fail('INTERNAL', `${value} was accepted, and names no artifact.`);
    const repositories = await MavenRepositories.open(context);
    const bytes = await repositories.read(coordinates, 'jar');
    const fix = 'Check the group, the artifact and the version.';
    if (!bytes) fail('PACKAGE_NOT_FOUND', `no jar of ${value} is in ${repositories.describe()}. ${fix}`);
    const { group, artifact, version } = coordinates;
    const files = new Map([[fileName(coordinates, 'jar'), bytes]]);
    const provides = [artifact, ...(await listClasses(bytes, value))];
    return { name: `${group}:${artifact}`, version, spec: value, files, provides, origin: 'registry' };
  },

  async open(path) {
    if (!isJar(path)) return undefined;
    const jar = readJar(path, 'path');
    const classes = await Promise.all([...jar.files.values()].map((bytes) => listClasses(bytes, path)));
    return { ...jar, provides: [jar.name, ...classes.flat()] };
  },

  findInstalled({ name }, { javaClasspath }) {
    const path = listClasspath(javaClasspath).find((entry) => isJarOf(entry, name) && existsSync(entry));
    if (!path) return undefined;
    return {
      version: parseJarName(path).version,
      read: () => ({ ...readJar(path, 'installed'), ...(name.includes(':') && { name }) }),
    };
  },

  /** The installed jar is left out, or each class that the new version lacks would still be found. */
  findSurroundings: (names, { javaClasspath }) =>
    listClasspath(javaClasspath).filter((entry) => !names.some((name) => isJarOf(entry, name))),

  async layOut(packages, context) {
    const own = packages.map(({ files }, at) => [...files].map(([name, bytes]) => [`${at}/${name}`, bytes] as const));
    const files: Files = new Map(own.flat());
    const fetched = packages.flatMap(
      ({ origin, spec = '' }) => (origin === 'registry' && parseCoordinates(spec)) || [],
    );
    if (fetched.length > 0)
      for (const [name, bytes] of await listDependencies(fetched, await MavenRepositories.open(context), context))
        files.set(name, bytes);
    return { files, paths: own.map((entries) => entries.map(([path]) => path)), searchPath: [...files.keys()] };
  },
};

function parseJarName(path: string): { name: string; version: string } {
  const stem = basename(path).slice(0, -'.jar'.length);
  const [, name = stem, version = UNKNOWN_VERSION] =
    /^(.+?)-(\d+(?:\.\w+)*(?:-(?!.*-\d+\.)[a-z][\w.-]*|-[\d.-]+)?)$/i.exec(stem) ?? [];
  return { name, version };
}

function isJarOf(path: string, name: string): boolean {
  return isJar(path) && parseJarName(path).name === name.replace(/.*:/, '');
}

function readJar(path: string, origin: Package['origin']): Package {
  return { ...parseJarName(path), origin, files: new Map([[basename(path), readArchiveFile(path)]]) };
}

/** This also shows that the jar is a sound archive, before javac opens it. */
async function listClasses(bytes: Buffer, shownAs: string): Promise<string[]> {
  const classes = await readZip(bytes, shownAs, (name) => (/(?<!-info)\.class$/.test(name) ? 'name' : undefined));
  if (classes.size === 0) fail('USAGE', `${shownAs} holds no class. Name the jar that has the code.`);
  return [...classes.keys()];
}

/** `lib/*` stands for the jars in that folder. */
function listClasspath(entries: readonly string[]): string[] {
  return entries.flatMap((entry) => {
    const folder = dirname(entry);
    if (basename(entry) !== '*' || !isFolder(folder)) return entry;
    return readdirSync(folder)
      .filter(isJar)
      .sort()
      .map((name) => join(folder, name));
  });
}

/** The JDK on the PATH knows the API of its earlier releases, so nothing is fetched or kept. */
export const jdk: Ecosystem = {
  language: 'java',
  form: 'jdk@N',
  installedIn: 'the PATH',
  accepts: (value) => value.startsWith('jdk@'),
  spell: (_name, version) => `jdk@${version}`,
  open: async () => undefined,
  layOut: maven.layOut,

  async fetch(value) {
    const release = Number(/^jdk@(?:1\.)?(\d{1,3})$/.exec(value)?.[1]);
    if (Number.isNaN(release)) fail('USAGE', `"${value}" names no release of the JDK. Give its number, as in jdk@21.`);
    const own = findRelease();
    if (own === undefined)
      fail('PACKAGE_NOT_INSTALLED', `${value} needs a JDK, and none is on the PATH. Install JDK ${release} or later.`);
    if (release > own)
      fail(
        'PACKAGE_NOT_FOUND',
        `the JDK on the PATH is ${own}, which does not know ${value}. Put JDK ${release} or later first on the PATH.`,
      );
    const oldest = own >= 20 ? 8 : 7;
    if (release < oldest) fail('PACKAGE_NOT_FOUND', `JDK ${own} does not know ${value}. Name jdk@${oldest} or later.`);
    return toPackage(release, 'registry');
  },

  findInstalled() {
    const own = findRelease();
    return own === undefined ? undefined : { version: String(own), read: () => toPackage(own, 'installed') };
  },
};

function toPackage(release: number, origin: Package['origin']): Package {
  return { name: 'jdk', version: String(release), spec: `jdk@${release}`, files: new Map(), origin };
}

function findRelease(): number | undefined {
  const { stderr } = spawnSync('java', ['-version'], { cwd: tmpdir(), encoding: 'utf8', timeout: 60_000 });
  const release = /version "(?:1\.)?(\d+)/.exec(stderr ?? '')?.[1];
  return release === undefined ? undefined : Number(release);
}
