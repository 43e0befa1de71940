import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ANY } from '../model/operation.ts';
import { formatRanks, formatWildcard, nameRanks, sortRanks } from './ranks.ts';

test('ranks sort as numbers, once each', () => {
  expect(sortRanks([10, 9, 100, 9])).toEqual([9, 10, 100]);
});

test('neighbours fold into ranges', () => {
  const allBut37 = Array.from({ length: 512 }, (_, rank) => rank).filter((rank) => rank !== 37);
  expect(formatRanks(allBut37)).toBe('0-36,38-511');
  expect(formatRanks([])).toBe('');
});

test('what is listed and what is only counted make up the ranks', () => {
  fc.assert(
    fc.property(
      fc.array(fc.nat(40), { minLength: 1, maxLength: 40 }),
      fc.integer({ min: 1, max: 12 }),
      (ranks, maxRanges) => {
        const [list = '', more = '0'] = formatRanks(ranks, maxRanges).split(' and ');
        const listed = list.split(',').flatMap((range) => {
          const [first = 0, last = first] = range.split('-').map(Number);
          return Array.from({ length: last - first + 1 }, (_, index) => first + index);
        });
        const sorted = sortRanks(ranks);
        expect(list.split(',').length).toBeLessThanOrEqual(maxRanges);
        expect(listed).toEqual(sorted.slice(0, sorted.length - Number.parseInt(more, 10)));
      },
    ),
    { seed: 1 },
  );
});

test.each([
  [[2, 2], 'rank 2'],
  [[2, 1], 'ranks 1 and 2'],
  [[7, 0, 1, 2, 3], 'ranks 0-3,7'],
])('%j is named %s', (ranks, name) => expect(nameRanks(ranks)).toBe(name));

test('a wildcard reads as a word', () => {
  expect([ANY, 0].map(formatWildcard)).toEqual(['any', '0']);
});
