import type { Recall } from '../../core/precision/sample.js';
import type { JudgedHit } from '../../core/precision/score.js';
import type { Verdict } from '../../core/precision/verdicts.js';
import { plural, withCommas } from '../../core/text.js';
import type { RuleView } from '../view.js';
import { withoutMarkup } from './advice.js';
import { allowanceOf } from './allowance.js';
import { type Content, type Html, html } from './html.js';

const KINDS: Record<Verdict['verdict'], { title: string; kind: string }> = {
  FALSE_POSITIVE: { title: 'Counterexamples: hits judged false', kind: 'false' },
  UNDECIDABLE: { title: 'Undecidable hits', kind: 'undecidable' },
  TRUE_POSITIVE: { title: 'Hits judged true', kind: 'true' },
};
const CONTEXT_LINES = 3;
const OPEN_UP_TO = 5;
const MOST_HITS_ON_A_PAGE = 6000;

/** How many hits of one verdict a rule may show. */
export function hitAllowance(rules: readonly RuleView[]): number {
  const sizes = rules.flatMap(({ hits }) =>
    Object.keys(KINDS).map((verdict) => hits.filter((hit) => hit.verdict === verdict).length),
  );
  return allowanceOf(sizes, MOST_HITS_ON_A_PAGE);
}

export function judgedHits({ hits, score }: RuleView, allowance: number): Content {
  return Object.entries(KINDS).map(([verdict, { title, kind }]) => {
    const own = hits.filter((hit) => hit.verdict === verdict);
    const more = own.length - allowance;
    return (
      own.length > 0 &&
      html`<details class="hits ${kind}"${own.length <= OPEN_UP_TO && html` open`}>
        <summary>${title} <b>${withCommas(own.length)}</b></summary>
        ${own.slice(0, allowance).map(hitCard)}
        ${more > 0 && html`<p class="quiet">And ${plural(more, 'more hit')}, in ${score?.verdicts_artifact ?? 'the verdicts file'}.</p>`}
      </details>`
    );
  });
}

function hitCard(hit: JudgedHit): Html {
  const {
    line_text: text,
    match_span: [start, end],
    line,
  } = hit;
  const before = hit.context_before.slice(-CONTEXT_LINES);
  const marked = html`${text.slice(0, start)}<mark>${text.slice(start, end)}</mark>${text.slice(end)}`;
  const kind = hit.verdict === 'FALSE_POSITIVE' && hit.false_positive_class?.toLowerCase().replaceAll('_', ' ');
  return html`<figure>
    <figcaption><code>${hit.file}:${line}</code>${kind && html`<span class="tag">${kind}</span>`}</figcaption>
    ${listing(line - before.length, before, [marked], hit.context_after.slice(0, CONTEXT_LINES))}
    <p>${withoutMarkup(hit.reason)} <span class="quiet">Judged by ${hit.judged_by}.</span></p>
  </figure>`;
}

/** Numbered lines, of which the middle ones are the subject. */
export function listing(
  first: number,
  before: readonly Content[],
  subject: readonly Content[],
  after: readonly Content[],
): Html {
  const isSubject = (index: number) => index >= before.length && index < before.length + subject.length;
  const rows = [...before, ...subject, ...after].map(
    (text, index) => html`<span data-n="${first + index}"${isSubject(index) && html` class="on"`}>${text}</span>`,
  );
  return html`<pre>${rows}</pre>`;
}

/** Uses that we know of and the patterns do not find. Where nothing is known, it says so. */
export function misses({ sample }: RuleView): Content {
  if (!sample) return undefined;
  const { recall, lost_true_hits: lost } = sample;
  const known = recall ? recall.found + recall.missed : 0;
  if (known === 0 && !lost && sample.population.total_hits === 0) return undefined;
  const found =
    recall && known > 0
      ? `The patterns find ${withCommas(recall.found)} of the ${plural(known, 'reference')} to the API that could be resolved.`
      : 'Not known: no reference to the API could be resolved.';
  return html`<section class="hits undecidable">
    <h3>Misses</h3>
    <p>${found}</p>
    ${recall && examplesOf(recall.examples, recall.missed)}
    ${lost && html`<p>Since it was rewritten, it no longer finds ${plural(lost.count, 'hit')} that had been judged true.</p>${examplesOf(lost.examples, lost.count)}`}
  </section>`;
}

function examplesOf(examples: Recall['examples'], count: number): Content {
  return [
    examples.map(
      ({ file, line, line_text }) =>
        html`<figure><figcaption><code>${file}:${line}</code><span class="tag">missed</span></figcaption>${listing(line, [], [line_text], [])}</figure>`,
    ),
    count > examples.length && html`<p class="quiet">And ${withCommas(count - examples.length)} more.</p>`,
  ];
}
