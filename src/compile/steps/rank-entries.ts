import type { RecordedEntry } from '../../core/evidence/entry.js';
import { digest } from '../../core/hash.js';
import { objectOf } from '../../core/json.js';
import { CodeFiles } from '../../languages/code-files.js';
import { LANGUAGES } from '../../languages/table.js';
import { readData } from '../../read/difference/read.js';
import { readSources } from '../../run/sources.js';
import { answerStore } from '../../store/answers.js';
import { isFolder } from '../../store/paths.js';
import type { Run } from '../run.js';

/** A name in code font, or one that shows by its dots, underscores or capitals. */
const NAME = /`[^`\n]+`|\b[A-Za-z]\w*(?:(?:\.[A-Za-z_]\w+)+|[a-z][A-Z_]\w+)/g;

/** Puts first the entries that name something which the workspace spells, so that a reader who stops early has read those. */
export function rankEntries(run: Run, entries: readonly RecordedEntry[]): RecordedEntry[] {
  if (entries.filter(({ passage }) => !passage).length < 2 || !isFolder(run.workspacePath)) return [...entries];
  const choice = openChoice(run, 'used', entries);
  const used = choice.stored ?? choice.store(findUsed(run, entries));
  return [...used, ...entries.filter((entry) => !used.includes(entry))];
}

/** The changes between two versions of which the resolvers find no use, though the workspace spells their names. */
export async function findUnused(run: Run, entries: readonly RecordedEntry[]): Promise<RecordedEntry[]> {
  const sources = new Map(readSources(run).map((source) => [source.label, source]));
  const changes = entries.flatMap(({ id, source_label, lines }) => {
    const source = sources.get(source_label);
    return source?.format === 'difference' ? { id, symbols: readData(source, lines[1]).symbols } : [];
  });
  if (changes.length === 0) return [];
  const choice = openChoice(run, 'unused', entries);
  if (choice.stored) return choice.stored;
  const resolvers = (await import('../../run/resolvers.js')).startResolvers(run, changes);
  await resolvers.resolve();
  return choice.store(
    changes.flatMap(({ id, symbols }) => {
      const { confirmed, plausible } = resolvers.allUsesOf(symbols);
      return confirmed.length + plausible.length > 0 ? [] : id;
    }),
  );
}

/** A choice of entries is stored with the answers, since the tasks must stay the same if the code is edited during a pause. */
function openChoice(run: Run, name: string, entries: readonly RecordedEntry[]) {
  const [answers, key] = [answerStore(run.place.dir), digest([name, entries.map(({ id }) => id)])];
  const having = (ids: readonly unknown[]) => entries.filter(({ id }) => ids.includes(id));
  const earlier = objectOf(answers.get(key))[name];
  return {
    stored: Array.isArray(earlier) ? having(earlier) : undefined,
    store(ids: string[]) {
      answers.put(key, { [name]: ids });
      return having(ids);
    },
  };
}

/** A passage is so long that it nearly always has such a name, so only the entries that announce a change count. */
function findUsed(run: Run, entries: readonly RecordedEntry[]): string[] {
  const sources = new Map(readSources(run).map(({ label, lines }) => [label, lines]));
  const named = entries.flatMap(({ id, source_label, passage, lines: [first, last] }) => {
    const text = sources.get(source_label)?.slice(first - 1, last) ?? [];
    const names = (passage ? undefined : text.join('\n').match(NAME)) ?? [];
    return names.flatMap((name) => {
      const word = /[A-Za-z_$][\w$.]*/.exec(name)?.[0].split('.').findLast(Boolean);
      return word ? { id, word } : [];
    });
  });
  const extensions = LANGUAGES.flatMap((language) => language.extensions);
  const files = new CodeFiles(run.workspace(), extensions);
  const spelled = new Set([...files.spelling(named.map(({ word }) => word)).values()].flat());
  return [...new Set(named.flatMap(({ id, word }) => (spelled.has(word) ? id : [])))];
}
