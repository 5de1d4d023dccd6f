import type { Source } from '../../core/evidence/source.js';
import { countBy, hasWord } from '../../core/text.js';
import type { Block, Section } from '../../sources/blocks.js';
import { Masks } from './masking.js';
import {
  DATE,
  isUnreleased,
  opensRelease,
  readRelease,
  readReleaseOwner,
  readVersion,
  type Version,
} from './release-titles.js';
import { readTitle } from './titles.js';

/** As the run's config gives them. One that holds no number sets no limit. */
export interface VersionRange {
  source_version: string;
  target_version: string;
  /** The document comes with a package whose declarations are read too. */
  isOfPackage?: boolean;
}

/** What the range of versions makes of each line of a document. */
export interface Releases {
  whyOutside(line: number): string | undefined;
  /** Set where the line seems to belong to some release, and nothing shows whether that is in the range. */
  whyUnplaced(line: number): string | undefined;
}

const HISTORY =
  'It is the history of a package whose declarations say what is deprecated now. To read it, give --source-version.';
const CHANGELOG = /\b(?:change ?log|changes|history|news|releases|release[ _-]notes)\b/i;
const LONGEST_RELEASE_LINE = 100;

const titleOf = ({ heading }: Section) => heading?.title ?? '';

/** Puts all that belongs to a release below it, also where the headings of the document do not. It changes the tree. */
export function nestUnderReleases(root: Section): void {
  if (allOf(root).filter((section) => opensRelease(titleOf(section))).length < 2) {
    const lines = allOf(root).flatMap(({ blocks }) => blocks.filter(isReleaseLine));
    if (lines.length >= 2) allOf(root).forEach(splitAtReleaseLines);
  }
  const uses = countBy(allOf(root), titleOf);
  for (const parent of allOf(root)) {
    let release: Section | undefined;
    parent.subsections = parent.subsections.filter((section) => {
      const title = titleOf(section);
      const isRelease = opensRelease(title);
      const isKindOfChange = () => release?.blocks.length === 0 && readTitle(title, new Masks()).isCategory;
      if (release && !isRelease && ((uses[title] ?? 0) > 1 || isKindOfChange())) {
        release.subsections.push(section);
        return false;
      }
      release = isRelease && section.subsections.length === 0 ? section : undefined;
      return true;
    });
  }
}

/** A changelog in plain text, or one that only sets its releases in bold, has no headings for them. */
function isReleaseLine(block: Block): boolean {
  if (block.kind !== 'paragraph' || block.first !== block.last || block.text.length > LONGEST_RELEASE_LINE)
    return false;
  return /\d\.\d/.test(block.text) && !block.text.endsWith('.') && opensRelease(block.text);
}

function splitAtReleaseLines(section: Section): void {
  const [blocks, releases] = [section.blocks, [] as Section[]];
  section.blocks = [];
  for (const block of blocks) {
    if (block.kind === 'paragraph' && isReleaseLine(block)) {
      const heading = { line: block.first, lastLine: block.last, title: block.text, ancestors: [] };
      releases.push({ heading, blocks: [], subsections: [] });
    } else (releases.at(-1) ?? section).blocks.push(block);
  }
  section.subsections.unshift(...releases);
}

export function applyRange(source: Source, root: Section, range: VersionRange): Releases {
  const releases = listOwnReleases(root, `${source.url.split(/[\\/]/).at(-1)} ${titleOf(root.subsections[0] ?? root)}`);
  const outside = releasesOutside(releases, range);
  const opening = new Set(releases);
  const doubt = doubtOfRange(source, root, range);
  const byLine: { outside?: string | undefined; unplaced?: string | undefined }[] = source.lines.map(() => ({}));
  // Sections are visited in the order of their lines, so each one holds until the next begins.
  const starts: [line: number, place: (typeof byLine)[number]][] = [];
  const visit = (section: Section, above: (typeof byLine)[number]) => {
    const own = opening.has(section) ? { outside: outside.get(section) } : above;
    starts.push([section.heading?.line ?? 1, own]);
    for (const below of section.subsections) visit(below, own);
  };
  visit(root, { unplaced: doubt });
  for (const [index, [line, place]] of starts.entries())
    byLine.fill(place, line - 1, (starts[index + 1]?.[0] ?? Infinity) - 1);
  return { whyOutside: (line) => byLine[line - 1]?.outside, whyUnplaced: (line) => byLine[line - 1]?.unplaced };
}

/**
 * A guide may head a section with the version of something that it depends on, and the range says nothing of that. So a
 * heading with a name is a release only if the document's title has that name, or if it stands in a row of such releases.
 */
function listOwnReleases(root: Section, title: string): Section[] {
  return allOf(root).flatMap(({ subsections }) => {
    const releases = subsections.filter((section) => opensRelease(titleOf(section)));
    const owners = releases.map((section) =>
      isUnreleased(titleOf(section)) ? [] : readReleaseOwner(titleOf(section)),
    );
    const counts = countBy(owners, (words) => words.join(' '));
    return releases.filter((_, index) => {
      const words = owners[index] ?? [];
      const alike = (counts[words.join(' ')] ?? 0) + (counts[''] ?? 0);
      return words.every((word) => hasWord(title, word, true)) || alike >= Math.max(2, subsections.length / 2);
    });
  });
}

/**
 * The sections of releases that the range leaves out, and why. A target such as `7` takes in all of 7.x, and a source such as `6`
 * all after 6.0.0, since the code may be on any of them. A document about one release is always read.
 */
function releasesOutside(sections: readonly Section[], range: VersionRange): Map<Section, string> {
  const [from, to] = [range.source_version, range.target_version].map(readVersion);
  const releases = sections.flatMap((section) => {
    const version = readRelease(titleOf(section));
    return version ? { section, version } : [];
  });
  const leaveOut = (left: readonly Section[], reason: string) => new Map(left.map((section) => [section, reason]));
  if (range.isOfPackage && !from) return leaveOut(sections, HISTORY);
  if (new Set(releases.map(({ version }) => version.numbers.join())).size < 2) return new Map();
  const isLater = ({ numbers }: Version) => !!to && compare(numbers.slice(0, to.numbers.length), to.numbers) > 0;
  const isEarlier = ({ numbers, isSeries }: Version) =>
    !!from &&
    (isSeries
      ? compare(numbers, from.numbers.slice(0, numbers.length)) < 0
      : compare(numbers, from.numbers) < (from.isPrerelease ? 0 : 1));
  const hasTarget = !!to && releases.some(({ version }) => compare(version.numbers, to.numbers) >= 0);
  const outside = [
    ...releases.filter(({ version }) => isLater(version) || isEarlier(version)).map(({ section }) => section),
    ...sections.filter((section) => hasTarget && isUnreleased(titleOf(section))),
  ];
  return leaveOut(outside, `Its release is outside the range from ${range.source_version} to ${range.target_version}.`);
}

/** A changelog may head its releases in a way that is not known, or by their dates alone. */
function doubtOfRange({ url, lines }: Source, root: Section, range: VersionRange): string | undefined {
  const { source_version, target_version } = range;
  if (!readVersion(source_version) && !readVersion(target_version)) return undefined;
  const sections = allOf(root);
  const isChangelog = [url.split(/[\\/]/).at(-1), sections[1]?.heading?.title].some((one) => CHANGELOG.test(one ?? ''));
  const captions = (isChangelog ? sections : []).flatMap(({ blocks }) =>
    blocks.flatMap(({ kind, first }) => (kind === 'code' ? [] : (lines[first - 1] ?? ''))),
  );
  const seemsRelease = (text: string) =>
    (DATE.test(text) || /\b\d+\.\d+\.\d+\b|\bv\d+\.\d/.test(text)) && !opensRelease(text);
  const unknown = [
    ...sections
      .map(titleOf)
      .filter((title) => seemsRelease(title) && (isChangelog || !readTitle(title, new Masks()).mark)),
    ...captions.filter((text) => text.length <= LONGEST_RELEASE_LINE && /^\W*(?:\w+ )?v?\d+[.-]\d/.test(text)),
  ];
  if (unknown.length < 2) return undefined;
  return `The range from ${source_version} to ${target_version} cannot be applied, because its release has no heading of a known form.`;
}

function compare(a: readonly number[], b: readonly number[]): number {
  const differences = [0, 1, 2, 3].map((index) => (a[index] ?? 0) - (b[index] ?? 0));
  return Math.sign(differences.find(Boolean) ?? 0);
}

function allOf(section: Section): Section[] {
  return [section, ...section.subsections.flatMap(allOf)];
}
