import type { SweepResult } from '@rankwatch/core/sweeps';
import { expect } from 'vitest';
import { test } from './fixture.ts';

test("under Slurm, a table is read from before a burst of log lines on the job's two streams", async ({
  slurm,
}) => {
  const table = String.raw`printf '# OSU MPI Latency Test v7.5\n# Size Avg Latency(us)\n8 1.50\n'`;
  const burst = "yes 'a line of a log' | head -n 200000";
  const command = ['sh', '-c', `${table}; ${burst}; ${burst} >&2`];
  const file = slurm.write('sweep.json', JSON.stringify({ name: 'test', command, slurm: { nodes: 1 } }));
  const sweep = slurm.rankwatch('head', ['sweep', 'run', file, '--json']);

  expect(await sweep.exited).toBe(0);
  expect((JSON.parse(sweep.stdout) as SweepResult).cells).toMatchObject([
    { trials: [{ outcome: 'passed' }], series: [{ table: 'latency', rows: [{ sizeBytes: 8, value: 1.5 }] }] },
  ]);
});
