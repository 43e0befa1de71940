/** Python ranks: their stacks, and the exceptions on which they exit. */
import { cpSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Survey } from '@rankwatch/core';
import { expect } from 'vitest';
import { example } from '../support/manual.ts';
import { casesFolder, endsAtOnce, launch, mpich5, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const root = join(import.meta.dirname, '../..');
const PY_SPY = join(root, 'dist/py-spy/bin/py-spy');
const PYTHON = '/usr/bin/python3';
const MPI4PY = '/usr/lib/python3/dist-packages/mpi4py';
const PETSC_MODULES = '/usr/lib/petsc/lib/python3/dist-packages';
const NEW_PYTHON = join(dirname(mpich5.mpirun), 'python');

const script = (name: string) => join(casesFolder, 'applications', name);
const openFindings = (sandbox: Sandbox) =>
  sandbox.report().findings.filter(({ status }) => status === 'open');

test('a rank that has raised is proven to blame, and named with its exception', async ({ sandbox, skip }) => {
  requireTools(skip, openMpi.mpirun, MPI4PY);
  const job = launch(openMpi, 3, PYTHON, script('py_raises.py'));
  const { report, stderr } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

  expect(report.findings).toMatchObject([
    {
      kind: 'collective-mismatch',
      certainty: 'proven',
      culprits: [2],
      summary: expect.stringMatching(
        /^Rank 2 \S+ \S+ raised an uncaught KeyError in load \(py_raises.py:6\), and is exiting\. .*py_raises.py:9.*MPI_Finalize/,
      ),
      nextStep: expect.stringContaining('`python -m mpi4py`'),
    },
  ]);
  expect(report.findings[0]?.evidence.filter(({ text }) => text.includes('s3cret'))).toMatchObject([
    { text: "Rank 2's exception: KeyError: 's3cret-2'", quotesOutput: true },
  ]);
  example('python-exception', /(?<=never entered ).*?(?= on MPI_COMM_WORLD)/).expectNotice(
    stderr,
    'collective-mismatch',
  );
});

test("an exception is named under `-m mpi4py` too, and none of its class's methods is called", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, NEW_PYTHON);
  const { report, stderr } = await sandbox.watch(
    launch(mpich5, 2, NEW_PYTHON, '-m', 'mpi4py', script('py_own_error.py')),
  );

  expect(report.findings).toMatchObject([
    {
      kind: 'rank-died',
      culprits: [1],
      summary: expect.stringContaining('raised an uncaught Failure in <module> (py_own_error.py:11)'),
      nextStep: 'Fix the Failure that rank 1 raised.',
    },
  ]);
  // Python itself calls it once, for the traceback.
  expect(stderr.match(/__str__/g)).toHaveLength(1);
  expect(JSON.stringify(report)).not.toContain('s3cret');
});

test('ranks that catch an exception, exit cleanly or finalize early are healthy', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, openMpi.mpirun, MPI4PY);
  const { status, report } = await sandbox.watch(
    launch(openMpi, 3, PYTHON, script('py_leaves.py'), 'finish'),
  );

  expect({ status, findings: report.findings }).toEqual({ status: 0, findings: [] });
});

test('nor are they said to have raised when another waits for them', async ({ sandbox, skip }) => {
  requireTools(skip, openMpi.mpirun, MPI4PY);
  const job = launch(openMpi, 3, PYTHON, script('py_leaves.py'), 'skip');
  const { report } = await sandbox.watch(job, ['--abort-on', 'proven'], endsAtOnce);

  expect(report.findings[0]).toMatchObject({ kind: 'collective-mismatch', certainty: 'proven' });
  expect(JSON.stringify(report.findings)).not.toMatch(/raised|Error/);
});

test("a rank that is blocked outside MPI is placed in the script's own function", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, NEW_PYTHON, PY_SPY, 'eu-stack');
  const watch = sandbox.startWatch(launch(mpich5, 2, NEW_PYTHON, script('py_queue.py')), [
    '--stall-after',
    '2s',
  ]);
  await watch.prints(/Rank 1: in get \(queue.py:\d+\), from next_batch \(py_queue.py:6\)/);
  await watch.prints(/rank 0 waits in Comm.allreduce \(py_queue.py:12\)/);
  await watch.kill('SIGTERM');

  expect(openFindings(sandbox)).toMatchObject([{ kind: 'rank-busy', culprits: [1] }]);
});

test("under petsc4py a finding has the script's lines, and the function that it called", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, openMpi.mpirun, join(PETSC_MODULES, 'petsc4py'), PY_SPY, 'eu-stack');
  const job = launch(openMpi, 3, PYTHON, script('petsc_rank0.py'));
  const watch = sandbox.startWatch(job, [], { ...endsAtOnce, PYTHONPATH: PETSC_MODULES });
  await watch.prints(
    /Rank 0 .* never entered MPI_Barrier \(petsc_rank0.py:7\).* it is in VecNorm \(petsc_rank0.py:6\)\.\n.*next step: .*\n.*culprits: 0 /,
  );
  await watch.kill('SIGTERM');

  expect(openFindings(sandbox)).toMatchObject([
    { kind: 'collective-mismatch', certainty: 'proven', culprits: [0] },
  ]);
});

test('attach reads Python stacks, and like doctor says what is missing without py-spy', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, openMpi.mpirun, MPI4PY, PY_SPY, '/usr/bin/eu-stack');
  const job = sandbox.start(launch(openMpi, 2, PYTHON, script('py_queue.py')));
  const words = ['attach', String(job.child.pid), '--json'];
  const survey = await until('attach to place both ranks', async () => {
    const attach = sandbox.rankwatch(words);
    const seen = (await attach.exited) === 0 ? (JSON.parse(attach.stdout) as Survey) : undefined;
    const places = seen?.groups.map(({ doing }) => doing).join() ?? '';
    return /py_queue.py:6.*py_queue.py:12/.test(places) ? seen : undefined;
  });
  expect(survey).toMatchObject({ oddRanks: [1], summary: expect.stringContaining('py_queue.py:6') });

  const copy = join(sandbox.folder, 'installed');
  const filter = (file: string) => !/\/dist\/(web|py-spy|native\/source)$|\.cache$/.test(file);
  for (const part of ['package.json', 'bin/rankwatch.js', 'dist'])
    cpSync(join(root, part), join(copy, part), { recursive: true, dereference: true, filter });
  symlinkSync('/usr/bin/eu-stack', join(copy, 'bin/eu-stack'));
  const [attach, doctor] = [words, ['doctor']].map((each) =>
    sandbox.start([process.execPath, join(copy, 'bin/rankwatch.js'), ...each], { PATH: join(copy, 'bin') }),
  );
  await Promise.all([attach!.exited, doctor!.exited]);

  expect((JSON.parse(attach!.stdout) as Survey).stacks.notes).toEqual([
    'The Python frames of ranks 0 and 1 are missing, since py-spy is not installed.',
  ]);
  expect(doctor!.stdout).toMatch(/Python +py-spy is missing/);
});
