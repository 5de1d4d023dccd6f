import { readFileSync } from 'node:fs';
import { fail, messageOf } from '../core/problems.js';
import { packageFile } from '../store/environment.js';

/** An automaton in the form that `lanes.wat` describes. */
export interface Table {
  columnOf: Uint8Array;
  cells: Int32Array;
}

interface Kernel extends Record<'text' | 'stops' | 'table', WebAssembly.Global> {
  memory: WebAssembly.Memory;
  walk(steps: number, ...rows: number[]): number;
}

const LANES = 4;
export const LONGEST_TEXT = 0x10000;
const STOP_FIELDS = LANES + 1;
const PAGE_BYTES = 2 ** 16;

let kernel: Kernel | undefined;
let loaded: { table: Table; text: Uint8Array; stops: Int32Array } | undefined;

/** A thread has one memory for all its tables, since each memory takes gigabytes of addresses. */
function load(table: Table): NonNullable<typeof loaded> {
  loaded = undefined;
  kernel ??= instantiate();
  const { memory } = kernel;
  const missing = kernel.table.value + table.cells.byteLength - memory.buffer.byteLength;
  if (missing > 0) memory.grow(Math.ceil(missing / PAGE_BYTES));
  const { buffer } = memory;
  new Uint8Array(buffer).set(table.columnOf);
  new Int32Array(buffer, kernel.table.value).set(table.cells);
  return { table, text: new Uint8Array(buffer, kernel.text.value), stops: new Int32Array(buffer, kernel.stops.value) };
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

/**
 * Walks the bytes from `start` to `end`, and reports each cell in which a literal ends, by rising offset. `rowBefore`
 * gives the row in which a walk reaches an offset. `report` may not start another walk.
 */
export function walkLanes(
  table: Table,
  bytes: Uint8Array,
  [start, end]: readonly [number, number],
  rowBefore: (offset: number) => number,
  report: (cell: number, offset: number) => void,
): void {
  if (loaded?.table !== table) loaded = load(table);
  const { text, stops } = loaded;
  const steps = Math.ceil((end - start) / LANES);
  const rowOf = (lane: number) => rowBefore(Math.min(start + lane * steps, end));
  text.set(bytes.subarray(start, end));
  const fields = (kernel as Kernel).walk(steps, rowOf(0), rowOf(1), rowOf(2), rowOf(3)) * STOP_FIELDS;
  for (let lane = 0; lane < LANES; lane++) {
    for (let stop = 0; stop < fields; stop += STOP_FIELDS) {
      const cell = stops[stop + lane] as number;
      const offset = start + lane * steps + (stops[stop + LANES] as number);
      // The last lane may run on into what an earlier text has left.
      if (cell & 1 && offset < end) report(cell, offset);
    }
  }
}
