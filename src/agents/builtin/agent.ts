import { isResolvable } from '../../languages/table.js';
import type { Agent, AgentContext } from '../agent.js';
import { readStructure } from './read.js';
import { patternTrials, rewriteFromSites } from './rewrite.js';

/** No model, key or network: it reads what a document's structure states, and judges by resolving names. */
export function builtinAgent(context: AgentContext): Agent {
  const tryPatterns = patternTrials(context.workspace);
  return {
    name: 'builtin',
    readsOnlyStructure: true,
    suits: (task) => task.kind === 'extract' || isResolvable(task.input.rule.symbols),
    async answer(task) {
      if (task.kind === 'extract') return readStructure(task.input.sources, context);
      if (task.kind === 'rewrite') return rewriteFromSites(task.input, context, tryPatterns);
      return { verdicts: await context.resolvers().judge(task.input.rule.symbols, task.input.hits) };
    },
  };
}
