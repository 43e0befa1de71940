import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { createThreadLister } from './threads.ts';

const HOUR_MS = 3_600_000;

/** Each look seems an hour after the last, so the shell gets next to no share of the time. */
async function activityOf(script: string) {
  const shell = spawn('sh', ['-c', `echo started; ${script}`]);
  onTestFinished(() => void shell.kill('SIGKILL'));
  await once(shell.stdout, 'data');
  const listThreads = createThreadLister(shell.pid!);
  let clockMs = 0;
  listThreads(clockMs);
  return () => listThreads((clockMs += HOUR_MS))?.[0]?.activity;
}

test('a thread that computes is running, however little time it gets', async () => {
  await expect.poll(await activityOf('while :; do :; done')).toBe('running');
});

test('a thread that waits for input is asleep', async () => {
  await expect.poll(await activityOf('read -r line')).toBe('sleeping');
});
