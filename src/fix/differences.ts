import { lastNameOf } from '../core/evidence/check.js';
import { groupBy, remember } from '../core/maps.js';
import type { CodeFile } from '../languages/code-files.js';
import { compareDefinitions, type Likeness } from '../languages/definitions.js';
import type { LostKeywords, UseForm } from '../languages/surroundings.js';
import type { Checkers } from './faults.js';
import { type FixRequest, fullName } from './request.js';
import type { Objection } from './ties.js';

interface Difference {
  likeness: Likeness | undefined;
  lost: LostKeywords | undefined;
}

/** The uses that depend on something in which the library's two names differ, though the source calls them one thing. */
export async function objectToDifferences(
  requests: readonly FixRequest[],
  checkers: Checkers,
): Promise<Map<FixRequest, Objection>> {
  const { surroundings, project } = checkers;
  const objections = new Map<FixRequest, Objection>();
  const codes = new Map<string, CodeFile | undefined>();
  const byFile = groupBy(requests, ({ use }) => use.file);
  const describe = (code: CodeFile) => {
    const words = byFile.get(code.path)?.map(({ use: { span } }) => code.text.slice(span.start, span.end));
    return surroundings.describeUses?.(code, [...new Set(words)]);
  };
  const forms = new Map<string, Map<number, UseForm> | undefined>();
  for (const [own, { likeness = 'same', lost }] of await compareNames(requests, checkers)) {
    const [{ from, to }] = own;
    const [old, next] = [lastNameOf(from[0] ?? to), fullName(to)];
    const holdAll = (reason: string) => {
      for (const one of own) remember(objections, one, () => ({ reason, isCertain: false }));
    };
    for (const request of likeness === 'same' && !lost?.keywords.length ? [] : own) {
      const { file } = request.use;
      const code = remember(codes, file, () => project.open(file));
      const form = code && remember(forms, file, () => describe(code))?.get(request.offset);
      if (!form) continue;
      const objection = lost && objectToKeywords(form, lost, old, next);
      if (objection) objections.set(request, objection);
      // A file may get the name from another's import, which must then stay.
      if (objection && !from.some(({ module }) => code.text.includes(module)))
        for (const one of own.filter(({ use }) => use.role === 'import'))
          remember(objections, one, () => ({ ...objection, isCertain: false }));
      // What is raised or made must go on meeting the test for its class, so one such use holds all.
      const needsTheObject = form.role === 'inspected' || (form.role === 'passed' && likeness === 'near twin');
      if (needsTheObject && likeness.endsWith('twin')) {
        holdAll(`${file}:${request.use.line} may tell ${old} from ${next}, which is another object`);
        break;
      }
    }
    if (likeness === 'unlike')
      holdAll(`in the installed library, ${old} is neither an alias nor a plain wrapper of ${next}`);
  }
  return objections;
}

function objectToKeywords(form: UseForm, lost: LostKeywords, old: string, next: string): Objection | undefined {
  const passed = lost.keywords.find(({ name }) => form.keywords.includes(name));
  if (passed)
    return {
      reason: `${old} is passed ${passed.name}=, which ${next} ${passed.isRefused ? 'does' : 'may'} not take`,
      isCertain: passed.isRefused,
    };
  // A function that is handed on may be called with anything. A class is more often named as a type.
  const [first] = form.hasMore || !(form.role === 'called' || lost.isClass) ? lost.keywords : [];
  return first && { reason: `${old} may be passed ${first.name}=, which only it shows`, isCertain: false };
}

async function compareNames(requests: readonly FixRequest[], { surroundings: { libraries }, workspace }: Checkers) {
  const compared = new Map<[FixRequest, ...FixRequest[]], Difference>();
  if (!libraries) return compared;
  const open = (side: 'old' | 'new') =>
    libraries.findLostKeywords && workspace.upgrade?.openUnlessInstalled('python', side);
  const [before, after] = [await open('old'), await open('new')];
  const folders = new Map<string, string>();
  const locate = ({ use: { file }, to: { module } }: FixRequest) =>
    remember(folders, `${module} ${file}`, () => libraries.locate(workspace.tree.root, file, module));
  for (const [folder, here] of groupBy(requests, locate)) {
    const alike = [...groupBy(here, ({ from, to }) => [to, ...from].map(fullName).join()).values()];
    const pairs = alike.map(([{ from, to }]) => ({ old: from[0] ?? to, next: to }));
    const lost = libraries.findLostKeywords?.(pairs, folder, before, after);
    const define = libraries.openDefinitions(folder);
    for (const [index, own] of alike.entries()) {
      const [{ from, to, isSameThing }] = own;
      const olds = isSameThing ? define(from[0] ?? to) : [];
      compared.set(own, { likeness: compareDefinitions(olds, olds.length > 0 ? define(to) : []), lost: lost?.[index] });
    }
  }
  return compared;
}
