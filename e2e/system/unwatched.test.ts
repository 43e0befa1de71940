/** Whatever the probe or the agent cannot see is said so, and the job runs as it would without them. */
import { execFileSync } from 'node:child_process';
import {
  chmodSync,
  closeSync,
  copyFileSync,
  openSync,
  statSync,
  truncateSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { example, linesWith } from '../support/manual.ts';
import { casesFolder, compileCase, launch, openMpi } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

const stub = join(casesFolder, 'stub_mpi.c');
const unwatched = { outcome: 'finished', watchedRanks: 0, findings: [], verdict: { tone: 'unwatched' } };

function overwrite(file: string, offset: number, bytes: Buffer): void {
  const fd = openSync(file, 'r+');
  writeSync(fd, bytes, 0, bytes.length, offset);
  closeSync(fd);
}

test('a program that is not MPI', async ({ sandbox }) => {
  const { report, stderr } = await sandbox.watch(['true']);

  expect(report).toMatchObject({ ...unwatched, worldSize: 0 });
  expect(stderr).toContain('Unwatched: no process used MPI');
  example('no-mpi').expectText(linesWith(stderr, /Unwatched/));
});

test('a static binary', async ({ sandbox, skip }) => {
  requireTools(skip, 'gcc');
  execFileSync('gcc', ['-c', stub, '-o', 'stub.o'], { cwd: sandbox.folder });
  execFileSync('gcc', ['-static', '-DPROGRAM', stub, 'stub.o', '-o', 'app'], { cwd: sandbox.folder });
  const { report, stdout } = await sandbox.watch(['./app']);

  expect(stdout).toBe('sum 15\n');
  expect(report).toMatchObject(unwatched);
});

test('a library with an unknown ABI gets its calls untouched', async ({ sandbox, skip }) => {
  requireTools(skip, 'gcc');
  execFileSync('gcc', ['-shared', '-fPIC', stub, '-o', 'libstub.so'], { cwd: sandbox.folder });
  execFileSync('gcc', ['-DPROGRAM', stub, './libstub.so', '-o', 'app'], { cwd: sandbox.folder });
  const { report, stdout } = await sandbox.watch(['./app']);

  expect(stdout).toBe('sum 15\n');
  expect(report).toMatchObject({
    ...unwatched,
    warnings: [{ text: expect.stringMatching(/^app is not watched: .*unknown ABI/) }],
  });
});

test('a job that hangs unwatched says so while it hangs', async ({ sandbox }) => {
  const watch = sandbox.startWatch(['cat'], ['--stall-after', '500ms']);
  await watch.prints(/Unwatched so far/);
  watch.child.stdin!.end();

  expect(await watch.exited).toBe(0);
});

test('a rank with no room for its segment runs on', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const program = compileCase(openMpi, 'ok_until_told.c', sandbox.folder);
  writeFileSync(join(sandbox.folder, 'stop'), '');
  const job = launch(openMpi, 1, 'sh', '-c', `ulimit -f 1000; exec ${program}`);
  const { report, stdout } = await sandbox.watch(job, [], { OMPI_MCA_btl: 'self' });

  expect(stdout).toContain('done');
  expect(report).toMatchObject({
    ...unwatched,
    worldSize: 1,
    warnings: [{ rank: 0, text: expect.stringContaining('file too large') }],
  });
});

test('a segment folder that others can write to is not used', async ({ sandbox }) => {
  chmodSync(sandbox.segmentFolder, 0o777);
  const { report, stdout } = await sandbox.watch(['sh', '-c', 'echo "[$LD_PRELOAD]"']);

  expect(stdout).toBe('[]\n');
  expect(report.verdict.sentence).toContain('set RANKWATCH_DIR');
});

test('a rank that the probe did not reach is counted, and never blamed with a proof', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const program = compileCase(openMpi, 'tag_mismatch.c', sandbox.folder);
  const job = launch(
    openMpi,
    4,
    'sh',
    '-c',
    `[ $OMPI_COMM_WORLD_RANK = 2 ] && unset LD_PRELOAD; exec ${program}`,
  );
  const watch = sandbox.startWatch(job, ['--stall-after', '3s', '--abort-on', 'proven']);
  await watch.prints(/Rank 2 is not watched/);
  await watch.kill('SIGTERM');

  expect(sandbox.report()).toMatchObject({ endedBy: 'signal', worldSize: 4, watchedRanks: 3 });
  expect(sandbox.report().findings.filter(({ certainty }) => certainty === 'proven')).toEqual([]);
});

test.for([
  {
    damage: 'garbled',
    says: 'is garbled',
    apply: (file: string) => overwrite(file, 0, Buffer.alloc(statSync(file).size, 0xa5)),
  },
  {
    damage: 'newer',
    says: 'has the newer format version 99',
    apply: (file: string) => overwrite(file, 8, Buffer.of(99, 0, 0, 0, 99)),
  },
])(
  'a $damage segment gives one warning for its rank, and harms nobody',
  async ({ says, apply }, { sandbox, skip }) => {
    requireTools(skip, ...openMpi.tools);
    const watch = sandbox.startWatch(
      launch(openMpi, 3, compileCase(openMpi, 'ok_until_told.c', sandbox.folder)),
    );
    await watch.prints(/running/);
    apply(sandbox.segments().find((file) => file.includes('-rank1-'))!);
    await watch.prints(/warning: Rank 1 is not watched/);
    writeFileSync(join(sandbox.folder, 'stop'), '');

    expect(await watch.exited).toBe(0);
    expect(watch.stderr.match(/warning/g)).toHaveLength(1);
    expect(sandbox.report()).toMatchObject({
      watchedRanks: 2,
      verdict: { tone: 'unwatched' },
      warnings: [{ rank: 1, text: expect.stringContaining(says) }],
    });
  },
);

test('a truncated segment gives one warning for its rank, and the others stay watched', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...openMpi.tools);
  const program = compileCase(openMpi, 'ok_until_told.c', sandbox.folder);
  // Cutting a file that a rank has mapped would kill the rank, so rank 1 runs unprobed and the test supplies its file.
  const watch = sandbox.startWatch(
    launch(openMpi, 3, 'sh', '-c', `[ $OMPI_COMM_WORLD_RANK = 1 ] && unset LD_PRELOAD; exec ${program}`),
  );
  await watch.prints(/running/);
  const whole = await until('a segment', () => sandbox.segments()[0]);
  const draft = join(dirname(whole), 'draft');
  copyFileSync(whole, draft);
  truncateSync(draft, 5000);
  execFileSync('mv', [draft, join(dirname(whole), 'ffff-pid0-rank1-of3.segment')]);
  await watch.prints(/warning: Rank 1 is not watched: the telemetry segment is truncated: it has 5000 of/);
  writeFileSync(join(sandbox.folder, 'stop'), '');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report()).toMatchObject({ watchedRanks: 2, warnings: [{ rank: 1 }] });
});
