import { showInterval, showShare } from '../../core/precision/wilson.js';
import { isCensus, type RuleView } from '../view.js';
import { type Html, html } from './html.js';

const TICKS = [0, 0.25, 0.5, 0.75, 1];

const at = (share: number) => `${Number((share * 100).toFixed(2))}%`;

/** One row of the plot. All rows share a scale, so the threshold runs down the page as one line. */
export function intervalPlot(view: RuleView, precision: number, interval: [number, number], limit: number): Html {
  const [low, high] = interval;
  const label = `precision ${showShare(precision)}, 95% interval ${showInterval(interval)}, threshold ${limit}`;
  return html`<svg class="plot${isCensus(view) && ' census'}" role="img" aria-label="${label}">
    <title>${label}</title>
    <line class="track" x1="0" x2="100%" y1="50%" y2="50%"/>
    <line class="threshold" x1="${at(limit)}" x2="${at(limit)}" y1="0" y2="100%"/>
    <line class="interval" x1="${at(low)}" x2="${at(high)}" y1="50%" y2="50%"/>
    <circle cx="${at(precision)}" cy="50%" r="5.5"/>
  </svg>`;
}

export function axis(threshold: number): Html {
  const label = (share: number, kind: string) => html`<text class="${kind}" x="${at(share)}" y="50%">${share}</text>`;
  const clear = TICKS.filter((tick) => Math.abs(tick - threshold) > 0.11);
  return html`<svg class="plot axis" aria-hidden="true">${clear.map((tick) => label(tick, 'tick'))}${label(threshold, 'limit')}</svg>`;
}

export function legend(threshold: number): Html {
  const key = (kind: string, shapes: Html, words: string) =>
    html`<span><svg class="plot key ${kind}" aria-hidden="true">${shapes}</svg>${words}</span>`;
  const mark = html`<line class="interval" x1="2" x2="30" y1="50%" y2="50%"/><circle cx="20" cy="50%" r="4.5"/>`;
  return html`<p class="legend">
    ${key('', mark, 'precision of a sample, with its 95% interval')}
    ${key('census', mark, 'every hit judged, so the interval is not needed')}
    ${key('slim', html`<line class="threshold" x1="50%" x2="50%" y1="0" y2="100%"/>`, `threshold ${threshold}`)}
  </p>`;
}
