import { ANY } from '@rankwatch/core';
import { operationOf } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { PollWatch, probesSince } from './poll-watch.ts';

const polling = (polls: number, emptyProbes = 0) =>
  ({ tid: 1, version: 2, state: 'polling', polls, emptyProbes }) as const;

const probeOf = (peer: number, emptyProbes: number) => ({
  operation: operationOf('probe', 'MPI_Iprobe', { comm: '1', peer, tag: 5 }),
  emptyProbes,
});

test('a thread that has stopped polling is outside MPI', () => {
  const watch = new PollWatch();
  expect(watch.correct(polling(1), 0).state).toBe('polling');
  expect(watch.correct(polling(1), 1999).state).toBe('polling');
  expect(watch.correct(polling(1), 2000).state).toBe('outside');
});

test('a thread that sleeps between polls is given a few of its own intervals', () => {
  const watch = new PollWatch();
  watch.correct(polling(1), 0);
  watch.correct(polling(2), 5000);
  expect(watch.correct(polling(2), 15_000).state).toBe('polling');
  expect(watch.correct(polling(2), 20_000).state).toBe('outside');
});

test('a probe counts while the thread keeps making it', () => {
  const watch = new PollWatch();
  const peersAt = (clockMs: number) => {
    // Rank 0 was probed before the wait was seen, rank 1 for its first second, and rank 2 is all along.
    const thread = polling(clockMs + 10, clockMs + 10);
    const probes = [probeOf(0, 10), probeOf(1, Math.min(clockMs, 1000)), probeOf(2, clockMs + 10)];
    return probesSince({ probes }, watch.probesAfter(watch.correct(thread, clockMs))).map(({ peer }) => peer);
  };
  const seen = Array.from({ length: 20 }, (_, sample) => peersAt(sample * 250));
  expect([seen[2], seen[19]]).toEqual([[1, 2], [2]]);
});

test('a loop over more ranks than the table holds probes any rank', () => {
  const probes = Array.from({ length: 32 }, (_, peer) => probeOf(peer, 100 + peer));
  expect(probesSince({ probes }, 0)).toMatchObject([{ peer: ANY, tag: 5 }]);
});
