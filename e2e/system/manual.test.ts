/** The manual keeps up with the product. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { test } from './fixture.ts';

const root = join(import.meta.dirname, '../..');
const read = (file: string) => readFileSync(join(root, file), 'utf8');

test('every link leads to a file, and to a heading there', () => {
  const pages = [
    'README.md',
    'CONTRIBUTING.md',
    ...readdirSync(join(root, 'docs'))
      .filter((name) => name.endsWith('.md'))
      .map((name) => `docs/${name}`),
  ];
  const anchorsOf = (page: string) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      ?.map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^#)]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target)?.includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );

  expect(broken).toEqual([]);
});
