import { withCommas } from '../../core/text.js';
import type { Step } from '../next-steps.js';
import { type Html, html } from './html.js';

/** On a narrow screen there are no columns, so the cell shows its label. */
export function countCell(label: string, count: number | undefined): Html {
  return html`<span class="number${!count && ' zero'}" data-label="${label}">${count === undefined ? '-' : withCommas(count)}</span>`;
}

export function commandList(steps: readonly Step[]): Html {
  return html`<dl class="commands">${steps.map(({ purpose, command }) => html`<dt>${purpose}</dt><dd><code>${command}</code></dd>`)}</dl>`;
}
