import { expect, test } from 'vitest';
import { ProgressWatch } from './progress-watch.ts';

/** Looks at a thread in one call, which has these counts at even intervals. */
function hasKeptRunning(counts: number[], everyMs = 250): boolean {
  const watch = new ProgressWatch();
  const threads = counts.map((progress) => ({ tid: 1, version: 2, progress }));
  threads.forEach((thread, index) => watch.look([thread], index * everyMs));
  return watch.hasKeptRunning(threads.at(-1)!);
}

test('a library that polls at every look has had its chance', () => {
  expect(hasKeptRunning([0, 5000, 10_000])).toBe(false);
  expect(hasKeptRunning([0, 5000, 10_000, 15_000])).toBe(true);
});

test('a thread in a signal handler has not, however long it stays', () => {
  expect(hasKeptRunning([0, ...Array.from({ length: 40 }, () => 5000)])).toBe(false);
  expect(hasKeptRunning([0, 5000], 10_000)).toBe(false);
});

test('nor has one that gets a few polls between long handlers', () => {
  expect(hasKeptRunning(Array.from({ length: 40 }, (_, index) => 3 * index))).toBe(false);
});

test('each call starts anew', () => {
  const watch = new ProgressWatch();
  for (let look = 0; look < 8; look++)
    watch.look([{ tid: 1, version: 2, progress: 5000 * look }], 250 * look);
  const next = { tid: 1, version: 6, progress: 50_000 };
  expect(watch.hasKeptRunning(next)).toBe(false);
  watch.look([next], 2000);
  expect(watch.hasKeptRunning(next)).toBe(false);
});

test('running before a given time does not count as running after it', () => {
  const watch = new ProgressWatch();
  const thread = (look: number) => ({ tid: 1, version: 2, progress: 5000 * Math.min(look, 8) });
  for (let look = 0; look < 20; look++) watch.look([thread(look)], 250 * look);
  expect([1250, 1500].map((sinceMs) => watch.hasKeptRunning(thread(20), sinceMs))).toEqual([true, false]);
});
