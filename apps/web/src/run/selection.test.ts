import { expect, test } from 'vitest';
import { applyChoice, parseRunSearch } from './selection.ts';

test('a bad field of the address costs only itself', () => {
  const good = {
    step: 2,
    rank: 3,
    view: 'queues',
    at: 1500,
    color: 'waited',
    span: 'whole',
    by: 'host',
    pair: '1-2',
    stack: 900,
    against: 400,
  };
  expect(parseRunSearch(good)).toEqual(good);
  for (const field of Object.keys(good))
    for (const bad of [-1, 'constructor', '1-99999999', {}])
      expect(parseRunSearch({ ...good, [field]: bad })).toEqual({ ...good, [field]: undefined });
});

test('choosing another step clears the rank, the time and the pair', () => {
  const search = { step: 0, rank: 3, view: 'queues', at: 1500, pair: '1-2' } as const;
  expect(applyChoice(search, { step: 1 }, '0')).toEqual({ step: 1, view: 'queues' });
  expect(applyChoice(search, { step: undefined }, '0')).toEqual({ view: 'queues' });
  expect(applyChoice(search, { rank: 0 }, '1')).toEqual({ step: 1, rank: 0, view: 'queues' });
  expect(applyChoice(search, { step: 0 }, '0')).toEqual(search);
  expect(applyChoice(search, { rank: 1 }, '0')).toEqual({ ...search, rank: 1 });
});

test('a rank, a time or a pair pins its step, and a view does not', () => {
  for (const choice of [{ rank: 0 }, { at: 0 }, { pair: '1-2' }])
    expect(applyChoice({}, choice, '2')).toEqual({ step: 2, ...choice });
  expect(applyChoice({}, { view: 'calls', rank: undefined }, '2')).toEqual({ view: 'calls' });
  expect(applyChoice({}, { rank: 0 }, null)).toEqual({ rank: 0 });
});

test('a choice of stacks is of one rank, and goes with it', () => {
  const search = { step: 0, rank: 3, stack: 900, against: 400 };
  expect(applyChoice(search, { rank: 4 }, '0')).toEqual({ step: 0, rank: 4 });
  expect(applyChoice(search, { rank: undefined }, '0')).toEqual({ step: 0 });
  expect(applyChoice(search, { rank: 3, at: 5 }, '0')).toEqual({ ...search, at: 5 });
});
