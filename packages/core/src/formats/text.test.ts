import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { capitalize, formatCommand, printable, truncate } from './text.ts';

test('capitalize touches only the first letter', () => {
  expect(['rank 1 in MPI_Recv', ''].map(capitalize)).toEqual(['Rank 1 in MPI_Recv', '']);
});

test('truncate keeps within the limit, and marks the cut', () => {
  expect(truncate('abcd', 4)).toBe('abcd');
  expect(truncate('abcde', 4)).toBe('abc…');
});

test('printable shows what would drive a terminal, and keeps other text', () => {
  expect(printable('\u001b[2Ja\nb\u009b\u202e')).toBe('\\u001b[2Ja\\u000ab\\u009b\\u202e');
  expect(printable('größe 計算 🙂')).toBe('größe 計算 🙂');
});

test('no control character survives printable', () => {
  fc.assert(
    fc.property(fc.uint8Array(), (codes) => {
      expect(printable(String.fromCharCode(...codes))).not.toMatch(/\p{Cc}/u);
    }),
    { seed: 1 },
  );
});

test.each([
  [['mpirun', '-np', '4', './app', '--size=8,8K'], 'mpirun -np 4 ./app --size=8,8K'],
  [['a b', '', '$HOME', '*', '~', 'a;b', 'a\n'], "'a b' '' '$HOME' '*' '~' 'a;b' 'a\n'"],
  [["it's"], String.raw`'it'\''s'`],
])('the command %j is quoted for a shell', (words, text) => expect(formatCommand(words)).toBe(text));
