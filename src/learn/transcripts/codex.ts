import { isObject, type JsonObject, objectOf } from '../../core/json.js';
import { attempt } from '../../core/problems.js';
import { shellWord } from '../../core/text.js';
import { speechIn } from './speech.js';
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

const ITEMS_WITHOUT_ENVELOPE = /^(?:message|reasoning|local_shell_call|(?:function|custom_tool)_call(?:_output)?)$/;
const SHELL_TOOL = /(?:^|\.)(?:shell|shell_command|exec_command|container\.exec)$/;
const EDITOR_REQUEST = /^## My request(?: for Codex)?:[ \t]*/m;

/** The oldest rollouts have their items at the top level. */
export function isCodexRecord({ payload, type, record_type, id, instructions }: JsonObject): boolean {
  const isOldHeader = type === undefined && id !== undefined && instructions !== undefined;
  return isObject(payload) || record_type !== undefined || isOldHeader || ITEMS_WITHOUT_ENVELOPE.test(String(type));
}

/** A rollout of the Codex CLI. Each prompt stands there as an event and as an item, and the events are cleaner. */
export class CodexReader implements RecordReader {
  readonly #listener: Listener;
  readonly #counts = { user_message: 0, UserMessage: 0, item: 0 };
  readonly #items: Utterance[] = [];
  /** The form of the last event, since one prompt can come in both. */
  #lastForm: string | undefined;
  readonly #events: Utterance[] = [];
  #header: { id: string; origin: string; isScripted: boolean; at: number | null };
  #hasHeader = false;
  #inScript = false;
  #cwd: string | null = null;
  #turn: string | undefined;
  #lastReply: string | undefined;
  #wasStopped = false;

  constructor(listener: Listener, fileName: string) {
    this.#listener = listener;
    this.#header = { id: fileName, origin: fileName, isScripted: false, at: null };
  }

  read(record: JsonObject): boolean {
    const hasEnvelope = isObject(record.payload);
    const payload = hasEnvelope ? objectOf(record.payload) : record;
    const at = timeOf(record.timestamp) ?? this.#header.at;
    if (record.type === 'session_meta' || (record.type === undefined && record.id)) this.#readHeader(payload, at);
    else if (record.type === 'turn_context') this.#enter(payload);
    else if (record.type === 'event_msg') this.#readEvent(payload, at);
    else if (record.type === 'response_item' || !hasEnvelope) this.#readItem(payload, at);
    else return record.type === 'compacted' || record.type === 'world_state';
    return true;
  }

  take(isEnd: boolean): Utterance[] {
    const said = this.#lastForm ? this.#events : this.#items;
    return said.splice(0, ripeCount(said.length, isEnd));
  }

  /** A fork replays its parent, header and all, so only the first header is the file's own. */
  #readHeader(payload: JsonObject, at: number | null): void {
    const id = textOf(payload.id) ?? this.#header.id;
    const origin = textOf(payload.forked_from_id) ?? id;
    // The prompts of `codex exec` come from a script, and a subagent's from its parent.
    const isScripted = payload.source === 'exec' || objectOf(payload.source).subagent !== undefined;
    if (!this.#hasHeader) {
      this.#header = { id, origin, isScripted, at };
      this.#listener.sameSession(id, origin);
    }
    this.#hasHeader = true;
    this.#inScript = isScripted || this.#header.isScripted;
    this.#enter(payload);
  }

  #enter({ cwd, turn_id }: JsonObject): void {
    this.#cwd = textOf(cwd) ?? this.#cwd;
    this.#turn = textOf(turn_id) ?? this.#turn;
  }

  #readEvent(event: JsonObject, at: number | null): void {
    const item = event.type === 'item_completed' ? objectOf(event.item) : {};
    if (event.type === 'task_started' || item.type === 'UserMessage') this.#enter({ turn_id: event.turn_id });
    if (event.type === 'user_message' && !/^(?:user_instructions|environment_context)$/.test(String(event.kind)))
      this.#say('user_message', event.message, at);
    else if (item.type === 'UserMessage') this.#say('UserMessage', item.content, at);
    else if (event.type === 'agent_message' || item.type === 'AgentMessage') this.#hear(event.message ?? item.content);
    else if (event.type === 'turn_aborted') this.#wasStopped = (event.reason ?? 'interrupted') === 'interrupted';
    else if (event.type === 'thread_rolled_back' && Number(event.num_turns) >= 1)
      this.#events.splice(-Number(event.num_turns));
  }

  #readItem(item: JsonObject, at: number | null): void {
    if (item.type === 'message' && item.role === 'user') this.#say('item', item.content, at);
    else if (item.type === 'message' && item.role === 'assistant') this.#hear(item.content);
    else if (
      item.type === 'local_shell_call' ||
      (item.type === 'function_call' && SHELL_TOOL.test(String(item.name)))
    ) {
      const command = commandOf(item.action ?? item.arguments);
      this.#listener.call(textOf(item.call_id), this.#header.id, 'Bash', { command }, this.#cwd);
    }
  }

  #hear(content: unknown): void {
    this.#lastReply = tailOf(textBlocksOf(content).join('\n')) || this.#lastReply;
  }

  #say(form: 'user_message' | 'UserMessage' | 'item', content: unknown, at: number | null): void {
    const spoken = textBlocksOf(content).flatMap((block) => speechIn(block.split(EDITOR_REQUEST).at(-1) ?? '') ?? []);
    if (spoken.length === 0 || this.#inScript) return;
    const text = toSaid(spoken.map((speech) => speech.text).join('\n'));
    const utterance: Utterance = {
      key: this.#turn ?? `${this.#header.origin}:${this.#counts[form]++}`,
      session: this.#header.id,
      at,
      cwd: this.#cwd,
      agent: 'codex',
      channel: 'prompt',
      text,
      before: toBefore(this.#lastReply),
      stopped: this.#wasStopped,
    };
    if (form === 'item' && !this.#lastForm) this.#items.push(utterance);
    if (form === 'item' || (this.#events.at(-1)?.text === text && this.#lastForm !== form)) return;
    this.#events.push(utterance);
    this.#lastForm = form;
    this.#wasStopped = false;
  }
}

function commandOf(given: unknown): string | undefined {
  const input = objectOf(typeof given === 'string' ? attempt(() => JSON.parse(given)) : given);
  const command = input.cmd ?? input.command;
  if (!Array.isArray(command)) return textOf(command);
  const words = command.map(String);
  return words.length === 3 && /^-l?c$/.test(words[1] ?? '') ? words[2] : words.map(shellWord).join(' ');
}
