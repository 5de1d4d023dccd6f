import type { Rule, WrittenPattern } from '../../core/rules/rule.js';
import { toolsAmong } from '../../core/rules/tool-calls.js';
import { showValue } from '../../core/shape.js';
import type { Trial } from '../lessons/lesson.js';
import { countedEvidence, type Detector, type Lesson, type LessonEvidence } from '../lessons/lesson.js';
import { commandsAskedFor } from './asked-commands.js';
import { matchedCommands } from './effect.js';
import { matchCall } from './match-call.js';
import { shellLines } from './shell-lines.js';

export function toHookPatterns({ patterns }: Pick<Detector, 'patterns'>): WrittenPattern[] {
  return patterns.map(({ targets, ...rest }) => ({ ...rest, target_tools: toolsAmong(targets) }));
}

/** A hook that would let through the very call that was refused has missed its point. */
export function unblockedCalls(patterns: readonly WrittenPattern[], lesson: Lesson): string[] {
  return countedEvidence(lesson).flatMap(({ id, rejected }) => {
    if (!rejected || matchCall(patterns, { tool: rejected.tool, lines: linesOf(rejected) }) === 'hit') return [];
    const seen = linesOf(rejected).slice(0, 5).map(showValue).join(' or ');
    return `the detector does not match the ${rejected.tool} call that was rejected in ${id}, ${seen}`;
  });
}

/** An example for Bash is a command as an agent would give it, so it is parsed like one. */
export function exampleFaults(patterns: readonly WrittenPattern[], examples: Rule['examples']): string[] {
  const tools = [...new Set(patterns.flatMap(({ target_tools = [] }) => target_tools))];
  return (['match', 'no_match'] as const).flatMap((list) =>
    (examples?.[list] ?? []).flatMap((line) => {
      const results = tools.map((tool) => matchCall(patterns, { tool, lines: linesOf({ tool, line }) }));
      if (results.includes('timeout')) return `the example ${showValue(line)} makes a pattern run out of time`;
      if (results.includes('hit') === (list === 'match')) return [];
      return `the example ${showValue(line)} under ${list} is ${list === 'match' ? 'matched by no pattern' : 'matched'}`;
    }),
  );
}

/** The commands that the hook's own message tells the agent to run. */
export function askedCommandsOf({ lesson, proposal, detector }: Trial): string[] {
  const patterns = toHookPatterns(detector);
  if (!patterns.some(({ target_tools }) => target_tools?.includes('Bash'))) return [];
  const known = [
    ...detector.examples.match.flatMap((line) => linesOf({ tool: 'Bash', line })),
    ...countedEvidence(lesson).flatMap(({ rejected }) => (rejected?.tool === 'Bash' ? linesOf(rejected) : [])),
  ];
  const forbidden = known.filter((line) => matchCall(patterns, { tool: 'Bash', lines: [line] }) === 'hit');
  return commandsAskedFor(proposal.patch, patterns, forbidden);
}

/** A hook that stops what it asks for leaves the agent no way on. */
export function blockedAdvice(patterns: readonly WrittenPattern[], asked: readonly string[]): string[] {
  return matchedCommands(patterns, asked).map(
    (command) => `the detector matches ${showValue(command)}, which its own message asks for`,
  );
}

/** A refused call that was stored without its lines has its whole text. */
export function linesOf({ tool, line, lines }: NonNullable<LessonEvidence['rejected']>): string[] {
  return lines ?? (tool === 'Bash' ? shellLines(line, String).lines : [line]);
}
