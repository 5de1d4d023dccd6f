import { spawn } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { runCli } from '../../src/cli/program.js';
import { sha256 } from '../../src/core/hash.js';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const MAIN = join(ROOT, 'dist/cli/main.js');

const codesIn = (stderr) => [...stderr.matchAll(/^ERROR \[(\w+)\]/gm)].map(([, code]) => code);
/** These lines appear only when a step is slow, and no test may depend on that. */
const TIMED_PROGRESS =
  /^(?:(?:Scanning|Resolving names|Comparing|Reading(?: deprecations)?): \d|Checking rule \d|Still at work).*\n/gm;
const toResult = (exit, stdout, stderr) => ({
  exit,
  stdout,
  stderr: stderr.replace(TIMED_PROGRESS, ''),
  codes: codesIn(stderr),
});

/** A scratch folder in which commands run. It goes when the test ends. */
export class Folder {
  constructor(files = {}) {
    this.root = realpathSync(mkdtempSync(join(tmpdir(), 'ruleseal-')));
    onTestFinished(() => rmSync(this.root, { recursive: true, force: true }));
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(name) {
    return join(this.root, name);
  }

  has(name) {
    return existsSync(this.path(name));
  }

  read(name) {
    return readFileSync(this.path(name), 'utf8');
  }

  json(name) {
    return JSON.parse(this.read(name));
  }

  hash(name) {
    return sha256(readFileSync(this.path(name)));
  }

  /** Anything but text and bytes is written as JSON. */
  write(name, content) {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    const isRaw = typeof content === 'string' || Buffer.isBuffer(content);
    writeFileSync(this.path(name), isRaw ? content : `${JSON.stringify(content, null, 2)}\n`);
  }

  writeScript(name, commands) {
    this.write(name, `#!/bin/sh\n${commands}`);
    chmodSync(this.path(name), 0o755);
  }

  edit(name, change) {
    const value = this.json(name);
    change(value);
    this.write(name, value);
  }

  remove(name) {
    rmSync(this.path(name), { recursive: true });
  }

  copy() {
    const other = new this.constructor();
    cpSync(this.root, other.root, { recursive: true });
    return other;
  }

  /** The hash of every file below a folder. */
  snapshot(folder = '.') {
    const entries = readdirSync(this.path(folder), { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const names = entries.map((entry) => join(entry.parentPath, entry.name).slice(this.root.length + 1));
    return Object.fromEntries(names.sort().map((name) => [name, this.hash(name)]));
  }

  /** Runs a command in this process, which is quick. */
  async cli(...args) {
    let [stdout, stderr] = ['', ''];
    const streams = {
      cwd: this.root,
      out: (text) => {
        stdout += text;
      },
      err: (text) => {
        stderr += text;
      },
    };
    const exit = await runCli(args.map(String), streams);
    return toResult(exit, stdout, stderr);
  }

  /** Runs a real process. */
  spawn(command, args, env = {}) {
    const child = spawn(command, args, { cwd: this.root, env: { ...process.env, ...env } });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr'])
      child[stream].on('data', (data) => {
        output[stream] += data;
      });
    return new Promise((resolve) => child.on('close', (exit) => resolve(toResult(exit, output.stdout, output.stderr))));
  }

  binary(args, env = {}) {
    return this.spawn(process.execPath, [MAIN, ...args], env);
  }
}
