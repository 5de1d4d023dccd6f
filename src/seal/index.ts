// What other features may use.

export { checkCitations, checkHits, inspectSeal } from './checks.js';
export { currentStatement } from './statement.js';
