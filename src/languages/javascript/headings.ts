import type { LineRange } from '../../core/evidence/citation.js';
import type { Source } from '../../core/evidence/source.js';
import type { Tree } from '../../scan/walk.js';
import type { NamedApi, Notice, NoticesFound } from '../language.js';
import { guideLanguage } from '../table.js';
import { isPlainSignature, type Spelling, spellingsIn } from './heading-names.js';
import { withoutScheme } from './modules.js';
import { Owners, packagesUsed } from './owners.js';
import { deprecationStatus, isNarrowed, type Section, sectionsOf } from './section.js';

const LONGEST_CITED_PARAGRAPH = 12;

/** Reads the headings that name an API and say, or stand under one that says, that it is deprecated or removed. */
export async function readHeadings(sources: readonly Source[], tree: () => Tree): Promise<NoticesFound> {
  const reading: NoticesFound = { notices: [], rejected: [] };
  const guides = sources
    .filter((source) => guideLanguage(source) === 'javascript')
    .map((source) => ({ source, sections: sectionsOf(source) }));
  const unknownOwners = guides.flatMap(({ source, sections }) => {
    const owners = new Owners(source, []);
    return sections
      .flatMap(({ heading }) => spellingsIn(heading.title) ?? [])
      .flatMap((one) =>
        one.kind === 'member' && one.path.length > 1 && !owners.apiAt(one.path) ? (one.path[0] ?? []) : [],
      );
  });
  const usedPackages = await packagesUsed([...new Set(unknownOwners)], tree);
  for (const { source, sections } of guides) {
    const owners = new Owners(source, usedPackages);
    for (const section of sections) {
      const outcome = readSection(source, section, owners);
      const { title, line } = section.heading;
      if (typeof outcome === 'object') reading.notices.push(outcome);
      else if (outcome)
        reading.rejected.push({ suspected_change: title, reason: outcome, source_label: source.label, line });
    }
  }
  return reading;
}

/** A notice; or the reason to leave the section to a reader; or nothing, if it does not look like a change to an API. */
function readSection(source: Source, section: Section, owners: Owners): Notice | string | undefined {
  const { heading, paragraphs } = section;
  const spellings = spellingsIn(heading.title);
  const names = (spellings ?? []).map((one) => (one.kind === 'module' ? one.specifier : (one.path.at(-1) ?? '')));
  const status = deprecationStatus(section, names);
  if (!status || !(spellings || /`|\w\(/.test(heading.title))) return undefined;
  if (status === 'revoked') return 'The deprecation was revoked.';
  if (!spellings)
    return 'The heading says more than the name of an API, so only some uses may be affected. It needs a reader.';
  const signatures = spellings.flatMap((one) => (one.kind === 'member' && one.parameters ? one.parameters : []));
  if (!signatures.every(isPlainSignature) || isNarrowed(section, signatures.length > 0)) {
    return 'Only one way of calling the API is affected. It needs a reader.';
  }
  const apis = spellings.map((spelling) => apiOf(spelling, owners));
  if (!apis.every((api) => api !== undefined)) {
    return 'It names a member of an instance, or nothing shows which module the name belongs to. It needs a reader.';
  }
  const opening = paragraphs
    .slice(0, 2)
    .map(({ range: [first, last] }): LineRange => [first, Math.min(last, first + LONGEST_CITED_PARAGRAPH)]);
  const ranges: LineRange[] = [[heading.line, heading.line], ...opening];
  return {
    source,
    ranges,
    read: [[heading.line, heading.lastLine]],
    quote: heading.title,
    apis,
    removed: status === 'removed',
  };
}

function apiOf(spelling: Spelling, owners: Owners): NamedApi | undefined {
  if (spelling.kind === 'module')
    return { symbol: { language: 'javascript', module: withoutScheme(spelling.specifier) } };
  const api = spelling.path.includes('prototype') ? undefined : owners.apiAt(spelling.path);
  // A class whose constructor is deprecated keeps its static members, so only calls count.
  const onlyCalls =
    spelling.constructed || (spelling.parameters !== undefined && /^[A-Z][a-z]/.test(spelling.path.at(-1) ?? ''));
  return api && onlyCalls ? { ...api, symbol: { ...api.symbol, kind: 'call' } } : api;
}
