import { expect, test } from 'vitest';
import { raisesAlarm, regressionsOf, seededRandom, startsFound } from '../../testing/histories.ts';
import type { Track } from './tracks.ts';

const CONTEXT = { hardware: '', hosts: '', library: '', kernel: '', drivers: '', firmware: '', settings: '' };
const times = (count: number, factor: number) => Array.from({ length: count }, () => factor);

/** A run takes its factor times the usual in each size, give or take `noise`. */
function table(
  factors: number[],
  { sizes = 3, repeats = 1, noise = 0.03, changedAt = Infinity, seed = 1 } = {},
) {
  const random = seededRandom(seed);
  return times(sizes, 1).map((_, sizeBytes): Track => {
    const points = factors.map((factor, at) => {
      const value = factor * (1 + 2 * noise * (random() + random() + random() - 1.5));
      const context = { ...CONTEXT, settings: at < changedAt ? 'a=1' : 'a=2' };
      return { run: `r${at}`, at, context, value, values: times(repeats, value) };
    });
    return { cell: 'all', table: 'latency', unit: 'us', sizeBytes, points };
  });
}

const startsOf = (...cells: Track[][]) => regressionsOf(cells).map(({ since }) => since.at);
const shareOf = (count: number, holds: () => boolean) => times(count, 1).filter(holds).length / count;

test('three slow runs after ten good ones are dated to the first slow one, with what changed then', () => {
  expect(regressionsOf([table([...times(10, 1), ...times(3, 1.3)], { changedAt: 10 })])).toMatchObject([
    { since: { run: 'r10' }, sizes: [0, 1, 2], changes: ['settings: a=1 → a=2'] },
  ]);
});

test.for([
  ['a bad night two runs earlier', [...times(10, 1), 2, 1, ...times(4, 1.3)], 12],
  ['a first slow run that is worse than the rest', [...times(10, 1), 2.5, ...times(4, 1.3)], 10],
  ['a worse step three runs later', [...times(10, 1), ...times(3, 1.3), ...times(3, 2)], 10],
  [
    'a short recovery before it',
    [...times(12, 1), ...times(4, 1.8), ...times(4, 1.3), ...times(4, 1), ...times(4, 1.3)],
    24,
  ],
  ['a short improvement that it undoes', [...times(60, 1), ...times(8, 0.7), ...times(40, 1)], 68],
  ['only three good runs', [...times(3, 1), ...times(20, 1.3)], 3],
  ['runs that are slow by very different amounts', [...times(12, 1), 1.9, 1.4, 1.7, 2.2, 1.5, 1.8, 1.35], 12],
] as const)('a step is dated rightly with %s', ([, factors, start]) => {
  expect(startsOf(table([...factors]))).toEqual([start]);
});

test('three runs in a slow mode that comes and goes are no step, and many are one', () => {
  const modes = [1, 1, 1.6, 1, 1, 1, 1.6, 1, 1, 1, 1, 1.6, 1, 1, 1, 1, 1];
  expect(startsOf(table([...modes, ...times(3, 1.6)]))).toEqual([]);
  expect(startsOf(table([...modes, ...times(8, 1.6)]))).toEqual([17]);
});

test('a few lucky nights do not make the usual level a regression', () => {
  expect(startsOf(table([...times(12, 1), ...times(3, 0.85), ...times(5, 1)], { noise: 0.01 }))).toEqual([]);
});

test.for(['cells', 'sizes'])('a step is found where each run measures only some of the %s', (parts) => {
  const slower = [...times(25, 1), ...times(4, 1.4)];
  const files = [slower, times(29, 1), times(29, 1)].map((factors, file) =>
    table(factors, { seed: file }).map((track) => ({
      ...track,
      ...(parts === 'cells' ? { cell: String(file) } : { sizeBytes: 10 * file + track.sizeBytes }),
      points: track.points.map((point) => ({
        ...point,
        run: `${point.run}.${file}`,
        at: point.at + file / 10,
      })),
    })),
  );
  expect(startsOf(...(parts === 'cells' ? files : [files.flat()]))).toEqual([25]);
});

test('of two starts that fit alike, the one with a change is taken', () => {
  const factors = [...times(12, 1), 3, ...times(4, 1.3)];
  expect(startsOf(table(factors, { changedAt: 12 }))).toEqual([12]);
  expect(startsOf(table(factors, { changedAt: 13 }))).toEqual([13]);
});

test('with repeats, twice the time is a regression after two runs, never after one, and it stands', () => {
  const startsAfter = (slow: number) => startsOf(table([1, 1, ...times(slow, 2.5)], { repeats: 5 }));
  expect([1, 2, 6, 7, 30].map(startsAfter)).toEqual([[], [2], [2], [2], [2]]);
});

test('a mildly bad night in a hundred series is no regression, be they sizes or cells', () => {
  const tables = times(20, 1).map((_, seed) => table([...times(15, 1), 1.12, 1, 1, 1], { sizes: 100, seed }));
  expect(tables.flatMap((sizes) => startsOf(sizes))).toEqual([]);
  const asCells = (sizes: Track[]) => sizes.map((track) => [{ ...track, cell: String(track.sizeBytes) }]);
  expect(tables.flatMap((sizes) => startsOf(...asCells(sizes)))).toEqual([]);
});

test('of three sizes, 95% of steps of 10% are found in time, and 95% of steps of 30% are dated rightly', () => {
  const simulation = { random: seededRandom(1), sizes: 3 };
  const isFound = () =>
    startsFound({ ...simulation, runsBefore: 15 }, { factor: 1.1, sizes: 1 }, [3, 4])
      .flat()
      .some(Boolean);
  const isDated = () =>
    startsFound({ ...simulation, runsBefore: 10 }, { factor: 1.3, sizes: 3 }, [3])[0]?.[0] === 10;
  expect(shareOf(1000, isFound)).toBeGreaterThanOrEqual(0.95);
  expect(shareOf(1000, isDated)).toBeGreaterThanOrEqual(0.95);
}, 120_000);

test('a small step that was found is hardly ever lost again', () => {
  const simulation = { random: seededRandom(1), sizes: 3, runsBefore: 15 };
  const isLost = () => {
    const [first, ...later] = startsFound(simulation, { factor: 1.1, sizes: 1 }, [4, 5, 6]).flat();
    return first !== undefined && later.includes(undefined);
  };
  expect(shareOf(500, isLost)).toBeLessThan(0.03);
}, 120_000);

test('of a hundred series, 95% of steps of 10% are found in time', () => {
  const simulation = { random: seededRandom(1), cells: 100, sizes: 1, runsBefore: 30 };
  const starts = times(10, 1).flatMap(() => startsFound(simulation, { factor: 1.1, sizes: 1 }, [3, 4]));
  expect(starts.filter((each) => each.some(Boolean)).length).toBeGreaterThanOrEqual(950);
}, 120_000);

test.for([
  { sizes: 3, runsBefore: 10, repeats: 5, hasBadNight: true },
  { sizes: 20, runsBefore: 10, runNoise: 0.08 },
  { sizes: 100, runsBefore: 30 },
])('under 1% of clean sweeps raise an alarm: %o', { timeout: 120_000 }, (simulation) => {
  const random = seededRandom(1);
  expect(shareOf(1000, () => raisesAlarm({ ...simulation, random }))).toBeLessThan(0.01);
});
