import { renameSync } from 'node:fs';
import { expect, test } from 'vitest';
import { crashTrials } from '../../scripts/crash-trials.js';
import { placeOfFolder } from '../../src/run/place.js';
import { RunView } from '../../src/run/run-view.js';
import { Folder, MAIN } from '../support/folder.js';
import { CONFIG, done, LEDGER, lines, Project } from '../support/project.js';

test('a run that is killed and resumed loses no verdict and reaches the same manifest', async () => {
  expect(await crashTrials(new Folder().root, 3, 'test')).toMatchObject({ kills: 3 });
});

test.skipIf(process.platform === 'win32')(
  'a write that runs out of room is a clear error, and changes nothing',
  async () => {
    const project = await Project.fetched({
      files: { 'long.md': lines(20_000, (index) => `Line ${index} of a long guide.`) },
    });
    const limited = ['-c', 'trap "" XFSZ; ulimit -f 64; exec "$@"', 'sh', process.execPath, MAIN];
    const fetch = ['fetch-source', '--run-config', CONFIG, '--source-url', 'long.md', '--source-label', 'long'];
    const { stderr } = await project.refuses(() => project.spawn('sh', [...limited, ...fetch]), 'WRITE_FAILED', 3);
    expect(stderr).toContain('no earlier work is lost');
    await done(project.cli(...fetch));
  },
);

test('a commit that was cut off after its journal is finished by the next command, and one before it is dropped', async () => {
  const project = await Project.fetched();
  project.write('artifacts/.ruleseal-stage/0', 'staged');
  await done(project.fetch());
  expect(Object.keys(project.snapshot()).filter((name) => name.includes('stage'))).toEqual([]);
  project.write('artifacts/.ruleseal-stage/0', 'staged');
  project.write('artifacts/.ruleseal-stage/journal.json', {
    schema_version: 1,
    changes: [{ name: 'note.txt', remove: false }],
  });
  await done(project.on('status'));
  expect(project.read('artifacts/note.txt')).toBe('staged');
});

test('a reader that meets the first commit halfway waits for it, and sees the whole run', async () => {
  const project = await Project.fetched();
  let commitBegins = () => {
    project.write('artifacts/.ruleseal-stage/journal.json', {
      schema_version: 1,
      changes: [{ name: '01-ledger.jsonl', remove: false }],
    });
    renameSync(project.path(LEDGER), project.path('artifacts/.ruleseal-stage/0'));
    commitBegins = () => {};
  };
  class Interrupted extends RunView {
    constructor(...args) {
      commitBegins();
      super(...args);
    }
  }
  const { ledger } = await Interrupted.open(placeOfFolder(project.path('artifacts'), {}), {});
  expect(ledger.last('source').label).toBe('guide');
});
