/** Correct programs that look deadlocked for longer than a proof takes, and what does and does not cost a proof. */
import { expect } from 'vitest';
import { launch, mpich, mpich5, openMpi } from '../support/mpi.ts';
import {
  compileSafetyCase,
  expectProvenDeadlock,
  expectUnchanged,
  pythonOf,
  safetyCase,
} from '../support/safety.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

test.for([
  { file: 'async_send.c', mpi: mpich5, words: [] },
  { file: 'dlsym_call.c', mpi: openMpi, words: ['libmpi.so.40'] },
  { file: 'grequest_poll.c', mpi: mpich, words: [] },
  { file: 'handler_in_send.c', mpi: mpich, words: [] },
  { file: 'handler_in_send.c', mpi: openMpi, words: [] },
  { file: 'late_sender.c', mpi: openMpi, words: ['thread'] },
  { file: 'late_sender.c', mpi: openMpi, words: ['jump'] },
  { file: 'late_sender.c', mpi: mpich, words: ['request'] },
  { file: 'late_sender.c', mpi: openMpi, words: ['comm-free'] },
  { file: 'late_sender.c', mpi: mpich, words: ['finalize'] },
  { file: 'late_sender.c', mpi: openMpi, words: ['type-free'] },
  { file: 'late_sender.c', mpi: mpich, words: ['error-handler'] },
])('nothing is proven of $file $words under $mpi.name', async ({ file, mpi, words }, { sandbox, skip }) => {
  requireTools(skip, ...mpi.tools);
  const job = launch(mpi, 2, compileSafetyCase(mpi, file, sandbox), ...words);
  const { stdout, report } = await expectUnchanged(sandbox, job, { isHeld: true });

  expect(stdout).toContain('rank 1 done');
  expect(report.watchedRanks).toBe(2);
});

test('a send through ctypes is counted', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich5.tools);
  const job = launch(mpich5, 3, pythonOf(mpich5), safetyCase('unseen_send.py'));
  const { report, ranks } = await expectUnchanged(sandbox, job, { isHeld: true });

  expect(report.watchedRanks).toBe(3);
  expect(ranks[0]).toMatchObject({ gaps: [], channels: [{ peer: 1, sent: 1 }] });
});

test.for([
  { style: 'pals', mpi: mpich },
  { style: 'nameless', mpi: mpich },
  { style: 'plain', mpi: openMpi },
])(
  'two jobs at once, $style under $mpi.name, are not taken for one',
  async ({ style, mpi }, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const program = compileSafetyCase(mpi, 'two_jobs.c', sandbox);
    const job = ['sh', safetyCase('two_jobs.sh'), style, program, ...launch(mpi, 2)];
    const { stdout, report } = await expectUnchanged(sandbox, job, { isHeld: true });

    expect(stdout.match(/done/g)).toHaveLength(4);
    expect(report.watchedRanks).toBe(2);
  },
);

test('a hint that is set before MPI_Init leaves a deadlock suspected', async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  const job = launch(mpich, 2, compileSafetyCase(mpich, 'hint_before_init.c', sandbox));
  const watch = sandbox.startWatch(job, ['--abort-on', 'proven', '--stall-after', '3s', '--no-stacks']);
  await watch.prints(/mpi_assert_allow_overtaking/);
  await watch.kill('SIGTERM');

  expect(sandbox.report().findings).toContainEqual(expect.objectContaining({ kind: 'deadlock' }));
  expect(sandbox.report().findings.filter(({ certainty }) => certainty === 'proven')).toEqual([]);
});

test.for([openMpi, mpich])(
  'harmless attribute callbacks cost no proof under $name',
  async (mpi, { sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);

    await expectProvenDeadlock(
      sandbox,
      launch(mpi, 2, compileSafetyCase(mpi, 'harmless_attributes.c', sandbox)),
    );
  },
);
