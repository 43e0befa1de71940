/** Sweeps as a user runs them, on real ranks. */
import { once } from 'node:events';
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { splitCommand } from '@rankwatch/core';
import type { SweepResult } from '@rankwatch/core/sweeps';
import { describe, expect } from 'vitest';
import { alone } from '../support/alone.ts';
import { compileCase, launch, mpich5, openMpi } from '../support/mpi.ts';
import { writeSlowdown } from '../support/osu-files.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const osu = process.env['RANKWATCH_TEST_OSU'] ?? '/$RANKWATCH_TEST_OSU';
const osuTest = (name: string) => join(osu, 'libexec/osu-micro-benchmarks/mpi/pt2pt', name);

async function run(sandbox: Sandbox, sweep: object, words: string[] = [], env = {}) {
  writeFileSync(join(sandbox.folder, 'sweep.json'), JSON.stringify({ name: 'test', ...sweep }));
  const command = sandbox.rankwatch(['sweep', 'run', 'sweep.json', '--json', ...words], env);
  const status = await command.exited;
  if (status === 2) throw new Error(command.stderr);
  return { exit: status, ...(JSON.parse(command.stdout) as SweepResult) };
}

describe('sweep run', () => {
  test('narrows a hang to its byte, goes on past it, and gives a command that shows it', async ({
    sandbox,
  }) => {
    const drill = { drill: 'size-boundary', drillAbove: 12_345, transport: 'tcp', stallAfter: '1s' };
    const { exit, cells } = await run(
      sandbox,
      { benchmark: 'latency', iterations: 5, ...drill, matrix: { sizes: ['12K,12352', '8'] } },
      ['--junit', 'results.xml'],
    );
    expect(exit).toBe(1);
    expect(cells).toMatchObject([
      {
        trials: [{ outcome: 'hung', kind: 'transport-stall' }],
        narrowing: { size: { passes: 12_345, fails: 12_346 } },
      },
      { trials: [{ outcome: 'passed' }] },
    ]);
    expect(readFileSync(join(sandbox.folder, 'results.xml'), 'utf8')).toMatch(
      /failures="1".*12,345 bytes passes, and 12,346 hangs/s,
    );
    await sandbox.rankwatch(splitCommand(cells[0]!.narrowing!.command).slice(1)).prints(/transport-stall/i);
  });

  test('a command whose launcher cannot start has shown nothing about sizes', async ({ sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    const { cells } = await run(sandbox, {
      command: launch(openMpi, 2, './absent', '{sizes}'),
      sizes: '8,16',
    });
    expect(cells[0]!.narrowing).toMatchObject({
      size: null,
      layer: null,
      steps: [{ about: 'recurrence' }, { text: expect.stringContaining('but no rank was seen') }],
    });
  });

  test('a number of ranks that the launcher refuses is not one on which the program fails', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...openMpi.tools);
    const job = launch(openMpi, 3, compileCase(openMpi, 'segfault.c', sandbox.folder));
    const command = ['sh', '-c', '[ "$0" -ge 3 ] && exec "$@"', '{np}', ...job];
    const { cells } = await run(sandbox, { command, np: 3 });
    expect(cells[0]!.narrowing!.steps).toContainEqual(
      expect.objectContaining({ text: 'It fails on 3 ranks, and could not be run on 2.' }),
    );
  });

  test('finds that connecting up front cures the address race', async ({ sandbox }) => {
    const sweep = { benchmark: 'alltoall', np: 4, transport: 'tcp', sizes: 8, iterations: 5 };
    const { cells } = await run(sandbox, { ...sweep, drill: 'address-race' });
    expect(cells).toMatchObject([
      { trials: [{ kind: 'address-invalid' }], narrowing: { ranks: 2, cures: ['preconnect=true'] } },
    ]);
  });

  test('reads the real OSU binaries, in their own installation', async ({ sandbox, skip }) => {
    requireTools(skip, osuTest('osu_bw'));
    const { exit, cells } = await run(sandbox, {
      command: ['mpirun', '-np', '2', osuTest('osu_{test}'), '-m', '{sizes}', '-i', '2', '-x', '1'],
      mpi: osu,
      // On a busy machine, smaller messages' bandwidth prints as 0.00, which is no measurement.
      sizes: '1K:4K',
      matrix: { test: ['latency', 'bw'] },
    });
    const rows = [1024, 2048, 4096].map((sizeBytes) => ({ sizeBytes }));
    expect(cells).toMatchObject([{ series: [{ unit: 'us', rows }] }, { series: [{ unit: 'MB/s', rows }] }]);
    expect(exit).toBe(0);
  });

  test('builds the MPI benchmark for each installation', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpich5.tools, ...openMpi.tools);
    const { cells } = await run(sandbox, {
      benchmark: 'latency',
      engine: 'mpi',
      sizes: 8,
      iterations: 3,
      warmup: 0,
      matrix: { mpi: ['/usr', join(mpich5.mpirun, '../..')] },
    });
    expect(cells.map(({ trials }) => trials)).toMatchObject([
      [{ outcome: 'passed' }],
      [{ outcome: 'passed' }],
    ]);
    expect(cells[1]).toMatchObject({
      context: { library: expect.stringMatching(/MPICH.*5\./) },
      series: [{ unit: 'us', rows: [{ sizeBytes: 8 }] }],
    });
    expect(cells[0]!.context!.library).not.toBe(cells[1]!.context!.library);
  });

  test("ends a command's deadlock, and keeps its diagnosis", async ({ sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    const command = [openMpi.mpirun, '-np', '2', compileCase(openMpi, 'timed_deadlock.c', sandbox.folder)];
    const { exit, cells } = await run(sandbox, { command, narrow: false });
    expect(exit).toBe(1);
    expect(cells).toMatchObject([{ trials: [{ outcome: 'hung', kind: 'deadlock' }], narrowing: null }]);
  });
});

test(
  'a real slowdown is flagged once a second run has it, with its cause, until it is accepted',
  alone,
  async ({ sandbox }) => {
    await sandbox.up();
    const sweep = { benchmark: 'latency', sizes: 8, iterations: 10_000, repeats: 5 };
    expect(await run(sandbox, { ...sweep, transport: 'shm' })).toMatchObject({ exit: 0, regressions: [] });
    const first = await run(sandbox, { ...sweep, transport: 'tcp' });
    expect(first).toMatchObject({ exit: 0, regressions: [] });
    expect(await run(sandbox, { ...sweep, transport: 'tcp' })).toMatchObject({
      exit: 1,
      regressions: [
        { sizes: [8], since: { run: first.id }, changes: [expect.stringMatching(/shm.*→.*tcp/)] },
      ],
    });
    await sandbox.json('sweep', 'accept', 'test');
    expect(await sandbox.json('sweep', 'list')).toMatchObject([{ name: 'test', regressions: [] }]);
  },
);

test('import stores a file once, and nothing if one of the files is bad', async ({ sandbox }) => {
  await sandbox.up();
  const sample = join(import.meta.dirname, '../../packages/core/src/sweeps/tables/samples/osu_latency.txt');
  writeFileSync(join(sandbox.folder, 'notes.txt'), 'nothing here\n');
  await expect(sandbox.json('import', sample, 'notes.txt')).rejects.toThrow('notes.txt has no header');
  expect(await sandbox.json('sweep', 'list')).toEqual([]);

  const [table] = await sandbox.json<{ rows: object[] }[]>('import', sample);
  expect(table).toMatchObject({ schemaVersion: 1, benchmark: 'latency', unit: 'us' });
  expect(table!.rows[0]).toEqual({ sizeBytes: 1, value: 1.19 });
  const first = await sandbox.json('sweep', 'show', 'imported');
  await sandbox.json('import', sample);
  expect(await sandbox.json('sweep', 'show', 'imported')).toMatchObject({ id: (first as SweepResult).id });
});

test('a webhook hears of a stall and of a regression, though it first refuses', async ({
  sandbox,
  skip,
  onTestFinished,
}) => {
  requireTools(skip, ...openMpi.tools);
  const posts: { event: string; text: string }[] = [];
  let isDown = true;
  const receiver = createServer((request, response) => {
    void json(request).then((body) => {
      if (!isDown) posts.push(body as (typeof posts)[number]);
      response.writeHead(isDown ? 503 : 200).end();
      isDown = false;
    });
  }).listen(0, '127.0.0.1');
  onTestFinished(() => void receiver.close());
  await once(receiver, 'listening');
  sandbox.env['RANKWATCH_WEBHOOK'] = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hook`;
  await sandbox.up();

  const program = join(sandbox.folder, '<!channel>');
  copyFileSync(compileCase(openMpi, 'timed_deadlock.c', sandbox.folder), program);
  await sandbox.watch(launch(openMpi, 2, program), ['--abort-on', 'proven']);
  await until('the stall to be told', () => posts.length > 0);
  await sandbox.json('import', ...writeSlowdown(sandbox.folder));
  await until('the regression to be told', () => posts.length > 1);
  expect(posts).toMatchObject([
    {
      event: 'stall',
      text: expect.stringMatching(/^&lt;!channel&gt;.* is stuck/),
      finding: { kind: 'deadlock' },
    },
    { event: 'regression', text: expect.stringContaining('30% slower') },
  ]);
});

test('an installation can be an environment module', async ({ sandbox, skip }) => {
  requireTools(skip, '/etc/profile.d/modules.sh');
  writeFileSync(join(sandbox.folder, 'site-mpi'), '#%Module\nsetenv LOADED yes\n');
  const sweep = {
    command: ['printenv', 'LOADED'],
    measure: false,
    matrix: { mpi: ['module:site-mpi', 'module:absent'] },
    narrow: false,
  };
  const { cells } = await run(sandbox, sweep, [], { MODULEPATH: sandbox.folder });
  expect(cells).toMatchObject([
    { trials: [{ outcome: 'passed' }] },
    { trials: [{ outcome: 'failed', sentence: expect.stringContaining('absent') }] },
  ]);
});
