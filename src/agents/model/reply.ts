import { parseJson } from '../../core/parse-json.js';
import { RulesealError } from '../../core/problems.js';
import { markdownBlocks } from '../../sources/markdown-blocks.js';
import { BadAnswer } from './question.js';

/** The JSON in a model's reply. Words around a single code fence are passed over. */
export function parseReply(text: string): unknown {
  const fenced = /^\s*[{[]/.test(text)
    ? []
    : markdownBlocks(text).filter(({ kind, info }) => kind === 'fence' && /^(?:json)?$/.test(info));
  try {
    return parseJson(fenced.length === 1 ? (fenced[0]?.content ?? '') : text, 'the answer');
  } catch (error) {
    throw error instanceof RulesealError ? new BadAnswer(error.problems[0]?.message.replace(/\.$/, '')) : error;
  }
}
