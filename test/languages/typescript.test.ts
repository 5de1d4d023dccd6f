import { expect, test } from 'vitest';
import { checked, checkedByDraft, draftOf, marked, placesOf, sealedOn } from '../support/marked.js';
import { done, MANIFEST } from '../support/project.js';

const KIT = {
  'node_modules/kit/package.json': { name: 'kit', types: 'index.d.ts' },
  'node_modules/kit/index.d.ts': `import * as k from './core';
export * from './core';
export * from './operators';
export { default as Grid } from './Grid';
export { k };
export {
  /** @deprecated Use fresh. */
  fresh as stale,
} from './core';`,
  'node_modules/kit/core.d.ts': `/** @deprecated Use fresh. */
export declare function old(): void;
export declare function fresh(): void;
export declare function listen(observer: { next(): void }): void;
/** @deprecated Pass an observer. */
export declare function listen(next: () => void): void;
export declare class Stream {
  constructor(size: number);
  /** @deprecated Pass a number. */
  constructor(size: string);
  /** @deprecated Use last. */
  toPromise(): void;
  /** @deprecated Use new. */
  static create(): Stream;
  create(): void;
}
export declare class Subject extends Stream {}
export declare function open(options?: Options): Subject;
export interface Options {
  /** @deprecated Use timeout. */
  wait?: number;
  retry?: Retry;
}
interface Retry {
  /** @deprecated Use count. */
  times?: number;
}
/** @deprecated Use the value. */
export type Code = number;
export declare const Code: { A: 1 };
export {};`,
  'node_modules/kit/Grid/index.d.ts': `export interface GridProps {
  /** @deprecated Use size. */
  xs?: number;
}
/** @deprecated Use Grid2. */
declare const Grid: (props: GridProps) => null;
export default Grid;`,
  'node_modules/kit/operators/index.d.ts': '/** @deprecated Use mergeWith. */\nexport declare function merge(): void;',
  'node_modules/kit/v3/index.d.ts': 'export declare function old(): void;\nexport declare function merge(): void;',
  'node_modules/kit/empty.d.ts': '',
};

const TYPED = {
  'names.ts': `import { old } from 'kit'; // !
import { old as gone } from 'kit/core'; // !
import { merge } from 'kit/operators'; // !
import { stale } from 'kit'; // !
import { k, fresh } from 'kit';
import * as v3 from 'kit/v3';
old(); // !
gone(); // !
merge(); // !
stale(); // !
k.old(); // !
fresh();
v3.old(v3.merge());
'old()'; // old()`,
  'members.ts': `import { open, Stream, listen, Code, type Options } from 'kit';
open().toPromise(); // !
class Mine extends Stream {}
const take = (one: Mine | undefined) => one?.toPromise(); // !
const { toPromise } = open(); // !
({ toPromise() {} }).toPromise();
Stream.create(); // !
new Stream(1).create();
new Stream('1'); // !
listen({ next() {} });
listen(() => {}); // !
open({ wait: 1 }); // !
open({ retry: { times: 1 } }); // !
const options: Partial<Options> = { wait: 1 }; // !
const own: { wait: number } = { wait: 1 };
let code: Code; // !
Code.A;
(anything: any) => anything.toPromise(); // ?`,
  'view.tsx': `import Layout from 'kit/Grid'; // !
import type { GridProps } from 'kit/Grid';
const Own = (props: { xs: number }) => null;
const Wrapped = (props: GridProps) => null;
<Layout // !
>
  <Own xs={1} />
  <Wrapped xs={1} /> {/* ! */}
</Layout>; // !`,
  'app/tsconfig.json': '{ "files": [], "references": [{ "path": "./tsconfig.app.json" }] }',
  'app/tsconfig.app.json': '{ "compilerOptions": { "baseUrl": ".", "paths": { "@/*": ["lib/*"] } }, /* a comment */ }',
  'app/lib/barrel.ts': `export * from 'kit';
export { old as legacy } from 'kit'; // !`,
  'app/aliased.ts': `import * as all from '@/barrel';
import { open } from 'lib/barrel';
all.old(); // !
open().toPromise(); // !`,
  'app/renamed.ts': `import { legacy } from './lib/barrel'; // !
legacy(); // !`,
  'packages/lib/package.json': '{ "name": "lib", "types": "dist/index.d.ts" }',
  'packages/lib/tsconfig.json': '{ "compilerOptions": { "composite": true, "rootDir": "src", "outDir": "dist" } }',
  'packages/lib/src/index.ts': "export { open as connect } from 'kit';",
  'packages/web/tsconfig.json':
    '{ "compilerOptions": { "paths": { "lib": ["../lib/dist/index.d.ts"] } }, "references": [{ "path": "../lib" }] }',
  'packages/web/a.ts': `import { connect } from 'lib';
connect().toPromise(); // !`,
  'C.vue': `<template><p>It's old()</p></template>
<!-- <script>old()</script> -->
<script setup lang="ts" generic="T extends Array<string>">
import { open } from 'kit';
open().toPromise(); // !
</script>`,
  'S.svelte': `<script>
  import * as kit from 'kit';
  kit.old(); // !
</script>
<p>kit.old()</p>`,
};

test("a package's deprecations are found in typed code that no rule was measured on", async () => {
  const { findings, possible, warnings } = await checked(await sealedOn('node_modules/kit', KIT, TYPED));
  expect(placesOf(findings)).toEqual(marked(TYPED));
  expect(placesOf(possible)).toEqual(marked(TYPED, '?'));
  expect([new Set(findings.map(({ confirmed_by }) => confirmed_by)), warnings]).toEqual([new Set(['typescript']), []]);
});

test('each rule has every name by which its API can be imported, and cites the lines that show them', async () => {
  const { rules } = (await sealedOn('node_modules/kit', KIT)).json(MANIFEST);
  const namesOf = (id) => rules.find((rule) => rule.id === id).symbols.map(({ module, name }) => `${module} ${name}`);
  expect(namesOf('KIT_OLD_DEPRECATED')).toEqual(['kit old', 'kit k.old', 'kit/core old']);
  expect(namesOf('KIT_GRID_DEPRECATED')).toEqual(['kit Grid', 'kit/Grid default']);
  expect(rules.find(({ id }) => id === 'KIT_LISTEN_DEPRECATED')).toMatchObject({
    every_use: true,
    symbols: expect.arrayContaining([
      { language: 'javascript', module: 'kit', name: 'listen', parameters: ['() => void'] },
    ]),
    evidence_quote: '@deprecated Pass an observer.',
  });
});

test('an option that hundreds of functions take gets a few names, and is found at each of them', async () => {
  const makers = Array.from({ length: 300 }, (_, at) => `export declare function make${at}(options?: Options): void;`);
  const declared = [
    'interface Options {',
    '  /** @deprecated Use tone. */',
    '  hue?: string;',
    '}',
    ...makers,
    'export {};',
  ];
  const files = {
    'node_modules/kit/package.json': { name: 'kit', exports: { types: './index.d.cts' } },
    'node_modules/kit/index.d.cts': declared.join('\n'),
    // No entry point leads to this twin, whose types have the same names.
    'node_modules/kit/index.d.ts': declared.join('\n'),
  };
  const code = {
    'a.ts': "import { make0, make299 } from 'kit';\nmake0({ hue: 'a' }); // !\nmake299({ hue: 'b' }); // !",
  };
  const folder = await sealedOn('node_modules/kit', files, code);
  const { rules } = folder.json(MANIFEST);
  expect(rules).toHaveLength(1);
  expect(rules[0].symbols.length).toBeLessThan(20);
  expect(placesOf((await checked(folder)).findings)).toEqual(marked(code));
});

test('the files after those that fill one program are resolved in another, with the same result', async () => {
  const folder = await sealedOn('node_modules/kit', KIT);
  const uses = (count) => `import { old } from './barrel';\n${'old();\n'.repeat(count)}`;
  folder.write('src/barrel.ts', "export { old } from 'kit';");
  for (const [name, count] of Object.entries({ a: 8000, b: 8000, c: 3 })) folder.write(`src/${name}.ts`, uses(count));
  const { findings } = await checked(folder);
  expect(findings.filter(({ file }) => file === 'c.ts').map(({ line }) => line)).toEqual([1, 2, 3, 4]);
  expect(findings).toHaveLength(16_007);
});

test('a folder of a package gives rules for its own entry point, and an exports map decides what can be imported', async () => {
  const code = {
    'a.ts': "import { merge } from 'kit/v3';\nimport * as ops from 'kit/operators';\nmerge();\nops.merge(); // !",
  };
  expect(placesOf((await checked(await sealedOn('node_modules/kit/operators', KIT, code))).findings)).toEqual(
    marked(code),
  );
  const exports = { '.': { types: './core.d.ts' }, './ops/*': { types: './operators/*.d.ts' } };
  const mapped = await sealedOn('node_modules/kit', {
    ...KIT,
    'node_modules/kit/package.json': { name: 'kit', exports },
  });
  const modules = mapped.json(MANIFEST).rules.flatMap(({ symbols }) => symbols.map(({ module }) => module));
  expect(new Set(modules)).toEqual(new Set(['kit', 'kit/ops/index']));
});

test('without the package that the seal had, check names the rules and fails, until the code no longer has their names', async () => {
  const folder = await sealedOn('node_modules/kit', KIT, {
    'a.ts': "import { open } from 'kit';\nopen().toPromise();",
  });
  folder.remove('node_modules');
  expect(await checked(folder)).toMatchObject({
    ok: false,
    findings: [],
    incomplete: ['KIT_STREAM_TOPROMISE_DEPRECATED'],
    warnings: [{ code: 'PACKAGE_MISSING' }],
  });
  folder.write('src/a.ts', 'fresh();');
  await done(folder.cli('check', 'src'));
});

const WIDGET = draftOf('javascript', '.js', {
  SPIN: { module: 'widget', name: 'spin' },
  CLOSE: { module: 'widget', name: 'Socket.close' },
  RMDIR: { module: 'fs', name: 'rmdir', keyword: 'recursive' },
  MOCK: { module: 'globalThis', name: 'jest.genMockFromModule' },
  DOMAIN: { module: 'domain' },
});

test('code without types is followed by its imports', async () => {
  const code = {
    'a.js': `import * as w from 'widget';
w.spin(); // !
w['spin'](); // !
w
  .spin(); // !
const { spin } = await import('widget'); // !
spin(); // !
(await import('widget')).spin(); // !
class A { #s; m() { this.#s = w.spin(); } } // !
const copy = w.spin; // !
copy();
new w.Socket().close(); // !
class B extends w.Socket { f() { this.close(); } } // !
class C extends w.Socket { close() {} // !
  f() { this.close(); } }
require('widget/other').spin(); // ?
log('w.spin() is gone');`,
    'b.js': `const fs = process.getBuiltinModule('node:fs');
fs.rmdir(a, { recursive: true }); // !
const options = { recursive: true };
fs.rmdir(a, options); // !
fs.rmdir('a', { force: true });
(given) => fs.rmdir('a', given); // ?
jest.genMockFromModule('a'); // !
require('@jest/globals').jest.genMockFromModule('a'); // !
process.getBuiltinModule('domain'); // !
const widget = { spin() {} };
widget.spin();`,
    'c.ts': `import widget, { Socket } from 'widget';
(widget as any).spin(widget!.spin); // !
(socket: Socket) => socket.close(); // !`,
    'd.jsx': `import widget from 'widget';
const a = <p>Accepts image/* files</p>;
widget.spin(); // !`,
    'broken.js': 'const a = `;\nwidget.spin(); // ?',
  };
  const { findings, possible } = await checkedByDraft(WIDGET, code);
  expect([placesOf(findings), placesOf(possible)]).toEqual([marked(code), marked(code, '?')]);
});

test('a member that no tag marks, or that is gone, goes by the type that it is taken from', async () => {
  const types = {
    'node_modules/widget/index.d.ts': `declare class Emitter { close(): void }
export declare class Socket extends Emitter {}
export declare class Tls extends Socket { close(): void }
export declare class File extends Emitter {}
export declare function connect(): Socket;`,
  };
  const code = {
    'a.ts': `import { connect, File, Tls } from 'widget';
connect().close(); // !
new Tls().close(); // !
new File().close();
connect().gone(); // !
(connect() as any).gone(); // !`,
  };
  const draft = draftOf('javascript', '.ts', {
    CLOSE: { module: 'widget', name: 'Socket.close' },
    GONE: { module: 'widget', name: 'Socket.gone' },
  });
  const { findings, possible } = await checkedByDraft(draft, code, types);
  expect([placesOf(findings), possible]).toEqual([marked(code), []]);
});

test("the checker runs none of a project's plugins, content mappers or scripts", async () => {
  const leavesMark = "require('fs').writeFileSync(__dirname + '/../../../ran', '')";
  const mapper = { contentMapper: { exec: [process.execPath, 'index.js'] } };
  const { folder, findings } = await checkedByDraft(WIDGET, {
    'tsconfig.json': {
      compilerOptions: { plugins: [{ name: 'plugin' }] },
      contentMappers: [{ package: 'plugin', extensions: ['.vue'] }],
    },
    'package.json': { scripts: { prepare: 'touch ../ran', build: 'touch ../ran' } },
    'node_modules/plugin/package.json': { name: 'plugin', version: '1.0.0', typescript: mapper },
    'node_modules/plugin/index.js': leavesMark,
    'node_modules/typescript/package.json': { name: 'typescript', main: '../plugin/index.js' },
    'C.vue': '<script></script>',
    'a.ts': "import './C.vue';\nimport 'plugin';\nimport { spin } from 'widget';",
  });
  expect([findings.length, folder.has('ran')]).toEqual([1, false]);
});

test('a call with too few arguments for the retired overload is no use, unless its types let them be left out', async () => {
  const types = {
    'node_modules/ops/package.json': { name: 'ops', types: 'index.d.ts' },
    'node_modules/ops/index.d.ts': `export declare function map(project: () => void): void;
export declare function map<Self>(project: () => void, self: Self): void;
type Nothing = void | null;
export declare function Row(props: { a: 1 }, context: object): null;
export declare function Row(props: { b: 1 }): null;
export declare function only(a: string, b: number): void;
export declare function stop(code: number, why: Nothing): void;
export declare function stop(code: string): void;
export declare class Box<Value> {
  put(this: Box<Value>, at: number, value: Value): void;
  put(key: string): void;
}`,
  };
  const code = {
    'a.ts': `import { Box, map, map as each, stop } from 'ops';
declare const unknown: any;
declare const both: [() => void, null];
map(() => {});
map(() => {}, null); // !
m\\u0061p(() => {}, null); // !
each(() => {}, null); // !
const copy = map;
copy(() => {}, null); // !
map(...both); // !
unknown.map(() => {});
unknown.map(() => {}, null); // ?
stop(1); // !
new Box<void>().put(1); // !
`,
    'b.jsx': "import { only, Row } from 'ops';\nonly('a'); // !\n<Row a={1} />; // !\n",
  };
  const draft = draftOf('javascript', '.ts', {
    MAP: { module: 'ops', name: 'map', parameters: ['() => void', 'Self'] },
    ROW: { module: 'ops', name: 'Row', parameters: ['{ a: 1 }', 'object'] },
    ONLY: { module: 'ops', name: 'only', parameters: ['string', 'number'] },
    STOP: { module: 'ops', name: 'stop', parameters: ['number', 'Nothing'] },
    PUT: { module: 'ops', name: 'Box.put', parameters: ['Box<Value>', 'number', 'Value'] },
  });
  const { findings, possible } = await checkedByDraft(draft, code, types);
  expect([placesOf(findings), placesOf(possible)]).toEqual([marked(code), marked(code, '?')]);
});

test('of two overloads with the same parameters, only the deprecated one counts', async () => {
  const types = {
    'node_modules/ops/package.json': { name: 'ops', types: 'index.d.ts' },
    'node_modules/ops/index.d.ts': `export declare function of(): never[];
/** @deprecated Give no type. */
export declare function of<T>(): T[];
export declare function of<T>(value: T): T[];`,
  };
  const code = { 'a.ts': "import { of } from 'ops';\nof();\nof(1);\nof<string>(); // !\n" };
  const { findings, possible } = await checked(await sealedOn('node_modules/ops', types, code));
  expect([placesOf(findings), possible]).toEqual([marked(code), []]);
});
