import { once } from '../../core/maps.js';
import { escapeRegex } from '../../core/text.js';
import { textOnDisk } from '../../scan/code-text.js';
import type { CodeFile } from '../code-files.js';
import type { Hazard, Renaming } from '../surroundings.js';
import { kindOf, type Node, nearest, parseAs, partsOf, spelled } from '../syntax.js';
import { Flows } from './flows.js';
import { listDeclarationFiles } from './libraries.js';

export const parseScript = ({ text, extension }: CodeFile): Node =>
  parseAs(/^\.[cm]?ts$/.test(extension) ? 'TypeScript' : 'Tsx', text);

const READS_ARGUMENTS = /[cC]alled(?:Once)?With|\.(?:calls|lastCall|firstCall|getCall)\b|\.args\[/;

export function findHazards(renaming: Renaming): Hazard[] {
  const { old, next, owner, uses } = renaming;
  const flows = new Flows(renaming, parseScript);
  const data = once(() => (owner === undefined ? undefined : findDataMember(renaming, owner)));
  const hasKeys = uses.some(({ role }) => role === 'key');
  const spy = hasKeys && renaming.spelling(old).find(({ text }) => READS_ARGUMENTS.test(text));
  if (spy) return [{ reason: `${spy.path} looks at the arguments of a call, and may expect the key ${old}` }];
  return uses.flatMap(({ code, start, line, role, isBesideRest }): Hazard | [] => {
    const object = (why: string) => ({ file: code.path, reason: `${code.path}:${line} ${why}` });
    const lost = role === 'key' && flows.followKey(code, start);
    if (lost) return object(`has the key ${old} in an object that cannot be followed past ${lost}`);
    // If the code supplies the key itself, that changes too, and a rest stays as it was.
    if (isBesideRest && !hasKeys) return object(`uses ${old}, beside a rest that would get other keys`);
    const isTaken = owner === undefined && old !== next && /^(?:call|read)$/.test(role);
    if (isTaken && !flows.isOnlyLibrary(code, start))
      return object(`takes ${old} from what may be something else than ${renaming.modules[0]}`);
    if (role !== 'read' || !data()) return [];
    const source = flows.traceRead(code, start);
    const hasNext = source === 'written' || (source === 'library' && data() === 'required');
    return hasNext ? [] : object(`reads ${old} from an object that is not shown to have ${next}`);
  });
}

/** Whether the library declares it as a property of an interface, so that any object may be the one that has it. */
function findDataMember({ old, next, modules: [module = ''], folder }: Renaming, owner: string) {
  const declares = new RegExp(String.raw`(?<![\w$])(?:${escapeRegex(old)}|${escapeRegex(next)})\??\s*:`);
  const properties = listDeclarationFiles(module, folder).flatMap((path) => {
    const text = textOnDisk(path) ?? '';
    if (!declares.test(text) || !text.includes(owner)) return [];
    const root = parseAs('TypeScript', text);
    return [old, next]
      .flatMap((name) => spelled(root, name, ['property_identifier']).flatMap((one) => one.parent() ?? []))
      .filter((one) => kindOf(one) === 'property_signature' && !nearest(one, /^variable_declarator$/))
      .filter((one) => kindOf(partsOf(partsOf(one).at(-1))[0]) !== 'function_type');
  });
  if (properties.length === 0) return undefined;
  return properties.some((one) => one.children().some((part) => kindOf(part) === '?')) ? 'optional' : 'required';
}
