import { describe, expect } from 'vitest';
import { compileCase, launch, mpich, mpich5, openMpi, openMpi5 } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const hangs = [
  {
    name: 'lock_cycle',
    kind: 'deadlock',
    culprits: [1, 2],
    says: /for rank 2, which holds the exclusive lock on rank 2/,
  },
  {
    name: 'post_without_start',
    kind: 'deadlock',
    culprits: [0, 3],
    says: /MPI_Win_wait .* rank 3, which has not completed its access/,
  },
  {
    name: 'skipped_file_call',
    kind: 'collective-mismatch',
    culprits: [1],
    says: /never entered MPI_File_set_size/,
  },
  {
    name: 'locked_file',
    kind: 'rank-busy',
    culprits: [3],
    says: /flock\(\) on \S+results.lock, whose lock rank 0 holds.*from locked_file \(more_faults.c:\d+\)/,
  },
  {
    name: 'error_path',
    kind: 'rank-busy',
    culprits: [2],
    says: /MPI_Send \(more_faults.c:\d+\) failed with .*nvalid rank/,
  },
];

const deaths = [
  {
    name: 'aborts',
    culprits: [3],
    layer: 'application',
    says: /called MPI_Abort with code 7/,
  },
  {
    name: 'truncates',
    culprits: [1],
    layer: 'application',
    says: /fatal MPI error, MPI_ERR_TRUNCATE, in MPI_Recv/,
  },
  { name: 'exits', culprits: [1], layer: 'application', says: /exited with status 3 without finalizing/ },
  { name: 'is_killed', culprits: [2], layer: 'host', says: /was killed by SIGKILL/ },
];

describe.for([openMpi, mpich])('under $name', (mpi) => {
  test.for(hangs)('$name is a $kind', async ({ name, kind, culprits, says }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools, 'eu-stack');
    const job = launch(mpi, 4, compileCase(mpi, 'more_faults.c', sandbox.folder), name);
    const { report } = await sandbox.watch(job, ['--stall-after', '3s', '--abort-on', 'any']);

    expect(report.findings).toMatchObject([{ kind, culprits, layer: 'application' }]);
    expect(JSON.stringify(report.findings)).toMatch(says);
  });

  test('locks that are only contended, and epochs that match, are no finding', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const job = launch(mpi, 4, compileCase(mpi, 'more_faults.c', sandbox.folder), 'ok_locks_and_epochs');
    expect(await sandbox.watch(job, ['--stall-after', '5s'])).toMatchObject({
      status: 0,
      report: { findings: [] },
    });
  });
});

describe.for([openMpi, mpich, openMpi5, mpich5])('under $name', (mpi) => {
  test.for(deaths)('the rank that $name is blamed', async ({ name, says, ...finding }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const { report, stderr } = await sandbox.watch(
      launch(mpi, 4, compileCase(mpi, 'more_faults.c', sandbox.folder), name),
    );

    expect(report).toMatchObject({
      outcome: 'failed',
      findings: [{ kind: 'rank-died', ...finding, summary: expect.stringMatching(says) }],
    });
    expect(stderr).toMatch(/replay it with: .* open \S+\.rankwatch/);
  });
});

test("a death quotes the job's last output, where it is captured", async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  const job = launch(mpich, 4, compileCase(mpich, 'more_faults.c', sandbox.folder), 'exits');
  const { report } = await sandbox.watch(
    ['sh', '-c', '"$@"; echo the mesh is torn; exit 3', 'sh', ...job],
    ['--capture-output'],
  );

  expect(report.findings[0]?.evidence.at(-1)).toMatchObject({
    text: expect.stringContaining('the mesh is torn'),
    quotesOutput: true,
  });
});
