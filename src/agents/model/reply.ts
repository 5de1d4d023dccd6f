import { parseJson } from '../../core/parse-json.js';
import { RulesealError } from '../../core/problems.js';
import { BadAnswer } from './question.js';

/** The JSON in a model's reply. Words around a single code fence are passed over. */
export function parseReply(text: string): unknown {
  const fenced = /^\s*[{[]/.test(text) ? [] : [...text.matchAll(/^```(?:json)?[ \t]*\r?\n([\s\S]*?)\n```[ \t\r]*$/gm)];
  try {
    return parseJson(fenced.length === 1 ? (fenced[0]?.[1] ?? '') : text, 'the answer');
  } catch (error) {
    throw error instanceof RulesealError ? new BadAnswer(error.problems[0]?.message.replace(/\.$/, '')) : error;
  }
}
