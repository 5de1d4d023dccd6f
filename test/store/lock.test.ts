import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, utimesSync } from 'node:fs';
import { hostname } from 'node:os';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { h16 } from '../../src/core/hash.js';
import { learnApply, learnList, learnReject } from '../../src/index.js';
import { withLock } from '../../src/store/lock.js';
import { Folder, ROOT } from '../support/folder.js';
import { pnpmSessions, School } from '../support/teacher.js';

const LOCK = 'run/.ruleseal-lock';
const take = (folder, work = () => 'taken') => withLock(folder.path('run'), { patienceMs: 100 }, work);

function silenceHolder(folder) {
  const anHourAgo = new Date(Date.now() - 3_600_000);
  for (const name of readdirSync(folder.path(LOCK))) utimesSync(folder.path(`${LOCK}/${name}`), anHourAgo, anHourAgo);
}

test("a dead process's lock is taken over at once, and a live one's is respected", async () => {
  const folder = new Folder();
  const { stdout: deadPid } = await folder.spawn(process.execPath, ['-p', 'process.pid']);
  folder.write(`${LOCK}/${Number(deadPid)}.${h16(hostname())}.old`, '');
  await take(folder, () => expect(take(folder)).rejects.toThrow(`[RUN_LOCKED] process ${process.pid}`));
  expect(folder.has(LOCK)).toBe(false);
});

test.skipIf(process.platform === 'win32')('a process that has been stopped for an hour keeps its lock', async () => {
  const folder = new Folder();
  const program = `const { withLock } = await import('${pathToFileURL(ROOT)}dist/store/lock.js');
    await withLock('run', {}, () => new Promise((done) => setTimeout(done, 60_000, console.log('held'))));`;
  const holder = spawn(process.execPath, ['--input-type=module', '-e', program], { cwd: folder.root });
  onTestFinished(() => holder.kill('SIGKILL'));
  await once(holder.stdout, 'data');
  holder.kill('SIGSTOP');
  silenceHolder(folder);
  await expect(take(folder)).rejects.toThrow(`[RUN_LOCKED] process ${holder.pid}`);
  holder.kill('SIGKILL');
  await once(holder, 'exit');
  expect(await take(folder)).toBe('taken');
});

test.runIf(process.platform === 'linux')(
  "a later process with a dead holder's number is not taken for it",
  async () => {
    const folder = new Folder({ [`${LOCK}/${process.pid}.${h16(hostname())}.1.old`]: '' });
    expect(await take(folder)).toBe('taken');
  },
);

test('a holder on another machine counts as dead once its heartbeat has stopped', async () => {
  const folder = new Folder({ [`${LOCK}/1.${h16('elsewhere')}.1.old`]: '' });
  await expect(take(folder)).rejects.toThrow('[RUN_LOCKED]');
  silenceHolder(folder);
  expect(await take(folder)).toBe('taken');
});

test("learn writes nothing once its lock was taken over, so the other writer's update stays", async () => {
  const folder = new School().teach(...pnpmSessions());
  const [{ id }] = (await folder.corrections()).lessons;
  const options = { cwd: folder.root, dataDir: 'data', id };
  const approve = async () => {
    folder.remove('data/learn/.ruleseal-lock');
    await learnReject(options);
    return true;
  };
  await expect(learnApply({ ...options, approve })).rejects.toThrow('[RUN_LOCKED]');
  expect([(await learnList(options)).lessons[0].state, folder.has('CLAUDE.md')]).toEqual(['rejected', false]);
});
