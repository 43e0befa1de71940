import { parseSweep } from '@rankwatch/core/sweeps';
import { expect, test } from 'vitest';
import { changeAxes, readAxes, readDraft } from './draft.ts';

const FILE = 'name: a\nbenchmark: bcast\nmatrix:\n  np: [2, 4] # two nodes\n  env: { UCX_TLS: [rc] }\n';

test('an axis that is named twice reaches the hub, and stays in the form', () => {
  const axes = [...readAxes(FILE), { name: 'np', values: ['8'] }];
  const text = changeAxes(FILE, axes);
  expect(text).toBe(
    'name: a\nbenchmark: bcast\nmatrix:\n  np: [2, 4] # two nodes\n  env.UCX_TLS: [rc]\n  np: [8]\n',
  );
  expect(() => parseSweep(text)).toThrow('line 6, matrix.np: it is there twice');
  expect(readDraft(text)).toBeDefined();
  expect(readAxes(text)).toEqual(axes);
});

test('values without a name are refused, not dropped', () => {
  expect(() => parseSweep(changeAxes(FILE, [{ name: '', values: ['8'] }]))).toThrow('an axis needs a name');
});

test('the last axis takes the matrix with it, and the first brings one', () => {
  const bare = changeAxes(FILE, []);
  expect(bare).toBe('name: a\nbenchmark: bcast\n');
  expect(parseSweep(changeAxes(bare, [{ name: 'np', values: ['2'] }])).matrix).toEqual({ np: ['2'] });
});
