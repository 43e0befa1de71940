/** The manual keeps up with the product. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { appRouter } from '../../apps/hub/src/http/router.ts';
import { test } from './fixture.ts';

const root = join(import.meta.dirname, '../..');
const read = (file: string) => readFileSync(join(root, file), 'utf8');
const reference = read('docs/reference.md');

test('the reference has every command', async ({ sandbox }) => {
  const help = sandbox.rankwatch(['--help']);
  await help.exited;
  const commands = help.stdout.match(/(?<=^ {2})(?!help|rankwatch)[a-z]+/gm)!;

  expect(commands).toContain('watch');
  expect(commands.filter((name) => !new RegExp(`\`${name}[ \`]`).test(reference))).toEqual([]);
});

test('the reference has every query and mutation', () => {
  // oxlint-disable-next-line no-underscore-dangle -- tRPC lists them nowhere else.
  const procedures = Object.keys(appRouter._def.procedures).filter((name) => !/\.follow|^views\./.test(name));

  expect(procedures).toContain('runs.list');
  expect(procedures.filter((name) => !reference.includes(`\`${name}\``))).toEqual([]);
});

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
