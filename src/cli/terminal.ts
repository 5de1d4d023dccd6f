import type { Readable, Writable } from 'node:stream';
import type { Problem, Warning } from '../core/problems.js';
import { printable } from '../core/text.js';

export interface Streams {
  out(text: string): void;
  err(text: string): void;
  /** Whether stderr is a terminal, on which a line can be drawn over. */
  isTerminal?: boolean;
  cwd?: string;
  /** All of stdin. */
  input?: (() => Promise<Buffer>) | undefined;
  /** Where a person can be asked, if there is such a place. A function, since touching stdin opens it. */
  keyboard?: (() => Keyboard | undefined) | undefined;
}

export interface Keyboard {
  input: Readable;
  output: Writable & { columns?: number };
}

const REDRAW_MS = { terminal: 100, log: 1500 };
const LONGEST_SILENCE_MS = 2000;
const CLEAR_LINE = '\r\u001b[K';

/** Results go to stdout; progress, warnings and errors to stderr. Text from guides and code cannot steer either. */
export class Terminal {
  readonly #streams: Streams;
  #drawnAt = Date.now();
  #hasOpenLine = false;
  /** The last step that was told of. */
  #step: { message: string; since: number } | undefined;

  constructor(streams: Streams) {
    this.#streams = streams;
  }

  readonly progress = (message: string, transient = false): void => {
    const { isTerminal } = this.#streams;
    this.#step = { message, since: Date.now() };
    if (transient && Date.now() - this.#drawnAt < (isTerminal ? REDRAW_MS.terminal : REDRAW_MS.log)) return;
    this.#drawnAt = Date.now();
    this.#note(message, transient && isTerminal);
  };

  /** While `work` waits for another program, says that it goes on. A log gets a line each time that the wait has doubled. */
  async whileWaiting(work: () => Promise<unknown>): Promise<void> {
    const remind = () => {
      const { isTerminal } = this.#streams;
      const { message, since = Date.now() } = this.#step ?? {};
      const waited = Date.now() - since;
      const isDue = isTerminal || Date.now() - this.#drawnAt >= waited / 2;
      if (waited < LONGEST_SILENCE_MS || !isDue) return;
      this.#drawnAt = Date.now();
      this.#note(`Still at work after ${Math.round(waited / 1000)} s: ${message}`, isTerminal);
    };
    const timer = setInterval(remind, 250).unref();
    await work().finally(() => clearInterval(timer));
  }

  warnings(warnings: readonly Warning[]): void {
    for (const { code, message } of warnings) this.#note(`WARNING [${code}] ${message}`);
  }

  errors(problems: readonly Problem[]): void {
    for (const { code, message } of problems) this.#note(`ERROR [${code}] ${message}`);
  }

  lines(lines: readonly string[]): void {
    this.#closeLine();
    if (lines.length > 0) this.#streams.out(`${lines.map(asOneLine).join('\n')}\n`);
  }

  json(value: unknown): void {
    this.write(`${JSON.stringify(value)}\n`);
  }

  write(text: string): void {
    this.#closeLine();
    this.#streams.out(text);
  }

  #note(message: string, leaveOpen = false): void {
    this.#closeLine();
    this.#streams.err(asOneLine(message) + (leaveOpen ? '' : '\n'));
    this.#hasOpenLine = leaveOpen;
  }

  #closeLine(): void {
    if (this.#hasOpenLine) this.#streams.err(CLEAR_LINE);
    this.#hasOpenLine = false;
  }
}

/** A line break in a file's name could otherwise begin a line that CI takes for a command. */
function asOneLine(text: string): string {
  return printable(text).replaceAll('\n', '\\n');
}
