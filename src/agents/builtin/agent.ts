import type { Agent, AgentContext } from '../agent.js';
import { isJavaScriptSymbol, JavaScriptJudge } from './javascript/judge.js';
import { readStructure } from './read.js';

/** No model, key or network: it reads what a document's structure states, and judges by resolving names. */
export function builtinAgent(context: AgentContext): Agent {
  let judge: JavaScriptJudge | undefined;
  return {
    name: 'builtin',
    readsOnlyStructure: true,
    suits: (task) =>
      task.kind === 'extract' || (task.kind === 'judge' && task.input.rule.symbols.some(isJavaScriptSymbol)),
    async answer(task) {
      if (task.kind === 'extract') return readStructure(task.input.sources, context);
      if (task.kind === 'rewrite') return undefined;
      judge ??= new JavaScriptJudge(context.workspace().root, context.aliases);
      return { verdicts: judge.judge(task.input) };
    },
  };
}
