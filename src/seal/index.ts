// What other features may use.
export { type ApplicableRule, type OpenedManifest, openManifest } from './sealed-manifest.js';
export { checkSignature, currentStatement, readEnvelope } from './stored-seal.js';
