import { ANY, type RankRow } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { describePeer, describeQuiet } from './call-wording.ts';

test.each([
  ['MPI_Send', 2, '2'],
  ['MPI_Recv', ANY, 'any'],
  ['MPI_Bcast', 0, 'root 0'],
  ['MPI_Igatherv', 3, 'root 3'],
  ['MPI_Reduce_init_c', 1, 'root 1'],
  ['MPI_Barrier', null, null],
])('the peer of %s', (call, peer, expected) => {
  expect(describePeer({ call, peer } as RankRow)).toBe(expected);
});

test('time outside MPI is not called waiting', () => {
  expect(describeQuiet('waiting', 14_000)).toBe('14 s');
  expect(describeQuiet('computing', 14_000)).toBe('14 s since a call');
  expect(describeQuiet('unknown', 0)).toBeNull();
});
