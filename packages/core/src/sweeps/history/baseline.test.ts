import { expect, test } from 'vitest';
import { slowSizeOf } from './baseline.ts';
import type { Acceptance } from './records.ts';
import type { Track } from './tracks.ts';

const stampOf = (at: number) => ({ run: `r${at}`, at });
const KEY = { cell: 'all', table: 'latency', unit: 'us' as const };
/** 1.3 was accepted for 8 B, from run 10, after run 12. */
const acceptance: Acceptance = {
  ...KEY,
  at: 0,
  test: '',
  hardware: '',
  by: 'ada',
  acceptedAt: 0,
  from: stampOf(10),
  through: stampOf(12),
  sizes: [{ sizeBytes: 8, level: 1.3, from: stampOf(10) }],
};

/** Of 20 runs that were found to have these levels, by their first runs. */
function judge(sizeBytes: number, starts: Record<number, number>) {
  const levels = Object.entries(starts).map(([from, level]) => ({ from: Number(from), level }));
  const points = Array.from({ length: 20 }, (_, at) => {
    const value = (levels.findLast(({ from }) => from <= at)?.level ?? 0) * (at % 2 ? 1.01 : 0.99);
    return { ...stampOf(at), context: null, value, values: [value] };
  });
  const track: Track = { ...KEY, sizeBytes, points };
  const slow = slowSizeOf(track, levels, { acceptance });
  return slow && [slow.before, slow.after, slow.since.at];
}

test.for<[string, number, Record<number, number>, number[]?]>([
  ['is estimated a little higher', 8, { 0: 1, 10: 1.39 }],
  ['is dated a run later', 8, { 0: 1, 11: 1.3 }],
  ['is found at another size too', 16, { 0: 1, 11: 1.2 }],
  ['is followed by a step at another size', 16, { 0: 1, 15: 1.2 }, [1, 1.2, 15]],
  ['is followed by a step that had just begun', 8, { 0: 1, 10: 1.3, 12: 1.7 }, [1.3, 1.7, 12]],
  ['is taken for one level with a further step', 8, { 0: 1, 10: 1.7 }, [1.3, 1.7, 13]],
  ['recovers and comes back', 8, { 0: 1, 10: 1.3, 13: 1, 17: 1.3 }, [1, 1.3, 17]],
])('an accepted level that %s', ([, sizeBytes, levels, expected]) => {
  expect(judge(sizeBytes, levels)).toEqual(expected);
});
