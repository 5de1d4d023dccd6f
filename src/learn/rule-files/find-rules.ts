import { posix } from 'node:path';
import { FILES } from '../../core/artifact-names.js';
import { parseJson } from '../../core/parse-json.js';
import { collecting } from '../../core/problems.js';
import { normaliseNewlines } from '../../core/text.js';
import { openTree, walk } from '../../scan/walk.js';
import { decodeText } from '../../store/decode.js';
import { readIfPresent } from '../../store/files.js';
import { isFolder } from '../../store/paths.js';
import { PROPOSALS_FOLDER } from '../findings/proposal-page.js';
import { HARNESS } from '../formats/harness.js';
import { hookFoldersIn } from '../hook/installed.js';
import { HOOK_RULES_FOLDER } from '../hook/rules-folder.js';
import { type FilePlace, type Home, showPlace } from '../lessons/lesson.js';
import type { ProjectScope } from '../lessons/project-scope.js';
import { targetOfPlace } from '../lessons/targets.js';
import type { CodingAgent } from '../transcripts/turn.js';
import { COPILOT_INSTRUCTIONS, CURSOR_RULES, homesOf } from './homes.js';
import { importsOf } from './imports.js';
import { type MemoryFile, memoryFiles } from './memory.js';
import {
  type ExistingRule,
  frontMatterValue,
  placedInJson,
  rulesInHarness,
  rulesInManifest,
  rulesInMarkdown,
  rulesInSettings,
  scopeIn,
} from './parse-rules.js';
import type { Roots } from './roots.js';

const INSTRUCTION_FILES = ['CLAUDE.md', 'CLAUDE.local.md', 'AGENTS.md', 'AGENTS.override.md'];
const OTHER_TOOLS_FILES = ['.cursorrules', COPILOT_INSTRUCTIONS];
const SETTINGS_FILES = ['settings.json', 'settings.local.json'];
const IMPORT_DEPTH = 4;
const FOLDER_DEPTH = 8;

type Warn = (code: string, message: string) => void;

/**
 * Every rule that an agent in the project is always given, or that has been proposed. Skills, commands and the prompts of
 * subagents are read only on demand, and are left out. A file that cannot be read is an error.
 * `transcriptFolders` may hold Claude Code's memory of the project.
 */
export function readExistingRules(
  { roots, scope }: { roots: Roots; scope: ProjectScope },
  warn: Warn,
  transcriptFolders: readonly string[] = [],
): { rules: ExistingRule[]; files: number } {
  const seen = new Map<string, Set<CodingAgent>>();
  const [home] = homesOf(roots);
  const read = (place: FilePlace, depth: number, agents = readersOf(place, home)): ExistingRule[] => {
    const path = roots.find(place);
    if (!path)
      warn(
        'RULES_NOT_READ',
        `${showPlace(place)} lies outside --project and --config-root, so its rules are not compared.`,
      );
    const readers = (path && seen.get(path)) || new Set<CodingAgent>();
    for (const agent of agents) readers.add(agent);
    const content = path && !seen.has(path) && !isFolder(path) && readIfPresent(path);
    if (!content) return [];
    seen.set(path, readers);
    const text = normaliseNewlines(decodeText(content));
    const imports = depth < IMPORT_DEPTH && !place.path.endsWith('.json') ? importsOf(text) : [];
    // Codex follows no import.
    const importers = agents.filter((agent) => agent !== 'codex');
    return [
      ...rulesIn(place, text).map((rule) => ({ ...rule, readers })),
      ...imports.flatMap((name) => importedPlace(place, name, warn)).flatMap((one) => read(one, depth + 1, importers)),
    ];
  };
  // Claude Code rewrites its memory as it likes, so no lesson is written there.
  const remembered = ({ path, real }: MemoryFile): ExistingRule[] => {
    const content = !seen.has(real) && !isFolder(real) && readIfPresent(real);
    const readers = new Set(['claude-code'] as const);
    seen.set(real, readers);
    const text = content ? normaliseNewlines(decodeText(content)) : '';
    return rulesIn({ root: 'config', path }, text).map((rule) => ({ ...rule, readers, isEditable: false }));
  };
  const rules = [
    ...placesOf(roots, warn).flatMap((place) => read(place, 0)),
    ...memoryFiles([roots.config ?? [], transcriptFolders].flat(), scope.folders).flatMap(remembered),
  ];
  return { rules, files: new Set(rules.map(showPlace)).size };
}

/** A project without a CLAUDE.md is taken to give Claude Code its `home`, which is where a new rule would go. */
function readersOf(place: FilePlace, home: Home): CodingAgent[] {
  const kind = place.path.startsWith(`${PROPOSALS_FOLDER}/`) ? 'rule-proposal' : targetOfPlace(place);
  const isForClaude = kind === home || kind === 'harness-rule' || kind.endsWith('claude-md');
  return [
    ...(isForClaude ? (['claude-code'] as const) : []),
    ...(/AGENTS[.\w]+$/.test(place.path) ? (['codex'] as const) : []),
  ];
}

function placesOf(roots: Roots, warn: Warn): FilePlace[] {
  const below = (root: FilePlace['root'], folder: string, depth = 0): string[] =>
    roots.list({ root, path: folder }).flatMap((name) => {
      const path = `${folder}/${name}`;
      if (/\.mdc?$/i.test(name) || !roots.find({ root, path })) return path;
      return name === 'node_modules' || depth === FOLDER_DEPTH ? [] : below(root, path, depth + 1);
    });
  const configured = (root: FilePlace['root'], prefix: string) => [
    ...[...INSTRUCTION_FILES, ...SETTINGS_FILES].map((name) => prefix + name),
    ...below(root, `${prefix}rules`),
  ];
  const exclude = ['.claude/', '.ruleseal/', '.worktrees/'];
  const tree = openTree(roots.project, undefined, { include_vendored: false, exclude }, '');
  const { files, skips } = walk(tree, new Set(['.md', '.mdc']));
  for (const { file, reason, detail } of skips)
    if (reason === 'unreadable')
      warn('RULES_NOT_READ', `${file} cannot be read (${detail}), so no rule in it is compared.`);
  // An agent also reads a file that git ignores, as it usually does CLAUDE.local.md, and one that is a link.
  const nested = [...files, ...skips.map(({ file }) => file)].filter(
    (file) => INSTRUCTION_FILES.includes(posix.basename(file)) || file.includes(`/${CURSOR_RULES}/`),
  );
  const hooks = hookFoldersIn(roots).map((name) => `${HOOK_RULES_FOLDER}/${name}/${FILES.manifest}`);
  const others = [CURSOR_RULES, '.github/instructions', HARNESS.pages, PROPOSALS_FOLDER].flatMap((folder) =>
    below('project', folder),
  );
  const forClaude = [...configured('project', '.claude/'), ...hooks, HARNESS.rules];
  const inProject = [...INSTRUCTION_FILES, ...nested, ...forClaude, ...OTHER_TOOLS_FILES, ...others];
  return [
    ...inProject.map((path) => ({ root: 'project' as const, path })),
    ...(roots.config ? configured('config', '') : []).map((path) => ({ root: 'config' as const, path })),
  ];
}

function rulesIn(place: FilePlace, text: string): ExistingRule[] {
  const { path } = place;
  if (text.trim() === '' || text.includes('\0')) return [];
  const json = () => parseJson(text, showPlace(place));
  if (path === HARNESS.rules) return placedInJson(place, text, rulesInHarness(json()));
  // A damaged manifest is no error here: the hook reports it, and applying its lesson again mends it.
  if (path.startsWith(`${HOOK_RULES_FOLDER}/`)) return placedInJson(place, text, rulesInManifest(collecting([], json)));
  if (SETTINGS_FILES.includes(posix.basename(path))) return placedInJson(place, text, rulesInSettings(json()));
  if (path.endsWith('.json')) return [];
  const [, subfolder] = /^([^.].*)\/(?:CLAUDE|AGENTS)[.\w]+$/.exec(path) ?? [];
  const scope = scopeIn(text) ?? (subfolder && `${subfolder}/**`);
  const rules = rulesInMarkdown(place, text).map((rule) => ({ ...rule, scope }));
  // The rest of these two kinds of page is examples and history.
  if (path.startsWith(`${HARNESS.pages}/`))
    return path.endsWith('/index.md') || frontMatterValue(text, 'active') === 'false'
      ? []
      : rules.filter(({ isEditable }) => isEditable).slice(0, 1);
  const requirement = path.startsWith(`${PROPOSALS_FOLDER}/`)
    ? rules.filter(({ under }) => under.endsWith('Core Requirement'))
    : [];
  return requirement.length > 0 ? requirement : rules;
}

function importedPlace(from: FilePlace, name: string, warn: Warn): FilePlace | [] {
  if (!/^[~/]/.test(name)) return { root: from.root, path: posix.join(posix.dirname(from.path), name) };
  if (name.startsWith('~/.claude/')) return { root: 'config', path: name.slice('~/.claude/'.length) };
  warn('RULES_NOT_READ', `${showPlace(from)} imports ${name}, which was not named, so its rules are not compared.`);
  return [];
}
