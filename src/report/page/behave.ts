import type { filterRows } from './filter-rows.js';
import type { keepPlace } from './keep-place.js';

/** Runs in the browser, from its own source text, so it may use nothing from outside itself but what it is given. */
export function behave(startFilter: typeof filterRows, startKeeping: typeof keepPlace): void {
  const form = document.querySelector('form');
  if (!form) return;
  const all = <Found extends HTMLElement>(selector: string, within: ParentNode = document) => [
    ...within.querySelectorAll<Found>(selector),
  ];
  const rules = all<HTMLDetailsElement>('.rule');
  const [unused] = all<HTMLDetailsElement>('#unused');
  const filter = startFilter(form);
  const clear = () => {
    for (const field of all<HTMLInputElement>('[type=search], select', form)) field.value = '';
    for (const field of all<HTMLInputElement>('.all input', form)) field.checked = true;
    filter();
  };
  const build = (target: EventTarget | null) => {
    const row = target instanceof Element ? target.closest('.rule, .file') : null;
    const waiting = row?.querySelector('noscript');
    if (!row || !waiting) return;
    waiting.outerHTML = waiting.textContent ?? '';
    // The filters came before these lines were there.
    const left = all('.by-rule > [hidden]', row).map(({ dataset }) => dataset.rule);
    for (const card of all('figure[data-rule]', row)) card.hidden = left.includes(card.dataset.rule);
  };
  const place = startKeeping(form, filter, build);
  const reveal = (hash: string) => {
    const linked = rules.find((rule) => `#${rule.id}` === hash);
    if (!linked) return;
    if (linked.hidden) clear();
    if (unused?.contains(linked)) unused.open = true;
    build(linked);
    linked.open = true;
    linked.querySelector('summary')?.focus({ preventScroll: true });
    linked.scrollIntoView();
  };
  const goToFiles = () => {
    const [section] = all('#files');
    section?.focus({ preventScroll: true });
    section?.scrollIntoView();
  };
  const showFilesOf = (id: string) => {
    history.pushState(null, '');
    clear();
    for (const field of all<HTMLSelectElement>('[name=rule]')) field.value = id;
    filter();
    goToFiles();
    place.save();
  };

  addEventListener('toggle', ({ target }) => build(target), true);
  addEventListener('click', ({ target }) => {
    if (!(target instanceof HTMLElement)) return;
    build(target);
    if (target.dataset.filesOf) showFilesOf(target.dataset.filesOf);
    const hash = target.closest('a')?.getAttribute('href') ?? '';
    if (document.getElementById(hash.slice(1))?.hidden) clear();
    // A link to where the page already is changes no hash.
    if (hash === location.hash) setTimeout(() => reveal(hash));
  });
  addEventListener('hashchange', () => {
    // An entry with a state is one that the reader has come back to.
    if (!history.state) reveal(location.hash);
  });
  form.addEventListener('input', filter);
  form.addEventListener('submit', (event) => event.preventDefault());
  form.addEventListener('reset', (event) => {
    event.preventDefault();
    const isAtFiles = document.activeElement?.closest('#narrowed');
    clear();
    if (isAtFiles) goToFiles();
  });
  document.querySelector('#theme')?.addEventListener('click', () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = isDark ? 'light' : 'dark';
  });
  if (place.restore()) return;
  filter();
  reveal(location.hash);
}
