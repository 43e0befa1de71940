import { operationOf } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { withLongHistories } from './long-history.ts';

const call = (comm: string, sequence: number, site: string) =>
  operationOf('collective', 'MPI_Barrier', { comm, sequence, site });
const sites = { label: (site) => `app.c:${site}` };

test('each communicator gets its own collectives, with each distinct call listed once', () => {
  const ring = [call('a', 7, '1'), call('b', 1, '3'), call('a', 8, '2'), call('a', 9, '1')];
  expect(withLongHistories([{ id: 'a' }, { id: 'c' }], ring, sites)).toMatchObject([
    { longHistory: { first: 7, distinct: [{ site: 'app.c:1' }, { site: 'app.c:2' }], order: [0, 1, 0] } },
    { id: 'c' },
  ]);
});

test('an entry that was overwritten during the read is left out', () => {
  const ring = [call('a', 300, '9'), call('a', 45, '1'), call('a', 46, '1')];
  expect(withLongHistories([{ id: 'a' }], ring, sites)[0].longHistory).toMatchObject({
    first: 45,
    order: [0, 0],
  });
});
