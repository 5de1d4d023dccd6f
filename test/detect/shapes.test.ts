import { describe, expect, test } from 'vitest';
import { buildMatcher } from '../../src/detect/search.js';
import { done, MANIFEST, Project, sampleOf } from '../support/project.js';

const FILES = { javascript: 'a.tsx', python: 'a.py', java: 'A.java' };
const ruleOf = (language, shape, name = 'turn') => ({
  id: 'R',
  symbols: [{ language, module: 'dial', name }],
  shapes: [{ language, ...shape }],
});

function matchesOf(language, shape, text, path = FILES[language]) {
  const unparsed: number[] = [];
  const found = buildMatcher(ruleOf(language, shape))?.({ path, text, onUnparsed: (at) => unparsed.push(at) });
  return {
    found: found?.map(({ start, end, isPossible }) => (isPossible ? '?' : '') + text.slice(start, end)),
    unparsed,
  };
}

describe('what a shape means', () => {
  test.each([
    [
      'javascript',
      "$API('up')",
      ['turn("up")', 'turn(`up`)', "turn(\n  'up', // why\n)", "turn<T>('up')"],
      ["turn('u')", "burn('up')", "// turn('up')"],
    ],
    ['javascript', '$API("up", \'far\')', ['turn(\'up\', "far")'], ["turn('up')"]],
    ['javascript', '$O.$API($A,)', ['turn(1)', 'turn(/* one */ 2)'].map((call) => `d?.${call}`), ['d.turn(1, 2)']],
    ['javascript', '<$API wide $$$REST />', ['<turn wide a={1} />'], ['<turn a={1} />']],
    [
      'python',
      "$API(way='up')",
      ['turn(way="up")', "turn(\n    way='up',  # why\n)"],
      ["turn(way=b'up')", '\'turn(way="up")\''],
    ],
    ['python', '$API(($A,))', ['turn((1,))'], ['turn((1))']],
    ['java', '$O.$API($A)', ['d.turn(/* far */ 1);'], ['d.turn(1, 2);']],
    ['java', 'Dial.$API', ['int a = Dial.turn;'], ['int a = Other.turn;']],
  ])('%s: %s', (language, pattern, hits, misses) => {
    const count = (text) => matchesOf(language, { rule: { pattern } }, text).found?.length;
    expect([...hits, ...misses].map(count)).toEqual([...hits.map(() => 1), ...misses.map(() => 0)]);
  });

  test('a regex takes any quotes, and a comment is no argument', () => {
    const quoted = { rule: { pattern: '$API($A)' }, constraints: { A: { regex: "^'up'$" } } };
    expect(matchesOf('javascript', quoted, 'turn("up"); turn(up)').found).toEqual(['turn("up")']);
    const second = { rule: { pattern: '$API($$$)', has: { field: 'arguments', has: { nthChild: 2 } } } };
    expect(matchesOf('javascript', second, 'turn(/* a */ 1); turn(1, 2)').found).toEqual(['turn(1, 2)']);
  });

  test('each call of a chain is a hit at its own name', () => {
    const { found } = matchesOf('javascript', { rule: { pattern: '$O.$API($A)' } }, 'd\n  .turn(1)\n  .turn(2)');
    expect(found).toEqual(['turn(1)', 'turn(2)']);
  });

  test('a literal tells a type, and an unknown type makes the use possible', () => {
    const shape = { rule: { pattern: '$API($A)' }, types: { A: 'number | boolean' } };
    const { found } = matchesOf('javascript', shape, "turn(-1); turn('a' + b); turn(true); turn(1n); turn(c)");
    expect(found).toEqual(['turn(-1)', 'turn(true)', '?turn(c)']);
  });

  test('the script of a component is matched', () => {
    const text = '<template><p>turn(0)</p></template>\n<script lang="ts">\nturn(<number>1)\n</script>';
    expect(matchesOf('javascript', { rule: { pattern: '$API($A)' } }, text, 'a.vue').found).toEqual([
      'turn(<number>1)',
    ]);
  });

  test('a fault counts in the statement of a name, and not far from it', () => {
    const shape = { rule: { pattern: '$API(1, 2)' } };
    expect(matchesOf('javascript', shape, 'turn(1 ### 2);').unparsed).toEqual([0]);
    expect(matchesOf('javascript', shape, 'turn(1);\nother(1 ### 2);').unparsed).toEqual([]);
  });

  test.each([
    [{ rule: { pattern: '$API($A' } }, /shapes\[0\]\.rule\.pattern .* does not parse/],
    [{ rule: { pattern: '$API()', not: { has: { pattern: 'a +* b' } } } }, /shapes\[0\]\.rule\.not\.has\.pattern/],
    [{ rule: { kind: 'calling' } }, /shapes\[0\]: .*calling/],
    [{ rule: { pattern: '$API($A)' }, types: { B: 'number' } }, /types\.B is no capture.*\$A/],
    [{ rule: { pattern: '$API($A)' }, constraints: { B: { regex: 'a' } } }, /constraints\.B is no capture/],
    [{ rule: { pattern: '$API($$$A)' }, rewrite: 'f($A)' }, /rewrite has \$A.*\$\$\$A/],
    [{ rule: { any: [{ pattern: '$API($A)' }, { pattern: '$API()' }] }, rewrite: 'f($A)' }, /not every match/],
  ])('%j is refused', (shape, message) => {
    expect(() => buildMatcher(ruleOf('javascript', shape))).toThrow(message);
  });
});

describe('a rule with a shape', () => {
  const SHAPED = {
    patterns: undefined,
    examples: undefined,
    symbols: [{ language: 'javascript', module: 'widget', name: 'spin' }],
    shapes: [{ language: 'javascript', rule: { pattern: "$API('back')" } }],
  };
  const files = {
    'code/relay.js': "export { spin as whirl } from 'widget';\n",
    'code/far.js': "import { whirl } from './relay.js';\nwhirl('back');\n",
    'code/near.js': [
      "\uFEFFimport { spin as go } from 'widget';",
      '// JADE-FLAG:OLD note',
      'const spin = (way) => way;',
      "go('back'); spin('back'); go('on'); go(\"back\");",
    ].join('\r\n'),
  };

  test('is sampled by the span of each use, through any alias, and check finds the same', async () => {
    const project = await Project.fetched({ files });
    await done(project.writeRules([project.spin(SHAPED)]));
    await done(project.measure('SPIN', () => 'TRUE_POSITIVE'));
    await done(project.on('run'));
    await done(project.on('verify'));
    expect(project.json(sampleOf('SPIN')).population).toMatchObject({ total_hits: 3, files_with_hits: 2 });
    const check = () => project.cli('check', 'code', '--manifest', MANIFEST, '--format', 'json');
    const { findings } = JSON.parse((await check()).stdout);
    expect(findings.map(({ file, line, column }) => `${file}:${line}:${column}`)).toEqual([
      'far.js:2:1',
      'near.js:4:1',
      'near.js:4:37',
    ]);

    project.write('code/broken.js', "import { spin } from 'widget';\nspin('back', 2 ### 3);\n");
    const broken = await check();
    expect(broken.exit).not.toBe(0);
    expect(broken.stdout + broken.stderr).toMatch(/broken\.js:2 could not be parsed/);
  });
});

test.each(['salt & pepper', 'a & b & c', 'R&D && {c & d} &amp; &', '\n  Q&A\n  & <b>x</b> &\n'])(
  "a bare & in an element's text is no syntax error: %j",
  (words) => {
    const text = `const a = <div><p>${words}</p>{e && b.turn(1)}</div>;`;
    expect(matchesOf('javascript', { rule: { pattern: '$O.$M(1)' } }, text)).toEqual({
      found: ['b.turn(1)'],
      unparsed: [],
    });
  },
);

describe('a value that comes from the API', () => {
  const call = { rule: { pattern: '$F($$$)' }, from: { F: '$API().stop' } };

  test.each([
    ['javascript', 'const d = turn(); d.stop(1); d.go(2); e.stop(3); turn().stop(4);', ['d.stop(1)', 'stop(4)']],
    ['javascript', 'const { stop, go } = await turn(); stop(1); go(2);', ['stop(1)']],
    ['javascript', 'const { stop: end = f } = turn()!; end(1); stop(2);', ['end(1)']],
    ['javascript', 'const d = turn(); const end = d?.stop; f(() => end(1));', ['end(1)']],
    ['javascript', 'const { stop } = turn(); function f(stop) { stop(1); } { const stop = g; stop(2); }', []],
    ['javascript', 'function f() { const d = turn(); } d.stop(1); let e = turn(); e = g(); e.stop(2);', []],
    ['javascript', 'const d = d; const [e] = turn(); const { ...r } = turn; d.stop(1); e.stop(2); r.stop(3);', []],
    ['python', 'if a:\n    d = turn()\nd.stop(1)\ndef f(d):\n    d.stop(2)\n', ['d.stop(1)']],
  ])('%s: %s', (language, text, found) => {
    expect(matchesOf(language, call, text).found?.map((one) => one.replace('turn().', ''))).toEqual(found);
  });

  test('in Java, it is the receiver', () => {
    const shape = { rule: { pattern: '$O.stop($A)' }, from: { O: '$API()' } };
    const text = 'class A { void f(D e) { var d = Dial.turn(); d.stop(1); e.stop(2); } }';
    expect(matchesOf('java', shape, text).found).toEqual(['d.stop(1)']);
  });

  test('must be a capture', () => {
    expect(() => matchesOf('javascript', { ...call, from: { G: '$API()' } }, '')).toThrow(/from\.G is no capture/);
  });
});

test('$API is looked for beyond the first node that could be it', () => {
  const given = { has: { kind: 'jsx_attribute', has: { kind: 'jsx_expression', has: { pattern: '$API' } } } };
  const rule = { kind: 'jsx_self_closing_element', any: [{ has: { field: 'name', pattern: '$API' } }, given] };
  const { found } = matchesOf('javascript', { rule }, '<turnstile a={b} as={turn} />;\n<Box as={other} />');
  expect(found).toEqual(['turn} />']);
});
