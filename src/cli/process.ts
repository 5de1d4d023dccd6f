import { runCli } from './program.js';

const MOST_PENDING = 2 ** 16;

/** Runs one command as this process. A reader that closes the pipe early, as `head` does, is no failure. */
export async function runProcess(argv: readonly string[]): Promise<void> {
  const writerFor = (stream: NodeJS.WriteStream) => {
    stream.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code === 'EPIPE') return;
      if (stream !== process.stderr)
        process.stderr.write(
          `ERROR [WRITE_FAILED] the output could not be written: ${error.message}. Mend that and run the command again.\n`,
        );
      process.exit(3);
    });
    return (text: string) => {
      // Node would keep in memory all that a slow reader has not yet taken. It has no public way to wait instead.
      (stream as { _handle?: { setBlocking?(isOn: boolean): void } })._handle?.setBlocking?.(true);
      stream.write(text);
    };
  };
  const [out, err] = [writerFor(process.stdout), writerFor(process.stderr)];
  // Findings come file by file, and a write for each would take longer than making them.
  let pending = '';
  const flush = () => {
    if (pending) out(pending);
    pending = '';
  };
  process.exitCode = await runCli(argv, {
    out(text) {
      if (!pending) queueMicrotask(flush);
      pending += text;
      if (pending.length > MOST_PENDING) flush();
    },
    err(text) {
      flush();
      err(text);
    },
    input: async () => Buffer.concat(await process.stdin.toArray()),
    isTerminal: process.stderr.isTTY,
    keyboard: () =>
      process.stderr.isTTY && process.stdin.isTTY ? { input: process.stdin, output: process.stderr } : undefined,
  });
  // Left to itself, Node would first free every syntax tree, node by node.
  process.once('beforeExit', () => process.exit());
}
