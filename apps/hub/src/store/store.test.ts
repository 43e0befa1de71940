import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { openStore } from './store.ts';

const ADA = { person: 'ada', role: 'user' } as const;

test('a folder takes one store at a time, and a refused one does not loosen the lock', () => {
  const folder = temporaryFolder();
  const first = openStore(folder);
  expect(() => openStore(folder)).toThrow(`another hub is using ${folder}`);
  expect(() => openStore(folder)).toThrow('another hub is using');
  const token = first.tokens.create(ADA);
  first.close();

  const second = openStore(folder);
  expect(second.tokens.verify(token)).toEqual(ADA);
  second.close();
});

test('no file holds a token', () => {
  const folder = temporaryFolder();
  const store = openStore(folder);
  const token = store.tokens.create({ person: 'findable-name', role: 'user' });
  store.close();
  const stored = readdirSync(folder)
    .map((name) => readFileSync(path.join(folder, name), 'latin1'))
    .join('');

  expect(stored).toContain('findable-name');
  expect(stored).not.toContain(token);
});

test('a damaged database is named, left as it is, and does not keep the lock', () => {
  const folder = temporaryFolder();
  const file = path.join(folder, 'rankwatch.db');
  const damaged = 'not a database\n'.repeat(100);
  writeFileSync(file, damaged);

  expect(() => openStore(folder)).toThrow(`cannot open the store in ${folder}`);
  expect(() => openStore(folder)).toThrow('cannot open the store');
  expect(readFileSync(file, 'utf8')).toBe(damaged);
});
