import type { Recall } from '../../core/precision/sample.js';
import { plural, withCommas } from '../../core/text.js';
import { listing } from './hits.js';
import { type Content, html } from './html.js';
import type { RuleView } from './view.js';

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
