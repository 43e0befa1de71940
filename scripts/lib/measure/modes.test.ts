import { expect, onTestFinished, test, vi } from 'vitest';
import { describeByMode, raceByMode } from './modes.js';
import { describeRatio } from './race.js';

const [ONE_CORE, NEAR, FAR] = [0.03, 0.07, 0.3];

/**
 * Each measurement leaves the processors as the next entry says, and idling leaves them at `afterIdlingUs`. A
 * contender takes a multiple of a line's time. The clock moves only while the machine idles.
 */
function machine(firstUs: number, afterEach: number[], afterIdlingUs: number) {
  let [lineUs, nowMs, probesInARow] = [firstUs, 0, 0];
  const order: string[] = [];
  const clock = vi.spyOn(performance, 'now').mockImplementation(() => nowMs);
  onTestFinished(() => clock.mockRestore());
  const contender = (name: string, lines: number) => ({
    name,
    measure: () => {
      const beforeUs = lineUs;
      probesInARow = 0;
      lineUs = afterEach[order.push(name) - 1] ?? lineUs;
      return Promise.resolve((lines * (beforeUs + lineUs)) / 2);
    },
  });
  const measureLineUs = () => {
    if (++probesInARow > 2) [lineUs, nowMs] = [afterIdlingUs, nowMs + 100];
    return Promise.resolve(lineUs);
  };
  const race = (rounds: number, limitMs: number) =>
    raceByMode([contender('core', 1), contender('MPI', 2)], measureLineUs, { rounds, limitMs });
  return { race, order };
}

test('a measurement counts only in the mode in which it began and ended', async () => {
  const steps: [contender: string, afterUs: number][] = [
    ['core', NEAR],
    ['MPI', FAR],
    ['core', FAR],
    ['MPI', FAR],
    ['MPI', FAR],
    ['core', ONE_CORE],
    ['MPI', NEAR],
    ['MPI', NEAR],
    ['MPI', NEAR],
    ['core', FAR],
    ['core', NEAR],
    ['core', NEAR],
  ];
  const { race, order } = machine(
    NEAR,
    steps.map(([, afterUs]) => afterUs),
    FAR,
  );
  const seriesAt = (lineUs: number) => [
    { name: 'core', values: [lineUs, lineUs] },
    { name: 'MPI', values: [2 * lineUs, 2 * lineUs] },
  ];
  expect(await race(2, 60_000)).toEqual({
    modes: [
      { mode: 'near', rounds: 2, series: seriesAt(NEAR), lineUs: [NEAR, NEAR, NEAR, NEAR] },
      { mode: 'far', rounds: 2, series: seriesAt(FAR), lineUs: [FAR, FAR, FAR, FAR] },
    ],
    discarded: 5,
  });
  expect(order).toEqual([...steps.map(([contender]) => contender), 'core']);
});

test('a mode that never comes is waited for until the limit, and gets no figure', async () => {
  const { race } = machine(FAR, [], FAR);
  const lines = describeByMode(await race(6, 100), ([core, mpi]) =>
    core && mpi ? [describeRatio(core, mpi, { atMost: 0.8 })] : [],
  );
  expect(lines).toEqual([
    '  near: not seen for a whole round, so its target is not judged',
    '  far: 6 rounds',
    '    cache line, before and after    0.3 us  (0.3 to 0.3)',
    '    ratio to MPI                    0.50 [0.50, 0.50]  target at most 0.8: met',
    '  measurements left out because the mode changed: 0',
  ]);
});
