import { expect, test } from 'vitest';
import { announcementOf, isNews } from './announcements.ts';
import type { Standing } from './records.ts';

const stampOf = (at: number) => ({ run: `r${at}`, at });
const RUNS = Array.from({ length: 40 }, (_, at) => stampOf(at));

/** For each size: its level against a baseline of 1, its start, and its further step. */
type Size = [sizeBytes: number, after: number, since: number, worsened?: number];

function standingOf(last: number, ...sizes: Size[]): Standing {
  return {
    cell: 'all',
    table: 'latency',
    at: 0,
    test: '',
    hardware: '',
    unit: 'us',
    values: {},
    caveat: null,
    measuredAs: [],
    sizes: sizes.map(([sizeBytes, after, since, worsened]) => ({
      sizeBytes,
      before: 1,
      after,
      since: { ...stampOf(since), changes: [] },
      worsened: worsened === undefined ? null : { ...stampOf(worsened), changes: [] },
      from: stampOf(worsened ?? since),
      last: stampOf(last),
      settledAt: since + 2,
      goodRuns: since,
    })),
  };
}

test.for<[string, boolean, Size, Size?]>([
  ['a better estimate', false, [8, 1.4, 9]],
  ['a part of a recovery', false, [8, 1.1, 10]],
  ['another size in the same step', false, [8, 1.3, 10], [16, 1.35, 11]],
  ['a small size of the same step, dated late', false, [8, 1.3, 10], [16, 1.08, 14]],
  ['a further step', true, [8, 1.42, 10, 14]],
  ['a level that is much worse, with no step of its own', true, [8, 2.1, 10]],
  ['a large step of another size', true, [8, 1.3, 10], [16, 1.3, 12]],
  ['a small step of another size, long after', true, [8, 1.3, 10], [16, 1.08, 25]],
  ['the same slowdown after a recovery', true, [8, 1.3, 18]],
])('after a step in run 10 was told, %s is news: %s', ([, isNew, one, other]) => {
  const told = announcementOf(standingOf(12, [8, 1.3, 10]));
  expect(isNews(standingOf(39, one, ...(other ? [other] : [])), told, RUNS)).toBe(isNew);
});
