// A truth file holds call sites that a compiler or linter found:
// {unparsed?: [file], rules: [{id, description, naive_pattern, target_extensions, symbols, sites, uncertain}]},
// where a site is {file, line, span?: [first, last]}.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const readJson = (...path) => JSON.parse(readFileSync(join(...path), 'utf8'));

const covers = ({ file, line, span = [line, line] }, hit) =>
  file === hit.file && span[0] <= hit.line && hit.line <= span[1];

/** Undefined where the oracle is not sure. */
export function isTrueHit({ unparsed = [] }, { sites, uncertain }, hit) {
  return uncertain.some((site) => covers(site, hit)) || unparsed.includes(hit.file)
    ? undefined
    : sites.some((site) => covers(site, hit));
}

export function sitesFound({ sites }, hits) {
  return sites.filter((site) => hits.some((hit) => covers(site, hit))).length;
}

/** Counts how the verdicts in a run's files stand to the truth. */
export function tallyVerdicts(truth, known, { hits }, verdicts) {
  const sampled = new Map(hits.map((hit) => [hit.hit_id, hit]));
  const tally = { agree: 0, disagree: 0, undecidable: 0, unscored: 0 };
  for (const { hit_id, verdict } of verdicts) {
    const isTrue = isTrueHit(truth, known, sampled.get(hit_id));
    if (isTrue === undefined) tally.unscored++;
    else if (verdict === 'UNDECIDABLE') tally.undecidable++;
    else tally[isTrue === (verdict === 'TRUE_POSITIVE') ? 'agree' : 'disagree']++;
  }
  return tally;
}

export function printTable(header, rows) {
  for (const cells of [header, header.map(() => '---'), ...rows]) console.log(`| ${cells.join(' | ')} |`);
}
