/** Every benchmark checks every byte, on every transport, at the sizes where protocols change. */
import { join } from 'node:path';
import { expect } from 'vitest';
import { bench } from '../support/bench.ts';
import { mpich, mpich5, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const around = (...thresholds: number[]) => thresholds.flatMap((size) => [size - 1, size, size + 1]);
const QUICK = '--validate --iterations 2 --warmup 1';

const TRANSPORTS = [
  {
    transport: 'shm',
    words: '--transport shm',
    device: 'memory',
    sizes: [0, 1, ...around(8192, 16_384, 32_768)],
  },
  {
    transport: 'tcp',
    words: '--transport tcp',
    device: 'lo',
    sizes: [0, 1, ...around(16_384, 32_768, 131_072)],
  },
  {
    transport: 'ofi',
    words: '--transport ofi --provider tcp',
    device: 'lo',
    sizes: [0, 1, ...around(8192, 32_768)],
  },
];

async function expectValidated(sandbox: Sandbox, words: string, sizes: number[], env = {}) {
  const { status, result, stderr } = await bench(sandbox, `${words} ${QUICK} --sizes ${sizes.join()}`, env);
  expect(status, `${words}: ${stderr}`).toBe(0);
  const hasSizes = !/^(barrier|connect)/.test(words);
  expect(result.rows).toMatchObject(
    (hasSizes ? sizes : [0]).map((sizeBytes) => ({ sizeBytes, validated: true })),
  );
  return result;
}

for (const { transport, words, device, sizes } of TRANSPORTS) {
  test(`point-to-point on ${transport}`, async ({ sandbox }) => {
    for (const name of ['latency', 'bandwidth', 'bibandwidth', 'message-rate']) {
      const result = await expectValidated(sandbox, `${name} ${words}`, [...sizes, 64 * 2 ** 20]);
      expect(result).toMatchObject({ transport, device, outcome: 'finished' });
    }
  });

  for (const np of [2, 3, 5, 16]) {
    test(`collectives, connect and pairs on ${transport}, with ${np} ranks`, async ({ sandbox }) => {
      for (const name of ['barrier', 'bcast', 'allreduce', 'alltoall', 'connect']) {
        const result = await expectValidated(sandbox, `${name} --np ${np} ${words}`, sizes);
        expect(result).toMatchObject({ transport, np });
      }
      const { status, result } = await bench(
        sandbox,
        `pairs --np ${np} ${words} ${QUICK} --window 2 --sizes ${sizes.at(-1)}`,
      );
      expect(status).toBe(0);
      expect(result.pairs.filter(({ reachable, error }) => reachable && error === null)).toHaveLength(
        (np * (np - 1)) / 2,
      );
    });
  }

  test(`chosen thresholds, up-front connection and thread-safe mode on ${transport}`, async ({ sandbox }) => {
    const options =
      '--eager-limit 100 --rendezvous-above 300K --preconnect --thread-safe --no-single-copy --window 4';
    const result = await expectValidated(
      sandbox,
      `message-rate --np 4 ${words} ${options}`,
      around(100, 300 * 1024),
    );
    expect(result.ranks[0]!.routes).toMatchObject([{ peers: 3, singleCopyPeers: 0 }]);
  });
}

test('libfabric 2 serves as 1 does', async ({ sandbox, skip }) => {
  const library = join(mpich5.mpicc, '../../lib/libfabric.so.1');
  requireTools(skip, library);
  const env = { LD_LIBRARY_PATH: join(library, '..') };
  const { words, sizes } = TRANSPORTS[2]!;
  const result = await expectValidated(sandbox, `bibandwidth ${words}`, [...sizes, 64 * 2 ** 20], env);
  // In version 1 it is layered, as `tcp;ofi_rxm`.
  expect(result.provider).toBe('tcp');
  await expectValidated(sandbox, `alltoall --np 5 ${words}`, sizes, env);
});

for (const mpi of [openMpi, mpich]) {
  test(`the same benchmarks run on ${mpi.name}, watched by the probe`, async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const env = { RANKWATCH_MPICC: mpi.mpicc };
    const names = [
      'latency',
      'bandwidth',
      'bibandwidth',
      'message-rate',
      'barrier',
      'bcast',
      'allreduce --np 3',
      'alltoall --np 3',
      'connect',
    ];
    for (const name of names) {
      const result = await expectValidated(sandbox, `${name} --engine mpi`, [0, 1, 4, 65_537], env);
      expect(result).toMatchObject({
        engine: 'mpi',
        transport: 'shm',
        library: expect.stringContaining(mpi.name),
      });
    }
    const { result } = await bench(sandbox, `pairs --engine mpi --transport tcp ${QUICK}`, env);
    expect(result).toMatchObject({
      outcome: 'finished',
      transport: 'tcp',
      device: 'lo',
      pairs: [{ reachable: true }],
    });
    expect(await sandbox.json('runs', 'show', result.run)).toMatchObject({ watchedRanks: 2 });
  });
}
