import { join } from 'node:path';
import { expect, test } from 'vitest';
import { pinned, restoreSet } from '../../src/sources/packages/versions.js';
import {
  below,
  hashOf,
  listFiles,
  npmFiles,
  serveFiles,
  serveNothing,
  tarball,
  textAt,
  Upgrading,
} from '../support/packages.js';

const [OLD, NEW] = ['export declare const dim: 1;\n', 'export declare const fade: 1;\n'];

/** A registry of these packages, which npm is pointed at. */
async function publish(project, ...packages) {
  const registry = await serveFiles();
  for (const files of packages) {
    const manifest = files['package.json'];
    const { name, version } = manifest;
    const [path, bytes] = [`/${name}/-/${version}.tgz`, tarball(below('package', files))];
    const dist = { tarball: registry.url + path, integrity: `sha512-${hashOf('sha512', bytes, 'base64')}` };
    const versions = { ...registry.routes[`/${name}`]?.versions, [version]: { ...manifest, dist } };
    Object.assign(registry.routes, {
      [path]: bytes,
      [`/${name}`]: { name, versions, 'dist-tags': { latest: version } },
    });
  }
  project.setEnv({ npm_config_registry: registry.url });
  return registry;
}

const installed = (name = 'lamp', more = {}) =>
  new Upgrading({ ...below(`node_modules/${name}`, npmFiles(name, '1.0.0', OLD)), ...more });
const modulesIn = ({ searchPath: [folder] }) =>
  listFiles(folder)
    .flatMap((file) => (file.endsWith('package.json') ? JSON.parse(textAt(folder, file)) : []))
    .map(({ name, version }) => `${name}@${version}`);

test('a range gives its newest version, with the types that it imports, and an exact version then needs no npm', async () => {
  const project = installed('@corp/lamp', below('node_modules/@types/host', npmFiles('@types/host', '5.0.0', OLD)));
  const needs = { dependencies: { wire: '^1.0.0', unused: '1' }, peerDependencies: { host: '*' } };
  await publish(
    project,
    npmFiles('@corp/lamp', '2.1.0', "import 'wire'; import 'host';", needs),
    npmFiles('@corp/lamp', '3.0.0', NEW),
    npmFiles('wire', '1.2.0', NEW),
  );
  const versions = await project.fetch('@corp/lamp@^2');
  expect(pinned(versions).new).toMatchObject([{ name: '@corp/lamp', version: '2.1.0', spec: '@corp/lamp@2.1.0' }]);
  expect(modulesIn(versions.new)).toEqual(['@corp/lamp@2.1.0', '@types/host@5.0.0', 'wire@1.2.0']);
  project.setEnv({ PATH: project.path('src') });
  expect(await project.fetch('@corp/lamp@2.1.0')).toEqual(versions);
  await expect(project.fetch('@corp/lamp@^2')).rejects.toThrow(/DOWNLOAD_FAILED.*Put npm on the PATH/);
});

test('types for a side entry alone do not take the place of @types', async () => {
  const project = new Upgrading();
  const withExports = (version, main) => ({
    ...npmFiles('lamp', version, undefined, { exports: { '.': [{ import: main }], './browser': './browser.js' } }),
    'browser.d.ts': NEW,
  });
  const types = ['1.0.0', '2.0.0'].map((version) => npmFiles('@types/lamp', version, OLD));
  await publish(project, withExports('1.0.0', './index.js'), withExports('2.0.0', './browser.js'), ...types);
  const versions = await project.fetch('lamp@2.0.0', 'lamp@1.0.0');
  expect([versions.old, versions.new].map(modulesIn)).toEqual([['@types/lamp@1.0.0', 'lamp@1.0.0'], ['lamp@2.0.0']]);
});

test('@types is taken only for a version without types, and fits that version', async () => {
  const project = new Upgrading();
  const types = ['1.2.0', '1.2.9', '1.3.0', '2.0.0'].map((version) => npmFiles('@types/lamp', version, OLD));
  await publish(
    project,
    npmFiles('lamp', '1.2.4'),
    npmFiles('lamp', '2.0.0', NEW),
    npmFiles('lamp', '3.0.0'),
    ...types,
  );
  const versions = await project.fetch('lamp@2.0.0', 'lamp@1.2.4');
  expect([versions.old, versions.new].map(modulesIn)).toEqual([['@types/lamp@1.2.9', 'lamp@1.2.4'], ['lamp@2.0.0']]);
  expect(modulesIn((await project.fetch('lamp@3.0.0', 'lamp@1.2.4')).new)).toEqual(['lamp@3.0.0']);
  project.home.remove('cache');
  expect(await restoreSet(pinned(versions), 'old', { ...project.context, mayDownload: true })).toEqual(versions.old);
});

test('a version that was installed is restored from the registry, if that has the same files', async () => {
  const files = { ...npmFiles('lamp', '1.0.0', OLD), 'package.json': '{"name":"lamp","version":"1.0.0"}' };
  const project = new Upgrading({
    ...below('node_modules/lamp', files),
    ...below('next', npmFiles('lamp', '2.0.0', NEW)),
  });
  const registry = await publish(project, npmFiles('lamp', '1.0.0', OLD));
  const pins = pinned(await project.fetch('next'));
  project.remove('node_modules');
  project.home.remove('cache');
  expect(await restoreSet(pins, 'old', { ...project.context, mayDownload: false })).toBeUndefined();
  expect(registry.asked).toEqual([]);
  const online = { ...project.context, mayDownload: true };
  expect(textAt((await restoreSet(pins, 'old', online)).packages[0].paths[0], 'index.d.ts')).toBe(OLD);
  pins.old[0].hash = 'another';
  await expect(restoreSet(pins, 'old', online)).rejects.toThrow('PACKAGE_HASH_MISMATCH');
});

test('nothing of either version runs, and no dependency is fetched from outside the registry', async () => {
  const project = new Upgrading();
  const elsewhere = await serveFiles();
  const mark = `require('fs').writeFileSync(${JSON.stringify(project.path('ran'))}, '')`;
  const hooks = ['preinstall', 'install', 'postinstall', 'prepare', 'prepack', 'postpack'];
  const scripts = Object.fromEntries(hooks.map((hook) => [hook, 'node index.js']));
  const armed = (...args) => ({ ...npmFiles(...args), 'index.js': mark });
  const dependencies = {
    wire: '1',
    built: `git+file://${project.path('built')}`,
    far: `${elsewhere.url}/far.tgz`,
    near: `file:${project.path('built')}`,
  };
  const types = Object.keys(dependencies)
    .map((name) => `import '${name}';`)
    .join('\n');
  project.writeAll({
    ...below('node_modules/lamp', armed('lamp', '1.0.0', undefined, { scripts })),
    ...below('built', armed('built', '1.0.0', OLD, { scripts })),
  });
  const git = 'git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm one';
  expect((await project.spawn('sh', ['-c', `cd built && ${git}`])).exit).toBe(0);
  await publish(
    project,
    armed('lamp', '2.0.0', types, { scripts, dependencies }),
    armed('wire', '1.0.0', NEW, { scripts }),
  );
  const versions = await project.fetch('lamp@2.0.0');
  expect(modulesIn(versions.new)).toEqual(['lamp@2.0.0', 'wire@1.0.0']);
  expect(project.said).toContain('lamp takes built from outside the registry, so its types are left out');
  expect([project.has('ran'), elsewhere.asked]).toEqual([false, []]);
  // The mark would have shown it.
  await project.spawn(process.execPath, [join(versions.new.packages[0].paths[0], 'index.js')]);
  expect(project.has('ran')).toBe(true);
});

test("the user's .npmrc counts and the project's does not, even if npx hands it on", async () => {
  const elsewhere = await serveFiles();
  const project = installed('lamp', {
    'package.json': { workspaces: ['*', 'tmp/*'] },
    '.npmrc': `registry=${elsewhere.url}\r\n`,
    'tmp/.keep': '',
  });
  const registry = await publish(project, npmFiles('lamp', '2.0.0', NEW));
  project.home.write('.npmrc', `registry=${registry.url}\n${registry.url.replace('http:', '')}/:_authToken=mine\n`);
  project.setEnv({
    TMPDIR: project.path('tmp'),
    npm_config_userconfig: project.home.path('.npmrc'),
    npm_config_local_prefix: project.root,
    npm_config_registry: elsewhere.url,
  });
  await project.fetch('lamp@2.0.0');
  expect([new Set(registry.asked.map(({ login }) => login)), elsewhere.asked]).toEqual([new Set(['Bearer mine']), []]);
});

test('what cannot be fetched gets its cause and its fix', async () => {
  const project = installed();
  await publish(project, npmFiles('lamp', '1.0.0', NEW));
  await expect(project.fetch('lamp@9')).rejects.toThrow(/PACKAGE_NOT_FOUND.*no lamp@9.*npm view lamp versions/);
  await expect(project.fetch('lump@1')).rejects.toThrow(/PACKAGE_NOT_FOUND.*no lump@1/);
  await expect(project.fetch('lamp@latest')).rejects.toThrow(
    /USAGE.*lamp@1\.0\.0 is the same version as what is installed/,
  );
  project.setEnv({ npm_config_registry: await serveNothing() });
  await expect(project.fetch('lamp@2')).rejects.toThrow(/DOWNLOAD_FAILED.*Check the network/);
});
