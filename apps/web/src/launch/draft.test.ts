import { completeSpec } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { draftOf, requestOf } from './draft.ts';

test('a spec comes back from the form as it went in', () => {
  const spec = completeSpec({
    benchmark: 'message-rate',
    np: 6,
    hosts: ['a', 'b'],
    transport: 'shm+ofi',
    provider: 'verbs',
    device: 'mlx5_0',
    sizes: [0, 1, 2, 4, 8193],
    warmup: 0,
    window: 8,
    eagerLimit: 1024,
    timeoutMs: 1500,
    singleCopy: false,
  });
  expect(completeSpec(requestOf(draftOf(spec)))).toEqual(spec);
});

test('what a hidden field holds does not count', () => {
  const draft = {
    ...draftOf(completeSpec({ benchmark: 'latency' })),
    engine: 'mpi',
    np: '7',
    eagerLimit: 'x',
    preconnect: true,
  };
  expect(completeSpec(requestOf(draft))).toMatchObject({ np: 2, eagerLimit: null, preconnect: false });
});
