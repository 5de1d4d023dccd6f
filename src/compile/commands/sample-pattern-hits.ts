import { sampleFile, verdictsFile } from '../../core/artifact-names.js';
import { type Sample, sampleSchema } from '../../core/precision/sample.js';
import { fail, type Result } from '../../core/problems.js';
import { ruleIdSchema } from '../../core/rules/rule.js';
import { showValue } from '../../core/shape.js';
import { pickRules } from '../../run/draft.js';
import type { ConfigOptions } from '../../run/place.js';
import { placeOfConfig } from '../../run/run-view.js';
import { Sampler } from '../../run/sampler.js';
import { writeCopy } from '../output-copy.js';
import { changeRun, draftToMeasure, warnOfSettings } from '../run.js';
import { save } from '../save.js';
import { drawSamples, storeSample } from '../steps/draw-samples.js';

export interface SamplePatternHitsOptions extends ConfigOptions {
  ruleId?: string | undefined;
  /** Samples every rule, in one pass over the workspace. */
  all?: boolean | undefined;
  sampleSize?: number | undefined;
  contextLines?: number | undefined;
  /** Where to put a copy of the sample. */
  output?: string | undefined;
  /** Counts the hits, shows none, and writes nothing. */
  dryRun?: boolean | undefined;
}

export interface SampleSummary extends Pick<Sample, 'rule_id' | 'status' | 'sample_size' | 'population'> {
  seed: string;
  /** What the verdicts file must give as its `sample_hash`. Null in a dry run, like the two paths. */
  sample_hash: string | null;
  sample_file: string | null;
  verdicts_file: string | null;
  /** How many hits have a verdict already. */
  verdicts_carried: number;
}

export interface SamplePatternHitsResult extends Result {
  samples: SampleSummary[];
}

/** Draws a rule's seeded sample. The same inputs give the same bytes, and the workspace is only read. */
export async function samplePatternHits(options: SamplePatternHitsOptions): Promise<SamplePatternHitsResult> {
  const { ruleId, all = false, sampleSize: size, contextLines, output, dryRun = false } = options;
  if (all === (ruleId !== undefined)) fail('USAGE', 'give either --rule-id <id> or --all.');
  if (all && output !== undefined) fail('USAGE', '--output takes one sample. Use it with --rule-id.');
  if (!all && !ruleIdSchema.safeParse(ruleId).success) {
    const cause = `${showValue(ruleId)} cannot be a rule id`;
    fail('INVALID_RULE_ID', `${cause}. An id has only letters, digits, "_", "." and "-".`);
  }
  return changeRun(placeOfConfig(options), options, async (run) => {
    const stored = draftToMeasure(run);
    const sampler = new Sampler(run);
    const rules = ruleId === undefined ? stored.rules : pickRules(stored, [ruleId]);
    const requests = rules.map((tracked) => ({ ...tracked, size, contextLines }));
    const drawn = await drawSamples(run, stored, sampler, requests);
    warnOfSettings(run);
    const samples = drawn.map((one): SampleSummary => {
      const { rule_id, status, sample_size, population, sampling, warnings } = one.sample;
      for (const { kind, message } of warnings)
        run.warn(kind.toUpperCase(), kind.startsWith('file_') ? `${message}.` : `rule ${rule_id}: ${message}.`);
      const counts = { rule_id, status, sample_size, population, seed: sampling.seed };
      if (dryRun) return { ...counts, sample_hash: null, sample_file: null, verdicts_file: null, verdicts_carried: 0 };
      if (output !== undefined) writeCopy(run, output, sampleFile(rule_id), one.text, sampleSchema);
      const files = { sample_file: run.pathOf(sampleFile(rule_id)), verdicts_file: run.pathOf(verdictsFile(rule_id)) };
      return { ...counts, sample_hash: one.sampleHash, ...files, verdicts_carried: storeSample(run, one).carried };
    });
    if (!dryRun) save(run, { message: `sample-pattern-hits: ${ruleId ?? 'all rules'}` });
    const ok = drawn.every(({ sample }) => sample.warnings.every(({ kind }) => kind === 'no_files'));
    return { ok, samples, warnings: run.warnings };
  });
}
