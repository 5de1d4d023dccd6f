import { posix } from 'node:path';
import { FILES } from '../core/artifact-names.js';
import { escapeRegex } from '../core/text.js';
import { openCodeText } from '../scan/code-text.js';
import { type Tree, walk } from '../scan/walk.js';

export interface TextFile {
  path: string;
  /** Without the lines that are only a comment. */
  text: string;
}

const PROSE = /\.(?:md|markdown|rst|adoc|pot?|log|patch|diff)$|(?:^|\/)(?:docs?\/.*\.(?:txt|html)|[A-Z]+(?:\.txt)?)$/;
/** These would be told from text by their content too, but only after they had been read. */
const BINARY = /\.(?:mo|pyc|class|jar|so|zip|gz|png|jpe?g|gif|ico|pdf|ttf|eot|woff2?|map)$/i;
/** A report or a baseline of ruleseal's spells every old name. */
const IS_REPORT = /"(?:rule_id|ruleId)":/;
const COMMENT_LINE = /^[ \t]*(?:#(?![\w$]+[ \t]*[=(;])|\/\/|\/\*(?!.*\*\/.*\S)|\* (?![\w$]+\()).*/gm;

/** The files of any type that a program may read, and that have one of the words in their text or their name. */
export function findTextFiles(tree: Tree, words: readonly string[], skipped: readonly string[] = []): TextFile[] {
  if (words.length === 0) return [];
  const anyWord = new RegExp(String.raw`(?<!\w)(?:${[...new Set(words)].map(escapeRegex).join('|')})(?!\w)`);
  const { files } = walk({ ...tree, part: undefined }, new Set(['**/*']));
  const marksFolder = (path: string) => [FILES.config, FILES.manifest, 'pyvenv.cfg'].includes(posix.basename(path));
  const foreign = files.filter(marksFolder).map((path) => `${posix.dirname(path)}/`);
  return files.flatMap((path) => {
    const isSkipped = skipped.includes(posix.extname(path)) || foreign.some((folder) => path.startsWith(folder));
    if (isSkipped || PROSE.test(path) || BINARY.test(path)) return [];
    const content = openCodeText(tree, path);
    const text = 'text' in content ? content.text : '';
    if (!anyWord.test(posix.basename(path)) && !anyWord.test(text)) return [];
    return /\.(?:json|sarif)$/.test(path) && IS_REPORT.test(text) ? [] : { path, text: text.replace(COMMENT_LINE, '') };
  });
}
