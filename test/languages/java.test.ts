import { spawnSync } from 'node:child_process';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Folder } from '../support/folder.js';
import { FALSE, OPEN, resolversIn, TRUE } from '../support/judging.js';

const symbol = (module, name, rest) => ({ language: 'java', module, name, ...rest });
const stop = symbol('java.lang.Thread', 'stop', { arity: 0 });
const boxed = symbol('java.lang.Integer', '<init>');
const finalize = symbol('java.lang.Object', 'finalize', { arity: 0, kind: 'override' });
const parsedDate = symbol('java.util.Date', '<init>', { parameters: ['String'] });

/** Each line, with the symbol, the verdict with a compiler, and the verdict without. */
const LINES = [
  ['package app; import java.util.*; import missing.Library;'],
  ['class A extends Library { Thread field;'],
  ['  void f(Thread t, Own own, Worker worker, Library library) { int broken = "text";'],
  ['    t.stop();', stop, TRUE, TRUE],
  ['    field.stop();', stop, TRUE, TRUE],
  ['    Thread.currentThread().stop();', stop, TRUE, OPEN],
  ['    worker.stop();', stop, TRUE, OPEN],
  ['    own.stop();', stop, FALSE, FALSE],
  ['    library.stop();', stop, OPEN, OPEN],
  ['    log("t.stop();");', stop, FALSE, FALSE],
  ['    Object a = new Integer(1);', boxed, TRUE, TRUE],
  ['    Object b = new Integer[1];', boxed, FALSE, FALSE],
  ['    Object c = new Date("today");', parsedDate, TRUE, OPEN],
  ['    Object d = new Date(1L);', parsedDate, FALSE, OPEN],
  ['    Object e = new java.sql.Date(1L);', parsedDate, FALSE, FALSE],
  ['  } }'],
  ['class Worker extends Thread {}'],
  ['class Own { void stop() {}', stop, FALSE, FALSE],
  ['  protected void finalize() throws Throwable {', finalize, TRUE, TRUE],
  ['    super.finalize(); }', finalize, FALSE, FALSE],
  ['  void finalize(int how) {} }', finalize, FALSE, FALSE],
];

async function judgeAll() {
  const resolvers = resolversIn(new Folder({ 'app/A.java': LINES.map(([text]) => text).join('\n') }));
  await resolvers.prepare([stop, boxed, finalize, parsedDate]);
  const verdicts = [];
  for (const [index, [text, asked]] of LINES.entries()) {
    if (asked)
      verdicts.push([
        text,
        (await resolvers.judge([asked], [{ hit_id: 'h', file: 'app/A.java', line: index + 1, match_text: text }]))[0]
          .verdict,
      ]);
  }
  return { verdicts, stops: (await resolvers.sitesOf([stop])).map(({ line }) => line) };
}

const expected = (column) => LINES.filter(([, asked]) => asked).map((row) => [row[0], row[column]]);

test.skipIf(spawnSync('javac', ['-version']).status !== 0)(
  'with a JDK, the compiler decides, whatever errors the code has',
  async () => {
    expect(await judgeAll()).toEqual({ verdicts: expected(2), stops: [4, 5, 6, 7] });
  },
);

test('without one, imports and declared types decide what they can', async () => {
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('PATH', new Folder().root);
  expect(await judgeAll()).toEqual({ verdicts: expected(3), stops: [4, 5] });
});
