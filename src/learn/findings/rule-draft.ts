import * as z from 'zod';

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
