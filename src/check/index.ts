// What other features may use.
export { type AppliedManifest, openApplied, toCheckedRule } from './applied-manifest.js';
