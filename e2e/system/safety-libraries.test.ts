/** The probe knows every function of each supported library, and watches the newer ways to use one. */
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { describe, expect } from 'vitest';
import {
  casesFolder,
  intelMpi,
  launch,
  mpich,
  mpich5,
  openMpi,
  openMpi5,
  standardAbi,
  type Mpi,
} from '../support/mpi.ts';
import {
  compileSafetyCase,
  expectProvenDeadlock,
  expectSeenWhole,
  expectUnchanged,
  pythonOf,
} from '../support/safety.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const native = join(import.meta.dirname, '../../packages/native');
const output = (program: string, words: string[], input = '') =>
  execFileSync(program, words, { input, encoding: 'utf8', maxBuffer: 1 << 26 });

function libraryOf(mpi: Mpi, sandbox: Sandbox): string {
  const needed = output('ldd', [compileSafetyCase(mpi, 'exchange.c', sandbox)]);
  return /\blibmpi(?:ch|_abi)?\.so\S* => (\S+)/.exec(needed)![1]!;
}

test.for([openMpi, mpich, openMpi5, mpich5, standardAbi, intelMpi])(
  'every MPI function that $name exports is classified',
  (mpi, { sandbox, skip }) => {
    requireTools(skip, 'gcc', 'nm', ...mpi.tools);
    const sources = ['probe/mpi/names.c', 'telemetry/segment.c'].map((file) => join(native, file));
    const withProbe = { ...openMpi, mpicc: 'gcc', flags: ['-D_GNU_SOURCE', `-I${native}`, ...sources] };
    const classify = compileSafetyCase(withProbe, 'classify_names.c', sandbox);
    const symbols = output('nm', ['-D', '--defined-only', libraryOf(mpi, sandbox)]);
    const functions = symbols.match(/(?<= [TWi] )\S+/g)!;
    const lines = output(classify, [], functions.join('\n')).split('\n');

    expect(lines).toEqual(expect.arrayContaining(['PMPI_Send tracked', 'MPI_Wtime moves-nothing']));
    expect(lines.filter((line) => line.endsWith(' unclassified'))).toEqual([]);
    // The probe can stand only in front of a plain function's default version.
    expect(symbols.match(/ i P?MPI\S+| P?MPI\w+@[^@]\S*/g)).toBeNull();
  },
);

test('mpi4py under Open MPI 5 gets a proof', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi5.tools);
  const job = launch(openMpi5, 2, pythonOf(openMpi5), join(casesFolder, 'python_receive_pair.py'));

  expect(await expectProvenDeadlock(sandbox, job)).toContain('MPI_Recv (python_receive_pair.py:9)');
});

describe.for([
  { what: 'a program', file: 'exchange.c', mpi: intelMpi, messages: 3 },
  { what: 'a program with only sessions', file: 'sessions.c', mpi: openMpi5, messages: 2 },
  { what: 'a program with only sessions', file: 'sessions.c', mpi: mpich5, messages: 2 },
])('$what under $mpi.name', ({ file, mpi, messages }) => {
  const build = (sandbox: Sandbox) => launch(mpi, 2, compileSafetyCase(mpi, file, sandbox));

  test('is watched', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);

    expectSeenWhole(await expectUnchanged(sandbox, build(sandbox)), messages);
  });

  test('gets a proof', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);

    expect(await expectProvenDeadlock(sandbox, build(sandbox))).toContain(`MPI_Recv (${file}:`);
  });
});

test("Intel's benchmarks are watched, with no finding", async ({ sandbox, skip }) => {
  requireTools(skip, ...intelMpi.tools);
  const benchmarks = [join(dirname(intelMpi.mpirun), 'IMB-MPI1'), '-iter', '2', '-msglog', '2:3'];
  const job = launch(intelMpi, 2, ...benchmarks, 'PingPong', 'Exchange', 'Allreduce', 'Alltoallv');
  const { status, stdout, report } = await sandbox.watch(job, ['--abort-on', 'proven']);

  expect(stdout).toContain('All processes entering MPI_Finalize');
  expect({ status, ...report }).toMatchObject({ status: 0, watchedRanks: 2, findings: [], warnings: [] });
});
