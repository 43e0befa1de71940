import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { example } from '../support/manual.ts';
import { compileCase, endsAtOnce, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

function watchCase(sandbox: Sandbox, name: string, ranks: number, options: string[] = []) {
  const program = compileCase(openMpi, `applications/${name}.c`, sandbox.folder);
  const job = launch(openMpi, ranks, program, 'stop');
  return sandbox.startWatch(job, ['--stall-after', '1s', ...options], endsAtOnce);
}

const touch = ({ folder }: Sandbox, name: string) => writeFileSync(join(folder, name), '');

test('termination detection that never ends names the message', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const watch = watchCase(sandbox, 'never_quiet', 4);
  await watch.prints(/advisory \d+: message-unreceived/);
  await watch.kill('SIGTERM');

  expect(sandbox.report().advisories).toContainEqual({
    step: '0',
    kind: 'message-unreceived',
    status: expect.any(String),
    culprits: [1, 2],
    summary: expect.stringMatching(
      /^Rank 2 .*rank 1 sent with tag 6 .*never_quiet.c:13.* tag 5 in MPI_Iprobe \(never_quiet.c:16\)/,
    ),
    evidence: expect.any(Array),
    nextStep: expect.stringContaining('use the same tag'),
  });
  example('message-unreceived').expectNotice(watch.stderr);
});

test('a message that is received later is withdrawn, and a backlog is nothing', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const watch = watchCase(sandbox, 'ok_received_later', 2, ['--abort-on', 'proven']);
  await watch.prints(/advisory \d+: message-unreceived/);
  touch(sandbox, 'receive');
  await until('its withdrawal', () => /withdrawn: message-unreceived/.test(watch.stderr));
  touch(sandbox, 'stop');

  expect(await watch.exited).toBe(0);
  const { advisories, verdict } = sandbox.report();
  expect(verdict.tone).toBe('healthy');
  for (const advisory of advisories)
    expect(advisory).toMatchObject({ status: 'withdrawn', summary: expect.stringContaining('with tag 0') });
});

test('workers that wait for each other are named, and listeners are not', async ({ sandbox, skip }) => {
  requireTools(skip, ...openMpi.tools);
  const watch = watchCase(sandbox, 'workers_wait', 2);
  await watch.prints(/advisory \d+: thread-waiting/);
  touch(sandbox, 'stop');

  expect(await watch.exited).toBe(0);
  example('thread-waiting').expectNotice(watch.stderr);
  for (const advisory of sandbox.report().advisories)
    expect(advisory).toMatchObject({
      kind: 'thread-waiting',
      status: 'withdrawn',
      culprits: [0, 1],
      summary: expect.stringContaining('each other, both in MPI_Recv (workers_wait.c:22)'),
    });
});
