import * as z from 'zod';
import { codeBlock, codeSpan, inlineText, paragraphs } from '../../core/markdown-output.js';
import { clip, oneLine, slugOf, withoutComments } from '../../core/text.js';
import { shortQuote } from '../checks/evidence.js';
import { type DetectorScore, type FixedFinding, type Lesson, showDetectorScore } from '../lessons/lesson.js';
import { CHECKS_FOLDER } from '../lessons/targets.js';
import { withoutImports } from '../rule-files/imports.js';
import { toFrontMatter } from '../rule-files/managed-section.js';

/** Where proposals from review findings lie in a project, with a folder for each language. */
export const PROPOSALS_FOLDER = 'docs/rules-proposed';

/** The words of a proposal's six sections. */
export const ruleDraftSchema = z.object({
  title: z.string().describe('15 words at most'),
  language: z.string().describe('of the code, such as typescript, rust or cpp'),
  slug: z.string().describe('2 to 5 lowercase words joined by hyphens'),
  core_requirement: z.string().describe('one or two sentences; the first is the summary in the index'),
  why: z.string().describe('what goes wrong without the rule'),
  anti_patterns: z.array(z.object({ anti_pattern: z.string(), consequence: z.string(), fix: z.string() })),
  required_patterns: z.array(z.object({ explanation: z.string(), code: z.string() })),
  checklist: z.array(z.string()),
  case_study: z.string(),
});
export type RuleDraft = z.infer<typeof ruleDraftSchema>;

/** The six sections, under front matter that names the findings. The evidence and the figures come from code. */
export function toRuleProposal(lesson: Lesson, draft: RuleDraft, now: string, measured?: DetectorScore): string {
  const cases = lesson.evidence.flatMap((evidence) => {
    const own = lesson.cases?.[evidence.id];
    return own ? { ...own, ...evidence } : [];
  });
  const pr = cases.find((one) => one.pr !== null)?.pr;
  const cell = (text: string) => inlineText(text).replaceAll('|', '\\|');
  const frontMatter = [
    'source: pr-bot-finding',
    `pr: ${pr ? `"#${pr}"` : 'null'}`,
    `severity: ${cases.some(({ severity }) => severity === 'CRITICAL') ? 'CRITICAL' : 'HIGH'}`,
    `extracted-at: ${now}`,
    `finding-ids: ${JSON.stringify(cases.map(({ finding_id }) => finding_id))}`,
    `lesson: ${lesson.id}`,
  ];
  return paragraphs(
    toFrontMatter(frontMatter),
    `# ${inlineText(draft.title)}`,
    '## Core Requirement',
    inlineText(draft.core_requirement),
    '## Why This Rule Exists',
    inlineText(draft.why),
    '## Anti-Patterns',
    [
      '| Anti-pattern | Consequence | Fix |',
      '|---|---|---|',
      ...draft.anti_patterns.map(
        ({ anti_pattern, consequence, fix }) => `| ${[anti_pattern, consequence, fix].map(cell).join(' | ')} |`,
      ),
    ].join('\n'),
    measured && detectorWords(measured),
    '## Required Implementation Patterns',
    ...draft.required_patterns.flatMap(({ explanation, code }) => [
      inlineText(explanation),
      code.trim() !== '' && codeBlock(code.trimEnd(), slugOf(draft.language)),
    ]),
    '## Decision Checklist',
    draft.checklist.map((question) => `- [ ] ${inlineText(question)}`).join('\n'),
    '## Case Study',
    inlineText(draft.case_study),
    ...cases.flatMap((one) => [
      `${caseWords(one)} The review (SHA-256 ${one.source_hash.slice(0, 12)}) says:`,
      codeBlock(shortQuote(one.quote, lesson.rule), 'text'),
    ]),
  );
}

export function firstCaseOf({ id, evidence, cases }: Lesson): FixedFinding {
  const found = cases?.[evidence[0]?.id ?? ''];
  if (!found) throw new Error(`${id} has no finding`);
  return found;
}

export function caseWords({ finding_id, severity, url, files, fix }: FixedFinding): string {
  const link = url && /^https:\/\/[\w./#-]+$/.test(url) ? ` (<${url}>)` : '';
  const place = files.length > 0 ? ` in ${files.slice(0, 5).map(codeSpan).join(', ')}` : '';
  return `Finding ${codeSpan(finding_id)}${link}, ${severity}, was fixed${place} by ${fix.after.slice(0, 8)}.`;
}

function detectorWords(measured: DetectorScore): string {
  const figures = showDetectorScore(measured);
  if (measured.status !== 'PASS' && measured.status !== 'OVERRIDDEN')
    return `A detector was tried on the code before the fix, and did not pass the gate: ${figures}.`;
  const where = `A detector is sealed in the folder of this file's name. Once this page is indexed, \`ruleseal check --manifest ${CHECKS_FOLDER}\` enforces it`;
  return `${where}. On the code before the fix: ${figures}.\n\n${codeBlock(measured.patterns.join('\n'), 'regex')}`;
}

/** `NNN|slug|summary`, from the file as it was merged. Undefined if it is no proposal. */
export function indexLineOf(fileName: string, text: string): string | undefined {
  const [, number, slug] = /^(\d{3,})-([^|]+)\.md$/.exec(fileName) ?? [];
  const requirement = /^## Core Requirement\s+((?:[^\n#].*\n?)+)/m.exec(text.replaceAll('\r', ''))?.[1];
  if (!number || !requirement) return undefined;
  const words = oneLine(withoutComments(requirement));
  const summary = /^(?:`[^`]*`|[^`])*?[.!?](?= [A-Z`]|$)/.exec(words)?.[0] ?? words;
  return `${number}|${slug}|${withoutImports(clip(summary.replaceAll('|', '¦'), 240))}`;
}
