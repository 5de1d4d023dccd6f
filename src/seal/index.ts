// What other features may use.

export { checkCitations, checkHits, inspectSeal } from './checks.js';
export { type ApplicableRule, type OpenedManifest, openManifest } from './sealed-manifest.js';
export { currentStatement } from './statement.js';
export { checkSignature, readSeal } from './stored-seal.js';
