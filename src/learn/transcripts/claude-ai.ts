import { type JsonObject, objectsOf } from '../../core/json.js';
import { textBlocksOf, textOf, timeOf, toBefore, toSaid, type Utterance } from './utterance.js';

export function isConversation(value: JsonObject): boolean {
  return Array.isArray(value.chat_messages);
}

/** Attachments are pasted files and not speech. The top-level text has placeholders for tools, so it is the fallback. */
export function utterancesOf(conversation: JsonObject, fileName: string): Utterance[] {
  const replies = new Map<unknown, string>();
  let lastReply: string | undefined;
  return objectsOf(conversation.chat_messages).flatMap((message): Utterance | [] => {
    const text = textBlocksOf(message.content).join('\n').trim() || textOf(message.text)?.trim();
    if (message.sender === 'assistant' && text) {
      lastReply = text;
      if (message.uuid) replies.set(message.uuid, text);
    }
    if (message.sender !== 'human' || !text) return [];
    return {
      key: textOf(message.uuid),
      session: textOf(conversation.uuid) ?? fileName,
      at: timeOf(message.created_at) ?? timeOf(conversation.created_at),
      cwd: null,
      channel: 'prompt',
      text: toSaid(text),
      before: toBefore(replies.get(message.parent_message_uuid) ?? lastReply),
      stopped: false,
    };
  });
}
