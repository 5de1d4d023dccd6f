import { spawn } from 'node:child_process';
import { stripVTControlCharacters } from 'node:util';
import { expect, onTestFinished, vi } from 'vitest';
import { findProgram } from '../../scripts/browser.js';
import { MAIN } from './folder.js';
import { testWith } from './tools.js';

export const inTerminal = testWith('script (util-linux)', process.platform === 'linux' && findProgram('script'));

/** Someone at a keyboard, who waits for each question before answering it. */
export function typist(input, output) {
  let [screen, seen] = ['', 0];
  output.on('data', (data) => {
    screen += data;
  });
  const sees = async (words) => {
    const unread = () => stripVTControlCharacters(screen.slice(seen));
    await vi.waitFor(() => expect(unread()).toContain(words), { timeout: 20_000, interval: 10 });
  };
  const answer = async (question, keys) => {
    await sees(question);
    seen = screen.length;
    input.write(keys);
  };
  return { sees, answer, screen: () => screen };
}

/** Runs ruleseal in a real pseudo-terminal. `args` is read by a shell. */
export function terminal(folder, args) {
  const env = { ...process.env, SHELL: '/bin/sh', NODE: process.execPath, MAIN };
  const command = `stty cols 100 rows 50; "$NODE" "$MAIN" ${args}`;
  const child = spawn('script', ['-qefc', command, '/dev/null'], { cwd: folder.root, env });
  onTestFinished(() => void child.kill());
  return { ...typist(child.stdin, child.stdout), exit: new Promise((resolve) => child.on('close', resolve)) };
}
