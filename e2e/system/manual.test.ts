/** The manual keeps up with the product. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { advisoryKinds, findingKinds } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { blocksOf, pages, root } from '../support/manual.ts';

const read = (file: string) => readFileSync(join(root, file), 'utf8');

test('every link leads to a file, and to a heading there', () => {
  const anchorsOf = (page: string) =>
    read(page)
      .match(/(?<=^#+ ).*/gm)
      ?.map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const broken = [...pages, 'CONTRIBUTING.md'].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https:)([^#)]*)(?:#([^)]*))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target)?.includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );

  expect(broken).toEqual([]);
});

const examplesOf = (page: string) => blocksOf(page).flatMap(({ output }) => output ?? []);

test.for([
  { page: 'docs/findings.md', kinds: findingKinds },
  { page: 'docs/advisories.md', kinds: advisoryKinds },
])('$page has an example of every kind', ({ page, kinds }) => {
  expect(new Set(examplesOf(page))).toEqual(new Set(kinds));
});

test('every example has a name of its own, and one test that checks it', () => {
  const checked = ['e2e/system', 'e2e/cluster']
    .flatMap((folder) => readdirSync(join(root, folder)).map((file) => join(root, folder, file)))
    .flatMap((file) => readFileSync(file, 'utf8').match(/(?<=\bexample\(\s*')[\w-]+/g) ?? []);

  expect(pages.flatMap(examplesOf).toSorted()).toEqual(checked.toSorted());
});
