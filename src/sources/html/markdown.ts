import TurndownService from 'turndown';
import { oneLine } from '../../core/text.js';
import { select } from './dom.js';
import { tableToMarkdown } from './table.js';

/** One line for each paragraph, list item and table row, however the HTML was wrapped, so that each can be cited. */
export function toMarkdown(body: HTMLElement): string {
  for (const lineBreak of select(body, 'pre br')) lineBreak.replaceWith('\n');
  // Some highlighters make each line a block and leave out the newline.
  for (const line of select(body, 'pre div, pre .line')) {
    if (line.nextSibling?.nodeType === line.ELEMENT_NODE && !line.textContent?.endsWith('\n')) line.after('\n');
  }

  const cells = new Map<Node, string>();
  const service = new TurndownService({ headingStyle: 'atx', bulletListMarker: '-', br: '', hr: '* * *' });
  // Escaping would turn `_extend` into `\_extend`, and neither a quote nor a name would be found.
  service.escape = (text) => text;
  service.addRule('textOnly', { filter: ['a', 'em', 'i', 'strong', 'b'], replacement: (content) => content });
  service.addRule('image', { filter: 'img', replacement: (_content, node) => node.getAttribute('alt') ?? '' });
  service.addRule('heading', {
    filter: ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'],
    replacement: (content, node) => `\n\n${'#'.repeat(Number(node.nodeName[1]))} ${oneLine(content)}\n\n`,
  });
  service.addRule('codeBlock', { filter: 'pre', replacement: (_content, node) => fenced(node.textContent ?? '') });
  service.addRule('cell', {
    filter: ['td', 'th', 'caption'],
    replacement: (content, node) => {
      cells.set(node, content.trim());
      return content;
    },
  });
  service.addRule('table', {
    filter: 'table',
    replacement: (_content, node) => `\n\n${tableToMarkdown(node, (cell) => cells.get(cell) ?? '')}\n\n`,
  });
  return service
    .turndown(body)
    .replaceAll('\u00a0', ' ')
    .replace(/^[ \t]+$/gm, '');
}

function fenced(code: string): string {
  const longestRun = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longestRun + 1);
  return `\n\n${fence}\n${code.replace(/\n$/, '')}\n${fence}\n\n`;
}
