/** The parts of site mode that need no root: the task prolog, and defaults for options. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { isRolledOut } from '@rankwatch/core';
import { expect } from 'vitest';
import { compileCase, launch, mpich } from '../support/mpi.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

const PROLOG = join(import.meta.dirname, '../../deploy/slurm/task-prolog');
const PROBE = /^\/.*\/dist\/native\/(\$PLATFORM\/)?librankwatch-probe\.so$/;

test('the task prolog adds the probe once, only where it should, and never fails', async ({
  sandbox,
  onTestFinished,
}) => {
  const { folder } = sandbox;
  const socket = createServer().listen(join(folder, 'agent.sock'));
  onTestFinished(() => void socket.close());
  await once(socket, 'listening');
  const task = { RANKWATCH_SITE_DIR: folder, SLURM_JOB_ID: '1', SLURM_JOB_PARTITION: 'main' };
  // It throws for any other status than 0.
  const run = (env: object, switchLine = `${process.pid} 100`, command = [PROLOG]) => {
    writeFileSync(join(folder, 'on'), `${switchLine}\n`);
    const options = { env: { ...task, ...env }, encoding: 'utf8', stdio: 'pipe' } as const;
    return execFileSync(command[0]!, command.slice(1), options);
  };
  const preloadOf = (output: string) => /^export LD_PRELOAD=(.*)$/m.exec(output)?.[1];
  const declined = 'unset RANKWATCH_SITE_DIR\n';
  symlinkSync(PROLOG, join(folder, 'link'));

  expect(preloadOf(run({}))).toMatch(PROBE);
  expect(preloadOf(run({}, undefined, [join(folder, 'link')]))).toMatch(PROBE);
  expect(preloadOf(run({ SHELLOPTS: 'errexit:nounset' }, undefined, ['/bin/bash', PROLOG]))).toMatch(PROBE);
  expect(preloadOf(run({ LD_PRELOAD: '/old/librankwatch-probe.so libm.so.6' }))?.split(':')).toEqual([
    'libm.so.6',
    expect.stringMatching(PROBE),
  ]);
  expect(run({ LD_PRELOAD: '/own/librankwatch-probe.so', RANKWATCH_RUN: 'x' })).toBe(
    `export RANKWATCH_SITE_DIR=${folder}\n`,
  );
  expect(run({ LD_PRELOAD: '/old/librankwatch-probe.so', RANKWATCH: 'off' })).toBe(
    `${declined}unset LD_PRELOAD\n`,
  );
  for (const line of [
    '',
    'garbage $(x)',
    `${2 ** 31 - 1} 100`,
    `${process.pid} 100 other`,
    `${process.pid} x`,
  ])
    expect(run({}, line), line).toBe(declined);

  const ids = Array.from({ length: 100 }, (_, index) => String(48_200 + index));
  const chosen = ids.filter((id) => preloadOf(run({ SLURM_JOB_ID: id }, `${process.pid} 25 other main`)));
  expect(chosen).toEqual(
    ids.filter((id) => isRolledOut({ isEnabled: true, percent: 25, partitions: [] }, id, 'main')),
  );
  expect(chosen).toHaveLength(25);
});

test("options take defaults from the user's file, and a variable or a flag wins", async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...mpich.tools);
  const env = { XDG_CONFIG_HOME: sandbox.folder };
  const configure = (text: string) => writeFileSync(join(sandbox.folder, 'rankwatch/config.yaml'), text);
  const stallOf = async (words: string[], more = {}) => {
    const watch = sandbox.rankwatch(['watch', ...words, '--save', 'run.rankwatch', '--', 'true'], {
      ...env,
      ...more,
    });
    expect(await watch.exited).toBe(0);
    const text = execFileSync('gzip', ['-dc', join(sandbox.folder, 'run.rankwatch')], { encoding: 'utf8' });
    return [
      Number(/"stallAfterMs":(\d+)/.exec(text)?.[1]),
      /default is passed over: (.*)/.exec(watch.stderr)?.[1],
    ];
  };
  mkdirSync(join(sandbox.folder, 'rankwatch'));

  configure('stall-after: 9m\nwatch:\n  stall-after: 7s\n  abort-on: proven\n  stacks: no\n');
  const hang = launch(mpich, 4, compileCase(mpich, 'tag_mismatch.c', sandbox.folder));
  const { status, report } = await sandbox.watch(hang, [], env);
  expect([status, report.stacks]).toEqual([124, []]);
  expect(await stallOf([])).toEqual([7000, undefined]);
  expect(await stallOf([], { RANKWATCH_STALL_AFTER: '8s' })).toEqual([8000, undefined]);
  expect(await stallOf(['--stall-after', '9s'], { RANKWATCH_STALL_AFTER: '8s' })).toEqual([9000, undefined]);

  // A mistake holds no job back, and stops any other command.
  configure('watch:\n  stall-after: 7\nhubb: x\n');
  expect(await stallOf([])).toEqual([
    60_000,
    expect.stringContaining('config.yaml, line 3, hubb: there is no such field'),
  ]);
  const list = sandbox.rankwatch(['runs', 'list'], env);
  expect([await list.exited, list.stderr]).toEqual([2, expect.stringContaining('line 3, hubb')]);
});
