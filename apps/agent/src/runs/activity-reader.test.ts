import { bucketOf, type ActivityRequest } from '@rankwatch/core';
import { operationOf } from '@rankwatch/core/testing';
import type { SegmentThread } from '@rankwatch/native';
import { expect, test } from 'vitest';
import type { RankTracker } from '../ranks/rank-tracker.ts';
import { ThreadWatch } from '../ranks/thread-watch.ts';
import { ActivityReader } from './activity-reader.ts';
import { SamplePace } from './sample-pace.ts';

const STALL_MS = 60_000;
const COUNT: ActivityRequest = { round: 1, countsMessages: true, buckets: [], ranks: [] };

/** A site's step of 128 ranks, each of which has sent rank 0 one message on so many tags. */
function start(tags: number) {
  const channels = Array.from({ length: tags }, (_, tag) => ({
    comm: '1',
    peer: 0,
    tag,
    sent: 1,
    received: 0,
  }));
  const reads = { count: 0 };
  const file = { counts: () => (reads.count++, { channels }) };
  const trackers = Array.from(
    { length: 128 },
    () => ({ status: 'alive', file, threads: new ThreadWatch() }) as unknown as RankTracker,
  );
  const step = { id: '0', size: 128, key: null, members: new Map(trackers.entries()) };
  const reader = new ActivityReader(step, new SamplePace({ stallAfterMs: STALL_MS }, true));
  const read = (clockMs: number) => reader.read({ clockMs, endsAt: Infinity });
  return { reader, read, reads, trackers };
}

function threadOf(tid: number, changes: Partial<SegmentThread>): SegmentThread {
  return { tid, version: 2, polls: 0, state: 'outside', operations: [], ...changes } as SegmentThread;
}

test('channels are read only when asked for, and come as one total a tag', () => {
  const { reader, read, reads } = start(1);
  reader.ask({ ...COUNT, countsMessages: false });
  expect([read(0)?.totals, reads.count]).toEqual([[], 0]);
  reader.ask({ ...COUNT, round: 2 });
  expect(read(0)?.totals).toEqual([[bucketOf({ comm: '1', tag: 0 }, 0, 128), 128, 0]]);
  expect(read(0)).toBeUndefined();
});

test('ranks with many channels are read a few at a time', () => {
  const { reader, read, reads } = start(2000);
  reader.ask(COUNT);
  expect([read(0), reads.count]).toEqual([undefined, 10]);
  reader.ask(COUNT);
  expect([read(10_000), reads.count]).toEqual([undefined, 13]);
  const answers = Array.from({ length: 60 }, (_, turn) => read(20_000 + turn * 10_000)).filter(Boolean);
  expect([answers.length, reads.count]).toEqual([1, 128]);
});

test('a rank that polls is looking, and a thread that waits long for one rank is named', () => {
  const { reader, read, trackers } = start(0);
  const receives = (peer: number): Partial<SegmentThread> => ({
    state: 'blocked',
    operations: [operationOf('receive', 'MPI_Recv', { peer, tag: 0 })],
  });
  for (const clockMs of [0, STALL_MS]) {
    const version = clockMs + 2;
    trackers[0]?.threads.look([threadOf(1, { version, polls: clockMs })], clockMs);
    trackers[1]?.threads.look([threadOf(1, { version }), threadOf(2, receives(5))], clockMs);
    trackers[2]?.threads.look([threadOf(1, receives(-1))], clockMs);
    trackers[3]?.threads.look([threadOf(1, { ...receives(5), version })], clockMs);
  }
  reader.ask(COUNT);
  expect(read(STALL_MS)).toMatchObject({
    looking: [[0, 3, 1]],
    waitingThreads: [{ rank: 1, tid: 2, peer: 5 }],
  });
});

test('a host that is not asked says nothing until a rank is looking, and then says it until it is asked', () => {
  const { read, reads, trackers } = start(1);
  const toldAt = (...quarters: number[]) => quarters.filter((each) => read((each * STALL_MS) / 4));
  expect(toldAt(0, 1, 2, 3, 4)).toEqual([]);
  for (const polls of [1, 2]) trackers[7]?.threads.look([threadOf(1, { polls })], STALL_MS);
  expect(toldAt(4.5, 5, 6, 7, 8, 9, 10)).toEqual([5, 7]);
  expect(reads.count).toBe(0);
});
