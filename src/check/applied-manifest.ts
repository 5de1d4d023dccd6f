import { resolve } from 'node:path';
import * as z from 'zod';
import { citationSchema, mergeRanges } from '../core/evidence/citation.js';
import { statusSchema } from '../core/gate/decision.js';
import { fail, failOn } from '../core/problems.js';
import { replacementOf } from '../core/rules/rule.js';
import { maskKeys, maskUrls } from '../core/secrets.js';
import { clip, oneLine } from '../core/text.js';
import { classifyImpact } from '../core/work.js';
import { type ApplicableRule, checkSignature, type OpenedManifest, openManifest } from '../run/stored-seal.js';
import type { CommonOptions } from '../store/environment.js';
import { readKey } from '../store/keys.js';
import type { CheckedRule, CitedWords } from './finding.js';

export interface ManifestOptions extends CommonOptions {
  /** Manifests, or folders of them. All are applied. By default, the manifest in `artifacts`. */
  manifest?: string | readonly string[] | undefined;
  /** Tries a draft: no seal is asked for. */
  unsealed?: boolean | undefined;
  /** The path of an Ed25519 public key in PEM form. The seal must carry its signature. */
  publicKey?: string | undefined;
}

export interface AppliedManifest extends OpenedManifest {
  path: string;
  /** As the user named it. */
  shownAs: string;
}

/** One manifest, sealed and unaltered, unless a draft is asked for. */
export function openApplied(options: ManifestOptions & { manifest: string }, mend?: string): AppliedManifest {
  const { cwd = '.', manifest, unsealed = false } = options;
  if (unsealed && options.publicKey !== undefined)
    fail('USAGE', 'a draft has no signature. Give --public-key or --unsealed, not both.');
  const path = resolve(cwd, manifest);
  const opened = openManifest(path, manifest, unsealed, mend);
  if (opened.seal) failOn(checkSignature(opened.seal.envelope, readKey(options.publicKey, 'public', options.cwd)));
  return { ...opened, path, shownAs: manifest };
}

const measurementSchema = z.object({
  value: z.number().nullable(),
  status: statusSchema,
  wilson_95: z.tuple([z.number(), z.number()]).nullable(),
  judged: z.int(),
  population_total_hits: z.int().nullable(),
});

const LONGEST_QUOTE = 300;

/** What a reader is told about a rule. A figure counts only if the seal vouches for it. */
export function toCheckedRule(rule: ApplicableRule, { seal }: OpenedManifest): CheckedRule {
  const hint = rule.verification_hint;
  const isMeasured = seal?.statement.predicate.claim === 'precision measured';
  const measured = isMeasured ? measurementSchema.safeParse(rule.pattern_precision).data : undefined;
  return {
    id: rule.id,
    name: rule.name ?? rule.id,
    severity: rule.severity ?? null,
    impact: classifyImpact({ category: rule.category, severity: rule.severity }),
    precision: measured?.value ?? null,
    wilson_95: typeof measured?.value === 'number' ? measured.wilson_95 : null,
    judged: measured?.judged ?? 0,
    total_hits: measured?.population_total_hits ?? null,
    status: measured?.status ?? 'NOT_MEASURED',
    description: typeof rule.description === 'string' ? rule.description : null,
    evidence: citedWordsOf(rule),
    replacement: replacementOf(rule) ?? null,
    ...(typeof hint === 'string' && hint !== rule.name && hint.trim() && { hint: oneLine(hint) }),
  };
}

/** The rule's quote, if it holds the advice or the cited lines are long. Otherwise those lines, which tend to hold it. */
function citedWordsOf(rule: ApplicableRule): CitedWords | null {
  const { evidence_text, evidence_quote } = rule;
  if (!Array.isArray(evidence_text)) return null;
  const citations = evidence_text.flatMap((citation) => citationSchema.safeParse(citation).data ?? []);
  const [first] = citations;
  if (!first) return null;
  const { source_label, source_url, first_line } = first;
  const own = citations.filter((citation) => citation.source_label === source_label);
  const ranges = mergeRanges(own.map((one) => [one.first_line, one.last_line]));
  const whole = oneLine(own.map(({ text }) => text).join(' … '));
  const quote = typeof evidence_quote === 'string' && own.length === citations.length ? oneLine(evidence_quote) : '';
  const advice = replacementOf(rule)?.advice;
  const prefersQuote = whole.length > LONGEST_QUOTE || (advice !== undefined && quote.includes(oneLine(advice)));
  return {
    source_label,
    source_url: maskUrls(source_url),
    first_line: Math.min(first_line, ...own.map((citation) => citation.first_line)),
    last_line: Math.max(...own.map((citation) => citation.last_line)),
    ...(ranges.length > 1 && { ranges }),
    quote: clip(maskKeys((prefersQuote && quote) || whole), LONGEST_QUOTE),
  };
}
