import type { SamplePatternHitsOptions, SampleSummary } from '../../compile/commands/sample-pattern-hits.js';
import { plural } from '../../core/text.js';
import { asNumber, type CommandSetup, example, runConfigOption } from '../command.js';

export const samplePatternHitsCommand: CommandSetup = (program, session) =>
  program
    .command('sample-pattern-hits')
    .description("step 3: draw a seeded sample of a rule's hits")
    .addOption(runConfigOption())
    .option('--rule-id <id>', 'the rule to sample')
    .option('--all', 'sample every rule in one pass')
    .option('--sample-size <hits>', 'more than precision_gate.sample_size', asNumber)
    .option('--context-lines <lines>', 'on each side of a hit, 0 to 10', asNumber)
    .option('--output <file>', 'also write a copy there')
    .option('--dry-run', 'count the hits, and write nothing')
    .addHelpText('after', example('ruleseal sample-pattern-hits --run-config artifacts/00-run-config.json --all'))
    .action(async (flags: SamplePatternHitsOptions) => {
      const { samplePatternHits } = await import('../../compile/commands/sample-pattern-hits.js');
      session.finish(await samplePatternHits({ ...flags, ...session.common }), ({ samples }) =>
        samples.flatMap(asText),
      );
    });

function asText(sample: SampleSummary): string[] {
  const { rule_id, status, sample_size, population, sample_file, verdicts_carried } = sample;
  const summary = `${rule_id}: ${status}, ${sample_size} of ${plural(population.total_hits, 'hit')} in ${plural(population.files_scanned, 'scanned file')}`;
  if (!sample_file || sample_size === 0) return [summary];
  const open = sample_size - verdicts_carried;
  const task =
    open > 0
      ? `judge ${plural(open, 'hit')} in ${sample.verdicts_file}, with sample_hash ${sample.sample_hash}`
      : 'every hit has its verdict';
  return [summary, `  ${sample_file}`, `  ${task}`];
}
