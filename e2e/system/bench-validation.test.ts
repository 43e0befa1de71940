/** Every benchmark checks every byte, on every transport, at the sizes where protocols change. */
import { join } from 'node:path';
import type { BenchRequest } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { alone } from '../support/alone.ts';
import { benchOnHub } from '../support/bench-hub.ts';
import { bench } from '../support/bench.ts';
import { mpich, mpich5, openMpi } from '../support/mpi.ts';
import { Sandbox, type RunningHub } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test as base } from './fixture.ts';

const test = base.extend<{ sharedHub: RunningHub }>({
  sharedHub: [
    // oxlint-disable-next-line no-empty-pattern -- Vitest reads a fixture's needs from this pattern.
    async ({}, use) => {
      const sandbox = new Sandbox();
      await use(await sandbox.up());
      sandbox.close();
    },
    { scope: 'file' },
  ],
});

const around = (...thresholds: number[]) => thresholds.flatMap((size) => [size - 1, size, size + 1]);
const LARGE = 64 * 2 ** 20;
const POINT_TO_POINT = ['latency', 'bandwidth', 'bibandwidth', 'message-rate'] as const;
/** `shareHosts`, so that a run that one test leaves behind does not fail the later ones. */
const QUICK = { validate: true, iterations: 2, warmup: 1, shareHosts: true };

const TRANSPORTS = [
  { transport: 'shm', provider: null, device: 'memory', sizes: [0, 1, ...around(8192, 16_384, 32_768)] },
  { transport: 'tcp', provider: null, device: 'lo', sizes: [0, 1, ...around(16_384, 32_768, 131_072)] },
  { transport: 'ofi', provider: 'tcp', device: 'lo', sizes: [0, 1, ...around(8192, 32_768)] },
] as const;

const validatedRows = (sizes: readonly number[]) =>
  sizes.map((sizeBytes) => ({ sizeBytes, validated: true }));

async function expectValidated(hub: RunningHub, request: BenchRequest, sizes: readonly number[]) {
  const { status, result } = await benchOnHub(hub, { ...request, ...QUICK, sizes: [...sizes] });
  expect(status, `${JSON.stringify(request)}: ${result.failure}`).toBe('finished');
  const hasSizes = !['barrier', 'connect'].includes(request.benchmark);
  expect(result.rows).toMatchObject(validatedRows(hasSizes ? sizes : [0]));
  return result;
}

// Each rank is a session, so that a run of many takes nearly all of a small machine.
describe('the core', alone, () => {
  for (const { device, sizes, ...route } of TRANSPORTS) {
    const { transport, provider } = route;

    test(`point-to-point on ${transport}`, async ({ sharedHub }) => {
      for (const benchmark of POINT_TO_POINT) {
        // The other two run the same loop as bibandwidth, in one direction.
        const large = benchmark === 'latency' || benchmark === 'bibandwidth' ? [LARGE] : [];
        const result = await expectValidated(sharedHub, { benchmark, ...route }, [...sizes, ...large]);
        expect(result).toMatchObject({ transport, device, outcome: 'finished' });
      }
    });

    // The algorithms know nothing of the transport, so one transport serves for the sizes at which they differ.
    for (const np of transport === 'shm' ? [2, 3, 5, 16] : [3]) {
      test(`collectives, connect and pairs on ${transport}, with ${np} ranks`, async ({ sharedHub }) => {
        for (const benchmark of ['barrier', 'bcast', 'allreduce', 'alltoall', 'connect'] as const) {
          const result = await expectValidated(sharedHub, { benchmark, np, ...route }, sizes);
          expect(result).toMatchObject({ transport, np });
        }
        const { status, result } = await benchOnHub(sharedHub, {
          benchmark: 'pairs',
          np,
          ...route,
          ...QUICK,
          window: 2,
          sizes: sizes.slice(-1),
        });
        expect(status, result.failure ?? undefined).toBe('finished');
        expect(result.pairs.filter(({ reachable, error }) => reachable && error === null)).toHaveLength(
          (np * (np - 1)) / 2,
        );
      });
    }

    if (transport !== 'shm') {
      test(`16 ranks all send to each other at once on ${transport}`, async ({ sharedHub }) => {
        const result = await expectValidated(sharedHub, { benchmark: 'alltoall', np: 16, ...route }, sizes);
        expect(result).toMatchObject({ transport, np: 16 });
      });
    }

    // Through the command, so that its options are tested too.
    test(`chosen thresholds, up-front connection and thread-safe mode on ${transport}`, async ({
      sandbox,
    }) => {
      const chosenSizes = around(100, 300 * 1024);
      const words = [
        `message-rate --np 4 --transport ${transport}${provider ? ` --provider ${provider}` : ''}`,
        '--eager-limit 100 --rendezvous-above 300K --preconnect --thread-safe --no-single-copy --window 4',
        `--validate --iterations 2 --warmup 1 --sizes ${chosenSizes.join()}`,
      ];
      const { status, result, stderr } = await bench(sandbox, words.join(' '));
      expect(status, stderr).toBe(0);
      expect(result.rows).toMatchObject(validatedRows(chosenSizes));
      expect(result.ranks[0]!.routes).toMatchObject([{ peers: 3, singleCopyPeers: 0 }]);
    });
  }
});

test('libfabric 2 serves as 1 does', async ({ sandbox, skip }) => {
  const library = join(mpich5.mpicc, '../../lib/libfabric.so.1');
  requireTools(skip, library);
  sandbox.env['LD_LIBRARY_PATH'] = join(library, '..');
  const hub = await sandbox.up();
  const { transport, provider, sizes } = TRANSPORTS[2];
  const result = await expectValidated(hub, { benchmark: 'bibandwidth', transport, provider }, [
    ...sizes,
    LARGE,
  ]);
  // In version 1 it is layered, as `tcp;ofi_rxm`.
  expect(result.provider).toBe('tcp');
  await expectValidated(hub, { benchmark: 'alltoall', np: 5, transport, provider }, sizes);
});

for (const mpi of [openMpi, mpich]) {
  test(`the same benchmarks run on ${mpi.name}, watched by the probe`, async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    sandbox.env['RANKWATCH_MPICC'] = mpi.mpicc;
    const hub = await sandbox.up();
    const requests: BenchRequest[] = [
      ...[...POINT_TO_POINT, 'barrier' as const, 'bcast' as const].map((benchmark) => ({ benchmark })),
      { benchmark: 'allreduce', np: 3 },
      { benchmark: 'alltoall', np: 3 },
      { benchmark: 'connect' },
    ];
    for (const request of requests) {
      expect(await expectValidated(hub, { ...request, engine: 'mpi' }, [0, 1, 4, 65_537])).toMatchObject({
        engine: 'mpi',
        transport: 'shm',
        library: expect.stringContaining(mpi.name),
      });
    }
    await hub.command.kill('SIGTERM');

    const { result } = await bench(
      sandbox,
      'pairs --engine mpi --transport tcp --validate --iterations 2 --warmup 1',
    );
    expect(result).toMatchObject({
      outcome: 'finished',
      transport: 'tcp',
      device: 'lo',
      pairs: [{ reachable: true }],
    });
    expect(await sandbox.json('runs', 'show', result.run)).toMatchObject({ watchedRanks: 2 });
  });
}
