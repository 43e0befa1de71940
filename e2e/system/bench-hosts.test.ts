import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { bench, pidOfRank } from '../support/bench.ts';
import { hostTools, startCutOffHost, startHost } from '../support/hosts.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { requireTools } from '../support/tools.ts';
import { test } from './fixture.ts';

async function startFleet(sandbox: Sandbox) {
  const hub = await sandbox.up();
  const agents = await Promise.all(['n1', 'n2'].map((name) => startHost(sandbox, hub, name)));
  return { hub, agents };
}

test('a run uses shm inside each host and tcp or ofi between them, at once', async ({ sandbox, skip }) => {
  requireTools(skip, ...hostTools);
  await startFleet(sandbox);
  for (const [between, words] of [
    ['tcp', ''],
    ['ofi', '--transport shm+ofi --provider tcp '],
  ]) {
    const { status, result, stderr } = await bench(
      sandbox,
      `alltoall ${words}--hosts n1,n2 --np 5 --device lo --validate --sizes 1,100K --iterations 3 --warmup 0`,
    );
    expect(status, stderr).toBe(0);
    expect(result).toMatchObject({
      transport: `shm+${between}`,
      hosts: [
        { host: 'n1', rankCount: 3 },
        { host: 'n2', rankCount: 2 },
      ],
    });
    expect(result.ranks[0]!.routes).toMatchObject([
      { transport: 'shm', peers: 2 },
      { transport: between, device: 'lo', peers: 2 },
    ]);
    expect(await sandbox.json('runs', 'show', result.run)).toMatchObject({ watchedRanks: 5 });
  }
});

test('pairs names the host that nobody reaches, and measures the rest', async ({ sandbox, skip }) => {
  requireTools(skip, ...hostTools);
  const { hub } = await startFleet(sandbox);
  await startCutOffHost(sandbox, hub, 'n3');
  const { status, result } = await bench(
    sandbox,
    'pairs --hosts n1,n3,n2 --device lo --sizes 8K --iterations 5',
  );
  expect(status).toBe(1);
  expect(result.failure).toMatch(/^2 of 3 pairs failed, all of them with rank 1 on n3: .*Connection refused/);
  expect(result.pairs).toMatchObject([
    { from: 0, to: 1, reachable: false, latencyUs: null },
    {
      from: 0,
      to: 2,
      reachable: true,
      error: null,
      latencyUs: expect.any(Number),
      bandwidthMBps: expect.any(Number),
    },
    { from: 1, to: 2, reachable: false },
  ]);
});

test('a host runs one benchmark at a time, and a death on one host ends the ranks of all', async ({
  sandbox,
  skip,
}) => {
  requireTools(skip, ...hostTools);
  const { hub, agents } = await startFleet(sandbox);
  // Over ofi the survivor is told nothing by the fabric.
  const first = sandbox.rankwatch(
    'bench bandwidth --hosts n1,n2 --provider tcp --device lo --sizes 1,64M --iterations 500 --timeout 10h'.split(
      ' ',
    ),
  );
  await first.prints(/^ +1 .* 500$/m);
  const second = sandbox.rankwatch(['bench', 'latency', '--hosts', 'n2']);
  expect(await second.exited).toBe(1);
  expect(second.stderr).toContain('n2 is running the benchmark');

  process.kill(await pidOfRank(sandbox, 0), 'SIGKILL');
  expect(await first.exited).toBe(1);
  expect(first.stderr).toContain('Rank 0 on n1 was killed by SIGKILL.');
  expect(new Set(sandbox.processes())).toEqual(
    new Set([hub.command, ...agents].map(({ child }) => child.pid)),
  );
  expect((await bench(sandbox, 'barrier --hosts n2 --iterations 5')).status).toBe(0);
});

test('a host without an agent is named, with those that have one', async ({ sandbox }) => {
  const { url } = await sandbox.up();
  const command = sandbox.rankwatch(['bench', 'latency', '--hosts', 'absent', '--hub', url]);
  expect(await command.exited).toBe(2);
  expect(command.stderr).toMatch(/no agent runs benchmarks on absent; these hosts have one: \S/);
});

test('a hub that knows none of the hosts is passed over for ssh, whose failure is named', async ({
  sandbox,
}) => {
  await sandbox.up();
  writeFileSync(join(sandbox.folder, 'ssh'), '#!/bin/sh\necho "no way in" >&2; exit 255', { mode: 0o755 });
  const command = sandbox.rankwatch(['bench', 'latency', '--hosts', 'new'], {
    PATH: `${sandbox.folder}:${process.env['PATH']}`,
  });
  expect(await command.exited).toBe(1);
  expect(command.stderr).toContain('cannot start an agent on new: no way in');
});
