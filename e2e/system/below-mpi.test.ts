/** What the probe sees of the layers below MPI, in stock libraries. */
import { rankView } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { compileCase, launch, mpich, mpich5, openMpi, openMpi5, stacks } from '../support/mpi.ts';
import { compileShim } from '../support/faulty-shim.ts';
import { requireTools } from '../support/tools.ts';
import { savedStep } from '../support/final-tables.ts';
import { test } from './fixture.ts';

const OVER_LOOPBACK = { UCX_TLS: 'self,tcp', MPIR_CVAR_NOLOCAL: '1' };
const some = (row: object) => expect.arrayContaining([expect.objectContaining(row)]);
const positive = expect.toSatisfy((count: number) => count > 0);

const worker = {
  queues: some({ name: 'UCX worker 1', posted: positive, polls: positive, completed: null }),
  callbacks: some({ transport: 'tcp' }),
  connections: expect.arrayContaining([
    expect.objectContaining({ event: 'ucp_ep_create', peer: 1 }),
    expect.objectContaining({ event: 'ucp_disconnect_nb', peer: 1, meaning: 'closed' }),
  ]),
};
const fabric = {
  queues: some({
    name: expect.stringMatching(/^libfabric tcp/),
    posted: positive,
    completed: positive,
    polls: positive,
    errors: 0,
  }),
  connections: some({ event: 'fi_av_insert', peer: 1 }),
};
const sharedMemory = {
  callbacks: some({
    name: expect.stringMatching(/^btl\/(vader|sm) /),
    serves: 'same-host',
    calls: positive,
    events: positive,
  }),
  connections: some({ event: 'PMIx_Fence', meaning: 'note' }),
};
const sockets = {
  connections: expect.toSatisfy((events: { layer: string; peer: number }[]) =>
    ['tcp', 'pmix'].every((layer) => events.some((each) => each.layer === layer && each.peer === 1)),
  ),
};

test.for([
  { name: 'Open MPI on ob1', mpi: openMpi, env: {}, shows: sharedMemory },
  { name: 'Open MPI on TCP', mpi: openMpi, env: stacks.tcp, shows: sockets },
  { name: 'Open MPI on UCX', mpi: openMpi, env: stacks.ucx, shows: worker },
  { name: 'Open MPI on libfabric', mpi: openMpi, env: stacks.ofi, shows: fabric },
  { name: 'Open MPI 5 on ob1', mpi: openMpi5, env: {}, shows: sharedMemory },
  { name: 'Open MPI 5 on UCX', mpi: openMpi5, env: stacks.ucx, shows: worker },
  { name: 'MPICH 5 on UCX', mpi: mpich5, env: stacks.ucx, shows: worker },
  { name: 'MPICH 5 on libfabric', mpi: mpich5, env: stacks.ofi, shows: fabric },
])(
  'a healthy job of $name shows its layers, and gets no finding',
  async ({ mpi, env, shows }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const job = launch(mpi, 2, compileCase(mpi, 'ok_growing_ring.c', sandbox.folder));
    const { status, report, stderr } = await sandbox.watch(
      job,
      ['--stall-after', '5s', '--save', 'run.rankwatch'],
      { ...OVER_LOOPBACK, ...env },
    );

    expect(status, stderr).toBe(0);
    expect(report).toMatchObject({ findings: [], differences: [], watchedRanks: 2 });

    expect(rankView(savedStep(sandbox), 0)?.detail).toMatchObject(shows);
  },
);

describe.for([
  { mpi: openMpi, name: openMpi.name, transport: 'vader' },
  { mpi: openMpi5, name: openMpi5.name, transport: 'sm' },
])('under $name', ({ mpi, transport }) => {
  test('a swallowed registration names its rank and transport', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const job = launch(mpi, 3, compileCase(mpi, 'ok_growing_ring.c', sandbox.folder));
    const { report } = await sandbox.watch(job, ['--stall-after', '3s', '--abort-on', 'any'], {
      LD_PRELOAD: compileShim(sandbox.folder),
      FAULT: 'progress',
    });

    expect(report.findings).toMatchObject([
      {
        kind: 'progress-missing',
        layer: 'library',
        culprits: [1],
        summary: expect.stringContaining(`${transport} is in use`),
      },
    ]);
  });

  test('a missing address is named, and not the death that it causes', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    // Watched or not, Open MPI 5's launcher now and then never exits after a rank has died in MPI_Init.
    const bounded = ['timeout', '--foreground', '--signal=KILL', '30'];
    const job = [...bounded, ...launch(mpi, 2, compileCase(mpi, 'ok_growing_ring.c', sandbox.folder))];
    const { report } = await sandbox.watch(job, ['--stall-after', '3s', '--abort-on', 'any'], {
      ...stacks.tcp,
      LD_PRELOAD: compileShim(sandbox.folder),
      FAULT: 'address',
    });

    expect(report.findings).toMatchObject([
      { kind: 'address-invalid', culprits: [1], summary: expect.stringMatching(/for rank 0 .*PMIx_Get/) },
    ]);
  });
});

test('a rank whose settings differ is pointed out', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  const program = compileCase(mpich, 'ok_growing_ring.c', sandbox.folder);
  const { report, stderr } = await sandbox.watch([
    ...launch(mpich, 2, program),
    ':',
    '-np',
    '1',
    'env',
    'UCX_RNDV_THRESH=8192',
    program,
  ]);

  const text = 'Rank 2 sets UCX_RNDV_THRESH=8192, where ranks 0 and 1 leave UCX_RNDV_THRESH unset.';
  expect(report.differences).toEqual([{ text, ranks: [2], view: 'settings' }]);
  expect(stderr).toContain(text);
});
