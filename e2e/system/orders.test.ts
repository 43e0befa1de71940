/** A launch or a stop is never lost, done twice or misreported, whatever happens to its agent. */
import { existsSync, readFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { RunListing, RunView } from '@rankwatch/core';
import { expect } from 'vitest';
import { compileCase, launch as launchLine, mpich } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

async function startFleet(sandbox: Sandbox) {
  const hub = sandbox.rankwatch(['hub', '--port', '0']);
  const [, url] = await hub.prints(/listens at (\S+),/);
  await sandbox.json('token', 'create', hostname(), '--role', 'agent', '--file', 'agent.token');
  async function startAgent() {
    const agent = sandbox.rankwatch([
      'agent',
      '--hub',
      url!,
      '--token-file',
      'agent.token',
      '--allow-commands',
    ]);
    await agent.prints(/is connected to/);
    return agent;
  }
  return { hub, startAgent, agent: await startAgent() };
}

const awaitRun = (sandbox: Sandbox, id: string, isWanted: (run: RunView) => unknown) =>
  until(String(isWanted), async () => {
    const run = await sandbox.json<RunView>('runs', 'show', id);
    return isWanted(run) ? run : undefined;
  });

test('a launch that a frozen agent is said not to have started does not start when it wakes', async ({
  sandbox,
}) => {
  const { agent } = await startFleet(sandbox);
  agent.child.kill('SIGSTOP');
  const refused = sandbox.rankwatch(['launch', '--', 'touch', 'ran']);
  expect(await refused.exited).toBe(2);
  expect(refused.stderr).toContain('its agent does not answer');

  agent.child.kill('SIGCONT');
  const later = await until('a launch to be taken', async () => {
    const launch = sandbox.rankwatch(['launch', '--', 'echo', '{hosts}']);
    return (await launch.exited) === 0 ? launch : undefined;
  });
  expect(later.stdout).toBe(`${hostname()}\n`);
  expect(existsSync(join(sandbox.folder, 'ran'))).toBe(false);
  expect(await sandbox.json<RunListing[]>('runs', 'list')).toMatchObject([{ command: ['echo', '{hosts}'] }]);
});

test('a stop for a frozen agent is carried out by the agent that replaces it', async ({ sandbox }) => {
  const { agent, startAgent } = await startFleet(sandbox);
  const launch = sandbox.rankwatch([
    'launch',
    '--detach',
    '--',
    'sh',
    '-c',
    'echo started >> starts; exec sleep 600',
  ]);
  await launch.exited;
  const id = launch.stdout.trim();
  await awaitRun(sandbox, id, ({ hosts }) => hosts.length > 0);

  agent.child.kill('SIGSTOP');
  await sandbox.json('runs', 'stop', id);
  await awaitRun(sandbox, id, ({ orders }) => orders[0]?.kind === 'stop' && orders[0].state === 'unknown');
  await agent.kill('SIGKILL');
  await startAgent();

  expect(await awaitRun(sandbox, id, ({ endedAt }) => endedAt)).toMatchObject({
    status: 'aborted',
    endedBy: 'stop',
    orders: [
      { kind: 'launch', state: 'done' },
      { kind: 'stop', state: 'done' },
    ],
  });
  expect(readFileSync(join(sandbox.folder, 'starts'), 'utf8')).toBe('started\n');
});

test('a stop ends a job that has been suspended with its watch', async ({ sandbox }) => {
  await startFleet(sandbox);
  const launch = sandbox.rankwatch(['launch', '--detach', '--', 'sh', '-c', 'kill -STOP 0; exec sleep 600']);
  await launch.exited;
  const id = launch.stdout.trim();
  await awaitRun(sandbox, id, ({ hosts }) => hosts.length > 0);
  await sandbox.json('runs', 'stop', id);

  expect(await awaitRun(sandbox, id, ({ endedAt }) => endedAt)).toMatchObject({ status: 'aborted' });
});

test('services log JSON with times and levels, and take SIGUSR1 and SIGUSR2 for nothing', async ({
  sandbox,
}) => {
  const { hub, agent } = await startFleet(sandbox);
  for (const { child } of [hub, agent])
    for (const signal of ['SIGUSR1', 'SIGUSR2'] as const) child.kill(signal);
  expect(await sandbox.rankwatch(['launch', '--', 'true']).exited).toBe(0);

  expect(hub.stderr + agent.stderr).not.toContain('Debugger');
  expect(JSON.parse(agent.stderr.split('\n')[0]!)).toMatchObject({
    level: 'info',
    time: expect.stringMatching(/^\d{4}-.*Z$/),
  });
});

test("launch --quiet prints a healthy job's output and nothing else", async ({ sandbox, skip }) => {
  requireTools(skip, ...mpich.tools);
  await startFleet(sandbox);
  const job = launchLine(mpich, 2, compileCase(mpich, 'ok_says_settings.c', sandbox.folder));
  const plain = sandbox.rankwatch(['launch', '--', ...job]);
  expect(await plain.exited).toBe(0);
  const quiet = sandbox.rankwatch(['launch', '--quiet', '--', ...job]);
  expect(await quiet.exited).toBe(0);

  expect(plain.stderr).toMatch(/run \S+: /);
  expect(quiet.stderr).toBe('');
  expect(quiet.stdout.match(/^\d\|/gm)?.toSorted()).toEqual(['0|', '1|']);
});
