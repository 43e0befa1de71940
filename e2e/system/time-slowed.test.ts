import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { example } from '../support/manual.ts';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

test('a job whose iterations grow is told since when, and ends as it would have', async ({
  sandbox,
  skip,
  expect,
}) => {
  requireTools(skip, ...openMpi.tools);
  const program = compileCase(openMpi, 'applications/slows_down.c', sandbox.folder);
  const options = ['--stall-after', '10s', '--abort-on', 'any'];
  const watch = sandbox.startWatch(launch(openMpi, 2, program), options, endsAtOnce);
  await watch.prints(/advisory 1: job-slowed/);
  writeFileSync(join(sandbox.folder, 'stop'), '');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report().advisories).toMatchObject([
    {
      kind: 'job-slowed',
      status: 'open',
      culprits: [],
      summary: expect.stringMatching(
        /^Since \d+ s into the run, .*, the job runs at 3\d% of its earlier pace, which has cost \S+ s so far\.$/,
      ),
    },
  ]);
  // On a busy machine something else may change with the pace, and the next step follows from that.
  example('job-slowed', /(?<=into the run, ).*?(?=, the job runs)/, /next step: .*/).expectNotice(
    watch.stderr,
  );
});
