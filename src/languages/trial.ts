import type { Position } from '../core/lines.js';
import type { Span } from '../core/text.js';
import type { Side } from '../sources/packages/kept-sets.js';
import type { CodeFile, CodeFiles } from './code-files.js';
import type { Upgrade } from './resolver.js';

/** A stretch of a file on disk. */
export interface Place {
  file: string;
  start: Position & { cell?: number };
  end: Position;
}

export interface CompileError extends Place {
  /** The compiler's code for it. Unlike the message, it does not depend on what a version calls its types. */
  kind: string;
  message: string;
  /** The names whose removal or change would cause this error. Call it before `report` returns. */
  findCauses(): Place[];
}

/** Compiles the chosen files against one side of an upgrade, and reports every error in them. It throws if it cannot. */
export type Trial = (
  files: CodeFiles,
  upgrade: Upgrade,
  side: Side,
  report: (error: CompileError) => void,
  /** For a compiler that keeps this thread waiting, so that no timer can say that work goes on. */
  onCompiled: (files: number) => void,
) => Promise<void>;

export function placeIn(code: CodeFile, { start, end }: Span): Place {
  const at = (offset: number) => code.placeOnDisk(code.positionOf(offset));
  return { file: code.path, start: at(start), end: at(end) };
}

export function* openChosen(files: CodeFiles): Iterable<CodeFile> {
  for (const [code] of files.openEach(new Map(files.chosen.map((path) => [path, []])))) yield code;
}
