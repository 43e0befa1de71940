import { expect, test } from 'vitest';
import { regressionsOf } from '../../testing/histories.ts';
import type { Context, Series } from '../results.ts';
import { tracksOf, type Entry } from './tracks.ts';

const CONTEXT = {
  hardware: 'a',
  hosts: 'n1',
  library: 'MPI 4',
  kernel: '6',
  drivers: '',
  firmware: '',
  settings: '',
};

const runs = (count: number, value: number, context: Partial<Context> = {}) =>
  Array.from({ length: count }, () => ({ value, context: { ...CONTEXT, ...context } }));

function judge(history: ReturnType<typeof runs>, unit: Series['unit'] = 'us') {
  const entries = history.map(({ value: level, context }, at): Entry => {
    const value = level * (1 + 0.01 * Math.sin(at * 2));
    return {
      run: `r${at}`,
      at,
      context,
      series: [{ table: 't', unit, rows: [{ sizeBytes: 8, value, values: [value] }] }],
    };
  });
  return regressionsOf([tracksOf('cell', entries)]);
}

test('a step says since when, how large, and what changed', () => {
  expect(judge([...runs(12, 1), ...runs(3, 1.2, { library: 'MPI 5' })])).toMatchObject([
    { since: { run: 'r12' }, slowdown: expect.closeTo(0.2, 1), changes: ['library: MPI 4 → MPI 5'] },
  ]);
  expect(judge([...runs(12, 100), ...runs(3, 80)], 'MB/s')).toHaveLength(1);
});

test.for([
  ['one spike', [...runs(12, 1), ...runs(1, 9)]],
  ['two like spikes', [...runs(12, 1), ...runs(2, 1.5)]],
  ['getting faster', [...runs(12, 1), ...runs(5, 0.7)]],
  ['a slowdown that has passed', [...runs(12, 1), ...runs(5, 1.3), ...runs(5, 1)]],
  ['other hardware', [...runs(12, 1), ...runs(5, 1.3, { hardware: 'b' })]],
  ['too little history', [...runs(3, 1), ...runs(3, 1.3)]],
] as const)('%s is no regression', ([, history]) => {
  expect(judge([...history])).toEqual([]);
});
