import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { codeBlocksOf } from '../support/docs.js';
import { Folder, MAIN, ROOT } from '../support/folder.js';
import { below, hashOf, npmFiles, serveFiles, tarball } from '../support/packages.js';
import { done } from '../support/project.js';

const linesIn = (block) => block.trim().split('\n');
/** The first block needs the real registry, and `npm test` is what runs this. test/package covers the install. */
const [IN_THE_CLONE, UPGRADE, TRIAL, ...OTHERS] = codeBlocksOf('README.md', 'sh').map(linesIn);

const KEPT = 'export declare function connect(url: string): void;\n';
const VERSIONS = {
  '5.0.0': `${KEPT}export { connect as open };\nexport declare function close(): void;\nexport declare const height: number;`,
  '6.0.0': `${KEPT}export declare const height: bigint;`,
};

/** Serves a small library under the name that the README uses. */
async function serveLibrary() {
  const { url, routes } = await serveFiles();
  const versions = {};
  for (const [version, types] of Object.entries(VERSIONS)) {
    const archive = tarball(below('package', npmFiles('ethers', version, types)));
    const address = new URL(`/ethers/-/ethers-${version}.tgz`, url);
    routes[address.pathname] = archive;
    const dist = { tarball: address.href, integrity: `sha512-${hashOf('sha512', archive, 'base64')}` };
    versions[version] = { name: 'ethers', version, dist };
  }
  routes['/ethers'] = { name: 'ethers', 'dist-tags': { latest: '6.0.0' }, versions };
  return url;
}

test("the README's commands finish an upgrade, and exit as it says", async () => {
  const folder = new Folder({
    'package.json': { private: true },
    'src/a.ts': "import { open } from 'ethers';\nopen('here');\n",
    'src/b.ts': "import { close } from 'ethers';\nclose();\n",
    'src/c.ts': "import { height } from 'ethers';\nexport const next = height + 1;\n",
  });
  const env = { NODE: process.execPath, MAIN, npm_config_registry: await serveLibrary(), npm_config_audit: 'false' };
  async function type(command, exit = Number(/#.* exits (\d)/.exec(command)?.[1] ?? 0)) {
    const script = `ruleseal() { "$NODE" "$MAIN" "$@"; }\n${command}`;
    return (await done(folder.spawn('sh', ['-ec', script], env), exit)).stdout;
  }
  await type('npm install ethers@5');
  let printed = '';
  for (const command of UPGRADE) printed += await type(command);
  expect(printed).toMatch(/ethers\.close is removed.*report\.html.*src\/b\.ts:2:.*Fixed 2 findings/s);
  expect(folder.read('src/a.ts')).toBe("import { connect } from 'ethers';\nconnect('here');\n");

  folder.remove('src/b.ts');
  expect(await type(TRIAL.join('\n'), 1)).toMatch(/src\/c\.ts:2:\d+: unexplained/);
  folder.write('src/c.ts', folder.read('src/c.ts').replace('+ 1', '+ BigInt(1)'));
  await type(TRIAL.join('\n'));
  expect(OTHERS).toEqual([]);
});

test('the npm scripts that the README names exist', () => {
  const { scripts } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const named = IN_THE_CLONE.flatMap((command) => /^npm (?:run |(?=test))(\w+)/.exec(command)?.[1] ?? []);
  expect(named).toContain('demo');
  expect(Object.keys(scripts)).toEqual(expect.arrayContaining(named));
});

test('the help of every command has an example of it', async () => {
  const folder = new Folder();
  const listed = (await folder.cli('--help')).stdout.split('Commands:')[1].split('\n\n')[0];
  const names = [...listed.matchAll(/^ {2}([a-z-]+) /gm)].map(([, name]) => name).filter((name) => name !== 'help');
  expect(names).toEqual(expect.arrayContaining(['check', 'report', 'review', 'export']));
  for (const name of names)
    expect((await folder.cli(name, '--help')).stdout).toMatch(new RegExp(`Example:.*ruleseal ${name}`, 's'));
});
