import { describeIdling, hostStateAt, type HostMap } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { finding } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { TestJob } from '../testing/site-jobs.ts';

const statesOf = (map: HostMap): string =>
  map.hosts.map((host, index) => `${host} ${hostStateAt(map, index)}`).join(', ');

test("the map shows each host's worst job, and a user none of other people's", async () => {
  const served = await startHub();
  const [, , away] = await Promise.all(['n10', 'n2', 'n3'].map((host) => served.standingAgent(host)));
  away.socket.close();
  const startedAt = Date.now() - 300_000;
  const stuck = new TestJob('stuck1', { hosts: ['n2', 'gpu1'], cores: 512, account: 'chem', startedAt });
  const jobs = [
    stuck.move('0', startedAt + 50_000).apply(finding()),
    new TestJob('fine01', { owner: 'bob', hosts: ['n2'] }),
  ];
  // A tick would diagnose the made-up ranks, and withdraw the finding.
  for (const { run } of jobs) served.hub.runs.open(run).tick = () => {};
  const [{ cluster: all, runs }, { cluster: bob, runs: bobsRuns }] = [
    served.client(),
    served.client(served.token('user', 'bob')),
  ];

  await expect
    .poll(async () => statesOf(await all.map.query()))
    .toBe('gpu1 stuck, n2 stuck, n3 away, n10 idle');
  expect(statesOf(await all.map.query({ owner: 'bob' }))).toBe('gpu1 idle, n2 healthy, n3 away, n10 idle');
  expect(await all.host.query({ name: 'n2' })).toMatchObject({ runs: [{ id: 'stuck1' }, { id: 'fine01' }] });
  expect(Object.values((await runs.overview.query()).idling).map(describeIdling)).toEqual([
    '512 cores have idled for 4 min',
  ]);
  expect(await runs.list.query({ limit: 1, liveLimit: 0 })).toMatchObject([
    { id: 'fine01' },
    { id: 'stuck1' },
  ]);

  const own = await bob.map.query();
  expect(statesOf(own)).toBe('n2 healthy, n3 away, n10 idle');
  expect(own.choices).toEqual({ owner: ['bob'], account: [], partition: [] });
  expect(statesOf(await bob.map.query({ account: 'chem' }))).toBe('n2 idle, n3 away, n10 idle');
  expect(await bob.host.query({ name: 'n2' })).toMatchObject({ runCount: 1, runs: [{ id: 'fine01' }] });
  expect((await bobsRuns.overview.query()).idling).toEqual({});
});
