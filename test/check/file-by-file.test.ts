import { expect, test } from 'vitest';
import { check } from '../../src/index.js';
import { CodeFiles } from '../../src/languages/code-files.js';
import { keepFolders } from '../../src/scan/walk.js';
import { withChanges } from '../support/fixing.js';
import { Folder } from '../support/folder.js';

const CHANGE = [['lib:old', 'lib:new']];

test('a name that a later file exports is found in an earlier one, in order with its other findings', async () => {
  const folder = await withChanges('python', CHANGE, {
    'a.py': 'import lib\nfrom z import former\nformer()\nlib.old(former)\n',
    'z.py': 'from lib import old as former\n',
  });
  const { findings } = await check({ cwd: folder.root, dir: 'src' });
  expect(findings.map(({ file, line }) => `${file}:${line}`)).toEqual(['a.py:2', 'a.py:3', 'a.py:4', 'z.py:1']);
});

test('the scan sees the files that the resolver saw', async () => {
  const folder = await withChanges('python', CHANGE, { 'a.py': 'import lib\nlib.old()\n' });
  const onProgress = (message) => message.startsWith('Resolving') && folder.write('src/late.py', 'never_spelled\n');
  expect(await check({ cwd: folder.root, dir: 'src', onProgress })).toMatchObject({ files_scanned: 1 });
});

test('the walks of a part, of the whole tree and of the project around it read each folder once', () => {
  const folder = new Folder({ 'src/a/one.py': '', 'src/b/two.java': '', 'other/three.py': '' });
  const settings = { include_vendored: false, exclude: [] };
  const tree = keepFolders({ root: `${folder.root}/src`, project: folder.root, settings, part: { paths: ['a'] } });
  expect(new CodeFiles(tree, ['.py']).paths).toEqual(['a/one.py', '../other/three.py']);
  for (const late of ['src/a', 'src/b', 'other']) folder.write(`${late}/late.java`, '');
  expect(new CodeFiles(tree, ['.java']).paths).toEqual(['b/two.java']);
});
