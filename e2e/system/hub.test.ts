/** `watch`, `up` and `runs` together, and what happens when one of them is killed. */
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Report, RunListing, RunView } from '@rankwatch/core';
import { beforeEach, expect } from 'vitest';
import type { Command } from '../support/command.ts';
import { compileCase, launch, openMpi } from '../support/mpi.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { until } from '../support/until.ts';
import { test } from './fixture.ts';

beforeEach(({ skip }) => requireTools(skip, ...openMpi.tools));

const job = (sandbox: Sandbox, file: string, ranks = 4) =>
  launch(openMpi, ranks, compileCase(openMpi, file, sandbox.folder));
const runIdOf = async (watch: Command) => (await watch.prints(/\/runs\/(\w+)/))[1]!;
const show = (sandbox: Sandbox, id: string) => sandbox.json<RunView & Report>('runs', 'show', id);
const statusOf = async (sandbox: Sandbox) => (await sandbox.json<RunListing[]>('runs', 'list'))[0]?.status;
const finish = (sandbox: Sandbox) => writeFileSync(join(sandbox.folder, 'stop'), '');

test('a run is live on the hub with the finding of the terminal, can be stopped, and outlives the hub', async ({
  sandbox,
}) => {
  const hub = await sandbox.up();
  const watch = sandbox.startWatch(job(sandbox, 'tag_mismatch.c'));
  const id = await runIdOf(watch);
  await until('the finding on the hub', async () => (await show(sandbox, id)).findings.length > 0);
  const live = await show(sandbox, id);
  expect(live).toMatchObject({ status: 'running', worldSize: 4, verdict: { tone: 'stuck' } });
  expect(watch.stderr).toContain(live.verdict.sentence);
  expect(watch.stderr).not.toContain(hub.token);

  await sandbox.json('runs', 'stop', id);
  await watch.exited;
  expect(sandbox.report()).toMatchObject({ outcome: 'aborted', endedBy: 'stop' });

  await hub.command.kill('SIGKILL');
  expect((await sandbox.up()).token).toBe(hub.token);
  expect(await show(sandbox, id)).toMatchObject({ status: 'aborted', findings: sandbox.report().findings });
});

test('killing the hub does not disturb the job, and a new hub takes the run up', async ({ sandbox }) => {
  const hub = await sandbox.up();
  const watch = sandbox.startWatch(job(sandbox, 'ok_until_told.c', 2));
  const id = await runIdOf(watch);
  await watch.prints(/running/);
  await hub.command.kill('SIGKILL');

  await sandbox.up();
  await until('the run to be live again', async () => (await statusOf(sandbox)) === 'running');
  finish(sandbox);
  expect(await watch.exited).toBe(0);
  expect(await show(sandbox, id)).toMatchObject({ status: 'finished', watchedRanks: 2, warnings: [] });
});

test('a run that ends while the hub is down is complete after a restart', async ({ sandbox }) => {
  const hub = await sandbox.up();
  const watch = sandbox.startWatch(job(sandbox, 'ok_until_told.c', 2));
  const id = await runIdOf(watch);
  await watch.prints(/running/);
  await hub.command.kill('SIGKILL');
  finish(sandbox);

  expect(await watch.exited).toBe(0);
  expect(await show(sandbox, id)).toMatchObject({ status: 'finished', watchedRanks: 2 });
});

test('killing the agent does not disturb the job, which is shown as lost and cleaned up after', async ({
  sandbox,
}) => {
  await sandbox.up();
  const watch = sandbox.startWatch(job(sandbox, 'ok_until_told.c', 2));
  const id = await runIdOf(watch);
  await watch.prints(/running/);
  watch.child.kill('SIGKILL');

  await until('the run to be lost', async () => (await statusOf(sandbox)) === 'lost');
  expect((await show(sandbox, id)).verdict.tone).toBe('unknown');
  finish(sandbox);
  await watch.exited;
  expect(watch.stdout).toBe('running\ndone\n');

  expect(sandbox.segments()).toHaveLength(2);
  await sandbox.watch(['true']);
  expect(sandbox.segments()).toEqual([]);
});

test('a hub that does not answer, or refuses the token, costs the job no finding', async ({ sandbox }) => {
  const hub = await sandbox.up();
  const options = ['--hub', hub.url, '--abort-on', 'proven'];
  const refused = await sandbox.watch(job(sandbox, 'tag_mismatch.c'), options, { RANKWATCH_TOKEN: 'wrong' });
  hub.command.child.kill('SIGSTOP');
  const unanswered = await sandbox.watch(job(sandbox, 'tag_mismatch.c'), options);

  expect(refused.stderr).toContain('it does not accept the token');
  for (const watched of [refused, unanswered]) {
    expect(watched).toMatchObject({ status: 124, report: { findings: [{ kind: 'message-mismatch' }] } });
  }
});

test('with no hub, watch serves the run itself and leaves it for later', async ({ sandbox }) => {
  const watch = sandbox.startWatch(job(sandbox, 'tag_mismatch.c'));
  const [, url, id, token] = await watch.prints(/(http:\S+)\/runs\/(\w+)#token=(\S+)/);
  await watch.prints(/proven/);
  const ask = (headers = {}) => fetch(`${url}/trpc/runs.list`, { headers });
  expect((await ask()).status).toBe(401);
  expect(await (await ask({ authorization: `Bearer ${token}` })).json()).toMatchObject({
    result: { data: [{ id, name: 'tag_mismatch' }] },
  });
  await watch.kill('SIGTERM');
  expect(existsSync(join(sandbox.dataFolder, 'rankwatch.db'))).toBe(false);

  const list = sandbox.rankwatch(['runs', 'list']);
  await list.exited;
  expect(list.stdout).toMatch(new RegExp(`${id} .* aborted +4 +message-mismatch`));

  await sandbox.json('runs', 'export', id!, '--output', 'saved.rankwatch');
  const [, openUrl, openToken] = await sandbox
    .rankwatch(['open', 'saved.rankwatch', '--no-open'])
    .prints(/(http:\S+)\/runs\/\w+#token=(\S+)/);
  const replay = sandbox.rankwatch(['runs', 'show', id!, '--hub', openUrl!], { RANKWATCH_TOKEN: openToken });
  await replay.exited;
  expect(replay.stdout).toContain(sandbox.report().findings[0]!.summary);
});

test('up keeps its secrets private, and its folder to itself', async ({ sandbox }) => {
  await sandbox.up();
  const second = sandbox.rankwatch(['up', '--port', '0', '--no-open']);

  expect(await second.exited).toBe(1);
  expect(second.stderr).toContain('another hub is using');
  for (const name of ['token', 'hub.json', 'rankwatch.db']) {
    expect(statSync(join(sandbox.dataFolder, name)).mode & 0o777, name).toBe(0o600);
  }
});
