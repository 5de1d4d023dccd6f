// What other features may use. prepare.ts has renames chosen and grouped (choose.ts), and groups planned (drafts.ts) and
// checked (settle.ts). write.ts writes the result.
export type { Change, Group, Unfixed } from './group.js';
export { finishInterruptedFix } from './journal.js';
export { type Fixes, prepareFixes } from './prepare.js';
export { type FixRequest, fullName, type RewriteRequest } from './request.js';
export { type FixResult, writeFixes } from './write.js';
