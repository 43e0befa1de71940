import { expect, test } from 'vitest';
import type { EngineRun } from '../../bench/comparison.ts';
import { compareEngines } from '../../views/engine-comparison.ts';
import { comparisonLines } from './bench-comparison.ts';

function engine(figures: [size: number, value: number][], failedSizes: number[] = []): EngineRun {
  const row = { best: 1, p50: 1, p90: 1, p99: 1, worst: 1, iterations: 1, validated: false };
  return {
    run: 'a',
    library: 'Open MPI',
    outcome: failedSizes.length > 0 ? 'failed' : 'passed',
    failure: null,
    hosts: ['n1', 'n2'],
    rows: figures.map(([sizeBytes, value]) => ({ ...row, sizeBytes, value })),
    passedSizes: figures.map(([size]) => size),
    failedSizes,
    carrier: { transport: 'tcp', device: 'eth0' },
    hasLoss: false,
    hasRetransmits: false,
    hasBrokenConnection: false,
  };
}

test('both curves share their axes, and a failure stands above them', () => {
  const mpi = engine(
    [
      [1, 1],
      [32, 100],
    ],
    [1024],
  );
  const core = engine([
    [1, 1],
    [32, 10],
    [1024, 20],
    [4096, 100],
  ]);
  const comparison = compareEngines('latency', mpi, core);
  expect(comparison.layer).toBe('library');
  expect(`\n${comparisonLines(comparison).join('\n')}\n`).toMatchInlineSnapshot(`
    "
    # latency on n[1-2]: Open MPI against the transport core
    #    Size (B)      MPI (us)     Core (us)
                1          1.00          1.00
               32           100          10.0
             1024        FAILED          20.0
             4096             -           100

    # us by message size, on log axes: m is MPI, c the core, * both
        failed |                                                      m
           100 |                           m                                     c
               |
               |
               |
               |                                                      c
               |
               |                           c
               |
               |
               |
               |
          1.00 |*
               +------------------------------------------------------------------
                1                          32                         1K         4K
    "
  `);
});

test('a core that was never started leaves its column empty, and one size draws no curve', () => {
  expect(
    comparisonLines(compareEngines('latency', engine([], [8]), null))
      .slice(2)
      .map((line) => line.trim().split(/ +/)),
  ).toEqual([['8', 'FAILED', '-']]);
});

test.for([
  [true, 'network'],
  [false, null],
] as const)(
  'where MPI could not start, a core that fails with loss %s gives the layer %s',
  ([hasLoss, layer]) => {
    const mpi: EngineRun = { ...engine([]), outcome: 'unfinished' };
    expect(compareEngines('latency', mpi, { ...engine([], [8]), hasLoss }).layer).toBe(layer);
  },
);
