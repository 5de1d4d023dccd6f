interface Place {
  fields: Record<string, string>;
  open: string[];
  /** The row at the top of the window, and how far below the window's edge it begins. */
  row: string | undefined;
  top: number;
}

/**
 * Runs in the browser, from its own source text, so it may use nothing from outside itself. Keeps the filters, the open
 * rows and the reader's place with each entry of the history, where they outlast a reload too. Rows go by name, as the
 * report may have been made again in between, and their heights are not known before they are drawn.
 */
export function keepPlace(form: HTMLFormElement, filter: () => void, build: (row: Element) => void) {
  const nameOf = (row: HTMLElement) => row.id || row.dataset.file || (row.firstChild?.firstChild?.textContent ?? '');
  const folds = [...document.querySelectorAll<HTMLDetailsElement>('.rule, #unused, .file, .fold')];
  const rows = [...document.querySelectorAll<HTMLElement>('header, #plan, #filters, .rule, .file, #left-out')];
  // Asking for the box of a rule would draw it. The box around it has a size without that.
  const boxOf = (row: HTMLElement) => (row.closest('.entry') ?? row).getBoundingClientRect();
  let waiting: ReturnType<typeof setTimeout> | undefined;

  const save = () => {
    clearTimeout(waiting);
    const row = rows.find((one) => !one.closest('[hidden], #unused:not([open])') && boxOf(one).bottom > 0);
    const place: Place = {
      fields: Object.fromEntries(new FormData(form)) as Place['fields'],
      open: folds.filter(({ open }) => open).map(nameOf),
      row: row && nameOf(row),
      top: row ? boxOf(row).top : 0,
    };
    history.replaceState(place, '');
  };
  const restore = () => {
    clearTimeout(waiting);
    const place: Place | null = history.state;
    if (!place) return false;
    for (const [name, value] of Object.entries(place.fields)) {
      const field = form.elements.namedItem(name) as HTMLInputElement | null;
      if (field) field.value = value;
      // A rule that has no findings any more is not among the choices.
      if (field && field.value !== value) field.value = '';
    }
    const open = new Set(place.open);
    for (const fold of folds) if (open.has(nameOf(fold))) build(fold);
    filter();
    for (const fold of folds) fold.open = open.has(nameOf(fold));
    const row = rows.find((one) => nameOf(one) === place.row);
    const scroll = (frames: number) => {
      if (row) scrollBy(0, boxOf(row).top - place.top);
      if (frames > 0) requestAnimationFrame(() => scroll(frames - 1));
    };
    scroll(3);
    return true;
  };

  history.scrollRestoration = 'manual';
  // Browsers limit how often a page may write to its history.
  const saveSoon = () => {
    clearTimeout(waiting);
    waiting = setTimeout(save, 200);
  };
  for (const event of ['input', 'toggle', 'scroll', 'reset']) addEventListener(event, saveSoon, true);
  for (const event of ['click', 'beforeunload']) addEventListener(event, save, true);
  addEventListener('popstate', restore);
  return { restore, save };
}
