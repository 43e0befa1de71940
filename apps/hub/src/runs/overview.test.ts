import { fromHostTime, packRanks, type Mount } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { finding } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { TestJob, type JobOptions } from '../testing/site-jobs.ts';

const MINUTE_MS = 60_000;
const ago = (minutes: number): number => Date.now() - minutes * MINUTE_MS;
const nfs = (point: string, server = 'store'): Mount => ({
  point,
  type: 'nfs4',
  source: `${server}:${point}`,
});

function jobs(
  name: string,
  count: number,
  stick: (job: TestJob, index: number) => TestJob,
  options: JobOptions = {},
): TestJob[] {
  return Array.from({ length: count }, (_, index) => {
    const own = {
      owner: index % 2 ? 'bob' : 'ada',
      hosts: [`${name}${index}`],
      cores: 10 + index,
      startedAt: ago(600),
    };
    return stick(new TestJob(`${name}job${index}`, { ...own, ...options }), index);
  });
}

async function hubWith(...all: TestJob[][]) {
  const served = await startHub();
  // A tick would diagnose the made-up ranks, and withdraw the findings.
  for (const { run } of all.flat()) served.hub.runs.open(run).tick = () => {};
  const overview = served.client().runs.overview.query;
  return {
    served,
    overview,
    sentences: async () => (await overview()).stalls.map(({ sentence }) => sentence),
  };
}

test('what many stuck jobs share is said once, and a job with a cause of its own is still listed', async () => {
  const below = (kind: string) => (job: TestJob) =>
    job
      .move('0', ago(2))
      .apply(finding({ kind, certainty: 'suspected', culprits: packRanks([0]), openedAt: ago(1) }));
  const { served, overview, sentences } = await hubWith(
    jobs('nfs', 12, (job, index) => job.block(ago(2 + 10 * index), nfs(index < 9 ? '/scratch' : '/home'))),
    jobs('cut', 7, below('peer-unreachable')),
    jobs('off', 6, below('host-silent')),
    jobs('any', 5, (job, index) => job.block(ago(3 + index / 10), null)),
    jobs('own', 1, (job) => job.move('0', ago(3)).apply(finding())),
    jobs('far', 1, (job) => job.block(ago(3), nfs('/archive', 'tape'))),
  );

  expect(await sentences()).toEqual([
    '12 jobs of 2 owners are blocked on mounts of store: /home, /scratch.',
    '7 jobs of 2 owners have connections that fail, to or from 7 hosts: cut[0-6].',
    '6 jobs of 2 owners have had no report from 6 hosts: off[0-5].',
    '5 jobs of 2 owners stopped within the same minute. Nothing shows why.',
  ]);
  const { runs, stuckCount, stalls } = await overview();
  expect([runs.map(({ id }) => id).toSorted(), stuckCount]).toEqual([['farjob0', 'ownjob0'], 32]);
  const opened = await overview({ stall: stalls[0]?.key, limit: 2 });
  expect([Object.keys(opened.idling), opened.runs.length, opened.listedCount]).toEqual([
    ['nfsjob11', 'nfsjob10'],
    2,
    12,
  ]);
  expect(await overview({ search: 'nfsjob3' })).toMatchObject({ stalls: [], runs: [{ id: 'nfsjob3' }] });
  expect(await served.client(served.token('user', 'bob')).runs.overview.query()).toMatchObject({
    stuckCount: 14,
    stalls: [{ sentence: '6 jobs of bob are blocked on mounts of store: /home, /scratch.' }],
  });
});

test('local disks, locks, proofs and jobs that stopped far apart are not said to share anything', async () => {
  const { overview } = await hubWith(
    jobs('tmp', 6, (job, index) =>
      job.block(ago(10 + 5 * index), { point: '/tmp', type: 'ext4', source: '/dev/sda1' }),
    ),
    jobs('lock', 6, (job, index) => job.block(ago(100 + 5 * index), nfs('/home'), 'flock')),
    jobs('own', 6, (job) => job.move('0', ago(3)).apply(finding())),
  );
  expect(await overview()).toMatchObject({ stalls: [], listedCount: 18 });
});

test('jobs that stop over several minutes are one stall, without the one that stopped long before', async () => {
  const { sentences } = await hubWith(
    jobs('any', 21, (job, index) => job.block(ago(index === 20 ? 90 : 2 + index / 8), null)),
  );
  expect(await sentences()).toEqual(['20 jobs of 2 owners stopped within 3 minutes. Nothing shows why.']);
});

test('jobs that stand still where ports have gone down are said to share that, and not where a counter rose', async () => {
  const about = {
    kernel: '',
    version: '',
    hardware: '',
    drivers: '',
    firmware: '',
    addresses: [],
    interfaces: [],
  };
  const withChange = (change: string) => (job: TestJob) => {
    const [{ name: host, clockMs }] = job.block(ago(3), null).run.hosts;
    const machine = { ...about, portChanges: [change] };
    return job.apply({ type: 'host', host, clockMs: fromHostTime(clockMs), silent: false, machine });
  };
  const { sentences } = await hubWith(
    jobs('down', 6, withChange('mlx5_0:1 went down')),
    jobs('noisy', 5, withChange('rx_errors of eth0 rose by 3')),
  );

  expect(await sentences()).toEqual([
    '6 jobs of 2 owners stand still, and a network port has gone down on 6 hosts: down[0-5].',
    '5 jobs of 2 owners stopped within the same minute. Nothing shows why.',
  ]);
});

test('suspects are counted apart, cannot push a proven hang off the page, and are found by their labels', async () => {
  const slow = finding({ kind: 'rank-busy', certainty: 'suspected', summary: 'This may be slow work.' });
  const { overview } = await hubWith(
    jobs('big', 3, (job) => job.move('0', ago(3)).apply(slow), { cores: 4096 }),
    jobs('own', 1, (job) => job.move('0', ago(3)).apply(finding())),
    jobs('bad', 1, (job) =>
      job.apply({ type: 'ended', end: { outcome: 'failed', exitCode: 1, endedAt: ago(1) } }),
    ),
  );
  const found = async (search: string) => (await overview({ search })).runs.map(({ id }) => id).toSorted();

  const { stuckCount, suspectCount, idling } = await overview({ limit: 1 });
  expect([stuckCount, suspectCount, Object.keys(idling)]).toEqual([4, 3, ['ownjob0']]);
  expect(await found('stuck')).toEqual(['ownjob0']);
  expect(await found('Suspect running')).toEqual(['bigjob0', 'bigjob1', 'bigjob2']);
  expect(await found('failed')).toEqual(['badjob0']);
});
