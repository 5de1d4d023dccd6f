/**
 * Runs in the browser, from its own source text, so it may use nothing from outside itself. Gives the function that shows
 * only the rules, files and lines that the form asks for.
 */
export function filterRows(form: HTMLFormElement): () => void {
  const all = <Found extends HTMLElement>(selector: string, within: ParentNode = document) => [
    ...within.querySelectorAll<Found>(selector),
  ];
  const show = (element: HTMLElement | null | undefined, isShown: boolean) => {
    if (element && element.hidden === isShown) element.hidden = !isShown;
  };
  const rules = all<HTMLDetailsElement>('.rule');
  const ruleOf = new Map(rules.map((rule) => [rule.dataset.rule, rule]));
  const files = all<HTMLDetailsElement>('.file').map((row) => ({
    row,
    path: row.dataset.file?.toLowerCase() ?? '',
    parts: all('.by-rule > span', row),
    isNarrowed: false,
  }));
  const [unused] = all<HTMLDetailsElement>('#unused');
  const startsOpen = unused?.open ?? false;
  const workspace = `${form.dataset.workspace?.toLowerCase().replaceAll('\\', '/')}/`;

  // check prints a path with its line and column, and from whichever folder it was given.
  const toPath = (term: string) =>
    term
      .replace(/(?::\d+)+:?$/, '')
      .replaceAll('\\', '/')
      .replace(/^\.\//, '');
  const hasPath = (path: string, term: string) =>
    path.includes(term) ||
    (term.includes('/') && ((workspace + path).includes(term) || term.endsWith(`/${workspace}${path}`)));

  const narrow = (file: (typeof files)[number], kept: HTMLElement[]) => {
    const isNarrowed = kept.length < file.parts.length;
    if (!isNarrowed && !file.isNarrowed) return;
    file.isNarrowed = isNarrowed;
    const ids = kept.map(({ dataset }) => dataset.rule);
    for (const part of all('[data-rule]', file.row)) show(part, ids.includes(part.dataset.rule));
    const count = (key: string) => new Set(kept.flatMap(({ dataset }) => dataset[key]?.match(/\d+/g) ?? [])).size;
    const possible = kept.reduce((sum, { dataset }) => sum + Number(dataset.possible), 0);
    const counts = [count('lines'), count('lines') - count('left'), possible];
    for (const [index, cell] of all('summary .number', file.row).entries()) {
      cell.textContent = counts[index]?.toLocaleString('en') ?? '';
      cell.classList.toggle('zero', !counts[index]);
    }
  };

  // The words must all be found in one rule together with one of its files, so `rotate app.js` narrows both lists.
  return () => {
    const chosen = new FormData(form);
    const terms = String(chosen.get('words')).toLowerCase().split(/\s+/).filter(Boolean);
    const lacking = new Map(
      rules
        .filter(({ dataset }) =>
          ['impact', 'group', 'severity', 'rule'].every((key) => !chosen.get(key) || chosen.get(key) === dataset[key]),
        )
        .map((rule) => [rule, terms.filter((term) => !rule.dataset.words?.includes(term)).map(toPath)]),
    );
    const matches = (rule: HTMLDetailsElement, path: string) => lacking.get(rule)?.every((term) => hasPath(path, term));
    const found = new Set(rules.filter((rule) => lacking.get(rule)?.length === 0));
    for (const file of files) {
      const kept = file.parts.filter(({ dataset }) => {
        const rule = ruleOf.get(dataset.rule);
        return rule && matches(rule, file.path) && found.add(rule);
      });
      show(file.row, kept.length > 0);
      if (kept.length > 0) narrow(file, kept);
    }
    // A sampled hit may be false, so a rule is found by one only if no affected file answers.
    if (files.every(({ row }) => row.hidden))
      for (const rule of rules)
        if (rule.dataset.sampled?.split('\n').some((path) => matches(rule, path))) found.add(rule);
    for (const rule of rules) {
      show(rule, found.has(rule));
      show(rule.parentElement, found.has(rule));
    }
    const shownFiles = files.filter(({ row }) => !row.hidden).length;
    const isFiltered = found.size < rules.length || shownFiles < files.length;
    show(all('#rules')[0], found.size > 0);
    show(all('#files')[0], shownFiles > 0);
    const foundUnused = [...found].filter((rule) => unused?.contains(rule)).length;
    show(unused, foundUnused > 0);
    if (unused) {
      unused.open = isFiltered ? foundUnused <= 20 || foundUnused === found.size : startsOpen;
      unused.querySelector('b')?.replaceChildren(foundUnused.toLocaleString('en'));
    }
    const share = (count: number, total: number, noun: string) =>
      `${count.toLocaleString('en')} of ${total.toLocaleString('en')} ${noun}${total === 1 ? '' : 's'}`;
    const nothing = all('.totals')[0]
      ? 'No rule or affected file matches these filters.'
      : 'No rule matches these filters. Of the files, only the sampled ones are known here.';
    const showing = `Showing ${share(found.size, rules.length, 'rule')}${files.length > 0 ? ` and ${share(shownFiles, files.length, 'file')}` : ''}.`;
    show(all('#narrowed')[0], shownFiles < files.length || files.some(({ isNarrowed }) => isNarrowed));
    all('#narrowed span')[0]?.replaceChildren(
      `The filters leave ${share(shownFiles, files.length, 'file')}, with only the lines of the rules that match.`,
    );
    all('output')[0]?.replaceChildren(isFiltered ? (found.size > 0 ? showing : nothing) : '');
  };
}
