/** Runs in the browser, from its own source text, so it may use nothing from outside itself. */
export function behave(): void {
  const form = document.querySelector('form');
  const status = document.querySelector('output');
  const rules = [...document.querySelectorAll<HTMLDetailsElement>('.rule')];
  if (!form || !status) return;

  const filter = () => {
    const chosen = new FormData(form);
    const terms = String(chosen.get('words')).toLowerCase().split(/\s+/);
    for (const rule of rules) {
      const isChosen = (key: string) => !chosen.get(key) || chosen.get(key) === rule.dataset[key];
      rule.hidden = !(
        isChosen('group') &&
        isChosen('severity') &&
        terms.every((term) => rule.dataset.words?.includes(term))
      );
    }
    const shown = rules.filter((rule) => !rule.hidden).length;
    if (shown === rules.length) status.value = '';
    else status.value = shown === 0 ? 'No rule matches these filters.' : `Showing ${shown} of ${rules.length} rules.`;
  };
  const build = (rule: HTMLDetailsElement) => {
    const waiting = rule.querySelector('noscript');
    if (waiting) waiting.outerHTML = waiting.textContent ?? '';
  };
  for (const rule of rules) for (const event of ['click', 'toggle']) rule.addEventListener(event, () => build(rule));
  const reveal = () => {
    const linked = rules.find((rule) => `#${rule.id}` === location.hash);
    if (!linked) return;
    form.reset();
    filter();
    build(linked);
    linked.open = true;
    linked.scrollIntoView();
  };
  form.addEventListener('input', filter);
  form.addEventListener('submit', (event) => event.preventDefault());
  addEventListener('hashchange', reveal);
  document.querySelector('#theme')?.addEventListener('click', () => {
    const { dataset } = document.documentElement;
    const isDark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
    dataset.theme = isDark ? 'light' : 'dark';
  });
  filter();
  reveal();
}
