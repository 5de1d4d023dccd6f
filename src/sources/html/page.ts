import { oneLine } from '../../core/text.js';
import { requirePackage } from '../../store/environment.js';
import type { PageSigns } from '../dead-page.js';
import { select } from './dom.js';
import { removeFurniture } from './furniture.js';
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
