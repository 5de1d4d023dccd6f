import type { JsonObject } from '../../core/json.js';

const VALUED_PROP = /(?<=\s)([A-Za-z_][\w-]*)=(\$[A-Z_][A-Z\d_]*)(?![\w$])/g;

/**
 * No grammar takes a bare name for the value of a JSX prop. So `size=$V` in a pattern's outermost tag becomes `size`, which
 * matches that prop with any value, and a rule beside the pattern captures the value.
 */
export function splitPropValues(written: string): { pattern: string; rules: JsonObject[]; captures: string[] } {
  const [rules, captures]: [JsonObject[], string[]] = [[], []];
  const pattern = written.replace(VALUED_PROP, (whole, name: string, capture: string, at: number) => {
    if (!/^<[^<]*$/.test(written.slice(0, at))) return whole;
    const prop = {
      kind: 'jsx_attribute',
      all: [{ has: { nthChild: 1, regex: `^${name}$` } }, { has: { nthChild: 2, pattern: capture } }],
    };
    rules.push({ any: [prop, { has: prop }, { has: { kind: 'jsx_opening_element', has: prop } }] });
    captures.push(capture);
    return name;
  });
  return { pattern, rules, captures };
}

/** The props of a rewrite, with a string of the same length in place of each capture that is a whole value. */
export function quotePropValues(props: string): string {
  const quote = (_: string, name: string, capture: string) => `${name}="${'_'.repeat(capture.length - 2)}"`;
  return ` ${props}`.replace(VALUED_PROP, quote).slice(1);
}
