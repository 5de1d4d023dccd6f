import type { ApiSymbol } from '../../core/rules/rule.js';
import { checkArity, confirmed, type Resolution, refuted, unresolved, wantsCall } from '../resolution.js';
import type { JavaReference } from './javac.js';

const TYPE = /^(?:CLASS|INTERFACE|ENUM|RECORD|ANNOTATION_TYPE|PACKAGE)$/;
const PRIMITIVE = /^(?:boolean|byte|char|short|int|long|float|double)(?:\[\])*$/;
/** A type variable, or a parameter's name where its type should stand. */
const ANY_TYPE = /^(?:[A-Z]\d?|[a-z]\w*)(?:\[\])*$/;

/** Whether a reference is a use of the symbol. `subject` begins the reason. `isOld` if javac had the version that has the symbol. */
export function compare(reference: JavaReference, given: ApiSymbol, subject: string, isOld: boolean): Resolution {
  const { role, element, owners, related = [] } = reference;
  const symbol = inWholeNames(given, reference);
  const { module, name, kind } = symbol;
  const api = name === undefined ? module : name === '<init>' ? `the constructor of ${module}` : `${module}.${name}`;
  const wrongContext = (why: string) => refuted(`${subject} ${why}.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
  if ((role === 'declaration') !== (kind === 'override'))
    return wrongContext(kind === 'override' ? 'is a use, and overrides nothing' : 'is being declared, not used');
  if (role === 'import' && wantsCall(symbol)) return wrongContext('is imported, not called');
  if (element === 'UNRESOLVED')
    return unresolved(`${subject} cannot be resolved: the type that it belongs to is not known.`);
  const isMember = !TYPE.test(element) && element !== 'CONSTRUCTOR';
  const isAbsent = element === 'MISSING' || element === 'IMPORTED';
  // What javac does not find may be a nested type.
  if (name === undefined && isAbsent && owners.some((owner) => `${owner}.${reference.name}` === module))
    return confirmed(`${subject} resolves to ${api}.`);
  const isOwn = (owner: string) => owner === module || (name === undefined && owner.startsWith(`${module}.`));
  // Every class inherits from Object, also through a superclass that is not known.
  const isOfModule = owners.some(isOwn) || (owners.includes('?') && module === 'java.lang.Object');
  // An overload that is gone can be told from those that stay only by its parameters.
  const isFormerOverride = kind === 'override' && related.includes(module) && symbol.parameters !== undefined;
  if (!isOfModule && !isFormerOverride) return judgeOtherOwner(reference, symbol, subject, api);
  if (isMember !== (name !== undefined && name !== '<init>') || (name === '<init>' && element !== 'CONSTRUCTOR'))
    return wrongContext(`is another part of ${module}`);
  const resolved = `${subject} ${kind === 'override' ? 'overrides' : 'resolves to'} ${api}`;
  if (kind === 'call' && role !== 'call' && element !== 'METHOD' && element !== 'CONSTRUCTOR' && !isAbsent)
    return wrongContext(`resolves to ${api}, but is not called there`);
  if (isOld && element === 'MISSING' && !reference.absent?.includes(module))
    return unresolved(`${subject} fits nothing that ${module} has in the old version.`);
  if (isAbsent && role !== 'call') return confirmed(`${resolved}.`);
  return compareParameters(reference, symbol, resolved);
}

/** A rule may write a type as a name in its package or in its outer class. */
function inWholeNames(symbol: ApiSymbol, { element, owners }: JavaReference): ApiSymbol {
  const module = `${symbol.module}.${symbol.name}`;
  const isType = (TYPE.test(element) || element === 'CONSTRUCTOR') && owners.includes(module);
  return isType ? { ...symbol, module, name: undefined } : symbol;
}

function judgeOtherOwner(reference: JavaReference, { module, kind }: ApiSymbol, subject: string, api: string) {
  const { element, owners, related = [] } = reference;
  const [owner = ''] = owners;
  if (owners.includes('?')) return unresolved(`${subject} belongs to a type whose supertypes are not all known.`);
  if (kind === 'override') return refuted(`${subject} does not override ${api}.`);
  if (related.includes(module)) return unresolved(`${subject} resolves to a method of ${owner} that overrides ${api}.`);
  if (element === 'IMPORTED' && packageOf(owner) === packageOf(module))
    return unresolved(`${subject} is imported from ${owner}, which may inherit it from ${module}.`);
  return refuted(`${subject} belongs to ${owner || 'the method around it'}, not ${module}.`);
}

/** `?` among the reference's parameters stands for an argument, whose method was not found. */
function compareParameters(reference: JavaReference, symbol: ApiSymbol, resolved: string) {
  const { element, role, absent = [], parameters } = reference;
  const wanted = symbol.parameters?.map(simpleType);
  const found = parameters.map(simpleType);
  const areArguments = role === 'call' && (element === 'MISSING' || element === 'IMPORTED' || found.includes('?'));
  const isSpread = areArguments && wanted?.at(-1)?.endsWith('[]') && found.length >= wanted.length - 1;
  if (!wanted || (wanted.length !== found.length && !isSpread))
    return checkArity(resolved, found.length, wanted?.length ?? symbol.arity);
  // No overload that the type still has fits the call.
  if (element === 'MISSING' && !absent.includes(symbol.module))
    return confirmed(`${resolved}, which that type no longer has.`);
  if (found.includes('?') || wanted.length !== found.length)
    return unresolved(`${resolved}, but which overload it is cannot be told without its declaration.`);
  const signature = `${resolved}(${found.join(', ')})`;
  const differing = found.flatMap((type, at) => (type === wanted[at] ? [] : [[type, wanted[at] ?? '']]));
  if (differing.length === 0) return confirmed(`${signature}.`);
  return differing.every(mayBeOneType)
    ? unresolved(`${signature}, which may be the overload (${wanted.join(', ')}).`)
    : refuted(`${signature}, which is another overload.`, 'RIGHT_CONSTRUCT_WRONG_CONTEXT');
}

function mayBeOneType(pair: readonly string[]): boolean {
  const open = pair.filter((type) => ANY_TYPE.test(type) && !PRIMITIVE.test(type));
  // No primitive can stand for a type variable.
  return open.some((type) => /^[a-z]/.test(type)) || (open.length > 0 && !pair.some((type) => PRIMITIVE.test(type)));
}

function packageOf(type: string): string {
  return type.replace(/\.[A-Z].*/, '');
}

/** Without its package, its type arguments and the parameter's name. */
function simpleType(type: string): string {
  return type
    .replace(/<.*>/g, ' ')
    .replace('...', '[] ')
    .replace(/^\s*final\s|(?<=\S)\s+[\w$]+\s*$|\s/g, '')
    .replace(/^.*[.$]/, '');
}
