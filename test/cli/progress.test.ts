import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Terminal } from '../../src/cli/terminal.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

async function linesWhile(seconds, step) {
  let printed = '';
  const terminal = new Terminal({ out() {}, err: (text) => (printed += text) });
  const waiting = terminal.whileWaiting(() => {
    if (step) terminal.progress(step);
    return new Promise((resolve) => setTimeout(resolve, seconds * 1000));
  });
  await vi.advanceTimersByTimeAsync(600_000);
  await waiting;
  return printed.split('\n').filter(Boolean);
}

test('a wait for another program is told of after two seconds, and then each time that it has doubled', async () => {
  expect(await linesWhile(1.5, 'Compiling')).toEqual(['Compiling']);
  expect(await linesWhile(20, 'Compiling')).toEqual([
    'Compiling',
    ...[2, 4, 8, 16].map((seconds) => `Still at work after ${seconds} s: Compiling`),
  ]);
});

test('a command that has told of no step stays silent', async () => {
  expect(await linesWhile(20)).toEqual([]);
});
