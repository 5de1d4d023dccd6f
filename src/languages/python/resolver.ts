import { lastNameOf } from '../../core/evidence/check.js';
import { messageOf, type Warning } from '../../core/problems.js';
import type { ApiSymbol } from '../../core/rules/rule.js';
import { clip, oneLine } from '../../core/text.js';
import { VERSION } from '../../store/environment.js';
import { extensionOf } from '../../store/paths.js';
import type { CodeFile, CodeFiles } from '../code-files.js';
import { leavesStringOpen } from '../inert-text.js';
import { type Examine, searchNames } from '../name-search.js';
import type { Api, Report, Resolved, Workspace } from '../resolver.js';
import { parseEach } from '../syntax.js';
import { mayBeImported } from './candidates.js';
import { isMemberSymbol, pathOf } from './comparison.js';
import { type Examined, Examiner, PYTHON_NAMES, TY } from './examiner.js';
import { findFaults, recoverNotebook } from './recovery.js';
import { TypedMembers } from './typed-members.js';
import { PythonValues } from './values.js';

/** Resolves Python by its imports, scopes and classes. Members that this leaves open go to ty, if it is on the PATH. */
export async function resolvePython(
  apis: readonly Api[],
  files: CodeFiles,
  workspace: Workspace,
  report: Report,
): Promise<Resolved> {
  const unparsed: Resolved['unparsed'] = new Map();
  const warnings: Warning[] = [];
  const fallBack = (error: unknown): undefined => {
    const message = `ty failed (${clip(oneLine(messageOf(error)), 200)}), so members are resolved by imports, classes and annotations only.`;
    warnings.push({ code: 'RESOLVER_FELL_BACK', message });
  };
  const isTyped = apis.map((api) => api.some((symbol) => workspace.wantsTypes?.(symbol)));
  const needsTypes = apis.flat().some(isMemberSymbol) || isTyped.includes(true);
  const side = needsTypes ? await workspace.upgrade?.openUnlessInstalled('python', 'old') : undefined;
  const ty = needsTypes
    ? await (await import('./ty-server.js')).startTy(files.root, side?.searchPath.slice(0, 1)).catch(fallBack)
    : undefined;
  let hasOpenMembers = false;
  try {
    const members = ty && new TypedMembers(ty.ask, files);
    for await (const [code, found] of searchByNames(apis, files, workspace, unparsed)) {
      for (const sightings of found.values())
        for (const [index, { open }] of sightings.entries()) {
          if (!open || warnings.length > 0) continue;
          hasOpenMembers = true;
          const resolution = await members?.judge(code, open).catch(fallBack);
          if (resolution) sightings[index] = { ...(sightings[index] as Examined), resolution, by: TY };
        }
      for (const [api, sightings] of found)
        for (const sighting of isTyped[api] ? sightings : [])
          for (const span of sighting.resolution.verdict === 'FALSE_POSITIVE' ? [] : (sighting.listGiven?.() ?? [])) {
            const typed = warnings.length > 0 ? undefined : await members?.typeAt(code, span).catch(fallBack);
            if (typed) sighting.types = [...(sighting.types ?? []), typed];
            else sighting.wants = TY;
          }
      report(code, found);
    }
  } finally {
    await ty?.close();
  }
  const own = { language: 'python', name: PYTHON_NAMES, version: VERSION };
  if (warnings.length > 0) return { unparsed, warnings, records: [{ ...own, fallback_for: TY }] };
  if (!ty && hasOpenMembers)
    workspace.progress('Some Python members are unresolved. With ty on the PATH, fewer would be');
  return { unparsed, warnings, records: ty ? [own, { language: 'python', name: TY, version: ty.version }] : [own] };
}

function searchByNames(apis: readonly Api[], files: CodeFiles, workspace: Workspace, unparsed: Resolved['unparsed']) {
  const packages = new Set(apis.flat().map((symbol) => pathOf(symbol)[0] ?? ''));
  const values = new PythonValues(files, workspace.aliases, packages);
  const names = apis.map((api) => api.map(lastNameOf).map((name) => ({ name, word: name })));
  const isUnimported = (symbol: ApiSymbol) => isMemberSymbol(symbol) || pathOf(symbol)[0] === 'builtins';
  const unimported = new Set(apis.flat().filter(isUnimported).map(lastNameOf));
  const isLibrary = (head: string) => packages.has(head) || workspace.aliases.has(head);
  function* mayHoldUses(candidates: Iterable<[CodeFile, string[]]>) {
    for (const [code, words] of candidates)
      if (
        !workspace.wantsOnlyUses ||
        words.some((word) => unimported.has(word)) ||
        mayBeImported(code.text, words, {
          isLibrary,
          isUnrelated: (head) => !isLibrary(head) && values.isStandard(code.path, head),
        })
      )
        yield code;
  }
  return searchNames<Examined>(files, names, workspace, 'Python', async function* (candidates) {
    for await (const [code, parsed] of parseEach('python', mayHoldUses(candidates))) {
      const notebook = extensionOf(code.path) === '.ipynb' ? recoverNotebook(code, parsed) : undefined;
      const module = values.module(code.path, notebook ?? { text: code.text, root: parsed });
      if (!module) continue;
      const examiner = new Examiner(code, module, values);
      if (!notebook && leavesStringOpen(code.text)) unparsed.set(code.path, [[1, Infinity]]);
      const examine: Examine<Examined> = (api, name) => {
        if (!unparsed.has(code.path) && (notebook || module.isNearError(name)))
          unparsed.set(code.path, notebook?.faults ?? findFaults(code, module.root));
        return examiner.examine(apis[api] ?? [], name);
      };
      yield [code, examine];
      values.release(code.path);
    }
  });
}
