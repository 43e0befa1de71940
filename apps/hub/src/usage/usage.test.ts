import {
  BENCH_PLAN,
  completeSpec,
  drainCommand,
  packRanks,
  usageLines,
  type RunEvent,
} from '@rankwatch/core';
import { sql } from 'kysely';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { metricsText } from '../http/metrics.ts';
import { finding, step } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { TestJob } from '../testing/site-jobs.ts';
import { databaseIn } from '../testing/stores.ts';
import { DAILY_ALLOWANCE } from './allowance.ts';

const HOUR_MS = 3_600_000;
const WITHDRAWN = { status: 'withdrawn', withdrawnAt: 1 } as const;

// It is two hours before a week ends.
beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-03-08T22:00Z') }));
afterEach(() => void vi.useRealTimers());

const pass = (hours: number): void => void vi.setSystemTime(Date.now() + hours * HOUR_MS);

/** What a viewer is told once the hub has looked at these jobs. */
function look(served: ServedHub, ...jobs: TestJob[]) {
  served.hub.usage.tick(jobs.map((job) => (job.run.end || job.run.isLost ? job : job.report()).run));
  return served.client(served.token('viewer')).usage.get.query({ since: '90d' });
}

const metricsOf = ({ hub }: ServedHub): Promise<string> => metricsText(hub);

test('a hang costs the job its cores from the last move, once, also while it lasts and over a restart', async () => {
  const first = await startHub();
  const job = new TestJob('job001', { cores: 100, account: 'chem' });
  pass(1);
  job.move();
  pass(0.5);
  job.apply(finding({ kind: 'rank-busy', certainty: 'suspected' }));
  expect(await look(first, job)).toMatchObject({
    watchedCoreHours: 150,
    stuckCoreHours: 50,
    watchedShare: null,
  });

  job.apply(
    finding({ kind: 'rank-busy', ...WITHDRAWN }),
    finding({ id: 2 }),
    finding({ id: 3, kind: 'rank-busy' }),
  );
  expect(await look(first, job)).toMatchObject({ stuckCoreHours: 50, hangs: 1 });
  await first.stop();
  pass(1);
  const second = await startHub(first.folder);
  await look(second, job);
  job.end();
  pass(5);
  await look(second, job);
  await second.stop();

  const report = await look(await startHub(first.folder), job);
  const cost = { stuckCoreHours: 150, hangs: 1 };
  expect(report).toMatchObject({
    watchedCoreHours: 250,
    ...cost,
    weeks: [
      { week: '2026-03-02', watchedCoreHours: 200, stuckCoreHours: 100 },
      { week: '2026-03-09', watchedCoreHours: 50, stuckCoreHours: 50, hangs: 1 },
    ],
    by: {
      kind: [{ name: 'deadlock', ...cost }],
      account: [{ name: 'chem' }],
      application: [{ name: 'melt' }],
    },
  });
  expect(usageLines(report).join('\n')).toMatch(/150 core-hours in 1 hang, 60% of.*jobs watched +unknown/s);
  expect(await metricsOf(second)).toContain(
    'rankwatch_stuck_core_seconds_total{source="site",kind="deadlock"} 540000',
  );
});

test('a withdrawn finding, a post-mortem, a silent agent and a benchmark cost nothing', async () => {
  const served = await startHub();
  const [slow, crashed, silent] = ['slow01', 'crash1', 'silent'].map((id) => new TestJob(id));
  const bench = new TestJob('bench1', { isMirror: true, id: '9' });
  const value = { spec: completeSpec({ benchmark: 'latency' }), hosts: ['n1'] };
  bench.apply(
    { type: 'attachment', attachment: { id: BENCH_PLAN, kind: BENCH_PLAN, host: null, value } },
    finding(),
  );
  pass(1);
  slow.apply(finding({ kind: 'rank-busy', certainty: 'suspected' }));
  crashed.apply(finding({ kind: 'rank-died', isPostMortem: true }));
  silent.apply(finding({ kind: 'host-silent' }));
  expect(await look(served, slow, crashed, silent, bench)).toMatchObject({
    watchedCoreHours: 6,
    stuckCoreHours: 2,
  });

  slow.move().apply(finding({ kind: 'rank-busy', ...WITHDRAWN }));
  expect(await look(served, slow)).toMatchObject({ stuckCoreHours: 0, hangs: 0, by: { kind: [] } });
});

test('steps at once share the cores, and a hang stops costing while its step moves or once it has ended', async () => {
  const served = await startHub();
  const job = new TestJob('job001', { cores: 80 }).startStep('1', { size: 6 }).apply(finding());
  pass(1);
  expect((await look(served, job)).stuckCoreHours).toBe(20);
  pass(1);
  expect((await look(served, job.move())).stuckCoreHours).toBe(20);
  pass(1);
  await look(served, job.apply(step({ outcome: 'aborted' })));
  pass(1);
  expect(await look(served, job)).toMatchObject({ watchedCoreHours: 320, stuckCoreHours: 40, hangs: 1 });
});

test('a job counts to the end that the scheduler gives, however late that is heard', async () => {
  const served = await startHub();
  const [job, endedAt] = [new TestJob('job001', { cores: 10 }), Date.now() + HOUR_MS];
  pass(3);
  expect((await look(served, job)).watchedCoreHours).toBe(30);
  job.apply({ type: 'ended', end: { outcome: 'finished', exitCode: 0, endedAt } });
  await look(served, job);
  expect((await look(served, job)).weeks).toMatchObject([{ watchedCoreHours: 10 }, { watchedCoreHours: 0 }]);
  expect(await metricsOf(served)).toContain('rankwatch_watched_core_seconds_total{source="site"} 108000');
});

test('a lost run counts up to its last contact, and in full if it comes back', async () => {
  const served = await startHub();
  const jobs = ['back01', 'gone01'].map((id) => new TestJob(id, { cores: 10 }).apply(finding()));
  pass(1);
  await look(served, ...jobs);
  for (const job of jobs) job.apply({ type: 'contact', isLost: true });
  pass(1);
  expect(await look(served, ...jobs)).toMatchObject({ watchedCoreHours: 20, stuckCoreHours: 20 });
  jobs[0].apply({ type: 'contact', isLost: false });
  jobs[1].end();
  expect(await look(served, ...jobs)).toMatchObject({ watchedCoreHours: 30, stuckCoreHours: 30, hangs: 2 });
});

test('each start of a job counts once towards the share, and a user sees only their own', async () => {
  const first = await startHub();
  const jobs = ['ada', 'ada', 'bob', 'bob'].map((owner, index) => new TestJob(`job00${index}`, { owner }));
  pass(1);
  jobs[0].apply(finding());
  for (const restarts of [false, false, true]) {
    if (restarts) await first.stop();
    const served = restarts ? await startHub(first.folder) : first;
    served.hub.usage.noteJobs(jobs.map(({ listed }) => listed));
    served.hub.usage.tick([jobs[0].report().run]);
    const bob = served.client(served.token('user', 'bob')).usage.get;

    expect(await served.client().usage.get.query()).toMatchObject({
      jobs: 4,
      watchedShare: 0.25,
      stuckCoreHours: 2,
    });
    expect(await bob.query()).toMatchObject({
      jobs: 2,
      watchedShare: 0,
      watchedCoreHours: 0,
      hangs: 0,
      by: { owner: [] },
    });
    await expect(bob.query({ owner: 'ada' })).rejects.toThrow('only their own');
  }
});

test('a list that has not changed is not written again, and a failed write loses nothing', async () => {
  const served = await startHub();
  const [database, job] = [databaseIn(served.folder), new TestJob('job001')];
  served.hub.usage.noteJobs([job.listed]);
  await look(served);
  await sql`CREATE TRIGGER full BEFORE INSERT ON usage_days BEGIN SELECT raise(ABORT, 'no room'); END`.execute(
    database,
  );
  served.hub.usage.noteJobs([job.listed]);
  expect((await look(served)).storeProblem).toBeNull();

  pass(1);
  expect(await look(served, job.end())).toMatchObject({ watchedCoreHours: 0, storeProblem: 'no room' });
  await sql`DROP TRIGGER full`.execute(database);
  expect(await look(served)).toMatchObject({ watchedCoreHours: 2, watchedShare: 1, storeProblem: null });
});

const blame = (rank: number, changes: Parameters<typeof finding>[0] = {}): RunEvent =>
  finding({
    kind: 'peer-unreachable',
    layer: 'network',
    culprits: packRanks([rank]),
    openedAt: Date.now(),
    ...changes,
  });

test("a watch counts by its ranks, within its owner's allowance, and blames no host", async () => {
  const served = await startHub();
  const honest = new TestJob('watch1', { isMirror: true, cores: 999 }).apply(blame(0));
  const inside = [
    new TestJob('job001', { cores: 8 }),
    new TestJob('watch2', { isMirror: true, id: 'job001' }),
  ];
  pass(1);
  expect(await look(served, honest, ...inside)).toMatchObject({
    watchedCoreHours: 10,
    selfReported: { watchedCoreHours: 2, stuckCoreHours: 2 },
  });

  served.hub.usage.noteJobs([]);
  const claims = ['job001', 'claim2'].map((id) =>
    new TestJob(id, { isMirror: true, owner: 'eve', account: 'chem', startedAt: 0 })
      .startStep('1', { size: 1_000_000 })
      .move('1', 0)
      .apply(blame(0, { step: '1' })),
  );
  const report = await look(served, ...claims);
  expect(report.watchedCoreHours).toBeCloseTo(10 + 24 * DAILY_ALLOWANCE.coresOutsideJobs, 3);
  expect(report.stuckCoreHours).toBeLessThan(report.watchedCoreHours);
  expect(report).toMatchObject({ repeatedHosts: [], by: { account: [{ name: '' }] } });
});

test('a host is repeated only when unrelated jobs blame it for a fault of the host or the network', async () => {
  const served = await startHub();
  const on = (host: string, id: string, options: object, event = blame(1)): TestJob =>
    new TestJob(id, { hosts: ['n0', host], ...options }).apply(event);
  const jobs = [
    on('n1', 'array1', { id: '5_1' }),
    on('n1', 'array2', { id: '5_2', program: 'other' }),
    on('n2', 'again1', {}),
    on('n2', 'again2', {}),
    on('n3', 'bug001', {}, blame(1, { kind: 'deadlock', layer: 'application' })),
    on('n3', 'fault1', { owner: 'bob' }),
    on('n4', 'fault2', {}, blame(1, { kind: 'rank-died', layer: 'host', isPostMortem: true })),
    on('n4', 'fault3', { owner: 'bob' }),
  ];
  expect((await look(served, ...jobs)).repeatedHosts).toMatchObject([
    {
      host: 'n4',
      unrelatedJobs: 2,
      drainCommand:
        "scontrol update NodeName=n4 State=DRAIN Reason='rankwatch: peer-unreachable, rank-died in 2 unrelated jobs'",
    },
  ]);
  expect(await metricsOf(served)).toContain('rankwatch_host_blamed_jobs{host="n4"} 2');
  expect((await served.client(served.token('user', 'bob')).usage.get.query()).repeatedHosts).toEqual([]);

  jobs[7].apply(blame(1, WITHDRAWN));
  expect((await look(served, ...jobs)).repeatedHosts).toEqual([]);
});

const near = (hours: number): unknown => expect.closeTo(hours, 3);

test('waiting counts once over steps and a restart, and outlives its run', async () => {
  const first = await startHub();
  const job = new TestJob('job001', { id: '41', cores: 100 });
  pass(1);
  expect(usageLines(await look(first, job)).join('\n')).toMatch(/waiting +unknown/);
  expect(await look(first, job.sample(HOUR_MS, 0.5))).toMatchObject({ waitingCoreHours: 50 });
  expect(await metricsOf(first)).toContain('rankwatch_waiting_core_seconds_total{source="site"} 180000');
  await first.stop();

  pass(1.5);
  const second = await startHub(first.folder);
  await look(second, job.sample(2.5 * HOUR_MS, 0.5).apply(step({ command: ['melt'], outcome: 'finished' })));
  pass(0.5);
  await look(second, job.sample(3 * HOUR_MS, 0.5));
  job.startStep('1', { command: ['post'] });
  pass(1);
  await look(second, job.sample(HOUR_MS, 0.1, '1').end());
  await look(second, job);
  await second.stop();

  const third = await startHub(first.folder);
  const report = await look(third);
  expect(report).toMatchObject({
    waitingCoreHours: near(160),
    sampledCoreHours: near(400),
    weeks: [{ waitingCoreHours: near(100) }, { waitingCoreHours: near(60) }],
    mostWaiting: {
      jobs: [{ run: 'job001', job: '41', owner: 'ada', application: 'melt', waitingCoreHours: near(160) }],
      applications: [
        { name: 'melt', waitingCoreHours: near(150), sampledCoreHours: near(300) },
        { name: 'post', waitingCoreHours: near(10) },
      ],
    },
  });
  expect(usageLines(report).join('\n')).toMatch(/160 core-hours, 40% of the 400 sampled.*job001 +41 +ada/s);
  expect(await third.client(third.token('user', 'bob')).usage.get.query()).toMatchObject({
    waitingCoreHours: 0,
    mostWaiting: { jobs: [], applications: [] },
  });
});

test('the time of a hang is not waiting too, unless the hang is withdrawn', async () => {
  const served = await startHub();
  const job = new TestJob('job001', { cores: 100 });
  const waitingAfter = async (hours: number, waited: number) => {
    const report = await look(served, job.sample(hours * HOUR_MS, waited / hours / 100));
    return [report.waitingCoreHours, report.stuckCoreHours];
  };
  pass(1);
  job.move();
  pass(0.1);
  expect(await waitingAfter(1.1, 40)).toEqual([near(40), 0]);
  job.apply(finding({ kind: 'rank-busy' }));
  expect(await waitingAfter(1.1, 40)).toEqual([near(30), near(10)]);
  // One of its two ranks computes.
  pass(0.8);
  expect(await waitingAfter(1.9, 80)).toEqual([near(30), near(90)]);
  job.move().apply(finding({ kind: 'rank-busy', ...WITHDRAWN }));
  expect(await waitingAfter(1.9, 80)).toEqual([near(80), 0]);
});

test('a watch waits by its ranks, and for no longer than it was watched', async () => {
  const served = await startHub();
  const [honest, boastful] = ['watch1', 'watch2'].map(
    (id) => new TestJob(id, { id, isMirror: true, cores: 999 }),
  );
  pass(1);
  expect(await look(served, honest.sample(HOUR_MS, 0.5), boastful.sample(1e6 * HOUR_MS, 1))).toMatchObject({
    watchedCoreHours: 4,
    waitingCoreHours: near(3),
    selfReported: { waitingCoreHours: near(3) },
  });
});

test("of a day that is over, only each owner's jobs that waited most keep a row", async () => {
  const served = await startHub();
  const jobs = Array.from(
    { length: 14 },
    (_, index) => new TestJob(`job0${10 + index}`, { owner: index ? 'ada' : 'bob' }),
  );
  pass(1);
  const before = await look(served, ...jobs.map((job, index) => job.sample(HOUR_MS, (index + 1) / 20).end()));
  pass(24);
  expect((await look(served)).mostWaiting).toEqual(before.mostWaiting);
  expect(before.mostWaiting.jobs[0]?.run).toBe('job023');
  expect(await databaseIn(served.folder).selectFrom('usageWaitingJobs').selectAll().execute()).toHaveLength(
    11,
  );
});

test('a host is slow by evidence of its own in two unrelated jobs, and holds the slow ranks of three', async () => {
  const served = await startHub();
  let count = 100;
  const on = (
    hosts: string[],
    owners: string,
    advisory: Parameters<TestJob['advise']>[0] = {},
    isMirror = false,
  ) =>
    owners
      .split(' ')
      .map((owner) => new TestJob(`job${count++}`, { hosts, owner, isMirror }).advise(advisory));
  const withdrawnAfter = (ms: number) => ({ ...WITHDRAWN, withdrawnAt: Date.now() + ms });
  const jobs = [
    on(['n0', 'link'], 'ada bob', { kind: 'link-slow', hosts: ['link'] }),
    on(['mended'], 'ada bob', { hosts: ['mended'], ...withdrawnAfter(HOUR_MS) }),
    on(['brief'], 'ada bob', { hosts: ['brief'], ...withdrawnAfter(10_000) }),
    on(['related'], 'ada ada', { hosts: ['related'] }),
    on(['claimed'], 'ada bob', { hosts: ['claimed'] }, true),
    on(['n0', 'held'], 'ada bob cy'),
    on(['n0', 'twice'], 'ada bob'),
    on(['alone'], 'ada bob cy'),
    on(['first', 'n1'], 'ada bob cy', { culprits: packRanks([0]) }),
    on(['n0', 'bound'], 'ada bob cy', { kind: 'cpu-shared' }),
  ].flat();
  const report = await look(served, ...jobs);

  expect(report.slowHosts.map(({ host, kinds }) => `${host} ${kinds.join()}`).toSorted()).toEqual([
    'link link-slow',
    'mended rank-slow',
  ]);
  expect(report).toMatchObject({ repeatedHosts: [], hostsOfSlowRanks: [{ host: 'held', unrelatedJobs: 3 }] });
  expect(usageLines(report).join('\n')).toMatch(
    /link was slow in 2 unrelated jobs.*held held all the slow ranks of 3.*may be chance/s,
  );
  expect((await metricsOf(served)).match(/(?<=^rankwatch_host_slow_jobs\{host=")\w+/gm)?.toSorted()).toEqual([
    'link',
    'mended',
  ]);
  expect(await served.client(served.token('user', 'bob')).usage.get.query()).toMatchObject({
    slowHosts: [],
    hostsOfSlowRanks: [],
  });
});

test.for(['all', 'n[1-9]', 'n1,n2', 'n1; reboot', '-n1'])('the host "%s" gets no drain command', (host) => {
  expect(drainCommand({ host, jobs: 2, unrelatedJobs: 2, kinds: [], lastAt: 0, lastRun: '' })).toBeNull();
});

test('totals outlive their records, and go after three years', async () => {
  const served = await startHub();
  const [database, job] = [databaseIn(served.folder), new TestJob('job001').apply(finding())];
  const rows = async (table: 'usageRecords' | 'usageDays' | 'usageHangs') =>
    (await database.selectFrom(table).selectAll().execute()).length;
  pass(1);
  await look(served, job.report().end());
  pass(40 * 24);
  await look(served);
  expect(await rows('usageRecords')).toBe(0);
  expect(await look(served, job)).toMatchObject({ watchedCoreHours: 2, stuckCoreHours: 2 });
  pass(1100 * 24);
  await look(served);
  expect([await rows('usageDays'), await rows('usageHangs')]).toEqual([0, 0]);
});
