import { shellWord } from '../../core/text.js';
import type { LearnCorrectionsOptions } from '../../learn/corrections/command.js';
import type { LearnFindingsOptions } from '../../learn/findings/command.js';
import type { LearnReflectOptions } from '../../learn/reflect/command.js';
import { asNumber, type Command, personAt, type Session } from '../command.js';
import { type AgentFlags, withAgentFlags } from '../run-flags.js';
import { addLessonCommands } from './lessons.js';

export function addLearnCommands(program: Command, session: Session): void {
  const learn = program
    .command('learn')
    .description('learn rules from corrections and review findings')
    .example(
      'ruleseal learn corrections ~/.claude/projects --no-llm',
      'ruleseal learn findings --pr 123',
      'ruleseal learn apply <id>',
    );
  addFlowCommands(learn, session);
  addLessonCommands(learn, session);
  for (const command of learn.commands)
    command
      .option('--data-dir <dir>', 'where what is learned is kept (default: .ruleseal in the project)')
      .option('--project <dir>', 'whose rules are compared and written (default: the current folder)')
      .option('--config-root <dir>', 'your global configuration, such as ~/.claude; read only if named')
      .option('--json', 'print one machine-readable result');
}

function withModelFlags(command: Command): Command {
  return withAgentFlags(command, 'handoff', '4')
    .option('--ollama-url <url>', 'shortlist existing rules with this Ollama (default: http://localhost:11434)')
    .option('--embed-model <name>', 'shortlist existing rules with this model of Ollama (default: mxbai-embed-large)');
}

function optionsOf<Flags extends AgentFlags>(flags: Flags, { common, argv }: Session) {
  return { ...flags, ...common, models: flags.model, resumeCommand: ['ruleseal', ...argv].map(shellWord).join(' ') };
}

function addFlowCommands(learn: Command, session: Session): void {
  withModelFlags(
    learn
      .command('corrections')
      .description('find the corrections that people keep giving a coding agent, and propose how to end them')
      .argument(
        '<paths...>',
        "Claude Code or Codex transcripts, claude.ai exports, chat-arch's candidates, or folders of them",
      )
      .option('--no-llm', 'stop after the candidates')
      .option('--window-days <days>', 'how far back to look; 0 for all (default: 30)', asNumber)
      .option('--min-sessions <count>', 'in how many sessions a correction must have come (default: 3)', asNumber)
      .option('--candidate-ids-file <file>', 'classify only the candidates in this {"ids": [...]}')
      .option('--request-id <id>', 'names the status file (default: manual)')
      .option(
        '--max-sub-agents <count>',
        'ask, or without a terminal stop, before more tasks than this (default: 40)',
        asNumber,
      )
      .option('--reclassify', 'classify again what has been classified'),
  )
    .example(
      'ruleseal learn corrections ~/.claude/projects --data-dir learned --no-llm',
      'ruleseal learn corrections ~/.claude/projects --data-dir learned --config-root ~/.claude',
    )
    .action(async (paths: string[], flags: Omit<LearnCorrectionsOptions, 'paths'> & AgentFlags) => {
      const { learnCorrections } = await import('../../learn/corrections/command.js');
      const { correctionsLines } = await import('../learn/results.js');
      const confirm = async (question: string) => (await (await personAt(session))?.confirm(question)) ?? false;
      session.finish(await learnCorrections({ ...optionsOf(flags, session), paths, confirm }), (result) =>
        correctionsLines(result, flags.minSessions),
      );
    });

  withModelFlags(
    learn
      .command('reflect')
      .description('draw rules from one conversation, for claude-harness')
      .argument('<transcript>', 'the file of that conversation')
      .option('--auto', "save without asking what the harness's config allows")
      .option('--dry-run', 'say what would be proposed, and save nothing')
      .option('--since <time>', 'only what was said from then on: 2026-03-01T09:00Z, or 90m, 2h, 3d')
      .option('--session <id>', 'which conversation, if the file holds several'),
  )
    .example('ruleseal learn reflect session.jsonl --since 2h')
    .action(async (transcript: string, flags: Omit<LearnReflectOptions, 'transcript'> & AgentFlags) => {
      const { learnReflect } = await import('../../learn/reflect/command.js');
      const { reflectLines } = await import('../learn/results.js');
      const decide = flags.auto || flags.dryRun ? undefined : (await personAt(session))?.decide;
      session.finish(await learnReflect({ ...optionsOf(flags, session), transcript, decide }), (result) =>
        reflectLines(result, flags.dryRun),
      );
    });

  withModelFlags(
    learn
      .command('findings')
      .description('draft a rule for each class of serious bug that a review found and a merged change fixed')
      .argument('[files...]', 'findings.toml files, or review comments saved from the GitHub API')
      .option('--pr <number>', 'ask gh whether it is merged and, without files, for its comments')
      .option('--repo <owner/name>', 'the repository, if gh cannot tell it from the remotes')
      .option('--fix <commit>', 'the commit that fixed the findings, or before..after (default: look for it)')
      .option('--base <branch>', "the branch that counts as merged (default: the remote's own, main or master)")
      .option('--open-pr', 'commit each proposal on a branch, push it to your fork and open a pull request')
      .option('--remote <name>', 'the remote of your fork (default: look for it)'),
  )
    .example('ruleseal learn findings findings.toml --fix 4f2a91c', 'ruleseal learn findings --pr 123 --open-pr')
    .action(async (paths: string[], flags: LearnFindingsOptions & AgentFlags) => {
      const { learnFindings } = await import('../../learn/findings/command.js');
      const { findingsLines } = await import('../learn/results.js');
      session.finish(await learnFindings({ ...optionsOf(flags, session), paths }), findingsLines);
    });
}
