import { extname } from 'node:path';
import * as z from 'zod';
import { inBatches } from '../../core/batches.js';
import { citationSchema } from '../../core/evidence/citation.js';
import { type Control, editVerdictSchema, type Verdict, verdictSchema } from '../../core/precision/verdicts.js';
import { meaningOf } from '../../core/rules/rule.js';
import { isAboutCalls } from '../../core/rules/tool-calls.js';
import { maskSecrets } from '../../core/secrets.js';
import { clip, compareText } from '../../core/text.js';
import { chooseKind } from '../../detect/table.js';
import { linesOnDisk } from '../../scan/code-text.js';
import {
  type AgentContext,
  type HitToJudge,
  type JudgeInput,
  type Judgement,
  type KnownHit,
  settleAll,
} from '../agent.js';
import { JUDGE_CALLS_INSTRUCTIONS, JUDGE_EDITS_INSTRUCTIONS, JUDGE_INSTRUCTIONS } from '../instructions.js';
import { chooseKnownHits, spoilEdits } from './known-hits.js';
import { type Asker, asked, coverageFaults, ifDeclined } from './question.js';

const HITS_PER_TASK = 20;

const { hit_id, verdict, false_positive_class } = verdictSchema.shape;
const onHit = z.object({ hit_id, reason: z.string(), verdict, false_positive_class });
const onEdit = onHit.extend({ rewrite_reason: z.string().nullish(), rewrite: editVerdictSchema.nullish() });

/** Keys of the model's own, such as who judged, are dropped before the contract is checked. */
function toSchemas(hasEdits: boolean) {
  const shown = z.object({ verdicts: z.array(hasEdits ? onEdit : onHit) });
  const tidied = shown.transform(({ verdicts }): { verdicts: Verdict[] } => ({
    verdicts: verdicts.map(({ rewrite, rewrite_reason, ...rest }: z.infer<typeof onEdit>) => ({
      ...rest,
      ...(rewrite && { rewrite }),
      ...(rewrite_reason?.trim() && { rewrite_reason }),
    })),
  }));
  return { shown, parsed: tidied.pipe(z.object({ verdicts: z.array(verdictSchema) })) };
}

/** The model sees no threshold and no score, and each task has a few hits with known answers mixed in. */
export async function judgeWithModel(
  { rule, hits, known: proved }: JudgeInput,
  asker: Asker,
  context: AgentContext,
): Promise<Judgement | undefined> {
  // Where a rule is about code only, a line that is commented out cannot be a true hit.
  const commentsAreFalse =
    chooseKind(rule).matcher !== undefined || rule.patterns.every(({ scope }) => scope !== 'all');
  const hasEdits = hits.some(({ edit }) => edit);
  const instructions = isAboutCalls(hits.map(({ file }) => extname(file)))
    ? JUDGE_CALLS_INSTRUCTIONS
    : JUDGE_INSTRUCTIONS + (hasEdits ? JUDGE_EDITS_INSTRUCTIONS : '');
  const source_says = hasEdits
    ? citationSchema
        .array()
        .safeParse(rule.evidence_text)
        .data?.map(({ text }) => text)
    : undefined;
  const { root } = context.workspace();
  const judgeSome = async (some: readonly HitToJudge[], known: readonly KnownHit[]) => {
    const mixed = [...some, ...known.map(({ hit }) => hit)].sort((a, b) => compareText(a.hit_id, b.hit_id));
    const input = {
      rule: { description: meaningOf(rule), symbols: rule.symbols ?? [], ...(source_says && { source_says }) },
      hits: mixed.map((hit) => excerptOf(root, hit)),
    };
    const idsOf = (list: readonly { hit_id: string }[]) => list.map((one) => one.hit_id);
    const undecided = (reason: string): Judgement => ({
      verdicts: some.map(({ hit_id }) => ({ hit_id, verdict: 'UNDECIDABLE', reason })),
      controls: [],
    });
    return asker
      .ask(
        asked({ kind: 'judge', instructions, input }, toSchemas(hasEdits), ({ verdicts }, isLastTry) => [
          ...coverageFaults(idsOf(verdicts), idsOf(mixed), 'hit'),
          ...(isLastTry ? [] : findUnjudgedEdits(verdicts, mixed)),
        ]),
      )
      .then((answer) => answer && split(answer.verdicts, known), ifDeclined(undecided));
  };
  const answers = await settleAll(
    inBatches(hits, HITS_PER_TASK).map((some, turn) =>
      judgeSome(some, [...chooseKnownHits(root, commentsAreFalse ? some : [], proved, turn), ...spoilEdits(some)]),
    ),
  );
  if (!answers.every((answer) => answer !== undefined)) return undefined;
  return {
    verdicts: answers.flatMap(({ verdicts }) => verdicts),
    controls: answers.flatMap(({ controls }) => controls),
  };
}

function findUnjudgedEdits(verdicts: readonly Verdict[], hits: readonly HitToJudge[]): string[] {
  return verdicts
    .filter((one) => one.verdict === 'TRUE_POSITIVE' && !one.rewrite)
    .filter((one) => hits.some((hit) => hit.hit_id === one.hit_id && hit.edit))
    .map((one) => `it gives no "rewrite" for the edit of hit ${one.hit_id}`);
}

/** The known hits go to the check of the judge, and never into a score. */
function split(given: readonly Verdict[], known: readonly KnownHit[]): Judgement {
  const byId = new Map(known.map((one) => [one.hit.hit_id, one]));
  const controls = given.flatMap(({ hit_id, verdict, rewrite }): Control | [] => {
    const { isTrue, isSpoiled } = byId.get(hit_id) ?? {};
    const onEdit = rewrite === 'RIGHT' ? 'TRUE_POSITIVE' : rewrite === 'WRONG' ? 'FALSE_POSITIVE' : 'UNDECIDABLE';
    return isTrue === undefined ? [] : { hit_id, is_true: isTrue, verdict: isSpoiled ? onEdit : verdict };
  });
  return { verdicts: given.filter((one) => !byId.has(one.hit_id)), controls };
}

const IMPORT = /^\s*(?:import|from\s+\S+\s+import|using|use|package|#include)\b|\brequire\s*\(/;
/** Where an import takes its names from. A word there is not one that it binds. */
const ORIGIN = /^\s*from\s+\S+|(["']).*?\1/g;
const MOST_LINES = 4;

/** A hit as a model sees it: with the lines that say what its names are, and with likely secrets masked. */
function excerptOf(root: string, hit: HitToJudge) {
  const { hit_id, file, line, match_text, line_text, context_before, context_after, match_span, edit } = hit;
  const names = match_text.match(/[A-Za-z_$][\w$]+/g)?.slice(0, 2) ?? [];
  const isAmbiguous = match_span && names.some((name) => line_text.split(name).length > 2);
  return {
    hit_id,
    file,
    line,
    elsewhere_in_file: declarationsFor(root, hit).map(maskSecrets),
    before: context_before.map(maskSecrets),
    line_text: maskSecrets(line_text),
    after: context_after.map(maskSecrets),
    // A match can hold a part of a secret that is no longer recognisable as one.
    match: maskSecrets(line_text) === line_text ? match_text.split('\n').map(maskSecrets).join('\n') : null,
    ...(isAmbiguous && { line_before_match: maskSecrets(line_text.slice(0, match_span[0])) }),
    ...(edit && { edit }),
  };
}

/** Imports of the names around the match, and the nearest earlier line that seems to declare each. */
function declarationsFor(root: string, { file, line, line_text, match_text, context_before }: HitToJudge): string[] {
  const [start = ''] = match_text.split('\n');
  const receiver = /[\w$]*\.?$/.exec(line_text.slice(0, Math.max(0, line_text.indexOf(start))))?.[0] ?? '';
  const names = [...new Set(`${receiver}${start}`.match(/[A-Za-z_]\w*/g))].slice(0, MOST_LINES);
  const lines = (linesOnDisk(`${root}/${file}`) ?? []).slice(0, Math.max(0, line - 1 - context_before.length));
  const found = names.flatMap((name) => {
    const word = new RegExp(`(?<!\\w|\\w\\.(?=${name}\\.))${name}\\b`);
    const declares = new RegExp(
      String.raw`^(?!\s*(?:\*|//|#))(?:.*(?:[\w>\]] (?<!\b(?:return|new|throw|in) )${name}\s*[=;,):]|\b(?:class|def|function) ${name}\b|[(,] ?${name} ?:)|\s*${name}\s*=(?!=))`,
    );
    const isCandidate = (text: string) => text.length < 400 && word.test(text);
    return [
      lines.findIndex((text) => isCandidate(text) && IMPORT.test(text) && word.test(text.replace(ORIGIN, ''))),
      lines.findLastIndex((text) => isCandidate(text) && declares.test(text)),
    ];
  });
  return [...new Set(found)]
    .filter((index) => index >= 0)
    .sort((a, b) => a - b)
    .slice(-MOST_LINES)
    .map((index) => clip(lines[index]?.trim() ?? '', 200));
}
