/** Ranks that have no segment are found by their launcher's variables. */
import { writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { compileCase, launch, mpich, openMpi, type Mpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const RANK = '${OMPI_COMM_WORLD_RANK:-$PMI_RANK}';

/** Two steps of a script, with a command between them. The second runs until there is a file named stop. */
function twoSteps(sandbox: Sandbox, mpi: Mpi, between: string): string[] {
  const [first, second] = ['ok_says_settings.c', 'ok_until_told.c'].map((file) =>
    launch(mpi, 2, compileCase(mpi, file, sandbox.folder)).join(' '),
  );
  return ['sh', '-c', `${first}; ${between}; ${second}`];
}

const stop = ({ folder }: Sandbox): void => writeFileSync(join(folder, 'stop'), '');

describe.for([openMpi, mpich])('$name', (mpi) => {
  test('a step without LD_PRELOAD is unwatched, and says why', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    const job = twoSteps(sandbox, mpi, 'unset LD_PRELOAD RANKWATCH_RUN');
    const watch = sandbox.startWatch(job, ['--stall-after', '2s']);
    await watch.prints(/warning: Ranks? .* not watched: the probe is not in LD_PRELOAD/);
    stop(sandbox);

    expect(await watch.exited).toBe(0);
    expect(sandbox.report()).toMatchObject({
      watchedRanks: 0,
      findings: [],
      steps: [
        { watchedRanks: 2 },
        { worldSize: 2, watchedRanks: 0, command: [expect.stringMatching(/told$/)] },
      ],
      verdict: { tone: 'unwatched', sentence: expect.stringMatching(/^Step 1: Unwatched.*LD_PRELOAD/) },
    });
  });

  test('a segment folder that was removed is made again, for the next step', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    stop(sandbox);
    const lease = '"$RANKWATCH_DIR"/run-*/lease';
    const seen = 'until [ -z "$(find "$RANKWATCH_DIR" -name "*.segment")" ]; do sleep 0.05; done';
    const remove = `${seen}; rm -r "$RANKWATCH_DIR"; until [ -e ${lease} ]; do sleep 0.05; done`;
    const { report } = await sandbox.watch(twoSteps(sandbox, mpi, remove));

    expect(report).toMatchObject({
      steps: [{ watchedRanks: 2 }, { watchedRanks: 2 }],
      verdict: { tone: 'healthy' },
    });
  });

  test('ranks that start while the folder is gone are unwatched, and say why', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    // The agent makes no folder in one that others can write to.
    const block = 'chmod 777 "$RANKWATCH_DIR"; rm -r "$RANKWATCH_DIR"/run-*';
    const watch = sandbox.startWatch(twoSteps(sandbox, mpi, block), ['--stall-after', '2s']);
    await watch.prints(/not watched: the run's folder in \S+ had been removed/);
    stop(sandbox);

    expect(await watch.exited).toBe(0);
    expect(sandbox.report().steps.at(-1)).toMatchObject({ worldSize: 2, watchedRanks: 0 });
    expect(sandbox.report().verdict.tone).toBe('unwatched');
  });

  test('a late rank that then runs without the probe is unwatched, and no longer suspected', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...mpi.tools);
    const program = compileCase(mpi, 'ok_until_told.c', sandbox.folder);
    const wrapper = `[ ${RANK} = 1 ] && unset LD_PRELOAD && until [ -e go ]; do sleep 0.05; done; exec ${program}`;
    const watch = sandbox.startWatch(launch(mpi, 2, 'sh', '-c', wrapper), ['--stall-after', '2s']);
    await watch.prints(/gdb -p/);
    writeFileSync(join(sandbox.folder, 'go'), '');
    await watch.prints(/warning: Rank 1 is not watched: the probe is not in LD_PRELOAD/);
    stop(sandbox);

    expect(await watch.exited).toBe(0);
    expect(sandbox.report()).toMatchObject({
      steps: [{ worldSize: 2, watchedRanks: 1 }],
      findings: [{ certainty: 'suspected', status: 'withdrawn' }],
      verdict: { tone: 'unwatched' },
    });
  });

  test('a rank that hangs in its wrapper has a host, a pid and a stack', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools, 'eu-stack');
    const program = compileCase(mpi, 'ok_says_settings.c', sandbox.folder);
    const wrapper = `[ ${RANK} = 1 ] && echo "wrapper $$" && sleep 100; exec ${program}`;
    const options = ['--stall-after', '2s', '--abort-on', 'any'];
    const { status, report, stdout } = await sandbox.watch(launch(mpi, 2, 'sh', '-c', wrapper), options);

    expect(status).toBe(124);
    expect(report.findings).toMatchObject([
      {
        kind: 'rank-busy',
        certainty: 'suspected',
        culprits: [1],
        summary: expect.stringContaining('has not reached MPI_Init'),
        nextStep: expect.stringContaining(`gdb -p ${/wrapper (\d+)/.exec(stdout)?.[1]}\` on ${hostname()}`),
      },
    ]);
    expect(report.stacks).toContainEqual(expect.objectContaining({ ranks: '1' }));
  });

  test('a late rank, a wrapper that lingers and tasks with no MPI leave a run healthy', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...mpi.tools);
    const program = compileCase(mpi, 'ok_says_settings.c', sandbox.folder);
    const wrapper = `[ ${RANK} = 1 ] && until [ -e stop ]; do sleep 0.05; done; ${program}; sleep 1`;
    const script = `${launch(mpi, 2, 'sleep', '2').join(' ')} & "$@"; wait`;
    const job = ['sh', '-c', script, 'sh', ...launch(mpi, 2, 'sh', '-c', wrapper)];
    const watch = sandbox.startWatch(job, ['--stall-after', '1s']);
    await watch.prints(/Rank 1 .*has not reached MPI_Init/);
    stop(sandbox);

    expect(await watch.exited).toBe(0);
    expect(watch.stderr).not.toContain('the probe has not reached');
    expect(sandbox.report()).toMatchObject({
      steps: [{ watchedRanks: 2, outcome: 'finished' }],
      findings: [{ status: 'withdrawn' }],
      warnings: [],
      verdict: { tone: 'healthy' },
    });
  });
});
