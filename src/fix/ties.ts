import { groupBy, remember } from '../core/maps.js';
import { escapeRegex, hasWord } from '../core/text.js';
import type { CodeFile } from '../languages/code-files.js';
import type { Checkers } from './faults.js';
import type { Change, Group } from './group.js';
import { findInterceptors, findReflection } from './interceptors.js';
import { mayUseItself } from './library-uses.js';
import type { FixRequest } from './request.js';
import { judgePlaces, type Place, type Rename } from './survey.js';

// Some places give a name its value: an override, an assignment, a key, a double. The others take what those give. If
// one side is renamed without the other, the two no longer meet, and no compiler need notice.

/** Why a rename may change what the program does. One that `isCertain` is not made with `--unsafe-fixes` either. */
export interface Objection {
  reason: string;
  isCertain: boolean;
  /** If it holds back only what must change together with this file. */
  file?: string | undefined;
}

export interface Tied {
  groups: Group[];
  objections: Objection[];
}

const GIVES: Partial<Record<Place['role'], string>> = {
  definition: 'defines',
  write: 'assigns to',
  key: 'has the key',
  string: 'has the string',
  mock: 'has a double for',
};

const describe = ({ file, line, role, word }: Place) => `${file}:${line} ${GIVES[role] ?? 'uses'} ${word}`;
const gives = ({ role }: Place) => role in GIVES;
/** A key only hands a value to the library. The others put the project's own thing in the place of the library's. */
const replaces = (place: Place) => gives(place) && place.role !== 'key';

/** Makes one group of a rename whose places need each other, and otherwise one for each file. */
export async function tie(renames: readonly Rename[], checkers: Checkers): Promise<Map<Rename, Tied>> {
  const loose = new Map(renames.map((rename) => [rename, findLoosePlaces(rename, checkers)]));
  await judgePlaces(loose, checkers);
  const elsewhere = objectToOtherFiles(renames, checkers);
  const spelling = checkers.project.openSpelling();
  return new Map(
    renames.map((rename) => {
      const objections: Objection[] = [
        ...objectToMove(rename),
        ...objectToHazards(rename, checkers, spelling),
        ...rename.doubles.map((file) => ({
          reason: `${file} has a double for ${rename.from[0]?.module}`,
          isCertain: false,
        })),
        ...(elsewhere.get(rename) ?? []),
        ...(loose.get(rename) ?? []).flatMap((place) =>
          narrow(objectTo(place, rename, checkers), place, rename, checkers, spelling),
        ),
      ];
      const ofLibrary = objections.every(({ file }) => file) && objectToLibrary(rename, checkers);
      return [rename, { groups: toGroups(rename), objections: ofLibrary ? [...objections, ofLibrary] : objections }];
    }),
  );
}

function listGivers({ places }: Rename): Place[] {
  return places.filter((place) => place.request && gives(place));
}

/** Keys that are only handed to the library can each change alone. */
function needsEachOther(rename: Rename): boolean {
  const givers = listGivers(rename);
  return (
    givers.length > 0 && (rename.requests.length > givers.length || givers.some((one) => replaces(one) || one.isMerged))
  );
}

/** The places that would not change, and that may have to meet one that would. */
function findLoosePlaces(rename: Rename, { surroundings }: Checkers): Place[] {
  const { places, requests, olds, owner } = rename;
  const givers = listGivers(rename);
  const [hasGiver, hasReplacer] = [givers.length > 0, givers.some(replaces)];
  const [hasTaker, isMerged] = [needsEachOther(rename) || !hasGiver, givers.some((one) => one.isMerged)];
  const hasReader = places.some(({ request, role }) => request && role === 'read');
  return places.filter((place) => {
    const { role, word, request, isOfModule } = place;
    if (request || requests.length === 0) return false;
    if (owner === undefined) {
      const isName = role === 'variable' || role === 'import';
      // A copy of the module may be given a member of its own under the new name.
      if (word === rename.next && role === 'key' && place.isMerged && place.isNear) return true;
      return isName ? hasGiver && role === 'import' : (isOfModule || role === 'mock') && (hasGiver || gives(place));
    }
    // The library's own source may lie in the project.
    if (role === 'definition' && place.owner === owner && !surroundings.isDuckTyped) return false;
    if (role === 'import' || (role === 'variable' && surroundings.isDuckTyped)) return false;
    if (olds.includes(word)) return gives(place) ? hasTaker || role === 'string' : hasGiver;
    // A key of the new name is meant for the library, and so is a string.
    if (role === 'key' && hasReader && place.isNear) return true;
    return role === 'key' || role === 'string' ? hasReplacer || isMerged || isOfModule : gives(place) || hasReplacer;
  });
}

function objectTo(place: Place, rename: Rename, { surroundings }: Checkers): Objection | undefined {
  const { file, role, word, verdict } = place;
  const isOld = rename.olds.includes(word);
  // Where objects are known by their members, one that is not the library's can still be passed in its place.
  const mayStandIn = isOld && surroundings.isDuckTyped && (rename.owner !== undefined || role !== 'import');
  // A call of the project's own override is not the API, and must change with that override all the same.
  const mayCallOverride = () => mayStandIn && listGivers(rename).some((giver) => giver.role === 'definition');
  const isUnrelatedCall = role === 'call' && verdict === 'FALSE_POSITIVE' && !mayCallOverride();
  const isOnSelf = /^(?:self|this|cls)$/.test(place.owner ?? '');
  const isOwnMember = rename.owner === undefined && isOnSelf;
  // A value of the code's own hides the library's from a subclass, or from a copy of its module.
  const mayHide = place.isNear && (rename.owner === undefined ? role === 'key' : role === 'write' && isOnSelf);
  if ((verdict === 'FALSE_POSITIVE' && !mayStandIn && !mayHide) || isUnrelatedCall || isOwnMember) return undefined;
  const what = describe(place);
  const isTheApi = verdict === 'TRUE_POSITIVE';
  if (isOld) {
    const reason = `${what} too, which ${isTheApi ? 'cannot be changed with it' : 'may have to change with it'}`;
    return { reason, isCertain: isTheApi };
  }
  const meetsGiver = listGivers(rename).some((giver) => replaces(giver) && giver.file === file);
  return { reason: `${what} already, so the two names may not be one thing here`, isCertain: meetsGiver };
}

/** A test's double of the new name lasts only while that test runs, so it holds back just the files that the test may run. */
function narrow(
  objection: Objection | undefined,
  { file, role, word }: Place,
  { olds, requests }: Rename,
  { surroundings: { mayRun }, workspace }: Checkers,
  spelling: (word: string) => CodeFile[],
): Objection[] {
  if (!objection) return [];
  if (!mayRun || role !== 'string' || olds.includes(word) || !/(?:^|\/)test_[^/]*$/.test(file)) return [objection];
  return [...new Set(requests.map(({ use }) => use.file))]
    .filter((user) => mayRun(file, user, { root: workspace.tree.root, spelling }))
    .map((user) => ({ ...objection, file: user }));
}

/** Code gets a moved name by an import of its own, which no double in the module reaches. */
function objectToMove(rename: Rename): Objection[] {
  const [giver] = rename.isSibling ? [] : listGivers(rename);
  if (!giver) return [];
  return [{ reason: `${describe(giver)}, which cannot follow it to another owner`, isCertain: true }];
}

function objectToHazards(rename: Rename, checkers: Checkers, spelling: (word: string) => CodeFile[]): Objection[] {
  const { from, to, olds, next, owner, requests, places } = rename;
  const { surroundings, project, workspace } = checkers;
  const [first] = requests;
  if (!first) return [];
  const codes = new Map<string, CodeFile | undefined>();
  const open = (path: string) => remember(codes, path, () => project.open(path));
  const users = [...new Set(requests.map(({ use }) => use.file))].flatMap((path) => open(path) ?? []);
  const uses = places.flatMap(({ request, ...place }) => {
    const code = request && open(place.file);
    return code ? { ...place, code, use: request.use } : [];
  });
  const { root } = workspace.tree;
  const renaming = {
    ...{ old: olds[0] ?? next, next, owner, users, uses, spelling },
    modules: [from[0] ?? to, to, ...from.slice(1)].map(({ module }) => module),
    folder: surroundings.libraries?.locate(root, first.use.file, to.module) ?? root,
  };
  const hazards = [
    ...surroundings.findHazards(renaming),
    ...findInterceptors(renaming, surroundings),
    ...findReflection(renaming),
  ];
  return hazards.map((hazard) => ({ ...hazard, isCertain: false }));
}

const TEMPLATE = /\.(?:html|jinja2?|j2|hbs|ejs|vue|svelte|snap)$/;

/** Any file may name what the project overrides. Data may supply what the code reads, and a template may take what it gives. */
function objectToOtherFiles(renames: readonly Rename[], { project, surroundings }: Checkers): Map<Rename, Objection[]> {
  const members = renames.filter(({ owner, words }) => owner !== undefined && words.length > 0);
  const files = project.findTexts(members.flatMap(({ olds }) => olds));
  const object = (rename: Rename, word: string): Objection | [] => {
    const givers = listGivers(rename);
    const isRead = surroundings.isDuckTyped && rename.places.some(({ request, role }) => request && role === 'read');
    const asKey = new RegExp(String.raw`(?:^|[{,-])\s*['"]?${escapeRegex(word)}['"]?\s*[:=]`, 'm');
    const file = files.find(({ path, text, isCode }) => {
      const takes = TEMPLATE.test(path) ? givers.length > 0 : isCode || givers.some(replaces);
      return hasWord(text, word) && (takes || (isRead && !TEMPLATE.test(path) && asKey.test(text)));
    });
    return file ? { reason: `${file.path} has ${word} too, which may have to change with it`, isCertain: false } : [];
  };
  return new Map(members.map((rename) => [rename, rename.olds.flatMap((word) => object(rename, word))]));
}

function objectToLibrary(rename: Rename, { surroundings: { libraries }, workspace }: Checkers): Objection | undefined {
  const giver = listGivers(rename).find(replaces);
  if (!giver) return undefined;
  const { module } = rename.to;
  const files = libraries?.listFiles(module, libraries.locate(workspace.tree.root, giver.file, module)) ?? [];
  if (files.length > 0 && !mayUseItself(files, rename.olds, rename.next)) return undefined;
  return {
    reason: `${describe(giver)}, and the library's own code may reach that by only one of the two names`,
    isCertain: false,
  };
}

function toGroups(rename: Rename): Group[] {
  const givers = new Map(listGivers(rename).map((place) => [`${place.start} ${place.file}`, place]));
  const toChange = (request: FixRequest): Change => {
    const { finding, use } = request;
    const giver = givers.get(`${request.offset} ${use.file}`);
    const change = { finding, file: use.file, line: use.line, request };
    // The planner of renames leaves these, since it cannot know that all that belongs to them changes too.
    const isWrittenInPlace = giver && replaces(giver) && giver.role !== 'mock';
    return isWrittenInPlace
      ? { ...change, proposal: { ...use.span, edits: [{ ...use.span, pieces: [rename.next] }] } }
      : change;
  };
  const isTied = needsEachOther(rename);
  return Array.from(groupBy(rename.requests, ({ use }) => isTied || use.file).values(), (own) => ({
    subject: rename.key,
    workspace: own[0].workspace,
    changes: own.map(toChange),
    isTied,
  }));
}
