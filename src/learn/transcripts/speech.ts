import { LEARNING_KINDS, QUESTION_KINDS } from '../../core/agent-names.js';

/** Messages that a client, a hook or a model wrote, under the person's role. */
const MACHINE_OPENINGS = [
  String.raw`\[Request interrupted by user`,
  String.raw`\[Image(?: #\d+)?: `,
  'Operation stopped by hook:',
  String.raw`\w+(?::\w+)? hook (?:feedback|(?:blocking )?error|success|additional context)\b[^:\n]*:`,
  'Implement the following plan:',
  'This session is being continued from a previous conversation',
  'Caveat: The messages below were generated',
  'Base directory for this skill:',
  'The user wants to clarify these questions',
  String.raw`# AGENTS\.md\b`,
  String.raw`<(?:local-command-\w+|bash-(?:input|stdout|stderr)|(?:task|bash|agent|subagent)[-_]notification|scheduled-task|teammate-message|user_shell_command|user_action|turn_aborted|skill)[ >]`,
  // Our own hook's messages, and our own tasks as a program that answered them has logged them.
  String.raw`ruleseal (?:blocked|warns|could not check)\b`,
  String.raw`\{"kind":"(?:${[...QUESTION_KINDS, ...Object.keys(LEARNING_KINDS)].join('|')})","instructions":`,
];
const MACHINE_MESSAGE = new RegExp(`^(?:${MACHINE_OPENINGS.join('|')})`);

/** Elements that a client puts around a person's words. In mid-sentence, such a tag is the person's own. */
const ADDED = String.raw`system-reminder|ide_\w+|uploaded_files|user-prompt-submit-hook|environment_context|user_instructions|recommended_plugins`;
const LEADING_ELEMENT = new RegExp(String.raw`^<(${ADDED})(?: [^>]*)?>[\s\S]*?(?:</\1>|$)\s*`);
const LATER_ELEMENT = new RegExp(String.raw`(?:\n|(?=<system-reminder>))<(${ADDED})>[\s\S]*?</\1>`, 'g');

interface Speech {
  text: string;
  isCommandArguments: boolean;
}

/** What a person typed in one block of a user's message, if anything. */
export function speechIn(block: string): Speech | undefined {
  let text = block.trim();
  while (LEADING_ELEMENT.test(text)) text = text.replace(LEADING_ELEMENT, '');
  const isCommandArguments = /^<command-(?:name|message|args)>/.test(text);
  if (isCommandArguments) text = /<command-args>([\s\S]*?)(?:<\/command-args>|$)/.exec(text)?.[1] ?? '';
  else if (MACHINE_MESSAGE.test(text)) return undefined;
  text = text.replace(LATER_ELEMENT, '').trim();
  return text === '' ? undefined : { text, isCommandArguments };
}
