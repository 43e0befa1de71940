import { expect, test } from 'vitest';
import { clearlySlower } from './race.js';

test('a contender is clearly slower only if its best is twice as bad as the worst of another', () => {
  const times = [
    { name: 'fast', values: [1, 3, 1] },
    { name: 'slow but once', values: [9, 6, 9] },
    { name: 'slow', values: [7, 7, 8] },
  ];
  const rates = times.map(({ name, values }) => ({ name, values: values.map((time) => 1 / time) }));
  expect(clearlySlower(times, { atMost: 1 })).toEqual([times[2]]);
  expect(clearlySlower(rates, { atLeast: 1 })).toEqual([rates[2]]);
});
