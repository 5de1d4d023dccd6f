import { SAVE_THE_PAGE, SourceFailure } from './failure.js';

export interface PageSigns {
  /** The title, and the first heading. */
  titles: string[];
  hasPasswordField: boolean;
  hasScript: boolean;
}

/** A page with more text than this has content, whatever else it shows. */
const SHORT_PAGE = 1500;
const SHELL_PAGE = 200;

const NOT_FOUND =
  /^\W*(?:oops\W*)?(?:(?:http |error )*404\W*(?:error|(?:page |file )?not found)?|(?:page |file |document )?not found|(?:this |the )?page (?:could not|cannot|can't) be found|(?:this |the )?page does(?: not|n't) exist)\W*$/i;
const SIGN_IN = /^\W*(?:please )?(?:sign|log) ?(?:in|on)\b/i;
const CHALLENGE = /^\W*(?:just a moment|attention required|access denied|verify you are (?:a )?human)\W*$/i;
const NEEDS_SCRIPT = /\b(?:enable|requires?|turn on) javascript\b|^\W*loading\W*$/i;
const PAY =
  /\b(?:subscribe|subscription required|become a member) to (?:continue|read|keep reading|view)\b|\bfor subscribers only\b/i;

/** Refuses a page that was served with status 200 in place of the document. "404" in a real page is no sign. */
export function checkPage(text: string, { titles, hasPasswordField, hasScript }: PageSigns): void {
  const says = (pattern: RegExp) =>
    titles.flatMap((title) => title.split(/\s[|·–—-]\s/)).some((part) => pattern.test(part));
  const isShort = text.length < SHORT_PAGE;
  if (says(NOT_FOUND) && text.length < SHORT_PAGE * 4) {
    throw new SourceFailure(
      'SUSPECTED_SOFT_404',
      `the server sent a "not found" page. Check the address. If it is right: ${SAVE_THE_PAGE}`,
    );
  }
  if (isShort && (hasPasswordField || says(SIGN_IN) || says(CHALLENGE) || PAY.test(text))) {
    throw new SourceFailure('PAYWALL', `the server sent a login or subscription wall. ${SAVE_THE_PAGE}`);
  }
  if (hasScript && (text.trim() === '' || (text.length < SHELL_PAGE && NEEDS_SCRIPT.test(text)))) {
    throw new SourceFailure(
      'SUSPECTED_SOFT_404',
      `the page is an empty shell that a script fills in. ${SAVE_THE_PAGE}`,
    );
  }
}

/** Refuses a redirect that lost the document: sites send a dead address to a home page, not to a 404. */
export function checkDestination(start: URL, end: URL, title: string | undefined, allowed: readonly string[]): void {
  const [from, to] = [segmentsOf(start), segmentsOf(end)];
  const pageName = from.at(-1);
  if (allowed.some((host) => [end.hostname, end.host].includes(host.toLowerCase()))) return;
  if (pageName !== undefined && to.includes(pageName)) return;
  const bareHost = ({ hostname }: URL) => hostname.replace(/^www\./, '');
  const wentUp = to.length < from.length && to.every((segment, index) => segment === from[index]);
  const isHome =
    pageName !== undefined && (wentUp || /(?:^|[|·–—-]\s)home(?: ?page)?(?:$|\s[|·–—-])/i.test(title ?? ''));
  if (!isHome && bareHost(start) === bareHost(end)) return;
  const cause = `${start.href} led to ${isHome ? 'a home page' : 'another site'}, ${end.href}`;
  throw new SourceFailure(
    'SUSPECTED_SOFT_404',
    `${cause}. If that is the document, give it as the source, or pass --allow-redirect-host ${end.hostname}.`,
  );
}

function segmentsOf({ pathname }: URL): string[] {
  return pathname
    .toLowerCase()
    .replace(/\.[a-z]+$/, '')
    .split('/')
    .filter((segment) => segment !== '' && segment !== 'index');
}
