import { partsOf } from '../../core/evidence/check.js';
import { citeBoth } from '../../core/evidence/citation.js';
import { digest } from '../../core/hash.js';
import { detectorHashOf, joinedIds, type Rule } from '../../core/rules/rule.js';
import { listRewrites } from '../../detect/rewrites.js';

export interface Merging {
  /** The rules that a new one may repeat. */
  present: readonly Rule[];
  /** Those of them to which a repeat may add what they lack. */
  amendable: ReadonlySet<string>;
  takenIds: readonly string[];
  isSound(rule: Rule): boolean;
}

export interface Merged {
  rules: Rule[];
  /** By its id, what a present rule has become. */
  amended: Map<string, Rule>;
  /** Why a rule was left out. */
  repeats: Map<Rule, string>;
  /** The id of the rule to which a rule has added something, and which now stands for it. */
  mergedInto: Map<Rule, string>;
}

interface Profile {
  rule: Rule;
  hash: string;
  /** The paths of its symbols, if every use of them counts. */
  apis: string[];
}

/** Two rules are one if they retire the same names or have the same detector, whatever they are called. Two that only share an id both stay. */
export function mergeDuplicates(all: readonly Rule[], { present, amendable, takenIds, isSound }: Merging): Merged {
  const kept = present.map(toProfile);
  const ids = new Set(takenIds.map((id) => id.toUpperCase()));
  const [repeats, mergedInto] = [new Map<Rule, string>(), new Map<Rule, string>()];
  for (const profile of all.map(toProfile)) {
    const { rule } = profile;
    const index = kept.findIndex((other) => isSameRule(profile, other));
    const same = kept[index];
    if (!same) {
      const id = ids.has(rule.id.toUpperCase()) ? `${digest(rule).slice(0, 6).toUpperCase()}_${rule.id}` : rule.id;
      kept.push({ ...profile, rule: { ...rule, id } });
      ids.add(id.toUpperCase());
      continue;
    }
    const isPresent = index < present.length;
    const fuller = isPresent && !amendable.has(present[index]?.id ?? '') ? undefined : amend(same.rule, rule, ids);
    if (fuller && isSound(fuller)) {
      same.rule = fuller;
      mergedInto.set(rule, fuller.id);
      ids.add(fuller.id.toUpperCase());
    } else
      repeats.set(rule, `It ${rule.id === same.rule.id ? 'adds nothing to' : 'finds the same as'} ${same.rule.id}.`);
  }
  // A host that finds its flags by substring confuses an id with a longer one that begins alike.
  const startsAnother = ({ id }: Rule) => [...ids].some((other) => other !== id && other.startsWith(id));
  const now = kept.map(({ rule }) => rule);
  return {
    rules: now.slice(present.length).map((rule) => (startsAnother(rule) ? { ...rule, id: `${rule.id}.RULE` } : rule)),
    amended: new Map(
      present.flatMap((rule, index) => (now[index] && now[index] !== rule ? [[rule.id, now[index]]] : [])),
    ),
    repeats,
    mergedInto,
  };
}

/** A repeat may bring a replacement, shapes, a rewrite, or the removal of what was deprecated. The rule then cites its lines too. */
function amend(rule: Rule, repeat: Rule, ids: ReadonlySet<string>): Rule | undefined {
  const { id, name, severity, category, fix_strategy, replacement } = repeat;
  // Words take the place of other words only if they are given for that very rule.
  const isCorrected = id === rule.id && !rule.replacement?.symbol && replacement?.advice !== rule.replacement?.advice;
  const isAdvised =
    replacement &&
    (replacement.symbol
      ? digest([replacement.symbol]) !== digest([rule.replacement?.symbol])
      : !rule.replacement || isCorrected);
  const isRemoved = category === 'API_REMOVAL' && rule.category === 'DEPRECATION';
  const isMended =
    repeat.shapes !== undefined && (rule.shapes ? hasRewrite(repeat) && !hasRewrite(rule) : !hasRewrite(rule));
  const evidence_ref = citeBoth(rule.evidence_ref, repeat.evidence_ref);
  if (!evidence_ref || !(isAdvised || isRemoved || isMended)) return undefined;
  const renamed = ids.has(id.toUpperCase()) ? {} : { id, fix_strategy, joins: [...joinedIds(rule), rule.id] };
  return {
    ...rule,
    evidence_ref,
    ...(isAdvised && { replacement }),
    ...(isMended && { shapes: repeat.shapes, examples: repeat.examples }),
    ...(isRemoved && { name, severity, category, ...renamed }),
  };
}

const hasRewrite = (rule: Rule) => listRewrites(rule).some(Boolean);

function toProfile(rule: Rule): Profile {
  const apis = (rule.every_use ? (rule.symbols ?? []) : []).map((one) => [partsOf(one), one.keyword].join(' '));
  return { rule, hash: detectorHashOf(rule), apis };
}

function isSameRule(a: Profile, b: Profile): boolean {
  if (a.apis.length > 0 && a.apis.every((api) => b.apis.includes(api))) return true;
  const [ownKinds, otherKinds] = [a, b].map(({ rule: { shapes, keys, symbols } }) =>
    (shapes ?? keys) ? digest({ shapes, keys, symbols }) : undefined,
  );
  if (ownKinds ?? otherKinds) return ownKinds === otherKinds;
  if (a.rule.patterns.length === 0 || b.rule.patterns.length === 0) return false;
  // Patterns that are alike may stand for different APIs, which the resolvers tell apart.
  const [own, other] = [a, b].map(({ rule }) => rule.symbols?.map(({ name, keyword }) => [name, keyword].join()));
  if (own && other && !own.every((symbol) => other.includes(symbol))) return false;
  return a.hash === b.hash;
}
