import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  casesFolder,
  compileCase,
  endsAtOnce,
  launch,
  mpich,
  mpich5,
  openMpi,
  openMpi5,
  standardAbi,
} from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const provenPair = (place: RegExp) => [
  {
    kind: 'deadlock',
    certainty: 'proven',
    culprits: [0, 1],
    summary: expect.stringMatching(place),
    evidence: [{ text: expect.stringContaining('from rank 1 with tag 7 on MPI_COMM_WORLD') }, { ranks: [1] }],
  },
];

describe.for([openMpi, mpich])('Fortran under $name', (mpi) => {
  test.for([
    { binding: 'mpif.h', number: 1 },
    { binding: 'use mpi', number: 2 },
    { binding: 'use mpi_f08', number: 3 },
  ])('$binding gets a proof with the source line', async ({ number }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools, mpi.mpifort);
    const program = compileCase(mpi, 'fortran_receive_pair.F90', sandbox.folder, [`-DBINDING=${number}`]);
    const { report } = await sandbox.watch(launch(mpi, 2, program), ['--abort-on', 'proven'], endsAtOnce);

    expect(report.findings).toMatchObject(provenPair(/both in MPI_Recv \(fortran_receive_pair\.F90:26\)/));
  });
});

test.for([
  { mpi: openMpi, python: '/usr/bin/python3', module: '/usr/lib/python3/dist-packages/mpi4py' },
  { mpi: mpich5, python: join(dirname(mpich5.mpirun), 'python'), module: mpich5.mpirun },
])(
  "mpi4py under $mpi.name gets a proof with the script's line",
  async ({ mpi, python, module }, { sandbox, skip }) => {
    requireTools(skip, mpi.mpirun, python, module);
    const job = launch(mpi, 2, python, join(casesFolder, 'python_receive_pair.py'));
    const { report } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

    expect(report.findings).toMatchObject(provenPair(/both in MPI_Recv \(python_receive_pair\.py:9\)/));
  },
);

test.for([openMpi5, mpich5, standardAbi])(
  'the same probe proves a mismatch under $name',
  async (mpi, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const job = launch(mpi, 4, compileCase(mpi, 'tag_mismatch.c', sandbox.folder));
    const { report } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

    expect(report.findings).toMatchObject([
      { kind: 'message-mismatch', certainty: 'proven', culprits: [1, 2] },
    ]);
  },
);

test.for([['-no-pie'], ['-O2'], ['-fsanitize=address']])(
  'a program built with %s is watched, with its lines',
  async (flags, { sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    const job = launch(openMpi, 4, compileCase(openMpi, 'tag_mismatch.c', sandbox.folder, flags));
    const { report } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

    expect(report.findings[0]?.summary).toContain('MPI_Recv (tag_mismatch.c:16)');
  },
);

test('a program without debug information is placed by function and offset', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const job = launch(openMpi, 4, compileCase(openMpi, 'tag_mismatch.c', sandbox.folder, ['-g0']));
  const { report } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

  expect(report.findings[0]?.summary).toMatch(/MPI_Recv \(main, tag_mismatch\+0x[\da-f]+\)/);
});
