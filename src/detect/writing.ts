import * as z from 'zod';
import type { JsonObject } from '../core/json.js';
import { failOn, problem } from '../core/problems.js';
import { detectorOf, listTargets, ruleSchema } from '../core/rules/rule.js';
import { toExamplePath } from '../core/rules/targets.js';
import type { OtherDetector } from '../core/rules/validate.js';
import { checkShape } from '../core/shape.js';
import { tryExamples } from '../scan/example.js';
import { patterns } from './patterns.js';
import { buildMatcher } from './search.js';
import { chooseKind, DETECTORS, type DetectingRule, detectorFields, firstKindIn, listParts } from './table.js';

/** Checks what a rule has beside patterns, and throws what is wrong. Gives the first such kind, if it has any. */
export function checkOtherDetectors(candidate: JsonObject, where: string): OtherDetector | undefined {
  const kinds = DETECTORS.filter((kind) => kind !== patterns && candidate[kind.field] !== undefined);
  if (kinds.length === 0) return undefined;
  const { issues } = checkShape(z.looseObject(detectorFields(kinds)), candidate);
  failOn(issues.map(({ text }) => problem('RULE_INVALID', `${where}: ${text}.`)));
  const rule = { ...candidate, symbols: ruleSchema.shape.symbols.safeParse(candidate.symbols).data };
  const trials = new Map(kinds.map((kind) => [kind, buildExampleTrial(rule, kind)]));
  const kind = firstKindIn(rule);
  const trial = kind && trials.get(kind);
  return (
    trial && { kind: kind.field, patterns: listParts(rule, kind).map(({ pattern }) => pattern), tryExample: trial }
  );
}

/** Tells whether the rule has a hit in a file that holds just that text, of any kind that it targets. */
export function buildExampleTrial(rule: DetectingRule, kind = chooseKind(rule)): OtherDetector['tryExample'] {
  const match = buildMatcher(rule, kind);
  const picking = listParts(rule, kind).map(({ pattern }) => pattern);
  const detector = detectorOf(picking);
  return (text) => {
    const [picked = 'timeout'] = tryExamples([{ detector, texts: [text] }]).flat();
    if (picked !== 'hit' || !match) return picked;
    const found = [...new Set(picking.flatMap(listTargets))].map((one) => match({ path: toExamplePath(one), text }));
    if (found.includes(undefined)) return 'timeout';
    return found.some((matches) => matches?.length) ? 'hit' : 'miss';
  };
}
