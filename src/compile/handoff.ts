import { EXTRACT_INSTRUCTIONS, JUDGE_INSTRUCTIONS } from '../agents/instructions.js';
import { FILES, sampleFile, verdictsFile } from '../core/artifact-names.js';
import { blockedRules, type Report } from '../core/precision/report.js';
import { readSources, sourceEntries, wasRead } from '../run/sources.js';
import { awaitingRules, awaitingVerdicts } from './awaiting-agent.js';
import type { Run } from './run.js';
import { isOurInstructions } from './save.js';
import type { Judged } from './steps/judge-samples.js';
import { identityOf } from './steps/write-rules.js';

/** Tells the user's coding agent to write the rules. */
export function askForRules(run: Run): void {
  const files = new Map(
    sourceEntries(run)
      .filter(wasRead)
      .map((entry) => [entry.source_label, run.pathOf(entry.content_file ?? '')]),
  );
  const sources = readSources(run).map(({ label, hash, lines }) => ({
    label,
    hash,
    lines: lines.length,
    file: files.get(label) ?? '',
  }));
  const rulesFile = run.pathOf(FILES.extractedRules);
  const hasRules = run.artifacts.read(FILES.extractedRules) !== undefined;
  write(
    run,
    awaitingRules({
      ...identityOf(run),
      instructions: EXTRACT_INSTRUCTIONS,
      sources,
      rulesFile,
      hasRules,
      resume: run.command('run'),
    }),
  );
}

/** Tells it to judge the open hits and, given a report, to rewrite what that rejects. False if there is nothing of either. */
export function askForVerdicts(run: Run, waiting: readonly Judged[], report?: Report): boolean {
  const rewrites = (report ? blockedRules(report) : [])
    .filter(([, score]) => score.next_action === 'REWRITE_PATTERN')
    .map(([id]) => id);
  if (waiting.length === 0 && rewrites.length === 0) return false;
  const samples = waiting.map(({ rule: { id }, sampleHash, open }) => {
    return { id, sampleHash, open, sampleFile: run.pathOf(sampleFile(id)), verdictsFile: run.pathOf(verdictsFile(id)) };
  });
  const files = { rulesFile: run.pathOf(FILES.extractedRules), actionFile: run.pathOf(FILES.actionRequired) };
  write(
    run,
    awaitingVerdicts({ instructions: JUDGE_INSTRUCTIONS, samples, rewrites, ...files, resume: run.command('run') }),
  );
  return true;
}

function write(run: Run, text: string): void {
  if (!isOurInstructions(run)) run.artifacts.archive(FILES.awaitingAgent);
  run.artifacts.write(FILES.awaitingAgent, text);
}
