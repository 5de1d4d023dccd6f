import type { ReportOptions } from '../../report/report.js';
import { type CommandSetup, defaultRunConfigOption, example, Option } from '../command.js';

export const reportCommand: CommandSetup = (program, session) =>
  program
    .command('report')
    .description("show each rule's evidence, as one HTML file or a Markdown summary")
    .addOption(defaultRunConfigOption())
    .addOption(
      new Option('--format <format>', 'the page, or a summary for a pull request')
        .choices(['html', 'markdown'])
        .default('html'),
    )
    .option('--output <file>', 'where to write it (default: report.html beside the artifacts; Markdown to stdout)')
    .addHelpText('after', example('ruleseal report', 'ruleseal report --format markdown >> "$GITHUB_STEP_SUMMARY"'))
    .action(async (flags: ReportOptions) => {
      const { report } = await import('../../report/report.js');
      session.finish(await report({ ...flags, ...session.common }), ({ file, markdown }) =>
        file === null ? (markdown ?? '').trimEnd().split('\n') : [`Wrote ${file}`],
      );
    });
