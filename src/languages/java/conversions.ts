// Which arguments a parameter takes, by section 5.3 of the language's specification. All types are erased.

/** Each numeric type widens to those after it, and `char` to `int` and those after that. */
const NUMBERS = ['byte', 'short', 'int', 'long', 'float', 'double'];
const BOXES = new Map([
  ...['Boolean', 'Byte', 'Short', 'Long', 'Float', 'Double'].map((box) => [box.toLowerCase(), box] as const),
  ['char', 'Character'],
  ['int', 'Integer'],
]);

export type IsSubtype = (type: string, supertype: string) => boolean;

/** Whether a method with these parameters takes every call that one with the earlier parameters took. */
export function takesAllCalls(parameters: readonly string[], earlier: readonly string[], isSubtype: IsSubtype) {
  const [rest, earlierRest] = [parameters, earlier].map((list) => /^(.*)\.\.\.$/.exec(list.at(-1) ?? '')?.[1]);
  const fits = (type: string, parameter = '') => converts(asArray(type), asArray(parameter), isSubtype);
  if (parameters.length === earlier.length && (rest || !earlierRest))
    if (earlier.every((type, at) => fits(type, parameters[at]))) return true;
  if (rest === undefined || earlierRest !== undefined || earlier.length < parameters.length - 1) return false;
  return earlier.every((type, at) => fits(type, at < parameters.length - 1 ? parameters[at] : rest));
}

function asArray(type: string): string {
  return type.replace(/\.\.\.$/, '[]');
}

function converts(type: string, parameter: string, isSubtype: IsSubtype): boolean {
  const box = BOXES.get(type);
  if (box === undefined) return widens(type, parameter, isSubtype);
  const rank = type === 'char' ? NUMBERS.indexOf('short') : NUMBERS.indexOf(type);
  if (BOXES.has(parameter)) return type === parameter || (rank >= 0 && NUMBERS.indexOf(parameter) > rank);
  return widens(`java.lang.${box}`, parameter, isSubtype);
}

function widens(type: string, parameter: string, isSubtype: IsSubtype): boolean {
  if (type === parameter) return true;
  if (BOXES.has(type) || BOXES.has(parameter)) return false;
  if (parameter === 'java.lang.Object') return true;
  if (!type.endsWith('[]')) return isSubtype(type, parameter);
  return parameter.endsWith('[]') && widens(type.slice(0, -2), parameter.slice(0, -2), isSubtype);
}
