/** `watch` as a wrapper: streams, signals, exit statuses and usage errors. */
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { formatCommand } from '@rankwatch/core';
import { describe, expect } from 'vitest';
import { untilStopped } from '../support/front.ts';
import { compileCase, launch, mpich, openMpi } from '../support/mpi.ts';
import { builtCommand } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

test("the job has watch's stdin, stdout and stderr, and watch has the job's status", async ({ sandbox }) => {
  const watch = sandbox.startWatch(['sh', '-c', 'cat; echo "$0" >&2; exit 7', '--report $(x)']);
  watch.child.stdin!.end('typed\n');

  expect(await watch.exited).toBe(7);
  expect(watch.stdout).toBe('typed\n');
  expect(watch.stderr.split('\n').filter((line) => !line.startsWith('rankwatch: '))).toEqual([
    '--report $(x)',
    '',
  ]);
  expect(sandbox.report()).toMatchObject({ outcome: 'failed', exitCode: 7 });
});

test.for([
  { job: ['sh', '-c', 'kill -KILL $$'], status: 137, says: 'exit status 137' },
  { job: ['no-such-launcher'], status: 127, says: 'cannot run no-such-launcher: command not found' },
  { job: ['/etc/passwd'], status: 126, says: 'permission denied' },
])('$job ends with status $status', async ({ job, status, says }, { sandbox }) => {
  const watched = await sandbox.watch(job);

  expect(watched).toMatchObject({ status, report: { outcome: 'failed', exitCode: status } });
  expect(watched.stderr).toContain(says);
});

test.for([
  { words: ['watch'], says: "missing required argument 'command'" },
  { words: ['watch', '--stall-after', '30', '--', 'touch', 'ran'], says: '"30" is not a duration' },
  { words: ['watch', '--stall-after', '0s', '--', 'touch', 'ran'], says: 'at least 100ms' },
  { words: ['watch', '--abort-on', 'always', '--', 'touch', 'ran'], says: 'never, proven, any' },
  {
    words: ['watch', '--report', 'no/such/folder.json', '--', 'touch', 'ran'],
    says: '--report cannot write',
  },
  { words: ['up', '--port', '70000'], says: 'from 0 to 65535' },
  { words: ['runs', 'show', '../x'], says: 'must be a run id' },
  { words: ['open', '/etc/passwd'], says: 'not a rankwatch recording' },
  { words: ['wach'], says: 'Did you mean watch?' },
])('$words is a usage error', async ({ words, says }, { sandbox }) => {
  const command = sandbox.rankwatch(words);

  expect(await command.exited).toBe(2);
  expect(command.stderr).toContain(says);
  expect(existsSync(join(sandbox.folder, 'ran'))).toBe(false);
});

test.for(['', 'up', 'watch', 'open', 'runs', 'runs list', 'runs show', 'runs stop', 'runs export'])(
  '"%s --help" has an example',
  async (words, { sandbox }) => {
    const command = sandbox.rankwatch([...words.split(' ').filter(Boolean), '--help']);

    expect(await command.exited).toBe(0);
    expect(command.stdout).toContain(`Example:\n  rankwatch ${words}`);
  },
);

test('what the user preloads stays in front of the probe', async ({ sandbox }) => {
  const { stdout } = await sandbox.watch(['printenv', 'LD_PRELOAD'], [], { LD_PRELOAD: 'libm.so.6' });

  expect(stdout).toMatch(/^libm\.so\.6:\/.*librankwatch-probe\.so\n$/);
});

test('a signal that the job handles reaches it, and cancels nothing', async ({ sandbox }) => {
  const script = "process.on('SIGUSR2', () => process.exit(0)); console.log('ready'); process.stdin.resume()";
  const watch = sandbox.startWatch([process.execPath, '-e', script]);
  await watch.prints(/ready/);

  expect(await watch.kill('SIGUSR2')).toBe(0);
  expect(sandbox.report()).toMatchObject({ outcome: 'finished', endedBy: null });
});

describe.for([openMpi, mpich])('under $name', (mpi) => {
  test('Ctrl-C at a terminal leaves no rank and no segment, and keeps the finding', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...mpi.tools, 'script');
    const job = launch(mpi, 4, compileCase(mpi, 'tag_mismatch.c', sandbox.folder));
    const line = formatCommand([...builtCommand, 'watch', '--report', sandbox.reportFile, '--', ...job]);
    const terminal = sandbox.start(['script', '-qec', `exec ${line}`, '/dev/null']);
    await terminal.prints(/MESSAGE-MISMATCH, proven/);
    expect(sandbox.segments()).toHaveLength(4);
    terminal.child.stdin!.write('\x03');
    await terminal.exited;

    expect(sandbox.processes()).toEqual([]);
    expect(sandbox.segments()).toEqual([]);
    expect(sandbox.report()).toMatchObject({
      outcome: 'aborted',
      endedBy: 'signal',
      findings: [{ status: 'open' }],
    });
  });

  test('SIGTERM through a wrapper script ends every rank, and a cancelled job is no finding', async ({
    sandbox,
    skip,
  }) => {
    requireTools(skip, ...mpi.tools);
    const job = formatCommand(launch(mpi, 2, compileCase(mpi, 'ok_until_told.c', sandbox.folder)));
    const watch = sandbox.startWatch(['sh', '-c', `${job}; echo after`]);
    await watch.prints(/running/);

    expect(await watch.kill('SIGTERM')).toBe(143);
    expect(sandbox.processes()).toEqual([]);
    expect(sandbox.segments()).toEqual([]);
    expect(sandbox.report()).toMatchObject({ outcome: 'aborted', watchedRanks: 2, findings: [] });
  });

  test('jobs that a script starts in turn are not mixed up', async ({ sandbox, skip }) => {
    requireTools(skip, ...mpi.tools);
    writeFileSync(join(sandbox.folder, 'stop'), '');
    const good = (ranks: number) =>
      formatCommand(launch(mpi, ranks, compileCase(mpi, 'ok_until_told.c', sandbox.folder)));
    const stuck = formatCommand(launch(mpi, 4, compileCase(mpi, 'early_finalize.c', sandbox.folder)));
    const { report } = await sandbox.watch(
      ['sh', '-c', `${good(2)}; ${good(4)}; ${stuck}`],
      ['--abort-on', 'proven'],
    );

    expect(report).toMatchObject({
      worldSize: 4,
      watchedRanks: 4,
      warnings: [],
      findings: [{ kind: 'message-missing', culprits: [3] }],
    });
  });
});

test('the report is on disk as soon as a finding opens', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  sandbox.startWatch(launch(openMpi, 4, compileCase(openMpi, 'tag_mismatch.c', sandbox.folder)));
  await until('the report', () => existsSync(sandbox.reportFile));

  expect(sandbox.report()).toMatchObject({
    exitCode: null,
    findings: [{ kind: 'message-mismatch', status: 'open' }],
  });
});

test('a suspicion is withdrawn, visibly, when the rank moves again', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const watch = sandbox.startWatch(
    launch(openMpi, 2, compileCase(openMpi, 'ok_until_told.c', sandbox.folder)),
    ['--stall-after', '2s'],
  );
  await watch.prints(/running/);
  const pid = Number(/-pid(\d+)-/.exec(sandbox.segments().find((file) => file.includes('-rank1-'))!)![1]);
  process.kill(pid, 'SIGSTOP');
  await watch.prints(/RANK-STOPPED, suspected/);
  // Its state is another while its stack is taken.
  await untilStopped([pid]);
  process.kill(pid, 'SIGCONT');
  await watch.prints(/withdrawn: rank-stopped of 1/);
  writeFileSync(join(sandbox.folder, 'stop'), '');

  expect(await watch.exited).toBe(0);
  expect(sandbox.report().findings).toMatchObject([
    { kind: 'rank-stopped', culprits: [1], status: 'withdrawn' },
  ]);
});
