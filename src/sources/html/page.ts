import { oneLine } from '../../core/text.js';
import { requirePackage } from '../../store/environment.js';
import type { PageSigns } from '../dead-page.js';
import { select, trimmedText } from './dom.js';
import { toMarkdown } from './markdown.js';

// The package declares its types under a former name, so an import would not compile.
const domino: { createDocument(html: string, force: boolean): Document } = requirePackage('@mixmark-io/domino');

export interface Page extends PageSigns {
  text: string;
  refreshTo: string | undefined;
}

/** A slower refresh keeps a page up to date, or ends a session; it does not stand in for the page. */
const LONGEST_REFRESH_SECONDS = 10;

export function readPage(html: string): Page {
  const document = domino.createDocument(html, true);
  const signs = {
    titles: [document.title, document.querySelector('h1')?.textContent ?? ''].map(oneLine),
    hasPasswordField: select(document, 'input').some(
      (input) => input.getAttribute('type')?.toLowerCase() === 'password',
    ),
    hasScript: select(document, 'script').length > 0,
    refreshTo: refreshTarget(document),
  };
  removeFurniture(document.body);
  return { ...signs, text: toMarkdown(document.body) };
}

function refreshTarget(document: Document): string | undefined {
  const refresh = select(document, 'meta').find(
    (meta) => meta.getAttribute('http-equiv')?.toLowerCase() === 'refresh' && !meta.closest('noscript'),
  );
  const [, seconds, target] =
    /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(refresh?.getAttribute('content') ?? '') ?? [];
  return Number(seconds) <= LONGEST_REFRESH_SECONDS ? target?.trim() : undefined;
}

const NEVER_TEXT = 'script, style, noscript, svg, iframe, canvas, select, input, link, meta';
const FURNITURE = 'nav, footer, button, [role=navigation], [role=banner], [role=contentinfo], [role=search]';
const FURNITURE_NAME =
  /(?:^|[\s_-])(?:g?toc|nav|navbar|navigation|sidebar|sphinxsidebar|breadcrumbs?|menu|pagination|related)(?:$|[\s_-])/i;
const HEADING = 'h1, h2, h3, h4, h5, h6';

/** Takes out navigation, footers and permalinks. Whatever holds a code block or a table stays. */
function removeFurniture(body: HTMLElement): void {
  for (const element of select(body, NEVER_TEXT)) element.remove();
  const firstHeading = body.querySelector(HEADING);
  const furniture = [
    ...select(body, FURNITURE).filter((element) => !element.closest(`${HEADING}, pre, table, p`)),
    ...select(body, 'div, aside, details, ul, header').filter(
      (element) => isNamedAsFurniture(element) && isMostlyLinks(element),
    ),
    ...select(body, '.footer, #footer').filter((element) => element.nodeName === 'DIV'),
    ...select(body, 'ul').filter((list) => firstHeading && precedes(list, firstHeading) && isMostlyLinks(list)),
    ...select(body, 'a').filter(
      (link) => /^[#¶§🔗\u200b]$/u.test(trimmedText(link)) && link.getAttribute('href')?.startsWith('#'),
    ),
    ...select(body, 'pre button, pre .linenos, pre .lineno'),
  ];
  for (const element of furniture) {
    if (!element.querySelector('pre, table, main')) element.remove();
  }
}

function isNamedAsFurniture(element: Element): boolean {
  return FURNITURE_NAME.test(`${element.getAttribute('id') ?? ''} ${element.getAttribute('class') ?? ''}`);
}

function isMostlyLinks(element: Element): boolean {
  const letters = (node: Node) => trimmedText(node).replace(/\s+/g, '').length;
  return select(element, 'a').reduce((sum, link) => sum + letters(link), 0) >= letters(element) * 0.8;
}

function precedes(element: Element, other: Element): boolean {
  return (
    (element.compareDocumentPosition(other) & element.DOCUMENT_POSITION_FOLLOWING) !== 0 && !element.contains(other)
  );
}
