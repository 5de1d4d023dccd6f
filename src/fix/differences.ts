import { lastNameOf } from '../core/evidence/check.js';
import { groupBy, remember } from '../core/maps.js';
import { escapeRegex } from '../core/text.js';
import type { CodeFile } from '../languages/code-files.js';
import { compareDefinitions, type Likeness } from '../languages/definitions.js';
import type { LostKeywords, UseForm } from '../languages/surroundings.js';
import type { TextFile } from '../languages/text-files.js';
import type { Checkers } from './faults.js';
import { type FixRequest, fullName } from './request.js';
import type { Objection } from './ties.js';

interface Difference {
  /** `unknown` if the library shows neither name. One that has only one of them has only one object. */
  likeness: Likeness | 'unknown';
  lost: LostKeywords | undefined;
}

/** The uses that depend on something in which the library's two names differ, though the source calls them one thing. */
export async function objectToDifferences(
  requests: readonly FixRequest[],
  checkers: Checkers,
): Promise<Map<FixRequest, Objection>> {
  const { fixer, surroundings, project } = checkers;
  const objections = new Map<FixRequest, Objection>();
  const codes = new Map<string, CodeFile | undefined>();
  const byFile = groupBy(requests, ({ use }) => use.file);
  const describe = (code: CodeFile) => {
    const words = byFile.get(code.path)?.map(({ use: { span } }) => code.text.slice(span.start, span.end));
    return surroundings.describeUses(code, [...new Set(words)]);
  };
  const forms = new Map<string, Map<number, UseForm>>();
  const compared = await compareNames(requests, checkers);
  const mayBeClass = ({ likeness }: Difference) => likeness === 'near twin' || likeness === 'unknown';
  const words = [...compared].flatMap(([[{ from }], one]) => (mayBeClass(one) ? from.map(lastNameOf) : []));
  const texts = project.findTexts(words, true);
  for (const [own, difference] of compared) {
    const { likeness, lost } = difference;
    const [{ from, to }] = own;
    const [old, next] = [lastNameOf(from[0] ?? to), fullName(to)];
    const hold = (some: readonly FixRequest[], reason: string) => {
      for (const one of some) remember(objections, one, () => ({ reason, isCertain: false }));
    };
    const isMember = from.some(
      (one) => one.name === '<init>' || (one.name !== undefined && fixer.routeOf(one).names.length > 1),
    );
    const heldFiles = new Set<string>();
    const namer = !isMember && mayBeClass(difference) && texts.find((file) => namesInText(file, own));
    if (namer) hold(own, `${namer.path} names ${old} too, which may be another object than ${next}`);
    for (const request of likeness === 'same' && !lost?.keywords.length ? [] : own) {
      const { file } = request.use;
      const code = remember(codes, file, () => project.open(file));
      const form = code && remember(forms, file, () => describe(code))?.get(request.offset);
      if (!form || request.use.isNoEnumConstant) continue;
      const objection = lost && objectToKeywords(form, lost, old, next);
      if (objection) objections.set(request, objection);
      // A file may get the name from another's import, which must then stay.
      const isRelayed = !from.some(({ module }) => code.text.includes(module));
      if (objection && isRelayed)
        hold(
          own.filter(({ use }) => use.role === 'import'),
          objection.reason,
        );
      const isKnownTwin = likeness === 'near twin' || (likeness === 'twin' && !isMember);
      const tellsApart = form.role === 'inspected' ? likeness !== 'same' : form.role === 'passed' && isKnownTwin;
      if (!tellsApart || likeness === 'unlike' || heldFiles.has(file)) continue;
      heldFiles.add(file);
      // What is raised or made must go on meeting the test for its class. A function's calls elsewhere need not.
      const held = likeness === 'twin' && !isRelayed ? own.filter(({ use }) => use.file === file) : own;
      hold(
        held,
        `${file}:${request.use.line} may tell ${old} from ${next}, which ${likeness === 'unknown' ? 'may be' : 'is'} another object`,
      );
    }
    if (likeness === 'unlike')
      hold(own, `in the installed library, ${old} is neither an alias nor a plain wrapper of ${next}`);
  }
  return objections;
}

/** Whether an old class stands in full where no edit reaches it: in a file's name, in data, or in a string of the code. */
function namesInText({ path, text, isCode }: TextFile & { isCode: boolean }, own: readonly FixRequest[]): boolean {
  return (own[0]?.from ?? []).some((symbol) => {
    const name = fullName(symbol).split('.').map(escapeRegex).join('[.:#$]');
    const full = String.raw`${name}${/^[A-Z]/.test(lastNameOf(symbol)) ? '' : String.raw`[.:][A-Z]\w*[a-z]\w*`}(?![\w$])`;
    const outsideSentence = String.raw`(?<![\w.\`]|<code>|[a-z] [a-z]+ )${full}(?! [a-z]+ [a-z])`;
    const found = text.match(new RegExp(isCode ? `['"]${full}(?=[\\w.]*['"])` : outsideSentence, 'g')) ?? [];
    const edited = own.filter(
      ({ use }) => use.file === path && use.localName === undefined && found.some((one) => use.text.includes(one)),
    );
    return found.length > edited.length || new RegExp(`/${full}$`).test(path);
  });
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
  const open = (side: 'old' | 'new') =>
    libraries?.findLostKeywords && workspace.upgrade?.openUnlessInstalled('python', side);
  const [before, after] = [await open('old'), await open('new')];
  const folders = new Map<string, string>();
  const locate = ({ use: { file }, to: { module } }: FixRequest) =>
    remember(folders, `${module} ${file}`, () => libraries?.locate(workspace.tree.root, file, module) ?? '');
  for (const [folder, here] of groupBy(requests, locate)) {
    const alike = [...groupBy(here, ({ from, to }) => [to, ...from].map(fullName).join()).values()];
    const pairs = alike.map(([{ from, to }]) => ({ old: from[0] ?? to, next: to }));
    const lost = libraries?.findLostKeywords?.(pairs, folder, before, after);
    const define = libraries?.openDefinitions(folder) ?? (() => []);
    for (const [index, own] of alike.entries()) {
      const [{ from, to, isSameThing }] = own;
      const [olds = [], nexts = []] = isSameThing ? [from[0] ?? to, to].map(define) : [];
      // A name that a script's library only moves is one object. In Java that cannot be so.
      const isOne = olds.length + nexts.length > 0 || (libraries && lastNameOf(from[0] ?? to) === lastNameOf(to));
      const likeness = compareDefinitions(olds, nexts) ?? (isOne || !isSameThing ? 'same' : 'unknown');
      compared.set(own, { likeness, lost: lost?.[index] });
    }
  }
  return compared;
}
