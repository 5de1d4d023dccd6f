import { type JsonObject, objectOf, objectsOf, own } from '../../core/json.js';
import { toToolCall } from '../../core/rules/tool-calls.js';
import { oneLine } from '../../core/text.js';
import { toCallLines, toolOf } from '../hook/call-lines.js';
import { speechIn } from './speech.js';
import type { Channel } from './turn.js';
import {
  type Listener,
  type RecordReader,
  ripeCount,
  tailOf,
  textBlocksOf,
  textOf,
  timeOf,
  toBefore,
  toSaid,
  type Utterance,
} from './utterance.js';

const BOOKKEEPING = new Set(
  'system progress summary file-history-snapshot pr-link permission-mode last-prompt ai-title custom-title mode'.split(
    ' ',
  ),
);
const REJECTION = /^(?:Error: )?The user doesn['’]t want to (?:proceed|take this action)/;
const REASON =
  /(?:the user said|reason for the rejection):\s*([\s\S]*?)(?:\n\nNote: The user's next message may[\s\S]*)?$/i;

/** How far back a turn can point. The limits keep memory flat however long a file is. */
const REMEMBERED = { records: 2000, calls: 50 };

interface Stop {
  call?: JsonObject | undefined;
}

/** A session file of Claude Code. */
export class ClaudeCodeReader implements RecordReader {
  readonly #listener: Listener;
  #recorded: Recorded[] = [];
  readonly #replyBefore = new Map<unknown, string | undefined>();
  readonly #calls = new Map<unknown, JsonObject>();
  #session: string;
  #hasOwnSession = false;
  #cwd: string | null = null;
  #lastReply: string | undefined;
  /** An interruption, or a refusal without words, that the next prompt explains. */
  #stop: Stop | undefined;

  constructor(listener: Listener, fileName: string) {
    this.#listener = listener;
    this.#session = fileName;
  }

  read(record: JsonObject): boolean {
    this.#place(record);
    if (record.type === 'assistant') this.#readReply(record);
    else if (record.type === 'user') this.#readUser(record);
    else if (record.type === 'queue-operation') this.#readQueued(record, record.operation, record.content);
    else if (record.type === 'attachment') {
      const attachment = objectOf(record.attachment);
      const isTyped = attachment.type === 'queued_command' && (attachment.commandMode ?? 'prompt') === 'prompt';
      if (isTyped && isByPerson(attachment)) this.#readQueued(record, 'attachment', attachment.prompt);
    } else return BOOKKEEPING.has(String(record.type));
    return true;
  }

  take(isEnd: boolean) {
    const ripe = ripeCount(this.#recorded.length, isEnd);
    if (ripe === 0) return [];
    this.#recorded = mergeQueued(this.#recorded);
    return this.#recorded.splice(0, ripe).map(({ utterance }) => utterance);
  }

  #place(record: JsonObject): void {
    const session = textOf(record.sessionId);
    if (session && session !== this.#session && this.#hasOwnSession) this.#listener.sameSession(session, this.#session);
    this.#hasOwnSession ||= session !== undefined;
    this.#session = session ?? this.#session;
    const cwd = textOf(record.cwd);
    // A file can begin with queued messages, whose records name no folder.
    if (cwd && this.#cwd === null) for (const { utterance } of this.#recorded) utterance.cwd = cwd;
    this.#cwd = cwd ?? this.#cwd;
    if (record.isSidechain === true || !record.uuid) return;
    // After a rewind, the parent and not the line before says what a turn answers.
    if (record.parentUuid && this.#replyBefore.has(record.parentUuid))
      this.#lastReply = this.#replyBefore.get(record.parentUuid);
    remember(this.#replyBefore, record.uuid, this.#lastReply, REMEMBERED.records);
  }

  #readReply(record: JsonObject): void {
    const { model, content } = objectOf(record.message);
    if (model === '<synthetic>') return;
    const calls = objectsOf(content).filter(({ type }) => type === 'tool_use');
    for (const { id, name, input } of calls) this.#listener.call(textOf(id), this.#session, name, input, this.#cwd);
    if (record.isSidechain === true) return;
    for (const call of calls) remember(this.#calls, call.id, call, REMEMBERED.calls);
    if (calls.length > 0) this.#stop = undefined;
    const text = textBlocksOf(content).join('\n').trim();
    if (text === '') return;
    this.#lastReply = tailOf(text);
    remember(this.#replyBefore, record.uuid, this.#lastReply, REMEMBERED.records);
  }

  #readUser(record: JsonObject): void {
    if (record.isSidechain === true || record.isMeta === true || record.isCompactSummary === true) return;
    const { content } = objectOf(record.message);
    const results = objectsOf(content).filter(({ type }) => type === 'tool_result');
    for (const result of results) this.#readRejection(record, result);
    this.#say(record, 'message', 'answer', typedAnswers(objectOf(record.toolUseResult)));
    const blocks = textBlocksOf(content);
    if (blocks.some((block) => block.startsWith('[Request interrupted by user'))) this.#stop ??= {};
    if (blocks.length === 0) return;
    if (record.uuid) this.#listener.message(`${record.uuid}\0${blocks[0]?.slice(0, 200)}`, this.#session);
    if (record.planContent !== undefined || !isByPerson(record)) return;
    if (this.#say(record, 'message', results.length > 0 ? 'beside-result' : 'prompt', blocks, this.#stop))
      this.#stop = undefined;
  }

  #readRejection(record: JsonObject, result: JsonObject): void {
    const text = result.is_error === true ? textBlocksOf(result.content).join('\n') : '';
    if (!REJECTION.test(text)) return;
    const stop = { call: this.#calls.get(result.tool_use_id) };
    const hasReason = this.#say(record, 'message', 'rejection', [REASON.exec(text)?.[1] ?? ''], stop);
    // The calls that were made beside the refused one are refused after it.
    this.#stop = hasReason ? undefined : this.#stop?.call ? this.#stop : stop;
  }

  #readQueued(record: JsonObject, form: unknown, content: unknown): void {
    // A slash command's name is no speech, and the delivered message has only its arguments.
    const blocks = textBlocksOf(content).map((block) => block.replace(/^\/[\w:-]+(?:\s+|$)/, ''));
    if (isForm(form) && record.isSidechain !== true && isByPerson(record)) this.#say(record, form, 'queued', blocks);
  }

  #say(record: JsonObject, form: QueuedForm, channel: Channel, blocks: readonly string[], stop?: Stop): boolean {
    const spoken = blocks.flatMap((block) => speechIn(block) ?? []);
    if (spoken.length === 0) return false;
    const utterance = {
      key: textOf(record.uuid),
      session: this.#session,
      at: timeOf(record.timestamp),
      cwd: this.#cwd,
      agent: 'claude-code',
      channel: spoken.some(({ isCommandArguments }) => isCommandArguments) ? 'command-args' : channel,
      text: toSaid(spoken.map(({ text }) => text).join('\n')),
      before: toBefore(this.#lastReply),
      stopped: stop !== undefined,
      rejected: stop?.call && toRejected(stop.call),
    } as const;
    this.#recorded.push({ form, utterance });
    return true;
  }
}

function toRejected({ name, input }: JsonObject): Utterance['rejected'] {
  const call = toToolCall(toolOf(name), input);
  return call && { ...call, lines: toCallLines(name, input)?.lines };
}

/** Newer clients say who sent a prompt. Without a hint, it was a person. */
function isByPerson({ origin, promptSource, isMeta }: JsonObject): boolean {
  const { kind, senderTaskId } = objectOf(origin);
  if (isMeta === true) return false;
  if (kind === 'human') return true;
  const isSent = senderTaskId !== undefined || /task|agent|peer|hook|system|coordinator|auto/.test(textOf(kind) ?? '');
  return !isSent && promptSource !== 'system' && promptSource !== 'sdk';
}

/** The answers to the agent's questions that are none of the options which it offered. */
function typedAnswers({ questions, answers }: JsonObject): string[] {
  return objectsOf(questions).flatMap(({ question, options }) => {
    const answer = textOf(own(objectOf(answers), String(question))) ?? '';
    const labels = objectsOf(options).flatMap(({ label }) => textOf(label) ?? []);
    const rest = labels
      .toSorted((a, b) => b.length - a.length)
      .reduce((left, label) => left.replace(label, ''), answer);
    return labels.length > 0 && /[^\s,]/.test(rest) ? answer : [];
  });
}

function remember<Value>(map: Map<unknown, Value>, key: unknown, value: Value, most: number): void {
  map.set(key, value);
  if (map.size >= 2 * most) for (const old of [...map.keys()].slice(0, most)) map.delete(old);
}

/** The records in which one message can stand, the most telling first. */
const FORMS = ['message', 'attachment', 'enqueue', 'remove', 'popAll'] as const;
type QueuedForm = (typeof FORMS)[number];

interface Recorded {
  form: QueuedForm;
  utterance: Utterance;
  /** Taken out of the queue to be edited. If it then comes back longer, it is one message. */
  isTakenBack?: boolean;
}

/** The records of one queued message can lie this far apart, since it waits for as long as the agent works. */
const NEARBY_MS = 60 * 60_000;

function isForm(name: unknown): name is QueuedForm {
  return FORMS.some((form) => form === name);
}

/** A message that is typed while the agent works is recorded up to four times. This leaves one of each, in order. */
function mergeQueued(recorded: readonly Recorded[]): Recorded[] {
  const queuedTexts = new Set(
    recorded.flatMap(({ form, utterance }) => (form === 'message' ? [] : oneLine(utterance.text))),
  );
  const byText = new Map<string, { entry: Recorded; seenAs: Set<QueuedForm> }[]>();
  const kept = new Set<Recorded>();
  for (const entry of FORMS.flatMap((wanted) => recorded.filter(({ form }) => form === wanted))) {
    const { form, utterance } = entry;
    const earlier = byText
      .get(oneLine(utterance.text))
      ?.find((one) => !one.seenAs.has(form) && isNearby(one.entry.utterance, utterance));
    if (earlier) {
      earlier.seenAs.add(form);
      earlier.entry.isTakenBack ||= form === 'popAll';
      continue;
    }
    kept.add(entry);
    // Several queued messages can be delivered as the lines of one.
    for (const text of new Set([utterance.text, ...utterance.text.split('\n')].map(oneLine)))
      if (queuedTexts.has(text)) byText.set(text, [...(byText.get(text) ?? []), { entry, seenAs: new Set([form]) }]);
  }
  const all = recorded.filter((entry) => kept.has(entry));
  return all.filter(
    ({ utterance, isTakenBack }, index) => !(isTakenBack && all[index + 1]?.utterance.text.startsWith(utterance.text)),
  );
}

function isNearby(one: Utterance, other: Utterance): boolean {
  return (
    one.session === other.session && (one.at === null || other.at === null || Math.abs(one.at - other.at) <= NEARBY_MS)
  );
}
