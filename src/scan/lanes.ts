import { readFileSync } from 'node:fs';
import { fail, messageOf } from '../core/problems.js';
import { packageFile } from '../store/environment.js';

/** An automaton in the form that `lanes.wat` describes. */
export interface Table {
  columnOf: Uint8Array;
  cells: Int32Array;
}

interface Kernel extends Record<'text' | 'found' | 'table', WebAssembly.Global> {
  memory: WebAssembly.Memory;
  search(length: number, row: number, longest: number): number;
  rowAt(end: number, row: number, longest: number): number;
}

export interface Lanes extends Pick<Kernel, 'search' | 'rowAt'> {
  text: Uint8Array;
  found: Int32Array;
}

export const LONGEST_TEXT = 0x10000;
const PAGE_BYTES = 2 ** 16;

let kernel: Kernel | undefined;
let loaded: (Lanes & { table: Table }) | undefined;

/** Valid until it is called for another table. A thread has one memory for all, since each takes gigabytes of addresses. */
export function lanesFor(table: Table): Lanes {
  if (loaded?.table === table) return loaded;
  loaded = undefined;
  kernel ??= instantiate();
  const { memory, search, rowAt } = kernel;
  const missing = kernel.table.value + table.cells.byteLength - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  const { buffer } = memory;
  new Uint8Array(buffer).set(table.columnOf);
  new Int32Array(buffer, kernel.table.value).set(table.cells);
  const [text, found] = [new Uint8Array(buffer, kernel.text.value), new Int32Array(buffer, kernel.found.value)];
  loaded = { table, text, found, search, rowAt };
  return loaded;
}

function instantiate(): Kernel {
  try {
    const code = readFileSync(packageFile('dist/scan/lanes.wasm'));
    return new WebAssembly.Instance(new WebAssembly.Module(code)).exports as unknown as Kernel;
  } catch (error) {
    const fix = 'Run Node without --jitless. Under ulimit -v, set NODE_OPTIONS=--disable-wasm-trap-handler.';
    return fail('SCANNER_UNAVAILABLE', `the scanner's WebAssembly did not start (${messageOf(error)}). ${fix}`, error);
  }
}
