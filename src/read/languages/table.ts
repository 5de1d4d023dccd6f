import * as z from 'zod';
import type { Source } from '../../core/evidence/source.js';
import { objectOf } from '../../core/json.js';
import { type ApiSymbol, findResolvedLanguage, type ResolvedLanguage, symbolSchema } from '../../core/rules/rule.js';
import type { ModuleAliases } from '../../core/run-config.js';
import { java } from './java.js';
import { javascript } from './javascript.js';
import type { Dialect, Language } from './language.js';
import { python } from './python.js';

const LANGUAGES: Record<ResolvedLanguage, Language> = { javascript, python, java };

/** What shows that a guide is about the language. */
const SIGNS: Record<ResolvedLanguage, RegExp> = {
  javascript:
    /\b(?:JavaScript|TypeScript|Node\.js|npm)\b|\brequire\(['"]|^ *```(?:[cm]?[jt]sx?|javascript|typescript)\b/gm,
  python: /\b(?:Python|NumPy|pip)\b|^ *(?:```|\.\. code-block:: )(?:py|python)\b|^ *>>> |:(?:func|meth|mod|class):`/gm,
  java: /\b(?:Java|JDK|Maven|Gradle)\b|^ *(?:```|\[source, ?)java\b|`@?(?:org|com|javax?)\.\w+\./gm,
};

const SIGNS_OF_OTHERS =
  /\b(?:Kotlin|Ruby|PHP|Rust|CRAN)\b|^ *(?:```|\.\. code-block:: )(?:go|ruby|php|rust|csharp)\b/gm;

/** How rules are written for the symbol's language, if `builtin` knows it. */
export function findLanguage({ language }: ApiSymbol): Language | undefined {
  const name = findResolvedLanguage(language);
  return name && LANGUAGES[name];
}

/** The languages that a guide may be about: both Node and Python have an `os`. More than one if the signs do not tell. */
export function guessDialects({ lines }: Source): Dialect[] {
  const text = lines.join('\n');
  const counts = [...Object.values(SIGNS), SIGNS_OF_OTHERS].map((signs) => text.match(signs)?.length ?? 0);
  const names = Object.keys(SIGNS) as ResolvedLanguage[];
  return names.filter((_, index) => counts[index] === Math.max(...counts)).map((name) => LANGUAGES[name].dialect);
}

/** Code writes such a member on a value of any name. */
const OF_INSTANCE = /(?:^|\.)[A-Z]\w*\.(?:prototype\.)?[a-z_]\w*$/;

const withoutPatternsSchema = z.object({
  every_use: z.literal(true),
  symbols: z.array(symbolSchema),
  patterns: z.tuple([]).optional(),
});

/** Gives an `every_use` rule that has no patterns those of its symbols. If one is of an unknown language, it gets none. */
export function withDerivedPatterns(given: unknown, aliases: ModuleAliases): unknown {
  const derived = withoutPatternsSchema.safeParse(given).data?.symbols.map((symbol) => {
    const member = OF_INSTANCE.test(symbol.name ?? '') ? 'accessed' : undefined;
    return findLanguage(symbol)?.patterns({ symbol, member }, aliases).patterns;
  });
  if (!derived?.every((patterns) => patterns !== undefined)) return given;
  return { ...objectOf(given), patterns: [...new Map(derived.flat().map((one) => [one.pattern, one])).values()] };
}
