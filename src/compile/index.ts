// What other features may use.

export { type RunResult, run, runWith } from './commands/run.js';
export { syncOverrides } from './policy-sync.js';
export { type AgentSettings, agentConfigOf, usageLine } from './run-agent.js';
export { summariseRun } from './run-status.js';
export { UNSPECIFIED } from './steps/write-rules.js';
