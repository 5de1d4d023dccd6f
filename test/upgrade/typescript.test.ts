import { expect, test } from 'vitest';
import { done } from '../support/project.js';
import { marked, release, Upgrade } from '../support/upgrade.js';

const installed = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

const many = (write) => Array.from({ length: 12 }, (_, at) => write(at)).join('; ');

const KINDS = {
  'exports, members, statics and enum members, through bases and utility types': [
    `export interface Setup { warp?: number; weft?: number }
     export declare class Frame { static build(): Frame; static load(): Frame; beat(): void; shed(): void; tie(): void }
     export declare enum Knot { Reef, Granny } export declare enum Size { small = 's', full = 'f' }
     export declare namespace yarn { function twist(): void; function ply(): void }
     export declare function weave(setup: Setup): Frame; export declare function darn(): void;`,
    `interface All { warp: number; weft: number } declare class Base { shed(): void }
     export type Setup = Partial<Omit<All, 'warp'>>;
     export declare class Frame extends Base { static load(): Frame; private tie; }
     export declare enum Knot { Reef } export declare enum Size { full = 'f' }
     export declare const yarn: { ply(): void }; export declare const weave: (setup: Setup) => Frame; export {};`,
    `import { darn, Frame, Knot, Size, weave, yarn } from 'loom';
     darn(); // gone
     weave({ warp: 1 }); // gone
     weave({ weft: 1 }).shed();
     weave({}).beat(); // gone
     weave({}).tie(); // gone
     Frame.build(); // gone
     Frame.load();
     Knot.Granny; // gone
     Knot.Reef;
     Size.small; // gone
     Size.full.small();
     yarn.twist(); // gone
     yarn.ply();
     ({ beat() {}, warp: 1 }).beat();`,
  ],
  'a member that a base loses, and that a derived type declares again and keeps': [
    `export interface Plain { gauge?: number; pile?: number } export interface Twill extends Plain { gauge?: number }
     export declare class Frame { beat(): void } export declare class Rack extends Frame { beat(): void }
     export declare function weave(cloth: Twill): void; export declare function knit(cloth: Plain): void;`,
    `export interface Plain { pile?: number } export interface Twill extends Plain { gauge?: number }
     export declare class Frame {} export declare class Rack extends Frame { beat(hard: boolean): void }
     export declare function weave(cloth: Twill): void; export declare function knit(cloth: Plain): void;`,
    `import { Frame, knit, Rack, weave } from 'loom';
     knit({ gauge: 1 }); // gone
     weave({ gauge: 1 });
     new Frame().beat(); // gone
     new Rack().beat.length;`,
  ],
  'an inherited member that one class loses, beside a class that declares it again': [
    `export declare class Cloth { nap: number } export declare class Felt extends Cloth {}
     export declare class Serge extends Cloth {} export declare class Tweed extends Cloth { nap: 1 }`,
    `export declare class Cloth {} export declare class Felt extends Cloth {}
     export declare class Serge extends Cloth { nap: number } export declare class Tweed extends Cloth { nap: 1 }`,
    `import { Felt, Serge, Tweed } from 'loom';
     new Felt().nap; // gone
     new Serge().nap;
     new Tweed().nap;`,
  ],
  'no member that every object or function has without its declaration': [
    `export declare class Frame { toString(): string; call(): void; static apply(): void; static build(): void }`,
    `export declare class Frame {}`,
    `import { Frame } from 'loom';
     new Frame().toString();
     new Frame().call(); // gone
     Frame.apply;
     Frame.build(); // gone`,
  ],
  'a member that moves to derived types, where the code itself names the type that loses it': [
    `export interface Cloth { nap?: number } export interface Felt extends Cloth {} export interface Serge extends Cloth {}
     export declare function weave(): Cloth; export declare const sample: Cloth;`,
    `export interface Cloth {} export interface Felt extends Cloth {} export interface Serge extends Cloth { nap?: number }
     export declare function weave(): Serge; export declare const sample: Cloth;`,
    `import { type Cloth, type Felt, sample, type Serge, weave } from 'loom';
     interface Mine extends Felt { tint?: string }
     const a = (cloth: Cloth) => cloth.nap; // gone
     const b = ({ nap }: Partial<Felt>) => 1; // gone
     const c = (mine: { all: Mine[] }) => { for (const one of mine.all) one.nap }; // gone
     const d: Felt[] = [{ nap: 1 }]; // gone
     sample.nap; // gone
     const e = (serge: Serge) => serge.nap;
     const f = (both: Felt & Serge) => both.nap;
     const h = (cloth: Cloth) => isSerge(cloth) && cloth.nap;
     const i = (of: { cloth: Cloth }) => { if (!('nap' in of.cloth)) return; of.cloth.nap };
     const g = (made: ReturnType<typeof weave>) => made.nap;
     weave().nap;`,
  ],
  'no member that one name of a class loses and its other name keeps': [
    `export declare class Rack { beat(): void; tie(): void } export { Rack as Frame };`,
    `export declare class Rack { beat(): void } export declare class Frame {}`,
    `import { Rack } from 'loom';
     new Rack().beat();
     new Rack().tie(); // gone`,
  ],
  'an option that is named like a member of its class, and one that an override still takes': [
    `interface Setup { slack?: number } export declare class Frame { constructor(setup: { width?: number }); width: number;
       tune(setup: Setup): void } export declare class Rack extends Frame { tune(setup: Setup & { tight?: 1 }): void } export {};`,
    `export declare class Frame { constructor(setup: { at?: 1 }); width: number; tune(setup: { at?: 1 }): void }
     export declare class Rack extends Frame { tune(setup: { at?: 1; slack?: number; tight?: 1 }): void }`,
    `import { Frame, Rack } from 'loom';
     new Frame({ width: 1 }); // gone
     new Frame({}).width;
     new Frame({}).tune({ slack: 1 }); // gone
     new Rack({}).tune({ slack: 1 });`,
  ],
  'a name that only the default export loses': [
    `declare namespace loom { interface Row { at: number } } declare function loom(): void; export = loom;`,
    `export interface Row { at: number } export default function loom(): void;`,
    `import loom, { type Row } from 'loom'; import * as all from 'loom';
     let a: loom.Row; // gone
     let b: Row;
     let c: all.Row;`,
  ],
  'no class that was a member of the whole export, beside a type of its name': [
    `declare namespace loom { interface Rack { at: number } interface Whole { Rack: new () => Rack; tie(): void } }
     declare const loom: loom.Whole; export = loom;`,
    'export declare class Rack { at: number }',
    `import * as loom from 'loom';
     let rack: loom.Rack = new loom.Rack();
     loom.tie(); // gone`,
  ],
  'the names of a whole export that is its own default': [
    `declare function loom(): void; declare namespace loom { export { loom as default }; export function tie(): void }
     export = loom;`,
    'export default function loom(): void;',
    `import loom from 'loom';
     loom();
     loom.tie(); // gone`,
  ],
  'a name that only the default export keeps': [
    `interface Loom { spin(): void } declare const loom: Loom; export = loom;`,
    `interface Loom { spin(): void } declare const loom: Loom; export default loom;`,
    `import loom, { spin } from 'loom'; import * as all from 'loom';
     loom.spin();
     spin(); // gone
     all.spin(); // gone`,
  ],
  'no call of a method that has only left a union, and no option that one holder of a method loses': [
    `export declare class Frame { cut(a: 1): void } export declare class Rack { cut(a: 1, b?: 2): void; tune(setup: { slack?: 1 }): void }
     export declare function open(): Frame | Rack; export declare function close(): Rack;`,
    `export declare class Frame { cut(a: 1): void } export declare class Rack { cut(a: 1, b?: 2): void; tune(setup: { slack?: 1 }): void }
     export declare function open(): Frame; export declare function close(): { tune(setup: { at?: 1 }): void };`,
    `import { Rack } from 'loom';
     new Rack().cut(1, 2);
     new Rack().tune({ slack: 1 });`,
  ],
  'a method that one type of a union loses, and another keeps': [
    `export declare class Frame { beat(): void; tie(): void } export declare class Rack { beat(): void; tie(): void }
     export declare function open(): Frame | Rack; export declare function close(): { tie(): void } | Rack;`,
    `export declare class Frame { tie(): void } export declare class Rack { beat(): void; tie(): void }
     export declare function open(): Frame | Rack; export declare function close(): Rack;`,
    `import { close, Frame, open, Rack } from 'loom';
     new Frame().beat(); // gone
     open().beat(); // gone
     new Rack().beat();
     close().tie();`,
  ],
  'a method of a class that is one of many entries which a type parameter picks from': [
    `export declare class Frame<A> { beat(): A } export declare class Rack<A> { beat(): A }
     interface Kinds<A> { frame: Frame<A>; ${many((at) => `kind${at}: { beat(): A; at: ${at} }`)} }
     export declare function open<K extends keyof Kinds<0>, A>(kind: K, yarn: A): Kinds<A>[K]; export {};`,
    `export declare class Frame<A> { tie(): A } export declare class Rack<A> { beat(): A }
     interface Kinds<A> { ${many((at) => `kind${at}: { beat(): A; at: ${at} }`)} }
     export declare function open<K extends keyof Kinds<0>, A>(kind: K, yarn: A): Kinds<A>[K]; export {};`,
    `import { Frame, open, Rack } from 'loom';
     new Frame().beat(); // gone
     new Rack().beat();
     open('kind3', 1).beat();`,
  ],
  'a field that a generic callback no longer gets from one function': [
    `type Turn<Row> = (at: { pick: number; row?: Row }) => void; export interface Setup<Row> { turn?: Turn<Row> }
     export declare function knit<Row>(setup: Setup<Row>): void; export declare function weave(setup: Setup<never>): void;
     export {};`,
    `type Turn<Row> = (at: [Row] extends [never] ? { pick: number } : { pick: number; row: Row }) => void;
     export interface Setup<Row> { turn?: Turn<Row> }
     export declare function knit<Row>(setup: Setup<Row>): void; export declare function weave(setup: Setup<never>): void;
     export {};`,
    `import { knit, weave } from 'loom';
     weave({ turn: ({ row }) => {} }); // gone
     weave({ turn: ({ pick }) => {} });
     knit<string>({ turn: ({ row }) => {} });`,
  ],
  'members of types without a name, behind promises, arrays and callbacks': [
    `declare class Count { plus(n: number): Count; toString(): string } interface Row { tint: string; size: number }
     export declare function total(): Promise<Count>; export declare function rows(): Row[];
     export declare function watch(listener: (event: { pick: number; at: number }) => void): void; export {};`,
    `export declare function total(): Promise<bigint>; export declare function rows(): { size: number }[];
     export declare function watch(listener: (event: { at: number }) => void): void;`,
    `import { rows, total, watch } from 'loom';
     (await total()).plus(1); // gone
     (await total()).toString();
     rows()[0].tint; // gone
     rows()[0].size;
     watch((event) => event.pick); // gone
     watch((event) => event.at);`,
  ],
  'an option that one function no longer takes, and one that has moved to another argument': [
    `export interface Setup { slack?: number; width?: number }
     export declare function weave(setup: Setup): void; export declare function knit(setup: Setup): void;
     export declare function felt(setup: Setup): void;`,
    `export interface Setup { slack?: number; width?: number }
     export declare function weave(setup: Omit<Setup, 'slack'>): void; export declare function knit(setup: Setup): void;
     export declare function felt(name: string, setup: Setup): void;`,
    `import { felt, knit, weave } from 'loom';
     weave({ slack: 1 }); // gone
     weave({ width: 1 });
     knit({ slack: 1 });
     felt({ slack: 1 });`,
  ],
  'an option within an option, and a field of a callback, that only one function has lost': [
    `export interface Edge { hem?: 1; fringe?: 1 } export interface Pass { row: number; turn: number }
     export function weave(setup: { edge?: Edge; onPass?: (pass: Pass) => void }): void;
     export function knit(setup: { edge?: Edge; onPass?: (pass: Pass) => void }): void;`,
    `export interface Edge { hem?: 1; fringe?: 1 } export interface Pass { row: number; turn: number }
     export function weave(setup: { edge?: Omit<Edge, 'hem'>; onPass?: (pass: Omit<Pass, 'turn'>) => void }): void;
     export function knit(setup: { edge?: Edge; onPass?: (pass: Pass) => void }): void;`,
    `import { knit, weave } from 'loom';
     weave({ edge: { hem: 1 } }); // gone
     weave({ edge: { fringe: 1 }, onPass: (pass) => pass.row });
     weave({ onPass: (pass) => pass.turn }); // gone
     weave({ onPass({ turn }) {} }); // gone
     knit({ edge: { hem: 1 }, onPass: (pass) => pass.turn });`,
  ],
  'props of a class that has become a function, and members of a type that is gone': [
    `export declare class Panel { constructor(props: { dense?: boolean; title?: string }); props: { dense?: boolean; title?: string } }
     export interface Woven { thread: string }`,
    'export declare function Panel(props: { title?: string }): null;',
    `import { Panel, type Woven } from 'loom';
     <Panel dense />; // gone
     <Panel title="a" />;
     interface Own extends Woven { own: string } // gone
     (one: Own) => one.thread; // gone
     (one: Own) => one.own;`,
  ],
  'an export that stays in another entry point, and an entry point that is gone': [
    {
      'package.json': { exports: { '.': './index.js', './dye': './dye.js', './old': './old.js' } },
      'index.d.ts': "export * from './dye.js';",
      'dye.d.ts': 'export declare function soak(): void;',
      'old.d.ts': 'export declare function card(): void;',
    },
    {
      'package.json': { exports: { '.': './index.js', './dye': './dye.js' } },
      'index.d.ts': 'export {};',
      'dye.d.ts': 'export declare function soak(): void;',
    },
    `import { soak } from 'loom';
     import * as dye from 'loom/dye';
     import { card } from 'loom/old';
     soak(); // gone
     dye.soak();
     card(); // gone`,
  ],
  'no key that another instance of a generic type keeps': [
    `export interface Card { parts?: { rim?: 1 } } export interface Tile extends Card {}`,
    `interface Parted<Parts> { parts?: Parts }
     export interface Card extends Parted<{ hub?: 1 }> {} export interface Tile extends Parted<{ rim?: 1 }> {} export {};`,
    `import type { Tile } from 'loom';
     const tile: Tile = { parts: { rim: 1 } };`,
  ],
  'a prop of a component that may also be any element': [
    `interface Own { dense?: boolean } export function Card(props: Own): null; export function Tile(props: Own): null; export {};`,
    `interface Own { wide?: boolean } export function Card(props: { dense?: boolean }): null;
     export function Tile<Rest>(props: Own & { as: Rest } & Omit<Rest, 'wide'>): null; export function Tile(props: Own): null; export {};`,
    `import { Card, Tile } from 'loom';
     <Tile dense />; // gone
     <Card dense />;`,
  ],
  'global names, and what a package adds to those of the platform': [
    `export {}; declare global { function spin(): void; function reel(): void; var yarn: { twist(): void; ply(): void };
     interface Window { bobbin: number } interface Spool { size: number } interface Buffer {} }`,
    'export {}; declare global { function reel(): void; var yarn: { ply(): void } }',
    `import 'loom';
     spin(); // gone
     reel();
     yarn.twist(); // gone
     yarn.ply();
     window.bobbin; // gone
     window.name;
     let spool: Spool; // gone
     let bytes: Buffer;
     (spin: () => void) => spin();`,
  ],
  'the globals of declarations that are no module': [
    'declare function spin(): void; declare function reel(): void;',
    'declare function reel(): void;',
    `spin(); // gone
     reel();`,
  ],
  'the type of a name that is only a value now': [
    `export interface Dye { tint(): void } export declare const Dye: { mix(): void };
     export declare class Vat { stir(): void } export interface Mordant { ph: number } export declare enum Hue { Red }`,
    `export declare const Dye: { mix(): void }; interface Tub { stir(): void }
     export declare const Vat: { new (): Tub; prototype: Tub }; export declare function Mordant(): void;
     export declare const Hue: { Red: 0 }; export type Hue = 0; export {};`,
    `import { Dye, Hue, type Mordant, Vat } from 'loom';
     import * as loom from 'loom';
     let dye: Dye; // gone
     let dyes: loom.Dye[]; // gone
     let maker: typeof Dye;
     Dye.mix();
     new Vat().stir();
     class Deep extends Vat {}
     class Like implements Vat {} // gone
     let salt: Mordant; // gone
     let hue: Hue = Hue.Red;`,
  ],
  'members that only a copy of the old version keeps, and none of an object that code only passes': [
    `export interface Gauge { rows: number; ply: number } export declare class Bobbin { wind(): void; empty(): void }
     export declare function measure(): Gauge; export declare function load(setup: { bobbin: Bobbin }): void;`,
    {
      'index.d.ts': `export declare class Bobbin { wind(): void; empty(): void }
        export declare function measure(): { rows: number }; export declare function load(setup: { bobbin: { wind(): void } }): void;`,
      'v1.d.ts': `export interface Gauge { rows: number; ply: number } export declare class Bobbin { wind(): void; empty(): void }
        export declare function measure(): Gauge; export declare function load(setup: { bobbin: Bobbin }): void;`,
    },
    `import { Bobbin, load, measure } from 'loom';
     measure().ply; // gone
     measure().rows;
     load({ bobbin: new Bobbin() });
     new Bobbin().empty();`,
  ],
  'the value of a name that is exported only as a type now': [
    'declare class Frame { beat(): void } declare class Reed {} export { Frame, Frame as Rack }; export type { Reed };',
    'declare class Frame { beat(): void } declare class Reed {} export { Frame }; export type { Frame as Rack, Reed };',
    `import { Frame, Rack, Reed } from 'loom';
     new Rack().beat(); // gone
     let rack: Rack, reed: Reed;
     new Frame().beat();`,
  ],
  'the names of a package whose exports do not lead to its types': [
    {
      'package.json': { exports: { '.': './lib/index.js' }, types: 'types/index.d.ts' },
      'lib/index.js': '',
      'types/index.d.ts': 'export function spin(): void; export function reel(): void;',
    },
    'export function reel(): void;',
    `import { reel, spin } from 'loom';
     spin(); // gone
     reel();`,
  ],
  "no member of the platform's, where a parameter took that too or a typed array has come": [
    `declare class Bytes { reverse(): this; fill(): this; hex(): string } declare class Row { sort(): void }
     export declare function read(): Bytes; export declare function put(rows: Row | number[]): void; export {};`,
    'export declare function read(): Uint8Array; export declare function put(rows: number[]): void;',
    `import { read } from 'loom';
     read().hex(); // gone
     read().reverse();
     [1].sort();`,
  ],
  'the members of a fluent builder, each of whose steps is a new instance': [
    ...['tie: Step<[T]>;', ''].map(
      (more) => `interface Step<T> { (a: 1): Chain<T> }
      export interface Chain<T> { ${Array.from({ length: 60 }, (_, at) => `step${at}: Step<[T, ${at}]>;`).join(' ')} ${more} }
      export declare function begin(): Chain<0>; export {};`,
    ),
    `import { begin } from 'loom';
     begin().step1(1).tie(1); // gone
     begin().step2(1);`,
  ],
  'the members of a type that is composed of itself': [
    ...['tie(): void;', ''].map(
      (more) => `type Merge<A, B> = Omit<A, keyof B> & B; type Resolve<T> = Omit<Merge<{ ply?: 1 }, T>, 'a'>;
      export declare class Plan<Setup extends Resolve<Setup> = any> { constructor(setup?: Setup | Resolve<Setup>); ${more} }`,
    ),
    `import { Plan } from 'loom';
     new Plan().tie(); // gone`,
  ],
  'a member that is called like one that every class has': [
    'export class Frame { name: string; length: number; apply(): void; beat(): void }',
    'export class Frame { beat(): void }',
    `import { Frame } from 'loom';
     new Frame().name; // gone
     new Frame().length; // gone
     new Frame().apply(); // gone
     (() => 1).name;
     [1].length;`,
  ],
  'the value of a class that has become an interface': [
    'export declare class Frame { beat(): void } export declare class Reed {}',
    'export interface Frame { beat(): void } export interface Reed {} export declare const Reed: new () => Reed;',
    `import { Frame, Reed } from 'loom';
     new Frame(); // gone
     (it: object) => it instanceof Frame; // gone
     class Wide extends Frame {} // gone
     class Own implements Frame { beat() {} }
     (frame: Frame) => frame.beat();
     new Reed();`,
  ],
  'a prop among those of the platform, also one that every function has': [
    `interface Own extends Omit<HTMLElement, 'id'> { dense?: 1; wide?: 1; call?: 1 }
     export function Card(props: Partial<Own> & { flat?: 1 }): null; export {};`,
    `interface Own extends Omit<HTMLElement, 'title'> { wide?: 1; (): void } export function Card(props: Own): null; export {};`,
    `import { Card } from 'loom';
     <Card dense={1} />; // gone
     <Card flat={1} />; // gone
     <Card call={1} />; // gone
     <Card wide={1} title="a" />;`,
  ],
  'a module that is assigned as a whole': [
    'declare const loom: { spin(): void; reel(): void }; export = loom;',
    'declare const loom: { reel(): void }; export = loom;',
    `import loom from 'loom';
     loom.spin(); // gone
     loom.reel();`,
  ],
  'the exports of a package without types': [
    { 'index.js': 'exports.spin = () => {};\nexports.reel = () => {};\n' },
    { 'index.js': 'const reel = () => {};\nmodule.exports = { reel };\n' },
    `import { reel, spin } from 'loom';
     spin(); // gone
     reel();`,
  ],
};

test.each(Object.entries(KINDS))('finds %s', async (_kind, [old, fresh, code]) => {
  const project = await Upgrade.sealed(old, fresh, code);
  expect(await project.found()).toEqual(marked(code));
});

const checked = async (project, ...args) =>
  JSON.parse((await project.cli('check', 'src', '--format', 'json', ...args)).stdout);

test('neither a key without a type nor a global function is a possible use of a member', async () => {
  const code = `import { type Tags, Frame } from 'loom';
    declare const some: any;
    const tags: Tags = { title: 'a' }; // gone
    some.save({ title: 'a' });
    some.title; // possible
    test('a', () => {});
    some.test('a', 1); // possible`;
  const project = await Upgrade.sealed(
    'export interface Tags { title: string } export class Frame { test(a: string, b: number): void }',
    'export class Frame { test(a: string): void }',
    code,
  );
  const { findings, possible } = await checked(project, '--possible');
  expect(findings.filter(({ line }) => line === 3)).toHaveLength(2);
  expect(possible.map(({ text }) => text.trim()).sort()).toEqual(marked(code, 'possible'));
});

test('a member that each alternative of a union declares again is reported once', async () => {
  const declare = (member) => `export interface State { ${member('boolean')} }
    export interface Idle extends State { ${member('false')} } export interface Busy extends State { ${member('true')} }
    export function watch(): Idle | Busy;`;
  const code = "import { watch } from 'loom';\nwatch().spins;\n";
  const project = await Upgrade.sealed(
    declare((type) => `spins: ${type}`),
    declare(() => 'id: 1'),
    code,
  );
  expect((await checked(project)).findings.map(({ line }) => line)).toEqual([2]);
});

const FRAME = ['export class Frame { beat(): void }', 'export class Frame { id: 1 }'];
const BEATS = "import { Frame } from 'loom';\nnew Frame().beat();\n";

test('a hit that stays unresolved is only possible, though the pattern has passed on proved ones', async () => {
  const project = await Upgrade.sealed(...FRAME, BEATS);
  expect(project.rules.map(({ pattern_precision }) => pattern_precision.status)).toEqual(['PASS']);
  project.write('src/a.tsx', "import 'loom';\n(drum: any) => drum.beat();\n");
  const { findings, possible } = await checked(project);
  expect([findings, possible.map(({ line }) => line)]).toEqual([[], [2]]);
});

test('a member without a type is a possible use only where a value of the package can get', async () => {
  const untyped = 'export const play = (drum: any) => drum.beat();\n';
  const project = await Upgrade.sealed(
    ...FRAME,
    {
      'a.ts': `${BEATS}import { play } from './given.js';`,
      'given.ts': untyped,
      'lib/index.ts': "export * from '../a';",
      'far.ts': `import './lib';\n${untyped}`,
      'aliased.ts': `import '@/lib';\n${untyped}`,
      'apart.ts': untyped,
      'other.ts': "import './a';\nimport { kit } from 'drums';\nkit.snare.beat();\n",
    },
    { 'package.json': { dependencies: { drums: '1' } } },
  );
  expect((await checked(project)).possible.map(({ file }) => file)).toEqual(['aliased.ts', 'far.ts', 'given.ts']);
});

test('a manifest and its seal resolve against the old version without the source index', async () => {
  const code = "import { open } from 'loom';\nopen().beat();\n";
  const [old, fresh] = FRAME.map(
    (frame) => `${frame.replace('export', 'declare')} export function open(): Frame; export {};`,
  );
  const project = await Upgrade.sealed(old, fresh, code);
  for (const name of ['01-breaking-changes-manifest.json', '01.9-manifest-seal.json'])
    project.write(`copy/${name}`, project.read(`artifacts/${name}`));
  for (const [name, content] of Object.entries(installed('node_modules/loom', release('2.0.0', fresh))))
    project.write(name, content);
  const { findings } = await checked(project, '--manifest', 'copy/01-breaking-changes-manifest.json');
  expect(findings.map(({ line, basis }) => [line, basis])).toEqual([[2, 'confirmed']]);
});

test('a kept difference serves only while the code spells the same private names', async () => {
  const code = "import { _spin } from 'loom';\n_spin(); // gone\n";
  const project = await Upgrade.sealed('export function _spin(): void;', 'export const reel: 1;', '');
  const compare = async (folder) => {
    await done(project.run('--artifacts-dir', folder));
    const { content_file } = project.json(`${folder}/01-source-index.json`).sources[0];
    return project.read(`${folder}/${content_file}`);
  };
  expect(await compare('again')).toBe(project.difference);
  expect(project.difference).not.toContain('_spin');
  project.write('src/a.tsx', code);
  expect(await compare('spelled')).toContain('`loom._spin` is removed');
});

const OLD = 'export interface Setup { warp?: number } export declare function weave(setup: Setup): { size: number };';

test.each([
  ['any', 'export type Setup = any; export declare function weave(setup: any): any;'],
  [
    'an index signature',
    'export interface Setup { [key: string]: number } export declare function weave(setup: Setup): Setup;',
  ],
  [
    'a base that is not there',
    "import { Base } from './lost.js'; export interface Setup extends Base { a?: 1 } export declare function weave(setup: Partial<Setup>): Setup;",
  ],
  ['a module that is not there', "export * from './lost.js';"],
  ['a script that computes its exports', { 'index.js': "for (const name of ['weave']) exports[name] = () => {};" }],
  ['a script, which shows no types', { 'index.js': 'export function weave() {}' }],
])('nothing is gone that may lie behind %s', async (_kind, fresh) => {
  const project = await Upgrade.sealed(OLD, fresh, "import { weave } from 'loom';\nweave({ warp: 1 }).size;\n");
  expect(project.difference).not.toContain('is removed');
});

test('says that a package has no types', async () => {
  const project = Upgrade.create({ 'index.js': 'exports.a = 1;' }, { 'index.js': 'exports.b = 1;' }, '');
  const { stderr } = await done(project.run());
  expect(project.difference).toContain('loom 2.0.0 has no types');
  expect(stderr).toContain('[PARTLY_COMPARED] loom 1.0.0 has no types');
});

test('a module that is gone does not take the modules below it along', async () => {
  const exportsOf = (...names) =>
    Object.fromEntries(names.map((name, at) => [`${name}.d.ts`, `export function spin${at}(): void;`]));
  const code = `require('loom'); // gone
    require('loom/yarn'); // gone
    require('loom/yarn/index.js'); // gone
    require('loom/yarn/wool'); // gone
    require('loom/yarn/silk');
    require('loom/yarn/tints.css');`;
  const old = exportsOf('yarn/silk', 'index', 'yarn/index', 'yarn/wool');
  const fresh = { ...exportsOf('yarn/silk'), 'package.json': { exports: { './yarn/silk': './yarn/silk.js' } } };
  const project = await Upgrade.sealed(old, fresh, code);
  const { findings } = JSON.parse((await project.cli('check', 'src', '--format', 'json')).stdout);
  expect(findings.map(({ text }) => text.trim()).sort()).toEqual(marked(code));
});

test.each([[{ './lib/*': './lib/*' }], [{ './lib/*.js': './lib/*.js' }], [{ './lib/yarn.js': './lib/yarn.js' }]])(
  'a file is compared, and stays, where the new version exports it with its extension: %j',
  async (exports) => {
    const code = "import { ply, twist } from 'loom/lib/yarn.js';\nply(); // gone\ntwist();\n";
    const old = { 'lib/yarn.d.ts': 'export function ply(): void; export function twist(): void;' };
    const fresh = { 'lib/yarn.d.ts': 'export function twist(): void;', 'package.json': { exports } };
    const project = await Upgrade.sealed(old, fresh, code);
    expect(await project.found()).toEqual(marked(code));
    expect(project.difference).not.toContain('`loom/lib/yarn` is removed');
  },
);

test('a package that is imported only by its subpaths may lack the main types that it names', async () => {
  const code = "import { ply } from 'loom/yarn';\nply(); // gone\n";
  const manifest = { typings: 'empty.d.ts', exports: { './yarn': { types: './yarn.d.ts' } } };
  const fresh = { 'yarn.d.ts': 'export {};', 'package.json': manifest };
  const project = await Upgrade.sealed({ 'yarn.d.ts': 'export function ply(): void;' }, fresh, code);
  expect(await project.found()).toEqual(marked(code));
});

test('the globals of an inner file that nothing loads are no part of the API', async () => {
  const old = { 'index.d.ts': 'export {};', 'lib/page.d.ts': 'declare const shuttle: number;' };
  expect((await Upgrade.sealed(old, 'export {};', 'shuttle;')).rules).toEqual([]);
});

test('the trial takes a namespace that is no more for the finding on its type', async () => {
  const project = await Upgrade.sealed(...KINDS['a name that only the default export loses']);
  const { trial } = JSON.parse((await project.cli('check', 'src', '--trial', '--format', 'json')).stdout);
  expect(trial).toEqual({ findings: 1, following: 0, unexplained: 0 });
});

test('types may move from @types into the package', async () => {
  const code = "import { reel, spin } from 'loom';\nspin(); // gone\nreel();\n";
  const types = release('1.0.3', 'export function spin(): void; export function reel(): void;', '@types/loom');
  const others = installed('node_modules/@types/loom', types);
  const project = await Upgrade.sealed({ 'index.js': '' }, 'export function reel(): void;', code, others);
  expect(await project.found()).toEqual(marked(code));
});

test("a dependency's members count, and those of a peer or of the language do not", async () => {
  const needs = { dependencies: { spool: '1' }, peerDependencies: { page: '1' } };
  const old = `import { Spool } from 'spool'; import { Attributes } from 'page';
    export declare function wind(): Spool; export interface Props extends Attributes, Error { own?: 1 }`;
  const code = "import { wind } from 'loom';\nwind().unwind(); // gone\n";
  const project = await Upgrade.sealed(
    { 'package.json': needs, 'index.d.ts': old },
    'export declare function wind(): string; export interface Props { own?: 1 }',
    code,
    {
      ...installed('node_modules/spool', release('1.0.0', 'export class Spool { unwind(): void }', 'spool')),
      ...installed('node_modules/page', release('1.0.0', 'export interface Attributes { hidden?: 1 }', 'page')),
    },
  );
  expect(await project.found()).toEqual(marked(code));
  expect(project.rules).toHaveLength(1);
});

test('what is newly deprecated is MEDIUM, also one overload alone, and gets the successor that its tag names', async () => {
  const declare = (
    tag,
  ) => `${tag('Use {@link reel} instead.')} export function spin(): void; export function reel(): void;
    export function cut(at: number): void;\n${tag('Give a number.')} export function cut(at: string): void;
    /** @deprecated */ export function fray(): void;`;
  const code = `import { cut, fray, spin } from 'loom';
    spin(); // deprecated
    cut('a'); // deprecated
    cut(1);
    fray();`;
  const project = await Upgrade.sealed(
    declare(() => ''),
    declare((words) => `/** @deprecated ${words} */\n`),
    code,
  );
  expect(await project.found('MEDIUM')).toEqual(marked(code, 'deprecated'));
  expect(await project.found()).toEqual([]);
  expect(project.rules.flatMap(({ replacement }) => replacement?.symbol?.name ?? [])).toEqual(['reel']);
});

test('where a function is split into overloads, the calls that get a deprecated one are MEDIUM', async () => {
  const code = `import { cut, dye, yarn } from 'loom';
    cut();
    cut(1); // deprecated
    cut(1, 'a'); // deprecated
    dye('red');
    dye('red', 2); // deprecated
    yarn.ply(2); // deprecated
    yarn.twist(2);`;
  const project = await Upgrade.sealed(
    `export function cut(at?: number, by?: string): void; export function dye(hue: string, dips?: number): void;
     export const yarn: { ply(count: number): void; twist(turns: number | string): void };`,
    `export function cut(setup?: { at?: number }): void;\n/** @deprecated */ export function cut(at?: number, by?: string): void;
     export function dye(hue: string): void;\n/** @deprecated */ export function dye(hue: string, dips?: number): void;
     export const yarn: { ply(setup: { count: number }): void;\n/** @deprecated */ ply(count: number): void;
       twist(turns: number): void;\n/** @deprecated */ twist(turns: string): void };`,
    code,
  );
  expect(await project.found('MEDIUM')).toEqual(marked(code, 'deprecated'));
  expect(project.rules).toHaveLength(3);
});

test('a property that has become a getter has the same type', async () => {
  const code = "import { Frame } from 'loom';\nnew Frame().width;\nnew Frame().depth;\n";
  const project = await Upgrade.sealed(
    'export class Frame { readonly width: number; readonly depth: number }',
    'export class Frame { get width(): number; get depth(): string }',
    code,
  );
  expect(project.difference.match(/^- .*/gm)).toEqual(['- `loom.Frame.depth` has another type.']);
});

test('an option is no replacement for one that takes other values', async () => {
  const declare = (tag) =>
    `export interface Setup {\n${tag('Use `gauge` instead.')} fine?: boolean;\n${tag('Use `gauge` instead.')} size?: number; gauge?: number }`;
  const project = await Upgrade.sealed(
    declare(() => ''),
    declare((words) => `/** @deprecated ${words} */\n`),
    '',
  );
  expect(project.rules.map(({ symbols, replacement }) => [symbols[0].name, replacement.symbol?.name])).toEqual([
    ['Setup.fine', undefined],
    ['Setup.size', 'Setup.gauge'],
  ]);
});

test('a name gets its new home as a replacement, and never a name that is only similar', async () => {
  const project = await Upgrade.sealed(
    'export namespace tools { function spin(): void; function reel(): void }',
    'export function spin(): void; export function reels(): void;',
    '',
  );
  const replaced = project.rules.filter(({ replacement }) => replacement?.symbol);
  expect(replaced.map(({ symbols, replacement }) => [symbols[0].name, replacement.symbol.name])).toEqual([
    ['tools.spin', 'spin'],
  ]);
});

test('a signature that needs more arguments or takes fewer type arguments is listed as changed', async () => {
  const project = await Upgrade.sealed(
    'export function a(x?: 1): void; export function b<T>(): T; export function c(x: 1): void;',
    'export function a(x: 1): void; export function b(): 1; export function c(x: 1, y?: 2): void;',
    '',
  );
  expect(project.difference.match(/`loom\.\w+` takes other/g)).toEqual([
    '`loom.a` takes other',
    '`loom.b` takes other',
  ]);
});

test.each([
  ['do not parse', 'export declare function weave(: void; }{'],
  ['import a file that does not parse', { 'index.d.ts': "export * from './all.js';", 'all.d.ts': 'export const }{' }],
  ['are missing', { 'package.json': { types: 'dist/index.d.ts' }, 'index.js': 'exports.weave = 1;' }],
])('declarations that %s are an error', async (_kind, fresh) => {
  expect((await Upgrade.create(OLD, fresh, '').run()).codes).toEqual(['PACKAGE_REFUSED']);
});

test('a file that is no code, and that nothing imports, is passed over', async () => {
  const code = "import { weave } from 'loom';\nweave({}); // gone\n";
  const fresh = { 'index.d.ts': 'export const reel: 1;', 'TooOld.d.ts': '"Use a later compiler".' };
  expect(await (await Upgrade.sealed(OLD, fresh, code)).found()).toEqual(marked(code));
});

test("an inner module gives rules only to code that spells its path, however common its members' names are", async () => {
  const old = {
    'index.d.ts': `declare module 'loom' { const reel: 1 } declare module 'loom/esm/reel' { const reel: 1 }
      declare module 'loom/esm/knot' { interface Knot { name: string } }`,
  };
  const code = "import { reel } from 'loom/esm/reel';\nconst cloth = { name: 'tweed' };\n";
  const project = await Upgrade.sealed(old, 'export const reel: 1;', code);
  expect(project.difference).toContain('`loom/esm/reel` is removed');
  expect(project.difference).not.toContain('knot');
});

test('a global namespace that many packages add to is gone with the one that declares it', async () => {
  const code = "import 'react';\nlet view: JSX.Element; // gone\n";
  const old = 'export const reel: 1; declare global { namespace JSX { interface Element { key: 1 } } }';
  const project = Upgrade.create(old, 'export const reel: 1;', code, {
    ...installed('node_modules/react', release('18.0.0', old, 'react')),
    ...installed('react', release('19.0.0', 'export const reel: 1;', 'react')),
  });
  await done(project.run('--artifacts-dir', 'of-loom'));
  expect(project.json('of-loom/01-breaking-changes-manifest.json').rules).toEqual([]);
  await done(project.cli('run', '--upgrade', './react', '--workspace', 'src'));
  expect(await project.found()).toEqual(marked(code));
});

test('a dependency moves with the package, also if the project lists its @types', async () => {
  const code = "import { wind } from 'loom';\nwind().unwind(); // gone\n";
  const old = "import { Spool } from 'spool'; export declare function wind(): Spool;";
  const project = await Upgrade.sealed(
    { 'package.json': { dependencies: { spool: '1' } }, 'index.d.ts': old },
    'export declare function wind(): string;',
    code,
    {
      'package.json': { dependencies: { loom: '1', '@types/spool': '1' } },
      ...installed('node_modules/spool', release('1.0.0', { 'index.js': '' }, 'spool')),
      ...installed(
        'node_modules/@types/spool',
        release('1.0.0', 'export class Spool { unwind(): void }', '@types/spool'),
      ),
    },
  );
  expect(await project.found()).toEqual(marked(code));
});

test('a member goes by the class that declares it, and not by one that inherits it', async () => {
  const classes = (member) =>
    `export declare class Backstrap extends Frame {} export declare class Frame { ${member} }`;
  const project = await Upgrade.sealed(classes('beat(): void'), classes('shed(): void'), '');
  expect(project.rules.map(({ name }) => name)).toEqual(['loom.Frame.beat is removed']);
});

test('the members of a class that is gone are gone too, unless it may only have a new name', async () => {
  const [spool, reed] = ['{ wind(): void; size: number }', '{ beat(): void; dents: number }'];
  const code = `import { Reed, Spool } from 'loom';
const spool = new Spool(); // gone
spool.wind(); // gone
const reed = new Reed(); // gone
reed.beat();
`;
  const project = await Upgrade.sealed(
    `export class Spool ${spool}\nexport class Reed ${reed}`,
    `export class Comb ${reed}`,
    code,
  );
  expect(await project.found()).toEqual(marked(code));
});

test('a deprecated overload that several unions share is one rule', async () => {
  const declare = (overload) => `export class Warp { ${overload} cut(): void } export class Weft { cut(): void }
    export class Pile { cut(): void } export class Nap { cut(): void }
    export function a(): Warp | Weft; export function b(): Warp | Pile; export function c(): Warp | Nap;`;
  const project = await Upgrade.sealed(declare('\n/** @deprecated */ cut(done: () => void): void;'), declare(''), '');
  expect(project.rules.filter(({ severity }) => severity === 'MEDIUM')).toHaveLength(1);
});
