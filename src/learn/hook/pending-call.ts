import { existsSync, readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { objectOf } from '../../core/json.js';
import { remember } from '../../core/maps.js';
import { attempt, fail } from '../../core/problems.js';
import type { WrittenPattern } from '../../core/rules/rule.js';
import { MASK, maskText } from '../../core/secrets.js';
import { isInside, repositoryAround, withoutLinks } from '../../store/paths.js';
import { CALL_FORM, type CallLines, toCallLines, toOneLine, toolOf } from './call-lines.js';
import { foldersOf, HOOK_RULES_FOLDER } from './rules-folder.js';

export type MatchPattern = (pattern: WrittenPattern, call: CallLines) => 'hit' | 'miss' | 'timeout';

export interface HookRule {
  id: string;
  patterns: readonly WrittenPattern[];
  call_form?: unknown;
}

/** What Claude Code is about to do. It is parsed once for each way in which some rule reads it. */
export class PendingCall {
  readonly #name: unknown;
  readonly #input: unknown;
  readonly #replaced: string | undefined;
  readonly #forms = new Map<string, CallLines | undefined>();

  /** Undefined for an event that no rule can be about, such as a write outside the project and its worktrees. */
  static of(event: unknown, cwd?: string): PendingCall | undefined {
    const { hook_event_name = 'PreToolUse', tool_name: name, tool_input: input } = objectOf(event);
    const { command, file_path } = objectOf(input);
    // A Monitor without a command listens to a socket.
    if (hook_event_name !== 'PreToolUse' || !toolOf(name) || (name === 'Monitor' && !command)) return undefined;
    if (toolOf(name) === 'Bash' || typeof file_path !== 'string') return new PendingCall(name, input);
    const { here, project } = foldersOf(event, cwd);
    const file = resolve(here, file_path);
    const worktree = repositoryAround(here);
    const folders = [project, ...(worktree && existsSync(join(worktree, HOOK_RULES_FOLDER)) ? [worktree] : [])];
    if (!folders.some((folder) => isInside(withoutLinks(folder), withoutLinks(file)))) return undefined;
    const isReplaced = name === 'Write' && existsSync(file) && statSync(file).isFile();
    return new PendingCall(name, input, isReplaced ? attempt(() => readFileSync(file, 'utf8')) : undefined);
  }

  private constructor(name: unknown, input: unknown, replaced?: string) {
    this.#name = name;
    this.#input = input;
    this.#replaced = replaced;
  }

  /** Whether the call breaks the rule. It throws if a pattern runs out of time or the call cannot be parsed. */
  breaks({ id, patterns, call_form }: HookRule, match: MatchPattern): boolean {
    if (call_form !== undefined && call_form !== CALL_FORM)
      fail('FORMAT_UNSUPPORTED', `rule ${id} reads calls in a way that this ruleseal does not know. Upgrade ruleseal.`);
    const results = patterns.map((pattern) => {
      const call = this.#read(call_form !== undefined, namesMask(pattern));
      if (!pattern.target_tools?.includes(call.tool)) return 'miss';
      const result = match(pattern, call);
      return result === 'miss' && !call.isWhole ? 'unparsed' : result;
    });
    if (results.includes('hit')) return true;
    if (results.includes('timeout')) fail('PATTERN_TIMEOUT', `rule ${id} ran out of time. Simplify its pattern.`);
    if (results.includes('unparsed'))
      fail('INPUT_MALFORMED', 'a part of the command is not valid Bash, so what it runs is not known. Read it first.');
    return false;
  }

  #read(isParsed: boolean, isMasked: boolean): CallLines {
    const read = () =>
      (isParsed ? toCallLines : toOneLine)(this.#name, this.#input, isMasked ? maskText : String, this.#replaced);
    const call = remember(this.#forms, `${isParsed} ${isMasked}`, read);
    return call ?? fail('INPUT_MALFORMED', `the input of ${this.#name} has no form that is known. Upgrade ruleseal.`);
  }
}

/** Only a pattern that names the mask is tried on the masked call. Masking could hide what makes another call correct. */
function namesMask({ pattern }: WrittenPattern): boolean {
  return pattern.includes(MASK.slice(1, -1));
}
