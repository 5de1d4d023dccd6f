import { setImmediate } from 'node:timers/promises';
import { lastNameOf } from '../core/evidence/check.js';
import { groupBy, remember } from '../core/maps.js';
import { clip, hasWord, oneLine, type Span } from '../core/text.js';
import { type CodeFile, toCodeFile } from '../languages/code-files.js';
import type { Fixer, TextEdit } from '../languages/fixer.js';
import type { Workspace } from '../languages/resolver.js';
import { Resolvers } from '../languages/resolvers.js';
import type { Surroundings } from '../languages/surroundings.js';
import type { PackageSet } from '../sources/packages/package-set.js';
import type { Draft } from './drafts.js';
import type { Change } from './group.js';
import type { ProjectFiles } from './project-files.js';
import { fullName } from './request.js';

/** A new error in one file. */
export interface Fault {
  file: string;
  reason: string;
  /** The other edited files on which it depends. */
  dependsOn: string[];
}

export interface Checkers {
  fixer: Fixer;
  surroundings: Surroundings;
  project: ProjectFiles;
  workspace: Workspace;
}

/** Finds the errors that edits bring into their files, and into the files that depend on those. */
export class NewErrors {
  readonly #checkers: Checkers;
  readonly #side: PackageSet | undefined;
  readonly #before = new Map<string, string[]>();
  /** Kept only where the checker looks at one file alone. */
  readonly #after = new Map<Draft, string[] | undefined>();

  /** With `side`, against that version of the library and not the installed one. */
  constructor(checkers: Checkers, side?: PackageSet) {
    this.#checkers = checkers;
    this.#side = side;
  }

  /** An error that spells one of the `awaited` names only says that the installed library does not have it yet. */
  async find(drafts: readonly Draft[], awaited: readonly string[]): Promise<Fault[]> {
    const { surroundings, project } = this.#checkers;
    const edited = new Map(drafts.flatMap((one) => (one.result ? [[one.code.path, one] as const] : [])));
    const codes = new Map([...edited].map(([path, { code }]) => [path, code]));
    const dependencies = new Map<string, string[]>();
    for (const [path, dependents] of project.findDependents([...edited.keys()], surroundings))
      for (const code of dependents.filter((one) => one.path !== path)) {
        remember(codes, code.path, () => code);
        remember(dependencies, code.path, () => []).push(path);
      }
    const asEdited = (code: CodeFile) => {
      const draft = edited.get(code.path);
      if (draft && this.#after.has(draft)) return [];
      return draft?.result ? (toCodeFile(code.path, draft.result.after) ?? []) : code;
    };
    const after = await this.#errorsIn([...codes.values()].flatMap(asEdited));
    // Only an error needs comparing. A checker that follows imports must then see the same files as it did after the edit.
    const faulty = [...codes.values()].filter(({ path }) => after.get(path)?.length);
    const compared = surroundings.dependence && faulty.length > 0 ? [...codes.values()] : faulty;
    const before = await this.#errorsIn(compared.filter(({ path }) => !this.#before.has(path)));
    for (const [path, errors] of before) this.#before.set(path, errors);
    return [...codes.keys()].flatMap((file) => {
      const draft = edited.get(file);
      const now = after.get(file);
      const errors = draft && !surroundings.dependence ? remember(this.#after, draft, () => now) : now;
      const known = [...(this.#before.get(file) ?? [])];
      const fresh = (errors ?? ['no result'])
        .filter((error) => !takeFrom(known, error))
        .filter((error) => this.#side || !awaited.some((name) => hasWord(error, name)))
        .find((error) => !this.#wasHidden(error, known, draft));
      return fresh ? { file, reason: clip(oneLine(fresh), 200), dependsOn: dependencies.get(file) ?? [] } : [];
    });
  }

  /** Whether an error that the edit has mended hid this one, which is about a name that the edit did not write. */
  #wasHidden(error: string, mended: readonly string[], draft: Draft | undefined): boolean {
    if (!draft?.result) return false;
    const texts = [draft.code.text, draft.result.after];
    return mended.some((earlier) => {
      const name = this.#checkers.fixer.findHiddenName?.(error, earlier);
      if (name === undefined) return false;
      const [before = 0, after = 0] = texts.map((text) => text.split(/[^\w$]+/).filter((word) => word === name).length);
      return before > 0 && after <= before;
    });
  }

  async #errorsIn(files: readonly CodeFile[]): Promise<Map<string, string[]>> {
    const { fixer, workspace, surroundings } = this.#checkers;
    const whole = { ...workspace, progress: () => {}, tree: { ...workspace.tree, part: undefined } };
    if (surroundings.dependence && files.length > 0) return fixer.errorsIn(files, whole, this.#side);
    const errors = new Map<string, string[]>();
    for (const file of files) {
      for (const [path, own] of await fixer.errorsIn([file], whole)) errors.set(path, own);
      // Lets go of this file's tree before the next is parsed.
      await setImmediate();
    }
    return errors;
  }
}

/**
 * The renames after which the resolver would still find as many uses in their file, each with its reason. With `isSafe`,
 * also those after which the new name means something else, or a call would reach a method with other parameters.
 */
export async function findIneffective(
  drafts: readonly Draft[],
  fixer: Fixer | undefined,
  isSafe: boolean,
): Promise<Map<Change, string>> {
  const texts = new Map(drafts.flatMap(({ code, result }) => (result ? [[code.path, result.after] as const] : [])));
  const renames = drafts.flatMap(({ fixed }) =>
    fixed.flatMap((change) => (change.request ? { ...change.request, change } : [])),
  );
  const ineffective = new Map<Change, string>();
  for (const [workspace, fixed] of groupBy(renames, (one) => one.workspace)) {
    const tree = { ...workspace.tree, part: { paths: [...texts.keys()] }, edited: texts };
    const calls = fixed.filter(({ use, to }) => isSafe && use.overload && to.name !== undefined);
    // In a script, the new name of a member is known to be the library's if the project does not define it.
    const named = fixed.filter(({ to }) => isSafe && (fixer?.importsPackages || fixer?.routeOf(to).names.length === 1));
    const apis = [
      ...new Set(fixed.map(({ from }) => from)),
      ...Array.from(new Set(named.map(({ to }) => to)), (to) => [to]),
    ];
    const resolvers = new Resolvers({ ...workspace, progress: () => {}, tree, wantsOnlyUses: true }, apis);
    for (const own of groupBy(fixed, ({ use, finding }) => `${finding.rule_id}\0${use.file}`).values()) {
      const [{ from, use, finding, change }] = own;
      const remaining = (await resolvers.usesOf(from)).confirmedIn(use.file);
      if (remaining > finding.usesInFile - own.length)
        ineffective.set(change, `a use of ${finding.rule_id} would still be there after the edit`);
    }
    for (const own of groupBy(named, ({ use, to }) => `${fullName(to)} ${use.file}`).values()) {
      const [{ to, use, change }] = own;
      await resolvers.usesOf([to]);
      const written = listWritten(drafts.find(({ code }) => code.path === use.file)?.edits ?? []);
      const other = resolvers
        .allUsesOf([to])
        .occurrences.find(
          ({ file, span, resolution }) =>
            file === use.file &&
            resolution.verdict === 'FALSE_POSITIVE' &&
            written.some(({ start, end }) => start <= span.start && span.end === end),
        );
      if (other) ineffective.set(change, `${lastNameOf(to)} would mean something else on line ${other.line}`);
    }
    for (const own of groupBy(calls, ({ use, to }) => `${fullName(to)} ${use.overload} ${use.file}`).values()) {
      const [{ to, use, change }] = own;
      await resolvers.usesOf([to]);
      const now = resolvers.allUsesOf([to]).occurrences.filter(({ file, overload }) => file === use.file && overload);
      const [other] = now.filter(({ overload }) => overload?.join() !== use.overload?.join());
      const alike = now.filter(({ overload }) => overload?.join() === use.overload?.join());
      if (other && alike.length < new Set(own.map(({ offset }) => offset)).size)
        ineffective.set(
          change,
          `a call would reach ${to.name}(${other.overload?.join(', ')}), which has other parameters`,
        );
    }
  }
  return ineffective;
}

/** Where the texts of the edits stand once all are made. */
function listWritten(edits: readonly TextEdit[]): Span[] {
  let shift = 0;
  return edits.map(({ start, end, text }) => {
    shift += text.length - (end - start);
    return { start: end + shift - text.length, end: end + shift };
  });
}

function takeFrom(list: string[], item: string): boolean {
  return list.includes(item) && list.splice(list.indexOf(item), 1).length > 0;
}
