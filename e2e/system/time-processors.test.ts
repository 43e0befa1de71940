/** Ranks that get less processor than they could. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RunView } from '@rankwatch/core';
import { prepareLammps } from '../support/applications.ts';
import type { Command } from '../support/command.ts';
import { example } from '../support/manual.ts';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import { besideBusyProcess, underQuota } from '../support/throttle.ts';
import { requireProcessors, requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

/** As they are now. The terminal tells only how each began. */
async function advisoriesOf(watch: Command): Promise<RunView['advisories']> {
  const [, url, id, token] = await watch.prints(/dashboard: (\S+)\/runs\/(\w+)#token=(\S+)/);
  const answer = await fetch(`${url}/trpc/runs.get?input={"id":"${id}"}`, {
    headers: { authorization: `Bearer ${token}` },
  });
  return ((await answer.json()) as { result: { data: RunView } }).result.data.advisories;
}

test('a throttled LAMMPS rank is slow for getting less processor', async ({
  sandbox,
  skip,
  expect,
  onTestFinished,
}) => {
  requireTools(skip, ...openMpi.tools, 'lmp', 'taskset', 'renice');
  const quota = underQuota(sandbox.folder);
  onTestFinished(async () => void (await quota?.remove()));
  const lammps = [...(quota?.prefix ?? besideBusyProcess), ...prepareLammps(sandbox.folder, 1e8)];
  const watch = sandbox.startWatch(launch(openMpi, 2, '--bind-to', 'none', ...lammps), [], endsAtOnce);
  await watch.prints(/Setting up Verlet run/);
  writeFileSync(join(sandbox.folder, 'throttle'), '');

  const cause = quota ? ' under a CPU quota' : ', waiting in the run queue';
  await expect
    .poll(() => advisoriesOf(watch), { timeout: 90_000, interval: 500 })
    .toContainEqual(
      expect.objectContaining({
        kind: 'rank-slow',
        status: 'open',
        summary: expect.stringMatching(
          `^Rank 1 on .* because it gets less processor${cause}, so the other rank waits \\d+%`,
        ),
        nextStep: expect.stringMatching(quota ? /CPU quota/ : /what else runs|niceness/),
      }),
    );
  await watch.kill('SIGTERM');
});

test('threads that mpirun binds to one processor get the option that mends it', async ({
  sandbox,
  skip,
  expect,
}) => {
  requireTools(skip, ...openMpi.tools);
  requireProcessors(skip, 2);
  const program = compileCase(openMpi, 'applications/busy_threads.c', sandbox.folder);
  const watch = sandbox.startWatch(launch(openMpi, 1, '--bind-to', 'hwthread', program, '4'), [], endsAtOnce);
  await watch.prints(/advisory 1: cpu-shared/);
  writeFileSync(join(sandbox.folder, 'stop'), '');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report().advisories).toMatchObject([
    {
      kind: 'cpu-shared',
      status: 'open',
      culprits: [0],
      summary: expect.stringMatching(
        /^Rank 0 on \S+ has 4 busy threads bound to processor \d+ while .* (idle|unused by the step), so the threads wait for a processor \d+% of the time\.$/,
      ),
      nextStep: expect.stringContaining('mpirun --map-by slot:PE=N --bind-to core'),
    },
  ]);
  example('cpu-shared', /(?<=while ).*?(?=, so the)/).expectNotice(watch.stderr);
});
