import { closeSync, mkdirSync, openSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { BenchResult, RunListing } from '@rankwatch/core';
import { expect } from 'vitest';
import { loadSegmentReader } from '../../packages/native/src/index.ts';
import { alone } from '../support/alone.ts';
import { bench, pidOfRank, statusField } from '../support/bench.ts';
import { mpich, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

/** Gives its first row at once, and would then move large messages for many minutes. */
const ENDLESS = 'bandwidth --sizes 1,64M --iterations 5000 --window 4';

async function startEndless(sandbox: Sandbox, words: string, env = {}) {
  const command = sandbox.rankwatch(['bench', ...`${ENDLESS} ${words}`.split(' ')], env);
  await command.prints(/^ +1 .* 5000$/m);
  return command;
}

test('--json writes the result of the contract, and the run is kept', alone, async ({ sandbox }) => {
  const { status, result } = await bench(sandbox, 'latency --sizes 8,1K:2K');
  expect(status).toBe(0);
  expect(result).toMatchObject({ schemaVersion: 1, benchmark: 'latency', unit: 'us', transport: 'shm' });
  expect(result.rows.map(({ sizeBytes }) => sizeBytes)).toEqual([8, 1024, 2048]);
  for (const { best, p50, p90, p99, worst, value, iterations } of result.rows) {
    expect([best, p50, p90, p99, worst]).toEqual([best, p50, p90, p99, worst].toSorted((a, b) => a - b));
    expect(value > best && value < worst).toBe(true);
    expect(iterations).toBe(10_000);
  }
  expect(await sandbox.json<RunListing[]>('runs', 'list')).toMatchObject([
    {
      id: result.run,
      benchmark: 'latency',
      status: 'finished',
      watchedRanks: 2,
      verdict: { tone: 'healthy' },
    },
  ]);
  expect(sandbox.processes()).toEqual([]);
  expect(readdirSync(sandbox.segmentFolder)).toEqual([]);
});

test('a rank takes at most 4 MiB and 256 KiB a peer', alone, async ({ sandbox }) => {
  for (const [transport, np] of [
    ['shm', 2],
    ['shm', 16],
    ['tcp', 2],
    ['tcp', 16],
  ] as const) {
    const { result } = await bench(
      sandbox,
      `alltoall --np ${np} --transport ${transport} --sizes 1K:256K --iterations 5 --warmup 0`,
    );
    const largest = Math.max(...result.ranks.map(({ residentBytes }) => residentBytes ?? Infinity));
    expect(largest, `${np} on ${transport}`).toBeLessThanOrEqual((4096 + 256 * (np - 1)) * 1024);
  }
});

test.for([
  ['latency --np 3', 'exactly 2 ranks, not 3'],
  ['latency --sizes 4MB', '"4MB" is not a size'],
  ['latency --transport shm --provider verbs', 'a provider is for ofi'],
  ['latency --transport tcp --device absent0', 'no network interface absent0'],
  ['latency --provider absent', 'no reliable tagged endpoint here for the provider "absent"'],
  ['latency --provider tcp --device absent0', 'has no device absent0'],
  ['latency --hosts n[2-1]', 'runs backwards'],
  ['latency --max-latency 3us', 'are for pairs'],
  ['alltoall --np 1000 --sizes 1G', 'its buffers would take'],
  ['latency --engine mpi', 'absent-mpirun was not found'],
] as const)('bench %s is refused before anything starts', async ([words, cause], { sandbox }) => {
  const command = sandbox.rankwatch(['bench', ...words.split(' '), '--json'], {
    RANKWATCH_MPICC: 'absent-mpicc',
  });
  expect(await command.exited).toBe(2);
  expect(command.stderr).toContain(cause);
  expect(command.stdout).toBe('');
  expect(await sandbox.json('runs', 'list')).toEqual([]);
});

test('without a libfabric that loads, ofi says how to get one, and does not fall back', async ({
  sandbox,
}) => {
  writeFileSync(join(sandbox.folder, 'libfabric.so.1'), '');
  const command = sandbox.rankwatch(['bench', 'latency', '--transport', 'ofi'], {
    LD_LIBRARY_PATH: sandbox.folder,
  });
  expect(await command.exited).toBe(2);
  expect(command.stderr).toContain('ofi needs libfabric: install it (libfabric1 on Debian and Ubuntu)');
});

test('an MPI library that lacks the transport is refused', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  const command = sandbox.rankwatch(['bench', 'latency', '--engine', 'mpi', '--provider', 'tcp'], {
    RANKWATCH_MPICC: mpich.mpicc,
  });
  expect(await command.exited).toBe(2);
  expect(command.stderr).toContain('this MPICH was built without libfabric');
});

test('rows come while it runs, ranks are pinned, and Ctrl-C leaves nothing behind', async ({ sandbox }) => {
  const command = await startEndless(sandbox, '--transport shm');
  for (const rank of [0, 1])
    expect(statusField(await pidOfRank(sandbox, rank), 'Cpus_allowed_list')).toMatch(/^\d+$/);
  expect(await command.kill('SIGINT')).toBe(130);
  expect(command.stderr).toContain('Stopped after 1 of 2 sizes.');
  expect(sandbox.processes()).toEqual([]);
  expect(sandbox.segments()).toEqual([]);
});

test('ranks of the core do not outlive an agent that is killed', async ({ sandbox, expect: ownExpect }) => {
  await (await startEndless(sandbox, '--transport shm')).kill('SIGKILL');
  await ownExpect.poll(() => sandbox.processes(), { timeout: 60_000 }).toEqual([]);
});

// With no timeout within reach, only the death itself can end the run. `scripts/bench transport` times it.
for (const transport of ['shm', 'tcp', 'ofi --provider tcp']) {
  test(`a rank killed in a transfer on ${transport} ends the run, by name`, async ({ sandbox }) => {
    const command = await startEndless(sandbox, `--timeout 10h --transport ${transport}`);
    process.kill(await pidOfRank(sandbox, 1), 'SIGKILL');
    expect(await command.exited).toBe(1);
    expect(command.stderr).toMatch(/: Rank 1 on \S+ was killed by SIGKILL\.$/m);
    expect(sandbox.processes()).toEqual([]);
  });
}

test('a killed rank of the mpi engine is named too', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const command = await startEndless(sandbox, '--engine mpi', { RANKWATCH_MPICC: openMpi.mpicc });
  process.kill(await pidOfRank(sandbox, 1), 'SIGKILL');
  expect(await command.exited).toBe(1);
  expect(command.stderr).toMatch(/: Rank 1 on \S+ /);
  expect(sandbox.processes()).toEqual([]);
});

test(
  'a stopped rank is diagnosed as in any job, and its peer gives up at the timeout',
  alone,
  async ({ sandbox }) => {
    const command = sandbox.rankwatch([
      'bench',
      ...`${ENDLESS} --stall-after 1s --timeout 8s --json`.split(' '),
    ]);
    const pid = await pidOfRank(sandbox, 1);
    await until('its large buffer', () => Number.parseInt(statusField(pid, 'RssAnon')!) >= 64 * 1024);
    process.kill(pid, 'SIGSTOP');
    expect(await command.exited).toBe(1);
    expect(JSON.parse(command.stdout) as BenchResult).toMatchObject({
      outcome: 'failed',
      rows: [{ sizeBytes: 1 }],
      findings: [{ kind: 'rank-stopped', culprits: [1], status: 'open' }],
      failures: [{ rank: 0, peer: 1, message: expect.stringContaining('within 8000 ms') }],
    });
    expect(sandbox.processes()).toEqual([]);
  },
);

test('a rank of the core that exits before any agent has found it leaves its status', async ({ sandbox }) => {
  const nativeFolder = join(import.meta.dirname, '../../dist/native');
  const words = 'latency --between tcp --device absent0 --run early --host n1 --size 2 --rank 0'.split(' ');
  mkdirSync(join(sandbox.segmentFolder, 'run-early'));
  const rank = sandbox.start([join(nativeFolder, 'rankwatch-bench'), ...words], {
    RANKWATCH_RUN: 'run-early',
  });
  expect(await rank.exited).toBe(1);

  const fd = openSync(sandbox.segments()[0]!, 'r');
  const { exitReason } = loadSegmentReader(nativeFolder).summary(fd);
  closeSync(fd);
  expect(exitReason).toMatchObject({ how: 'exited', code: 1 });
});
