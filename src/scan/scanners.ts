import { extname } from 'node:path';
import { oncePer } from '../core/maps.js';
import { type CompiledPattern, compilePattern } from '../core/rules/pattern.js';
import type { DetectorPattern } from '../core/rules/rule.js';
import type { Scanner } from '../core/seal/statement.js';
import { decodeText } from '../store/decode.js';
import { extensionOf } from '../store/paths.js';
import { Comments } from './comments/comments.js';
import { hostCommentsIn, hostPatternOf } from './host.js';
import { requiredLiterals } from './literals.js';
import { findBinary, findNul, type NotCode } from './not-code.js';

export type CommentFinder = Pick<Comments, 'endOfCommentAt'>;

export interface RunnablePattern extends Pick<DetectorPattern, 'scope'> {
  source: string;
  flags: string;
  literals: string[] | undefined;
}

/** All in which one scanner differs from another. */
export interface ScanProfile {
  /** The paths that it leaves out, in place of the usual ones and of `exclude`. */
  skips?: RegExp;
  /** Who says which files are ignored: git, the `.gitignore` files below the root, or nobody. */
  ignoredBy: 'git' | 'files' | undefined;
  readsLinkedFiles: boolean;
  skipsBundles: boolean;
  extension(name: string): string;
  decode(content: Buffer): string;
  whyNotCode?(text: string): NotCode | undefined;
  comments(text: string, extension: string): CommentFinder;
  compile(pattern: DetectorPattern, where: string): RunnablePattern;
  /** Whether a pattern sees a line with its line end. */
  keepsLineEnd: boolean;
  /** Whether a match that begins in a comment, and so is no hit, still uses up the text that it spans. */
  matchesInComments: boolean;
}

const literalsOf = oncePer((tree: CompiledPattern['tree']) => requiredLiterals(tree.alternatives));

const current: ScanProfile = {
  ignoredBy: 'git',
  readsLinkedFiles: false,
  skipsBundles: true,
  extension: extensionOf,
  decode: decodeText,
  whyNotCode: findBinary,
  comments: (text, extension) => new Comments(text, extension),
  compile({ pattern, multiline, scope }, where) {
    const { source, flags, tree } = compilePattern(pattern, multiline, where);
    return { source, flags, scope, literals: literalsOf(tree) };
  },
  keepsLineEnd: false,
  matchesInComments: false,
};

const PROFILES: Record<Scanner | 'current', ScanProfile> = {
  current,
  first: {
    ...current,
    ignoredBy: 'files',
    skipsBundles: false,
    whyNotCode: findNul,
    comments: (text, extension) => new Comments(text, extension, true),
  },
  host: {
    skips:
      /(?:^|\/)(?:\.git|\.svn|node_modules|__pycache__|target|build|out|bin)(?:\/|$)|\.(?:class|jar|war|zip|tar|gz)$/,
    ignoredBy: undefined,
    readsLinkedFiles: true,
    skipsBundles: false,
    extension: extname,
    decode: (content) => content.toString('utf8'),
    comments: hostCommentsIn,
    compile: (pattern, where) => ({ ...hostPatternOf(pattern, where), scope: 'code' }),
    keepsLineEnd: true,
    matchesInComments: true,
  },
};

/** A tree holds only the scanner's name, since it is sent to other threads. */
export function scanProfile(scanner: keyof typeof PROFILES = 'current'): ScanProfile {
  return PROFILES[scanner];
}
