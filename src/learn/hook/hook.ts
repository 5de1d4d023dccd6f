import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type AppliedManifest, openApplied, toCheckedRule } from '../../check/index.js';
import { FILES } from '../../core/artifact-names.js';
import { isObject } from '../../core/json.js';
import { collecting, fail, messageOf, type Problem, problem, systemCodeOf } from '../../core/problems.js';
import { TOOLS, type ToolCall, toToolCall } from '../../core/rules/tool-calls.js';
import { MASK } from '../../core/secrets.js';
import { tryCall } from '../../scan/example.js';
import type { ApplicableRule } from '../../seal/index.js';
import type { CommonOptions } from '../../store/environment.js';
import { repositoryAround } from '../../store/paths.js';
import { HOOK_RULES_FOLDER } from './settings.js';

export interface HookOptions extends CommonOptions {
  /** What Claude Code gives a hook on stdin, parsed. */
  event: unknown;
  /** A folder with a folder for each sealed manifest. By default `.claude/ruleseal` in the project. */
  rules?: string | undefined;
  /** Sealed manifests, in place of that folder. */
  manifests?: readonly string[] | undefined;
  /** The path of an Ed25519 public key in PEM form. Each seal must carry its signature. */
  publicKey?: string | undefined;
}

export interface HookResult {
  /** `ask` leaves it to the person, since a rule could not be checked. `none` leaves it to the normal permissions. */
  decision: 'block' | 'ask' | 'warn' | 'none';
  /** One line for each rule that matched or could not be checked. */
  messages: string[];
}

const MEND = 'Restore it, or run: ruleseal learn apply <id> --target settings-hook';
const DECISIONS = ['block', 'ask', 'warn'] as const;
type Outcome = { decision: (typeof DECISIONS)[number]; message: string };

/** Checks one tool call. Only a rule that is sealed, and that passed the gate or was overridden, can block it. */
export async function hook(options: HookOptions): Promise<HookResult> {
  const { event } = options;
  if (!isObject(event))
    fail('INPUT_MALFORMED', "the event is no JSON object. Give the hook what Claude Code sends on a tool's use.");
  const { hook_event_name = 'PreToolUse', tool_name, tool_input } = event;
  if (hook_event_name !== 'PreToolUse' || ![...TOOLS, 'MultiEdit'].includes(String(tool_name)))
    return { decision: 'none', messages: [] };
  const problems: Problem[] = [];
  const manifests = (collecting(problems, () => manifestsOf(options, event.cwd)) ?? []).flatMap(
    (manifest) => collecting(problems, () => openApplied({ ...options, manifest }, MEND)) ?? [],
  );
  const plain = toToolCall(tool_name, tool_input, String);
  const needsMask = manifests.some(({ rules }) => rules.some(({ patterns }) => patterns.some(namesMask)));
  const masked = needsMask ? toToolCall(tool_name, tool_input) : plain;
  const forms = plain && masked && { plain, masked };
  if (!forms && manifests.length > 0)
    problems.push(problem('INPUT_MALFORMED', `the input of ${tool_name} has no form that is known. Upgrade ruleseal.`));
  const matched = manifests.flatMap((manifest) =>
    manifest.rules.flatMap((rule) => collecting(problems, () => forms && outcomeOf(rule, manifest, forms)) ?? []),
  );
  const unchecked = problems.map(
    ({ code, message }): Outcome => ({
      decision: 'ask',
      message: `ruleseal could not check this call: [${code}] ${message}`,
    }),
  );
  const outcomes = DECISIONS.flatMap((decision) =>
    [...matched, ...unchecked].filter((one) => one.decision === decision),
  );
  return { decision: outcomes[0]?.decision ?? 'none', messages: outcomes.map(({ message }) => message) };
}

/** Only a pattern that names the mask is tried on the masked call. Masking could hide what makes another call correct. */
function namesMask({ pattern }: { pattern: string }): boolean {
  return pattern.includes(MASK.slice(1, -1));
}

function outcomeOf(
  rule: ApplicableRule,
  manifest: AppliedManifest,
  forms: Record<'plain' | 'masked', ToolCall>,
): Outcome | undefined {
  const others = rule.patterns.filter((one) => !namesMask(one));
  const results = [tryCall(others, forms.plain), tryCall(rule.patterns.filter(namesMask), forms.masked)];
  if (!results.includes('hit'))
    return results.includes('timeout')
      ? fail('PATTERN_TIMEOUT', `rule ${rule.id} ran out of time. Simplify its pattern.`)
      : undefined;
  const { id, name, status } = toCheckedRule(rule, manifest);
  const advice = typeof rule.verification_hint === 'string' ? rule.verification_hint : name;
  return status === 'PASS' || status === 'OVERRIDDEN'
    ? { decision: 'block', message: `ruleseal blocked this call (rule ${id}): ${advice}` }
    : {
        decision: 'warn',
        message: `ruleseal warns of this call (rule ${id}, whose precision is not measured): ${advice}`,
      };
}

function manifestsOf({ cwd = '.', rules, manifests = [] }: HookOptions, eventCwd: unknown): readonly string[] {
  if (manifests.length > 0 && rules === undefined) return manifests;
  const here = resolve(cwd, typeof eventCwd === 'string' ? eventCwd : '.');
  const project =
    process.env.CLAUDE_PROJECT_DIR ||
    (existsSync(join(here, HOOK_RULES_FOLDER)) ? here : (repositoryAround(here) ?? here));
  const folder = resolve(cwd, rules ?? join(project, HOOK_RULES_FOLDER));
  try {
    const entries = readdirSync(folder, { withFileTypes: true }).filter((entry) => !entry.isFile());
    return [...manifests, ...entries.map(({ name }) => join(folder, name, FILES.manifest)).sort()];
  } catch (error) {
    if (rules === undefined && systemCodeOf(error) === 'ENOENT') return manifests;
    const cause = `the rules in ${folder} could not be read (${systemCodeOf(error) ?? messageOf(error)})`;
    return fail('READ_FAILED', `${cause}. Restore them, or take the hook out of the settings.`);
  }
}
