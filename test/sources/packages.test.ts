import { readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { pinnedVersionsSchema } from '../../src/core/evidence/versions.js';
import { LIMITS } from '../../src/core/limits.js';
import { fail } from '../../src/core/problems.js';
import { fetchVersions, isInstalled, pinned, restoreSet } from '../../src/sources/packages/versions.js';
import { ROOT } from '../support/folder.js';
import { below, listFiles, npmFiles, tarball, textAt, Upgrading, wheel, zip } from '../support/packages.js';

const SITE = '.venv/lib/python3.12/site-packages';
const [OLD, NEW] = ['export declare const dim: 1;\n', 'export declare const fade: 1;\n'];
const lamp = (more = {}) =>
  new Upgrading({
    ...below('node_modules/lamp', npmFiles('lamp', '1.0.0', OLD)),
    ...below('next/lamp', npmFiles('lamp', '2.0.0', NEW)),
    ...more,
  });
const offline = (project) => ({ ...project.context, mayDownload: false });

describe('a local npm package', () => {
  test('is compared with the installed one, and the project stays as it is', async () => {
    const project = lamp({
      'next/lamp/CHANGELOG.md': '# 2',
      'next/lamp/newsgroups.md': '# Data',
      'next/lamp/docs/exchange.md': '',
      'next/lamp/logo.png': '',
    });
    const before = project.snapshot();
    const versions = await project.fetch('next/lamp');
    const [old, next] = [versions.old.packages[0], versions.new.packages[0]];
    expect([versions.language, old.version, old.spec, next.version, next.spec]).toEqual([
      'javascript',
      '1.0.0',
      undefined,
      '2.0.0',
      'next/lamp',
    ]);
    expect(textAt(versions.old.searchPath[0], 'node_modules/lamp/index.d.ts')).toBe(OLD);
    expect(listFiles(next.paths[0])).toEqual(['CHANGELOG.md', 'index.d.ts', 'index.js', 'package.json']);
    expect(next.documents).toEqual([join(next.paths[0], 'CHANGELOG.md')]);
    expect(pinnedVersionsSchema.parse(pinned(versions))).toEqual(pinned(versions));
    expect(project.snapshot()).toEqual(before);
  });

  test('keeps the types that its own import, each in the version that its user sees', async () => {
    const types = "/**\n * import 'unused';\n */\nimport 'wire';\nimport 'plug';\n";
    const project = lamp({
      ...below(
        'store/node_modules/lamp',
        npmFiles('lamp', '1.0.0', types, { dependencies: { wire: '1', plug: '1', unused: '1' } }),
      ),
      ...below('store/node_modules/wire', npmFiles('wire', '1.0.0', "import 'plug';", { dependencies: { plug: '2' } })),
      ...below('store/node_modules/wire/node_modules/plug', npmFiles('plug', '2.0.0', NEW)),
      ...below('store/node_modules/plug', npmFiles('plug', '1.0.0')),
      ...below('store/node_modules/unused', npmFiles('unused', '1.0.0', OLD)),
      ...below('node_modules/@types/plug', npmFiles('@types/plug', '1.0.3', OLD)),
    });
    project.remove('node_modules/lamp');
    symlinkSync(project.path('store/node_modules/lamp'), project.path('node_modules/lamp'));
    const { old } = await project.fetch('next/lamp');
    expect(listFiles(join(old.searchPath[0], 'node_modules')).filter((name) => !name.endsWith('package.json'))).toEqual(
      [
        '@types/plug/index.d.ts',
        'lamp/index.d.ts',
        'lamp/index.js',
        'wire/index.d.ts',
        'wire/node_modules/plug/index.d.ts',
      ],
    );
  });

  test.each([true, false])(
    'has the installed @types on the old side only (the package is installed: %s)',
    async (isThere) => {
      const project = lamp(below('node_modules/@types/lamp', npmFiles('@types/lamp', '1.0.7', OLD)));
      project.remove(isThere ? 'node_modules/lamp/index.d.ts' : 'node_modules/lamp');
      const versions = await project.fetch('next/lamp');
      expect(textAt(versions.old.searchPath[0], 'node_modules/@types/lamp/index.d.ts')).toBe(OLD);
      expect(listFiles(versions.new.searchPath[0]).join()).not.toContain('@types');
      expect(isInstalled(pinned(versions), 'old', project.context)).toBe(true);
      project.edit('node_modules/@types/lamp/package.json', (manifest) =>
        Object.assign(manifest, { version: '2.0.0' }),
      );
      expect(isInstalled(pinned(versions), 'old', project.context)).toBe(false);
    },
  );

  test('has one hash as a folder, with CRLF and as a tarball', async () => {
    const project = lamp();
    const hashOf = async (value) => (await project.fetch(value)).new.packages[0].hash;
    const plain = await hashOf('next/lamp');
    const files = Object.fromEntries(
      listFiles(project.path('next/lamp')).map((name) => [name, project.read(`next/lamp/${name}`)]),
    );
    project.write('lamp.tgz', tarball(below('package', files)));
    project.write('next/lamp/index.d.ts', NEW.replace('\n', '\r\n'));
    expect([await hashOf('next/lamp'), await hashOf('lamp.tgz')]).toEqual([plain, plain]);
  });
});

describe('a local Python package', () => {
  test('needs no declared version, and is told apart by its hash', async () => {
    const project = new Upgrading({ [`${SITE}/lamp/__init__.py`]: 'dim = 1', 'next/lamp/__init__.py': 'fade = 1' });
    const versions = await project.fetch('next/lamp');
    const pins = pinned(versions);
    expect([pins.language, pins.old[0].version, pins.new[0].version]).toEqual(['python', 'unknown', 'unknown']);
    expect(versions.new.searchPath.slice(1)).toEqual([project.path(SITE)]);
    expect(textAt(versions.new.searchPath[0], 'lamp/__init__.py')).toBe('fade = 1');
    const installed = () => ['old', 'new'].filter((side) => isInstalled(pins, side, project.context));
    expect(installed()).toEqual(['old']);
    project.write(`${SITE}/lamp/__init__.py`, 'fade = 1');
    expect(installed()).toEqual(['new']);
  });

  test('is found by its distribution, whatever its modules are called', async () => {
    const modules = {
      'glow/__init__.py': '',
      'glow/_fast.cpython-312.so': 'code',
      'flicker.py': '',
      'corp/lamp/__init__.py': '',
    };
    const project = new Upgrading({
      ...below(`env/lib/python3.12/site-packages`, {
        ...modules,
        'corp/other/__init__.py': '',
        'Py_Lamp-1.4.dist-info/RECORD': [...Object.keys(modules), '../../../bin/lamp.py']
          .map((name) => `${name},,\r\n`)
          .join(''),
      }),
      'py_lamp-2.0-py3-none-any.whl': wheel('py_lamp', '2.0', { 'py_lamp-2.0.data/purelib/glow/__init__.py': 'x = 1' }),
    });
    project.setEnv({ VIRTUAL_ENV: project.path('env') });
    const { old, new: next } = await project.fetch('py_lamp-2.0-py3-none-any.whl');
    expect([old, next].map(({ packages: [one] }) => `${one.name} ${one.version}`)).toEqual([
      'py-lamp 1.4',
      'py-lamp 2.0',
    ]);
    expect(old.packages[0].paths.map((path) => basename(path))).toEqual(['corp', 'flicker.py', 'glow']);
    expect(listFiles(old.searchPath[0])).toEqual(Object.keys(modules).sort());
    expect(textAt(old.searchPath[0], 'glow/_fast.cpython-312.so')).toBe('');
    expect(listFiles(next.searchPath[0])).toEqual(['glow/__init__.py']);
  });

  test('has its version even if its distribution lists no files', async () => {
    const project = new Upgrading({
      ...below(SITE, { 'lamp.py': 'a', 'lamp-1.5.dist-info/METADATA': '' }),
      'next/lamp.py': 'b',
    });
    expect(pinned(await project.fetch('next/lamp.py')).old).toMatchObject([{ name: 'lamp', version: '1.5' }]);
  });

  test('is not installed if only its compiled files are left', async () => {
    const project = new Upgrading({ [`${SITE}/lamp/__pycache__/a.pyc`]: '', 'next/lamp/__init__.py': '' });
    await expect(project.fetch('next/lamp')).rejects.toThrow(
      /PACKAGE_NOT_INSTALLED.*lamp is not installed in \.venv.*--upgrade-from/,
    );
  });
});

test('each language gets its own pairs, in the order of the new versions', async () => {
  const project = lamp({
    ...below('a/wire', npmFiles('wire', '1.0.0', OLD)),
    ...below('b/wire', npmFiles('wire', '3.0.0', NEW)),
    'a/glow.py': 'x = 1',
    'b/glow.py': 'y = 1',
  });
  const all = await fetchVersions(
    { to: ['next/lamp', 'b/glow.py', 'b/wire'], from: ['a/wire', 'a/glow.py'] },
    project.context,
  );
  expect(all.map(pinned).map(({ language, old }) => [language, old.map(({ name }) => name)])).toEqual([
    ['javascript', ['lamp', 'wire']],
    ['python', ['glow']],
  ]);
});

describe('restoring', () => {
  test('gives the old version after the new one was installed', async () => {
    const project = lamp();
    const versions = await project.fetch('next/lamp');
    const pins = pinned(versions);
    project.writeAll(below('node_modules/lamp', npmFiles('lamp', '2.0.0', NEW)));
    expect(['old', 'new'].map((side) => isInstalled(pins, side, project.context))).toEqual([false, true]);
    expect(await restoreSet(pins, 'old', offline(project))).toEqual(versions.old);
    project.home.remove('cache');
    expect(await restoreSet(pins, 'old', offline(project))).toBeUndefined();
    expect(await restoreSet(pins, 'new', offline(project))).toEqual(versions.new);
  });

  test('replaces a damaged copy, and refuses a path whose files have changed', async () => {
    const project = lamp();
    const versions = await project.fetch('next/lamp');
    const copy = join(versions.new.packages[0].paths[0], 'index.d.ts');
    writeFileSync(copy, 'damaged');
    await restoreSet(pinned(versions), 'new', offline(project));
    expect(readFileSync(copy, 'utf8')).toBe(NEW);
    project.home.remove('cache');
    project.write('next/lamp/index.d.ts', 'changed');
    await expect(restoreSet(pinned(versions), 'new', offline(project))).rejects.toThrow('PACKAGE_HASH_MISMATCH');
    project.remove('next');
    expect(await restoreSet(pinned(versions), 'new', offline(project))).toBeUndefined();
  });

  test('puts a pin through the checks of a value', async () => {
    const project = lamp();
    const restore = (spec, context) => {
      const side = [{ name: 'lamp', version: '2.0.0', spec, hash: 'a' }];
      return restoreSet({ language: 'javascript', old: side, new: side }, 'new', {
        ...project.context,
        mayDownload: true,
        ...context,
      });
    };
    await expect(restore('lamp@file:next/lamp')).rejects.toThrow('are not fetched');
    await expect(restore('next/lamp', { locate: () => fail('PATH_REFUSED', 'no') })).rejects.toThrow('PATH_REFUSED');
  });
});

test('several processes can fill one cache at once, and git ignores it', async () => {
  const project = lamp(
    below('next/lamp', Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`${n}.d.ts`, NEW]))),
  );
  project.setEnv({ RULESEAL_CACHE_DIR: project.path('cache') });
  const script = `import { resolve } from 'node:path';
    import { fetchVersions } from '${pathToFileURL(join(ROOT, 'dist/sources/packages/versions.js'))}';
    const context = { workspace: resolve('src'), locate: resolve, javaClasspath: [], progress() {} };
    console.log((await fetchVersions({ to: ['next/lamp'], from: [] }, context))[0].new.packages[0].paths[0]);`;
  const runs = await Promise.all(
    [1, 2, 3].map(() => project.spawn(process.execPath, ['--input-type=module', '-e', script])),
  );
  expect(
    new Set(runs.map(({ exit, stderr, stdout }) => `${exit}${stderr} ${listFiles(stdout.trim()).length}`)),
  ).toEqual(new Set(['0 303']));
  await project.spawn('git', ['init', '-q']);
  expect((await project.spawn('git', ['status', '--porcelain', 'cache'])).stdout).toBe('');
});

describe('bad input', () => {
  test.each([
    ['lamp', [], /USAGE.*"lamp" names no version and no file\. Give jdk@N, name@range/],
    ['lamp>=2', [], /USAGE.*names no version and no file/],
    ['lamp@someone/lamp', [], /USAGE.*names no version and no file/],
    ['lamp@..', [], /USAGE.*names no version and no file/],
    ['lamp@npm:other@2', [], /USAGE.*are not fetched/],
    ['@corp/lamp@git+file:///lamp', [], /USAGE.*are not fetched/],
    ['file:next/lamp', [], /USAGE.*are not fetched/],
    ['org.lamp:..:1', [], /USAGE.*names no version/],
    ['next/lump', [], /INPUT_NOT_FOUND.*lump does not exist/],
    ['src', [], /USAGE.*is no package/],
    ['node_modules/lamp', [], /USAGE.*same version as what is installed.*--upgrade-from/],
    ['next/lamp', './next/lamp', /USAGE.*same version as \.\/next\/lamp/],
    [['next/lamp', 'node_modules/lamp'], [], /USAGE.*are both lamp/],
    ['next/lamp', 'wire', /USAGE.*--upgrade-from wire has no partner/],
    [[], 'next/lamp', /USAGE.*has no partner/],
    ['wire', [], /PACKAGE_NOT_INSTALLED.*wire is not installed.*--upgrade-from/],
    ['odd', [], /PACKAGE_REFUSED.*no name of a package/],
  ])('%s from %s', async (to, from, message) => {
    const project = lamp({
      ...below('wire', npmFiles('wire', '1.0.0')),
      ...below('odd', npmFiles('../../odd', '1.0.0')),
    });
    await expect(project.fetch(to, from)).rejects.toThrow(message);
  });

  const tooMany = () =>
    Object.fromEntries(Array.from({ length: LIMITS.packageFiles + 1 }, (_, n) => [`package/${n}`, '']));
  const ESCAPES = /PACKAGE_REFUSED.*leads out of its folder/;
  test.each([
    ['a.tgz', () => tarball({ 'package/../../out.js': '' }), ESCAPES],
    ['a.tgz', () => tarball({ '/out.js': '' }), ESCAPES],
    ['a.tgz', () => tarball({ 'package/lib/up': { linkTo: '../..' } }), ESCAPES],
    ['a.tgz', () => tarball({ 'package/up': { linkTo: '/' } }), ESCAPES],
    ['a.whl', () => zip({ '..\\out.py': '' }), ESCAPES],
    ['a.whl', () => zip({ 'lamp/up': { linkTo: '../..' } }), ESCAPES],
    ['a.jar', () => zip({ 'C:/Out.class': '' }), ESCAPES],
    ['a.tgz', () => tarball({ 'package/a.js': { claims: 2 ** 30 } }), /LIMIT_EXCEEDED.*512 MiB/],
    ['a.whl', () => zip({ 'a.py': { claims: 2 ** 30 } }), /LIMIT_EXCEEDED.*512 MiB/],
    ['a.tgz', () => tarball(tooMany()), /LIMIT_EXCEEDED.*100,000 files/],
    ['a.whl', () => zip({ 'a.py': { claims: 1 } }), /PACKAGE_REFUSED.*cannot be unpacked/],
    [
      'a.tgz',
      () => tarball(below('package', npmFiles('lamp', '2.0.0', NEW))).subarray(0, -30),
      /PACKAGE_REFUSED.*cannot be unpacked/,
    ],
    ['a.tgz', () => '<html>', /PACKAGE_REFUSED.*cannot be unpacked/],
    ['a.jar', () => '<html>', /PACKAGE_REFUSED.*cannot be unpacked/],
    ['a.tar.gz', () => tarball({ 'lamp-2/setup.py': '' }), /USAGE.*for Python a wheel/],
  ])('archive %# (%s)', async (name, make, message) => {
    await expect(lamp({ [name]: make() }).fetch(name)).rejects.toThrow(message);
  });

  test('an archive that is too large to read', async () => {
    const project = lamp({ 'a.jar': '' });
    truncateSync(project.path('a.jar'), LIMITS.archiveBytes + 1);
    await expect(project.fetch('a.jar')).rejects.toThrow(/LIMIT_EXCEEDED.*256 MiB/);
  });

  test('a link that leads out of a folder', async () => {
    const project = lamp({ 'private.json': '{}' });
    symlinkSync(project.path('private.json'), project.path('next/lamp/data.json'));
    await expect(project.fetch('next/lamp')).rejects.toThrow(ESCAPES);
  });
});
