import type { SweepResult } from '@rankwatch/core/sweeps';
import { describe, expect } from 'vitest';
import { alone } from '../support/alone.ts';
import type { Cluster } from '../support/cluster.ts';
import { startFleet } from '../support/fleet.ts';
import { openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

async function run(cluster: Cluster, sweep: object): Promise<SweepResult> {
  const file = cluster.write(
    'sweep.json',
    JSON.stringify({ name: 'test', sizes: 1, iterations: 3, warmup: 0, ...sweep }),
  );
  const command = cluster.rankwatch('head', ['sweep', 'run', file, '--json']);
  if ((await command.exited) === 2) throw new Error(command.stderr);
  return JSON.parse(command.stdout) as SweepResult;
}

describe('on six hosts', alone, () => {
  test.override({ nodeCount: 6 });

  test('narrowing finds the one that the others cannot reach', async ({ cluster, skip }) => {
    requireTools(skip, 'nft');
    await startFleet(cluster, ['n1', 'n2', 'n3', 'n4', 'n5', 'n6']);
    cluster.dropFromNodes('n4');
    const { cells } = await run(cluster, { benchmark: 'alltoall', hosts: 'n[1-6]', stallAfter: '1s' });
    expect(cells[0]!.narrowing).toMatchObject({
      hosts: ['n4'],
      command: expect.stringMatching(/--hosts '?n(\[1,4\]|1,n4)/),
    });
  });
});

test('both engines go through Slurm, on nodes of their own', async ({ slurm, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const { cells } = await run(slurm, {
    benchmark: 'latency',
    slurm: { partition: 'main', nodes: 2 },
    matrix: { engine: ['core', 'mpi'] },
    narrow: false,
  });
  const passed = {
    trials: [{ outcome: 'passed' }],
    series: [{ rows: [{ sizeBytes: 1 }] }],
    context: { hosts: 'n[1-2]' },
  };
  expect(cells).toMatchObject([passed, passed]);
  expect((await slurm.run('head', ['scontrol', 'show', 'job'])).match(/OverSubscribe=NO/g)).toHaveLength(2);
});

test('the MPI engine runs across the hosts of the fleet', async ({ cluster, skip }) => {
  requireTools(skip, ...openMpi.tools);
  await startFleet(cluster, ['n1', 'n2'], ['--allow-commands']);
  const { cells } = await run(cluster, {
    benchmark: 'latency',
    engine: 'mpi',
    hosts: 'n1,n2',
    narrow: false,
  });
  expect(cells).toMatchObject([{ trials: [{ outcome: 'passed' }], context: { hosts: 'n[1-2]' } }]);
});
