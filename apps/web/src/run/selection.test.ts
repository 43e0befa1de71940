import { expect, test } from 'vitest';
import { applyChoice, parseRunSearch } from './selection.ts';

test('a bad field of the address costs only itself', () => {
  const good = { step: '2', rank: 3, view: 'queues', at: 1500, color: 'waited', by: 'host', pair: '1-2' };
  expect(parseRunSearch(good)).toEqual(good);
  for (const field of Object.keys(good))
    for (const bad of [-1, 'constructor', '1-99999999', {}])
      expect(parseRunSearch({ ...good, [field]: bad })).toEqual({ ...good, [field]: undefined });
});

test('a step is a string of digits, also where the router has read a number', () => {
  const steps = [0, 12, '12', 1.5, '1.5', '', ' 1', true].map((step) => parseRunSearch({ step }).step);
  expect(steps).toEqual(['0', '12', '12', ...Array.from({ length: 5 })]);
});

test('choosing another step clears the rank, the time and the pair', () => {
  const search = { step: '0', rank: 3, view: 'queues', at: 1500, pair: '1-2' } as const;
  expect(applyChoice(search, { step: '1' })).toEqual({ step: '1', view: 'queues' });
  expect(applyChoice(search, { step: undefined })).toEqual({ view: 'queues' });
  expect(applyChoice(search, { step: '1', rank: 0 })).toEqual({ step: '1', rank: 0, view: 'queues' });
  expect(applyChoice(search, { step: '0' })).toEqual(search);
  expect(applyChoice(search, { rank: 1 })).toEqual({ ...search, rank: 1 });
});
