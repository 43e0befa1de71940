import { expect, test } from 'vitest';
import { deadlockedStep, findingOf } from '../testing/sample-steps.ts';
import { markdownReport } from './markdown.ts';
import { publicCommand } from './secrets.ts';

test.for([
  [
    '/opt/mpi/bin/mpirun -np 4 -x DB=s3cret -x UCX_TLS=rc --mca btl tcp /home/ada/app s3cret',
    'mpirun -np 4 -x DB=… -x UCX_TLS=rc --mca btl tcp app …',
  ],
  [
    'env FI_AUTH_KEY=s3cret srun --mpi=pmix --comment=s3cret app',
    'env FI_AUTH_KEY=… srun --mpi=pmix --comment=… app',
  ],
  ['run.sh --password -secret s3cret', 'run.sh --password …'],
])('of the command %s, only what is known to be no secret stays', ([command, shown]) => {
  expect(publicCommand(command.split(' '), 'app').join(' ')).toBe(shown);
});

test("a report has no output and no markup of the job's, and no home folder", () => {
  const evidence = [
    { text: 'The job said s3cret', ranks: [], quotesOutput: true },
    { text: 'asleep on /home/bob/[x](http://a:s3cret@b) <img> @all', ranks: [] },
  ];
  const report = markdownReport(
    deadlockedStep().putFinding(findingOf(2, { evidence, nextStep: 'Swap the two.' })).run,
  );
  expect(report).toMatch(/^# deadlock: app.*Test MPI.*rankwatch 1\.0\.0.*Culprits: 0-1/s);
  expect(report).toContain('\nNext step: Swap the two.\n');
  expect(report).not.toMatch(/s3cret|bob|\[x]\(|[^\\]<img|@all/);
});
