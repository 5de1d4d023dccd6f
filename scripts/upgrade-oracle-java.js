// What javac says of an upgrade: the errors that the same code has only with the new jars, or the new release of the JDK.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join, relative } from 'node:path';
import { linesOnDisk } from '../dist/scan/code-text.js';
import { javacArguments } from './oracles.js';

/** The errors that say that a type, a member or an overload is not there. The others are about types, exceptions and the like. */
const IS_GONE =
  /cannot find symbol|does not exist|is not visible|no suitable|cannot be applied|has \w+ access|is not public|does not override or|cannot be instantiated/;
/** JDK 8 let code use these, but a later JDK's `--release 8` does not show them. */
const INTERNAL = /package (?:sun|com\.sun\S*\.internal)\b/;

function errorsIn(code, versions) {
  const release = versions.flatMap((one) => (one.startsWith('jdk@') ? ['--release', one.slice('jdk@'.length)] : []));
  const folder = mkdtempSync(join(tmpdir(), 'ruleseal-oracle-'));
  const path = [folder, ...versions.filter((one) => one.endsWith('.jar'))].join(delimiter);
  const args = [...release, '-cp', path, '-Xdiags:verbose', '-XDcompilePolicy=simple', ...javacArguments(code, folder)];
  const { error, stderr } = spawnSync('javac', args, { encoding: 'utf8', maxBuffer: 2 ** 30 });
  rmSync(folder, { recursive: true });
  if (error) throw error;
  return [...stderr.matchAll(/^(.+):(\d+): error: (.*)/gm)].map(([, file, line, text]) => {
    // That a method overrides nothing is said at its annotation, and the name that is gone stands below that.
    const lines = text.includes('does not override or') ? linesOnDisk(file).slice(line - 1) : [''];
    const below = lines.findIndex((one) => !/^\s*@\w+(?:\(.*\))?\s*$/.test(one));
    return { place: `${relative(code, file)}:${Number(line) + below}`, text };
  });
}

/**
 * `from` and `to` list jars and `jdk@N`. `lines` use a name that is gone, as "file:line". One error can hide another, so
 * only a file that is not among the `broken` ones is known to have no such line.
 */
export function findJavaBreaks(code, from, to) {
  const earlier = errorsIn(code, from).filter(({ text }) => !(from.includes('jdk@8') && INTERNAL.test(text)));
  const known = new Set(earlier.map(({ place }) => place));
  const errors = errorsIn(code, to);
  const lines = errors.filter(({ place, text }) => !known.has(place) && IS_GONE.test(text)).map(({ place }) => place);
  return { lines, broken: new Set(errors.map(({ place }) => place.replace(/:\d+$/, ''))) };
}
