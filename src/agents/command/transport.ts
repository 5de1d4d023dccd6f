import { spawn } from 'node:child_process';
import { NEEDS_COMMAND } from '../../core/agent-names.js';
import { h16 } from '../../core/hash.js';
import { LIMITS, mebibytes } from '../../core/limits.js';
import { attempt, fail } from '../../core/problems.js';
import { maskSecrets } from '../../core/secrets.js';
import { clip, oneLine } from '../../core/text.js';
import { decodeText } from '../../store/decode.js';
import type { TransportContext } from '../agent.js';
import { Limiter } from '../model/limiter.js';
import { parseReply, type Transport } from '../model/question.js';

const REPLY = 'Follow the instructions. Reply with one JSON value that fits answer_schema, and nothing else.';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Any program: one task on its stdin, the answer on its stdout. */
export function commandTransport({ settings, cwd, progress, outlastsFailures }: TransportContext): Transport {
  const { command, timeout = 600, concurrency = 2 } = settings;
  if (!command) fail('USAGE', NEEDS_COMMAND);
  const limiter = new Limiter(concurrency);
  return {
    authorOf: () => `command:${h16(command).slice(0, 8)}`,
    send: ({ question }) =>
      limiter.run(async () => {
        progress(`Asking the command to ${question.kind}`);
        const input = JSON.stringify({ ...question, reply: REPLY });
        const { stdout, failure } = await runCommand(command, input, cwd, timeout);
        if (failure) {
          const cause = `the agent command ${failure}`;
          fail('AGENT_FAILED', `${cause}. The answers so far are kept; mend that and run the command again.`);
        }
        return parseReply(decodeText(stdout));
      }, outlastsFailures?.(question.kind)),
  };
}

function runCommand(command: string, input: string, cwd: string, timeout: number) {
  // In a group of its own, so that a timeout also ends what the shell has started.
  const inGroup = process.platform !== 'win32';
  const child = spawn(command, { shell: true, cwd, detached: inGroup });
  const chunks: Buffer[] = [];
  let [size, stderr] = [0, ''];
  return new Promise<{ stdout: Buffer; failure: string | undefined }>((resolve) => {
    const end = (failure?: string) => {
      clearTimeout(timer);
      for (const signal of SIGNALS) process.off(signal, passOn);
      resolve({ stdout: Buffer.concat(chunks), failure });
    };
    const stop = (failure: string) => {
      // It may have ended by itself.
      attempt(() => child.pid && process.kill(inGroup ? -child.pid : child.pid, 'SIGKILL'));
      for (const stream of child.stdio) stream?.destroy();
      end(failure);
    };
    const passOn = (signal: NodeJS.Signals) => {
      stop('was interrupted');
      if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
    };
    const timer = setTimeout(() => stop(`gave no answer within ${timeout} s (--agent-timeout)`), timeout * 1000);
    for (const signal of SIGNALS) process.on(signal, passOn);
    child.stdout.on('data', (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > LIMITS.jsonBytes) stop(`printed more than ${mebibytes(LIMITS.jsonBytes)}`);
    });
    child.stderr.on('data', (chunk: Buffer) => {
      stderr = (stderr + chunk).slice(-2000);
    });
    child.on('error', (error) => end(`could not be started: ${error.message}`));
    child.on('close', (code, signal) => {
      const printed = clip(maskSecrets(oneLine(stderr)), 400) || 'it printed no error';
      end(code === 0 ? undefined : `ended with ${signal ?? `exit code ${code}`}: ${printed}`);
    });
    // A program that does not read its input is judged by its exit code and its answer.
    child.stdin.on('error', () => {}).end(input);
  });
}
