import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { EXIT_CODES } from '../src/core/problems.js';
import { ROOT } from './support/folder.js';

const read = (name) => readFileSync(join(ROOT, name), 'utf8');

test('every error code stands in the docs, under its exit code', () => {
  const sections = read('docs/errors.md')
    .split(/^## Exit /m)
    .slice(1);
  const documented = sections.flatMap((text) =>
    [...text.matchAll(/`([A-Z_]+)`(?=[^|]*\| \S)/g)].map(([, code]) => [code, Number(text[0])]),
  );
  expect(Object.fromEntries(documented)).toEqual(EXIT_CODES);
});

test('every link between the pages leads somewhere', () => {
  const pages = [
    'README.md',
    ...readdirSync(join(ROOT, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor)) ? [] : `${page} ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});
