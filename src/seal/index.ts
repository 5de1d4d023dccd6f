// What other features may use.

export { checkCitations, checkHits, inspectSeal } from './checks.js';
export { currentStatement } from './statement.js';
export { type ApplicableRule, checkSignature, type OpenedManifest, openManifest, readSeal } from './stored-seal.js';
