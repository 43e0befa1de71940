import { readHubConfig, parseConfigFile } from '@rankwatch/core/config';
import { countWatchedRanks, type FromAgent, type RunEvent } from '@rankwatch/core';
import { expect, test, vi } from 'vitest';
import { computing, finding, metaOf, samples, step, STEP, temporaryFolder } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE, type AgentSocket } from '../testing/sockets.ts';
import type { ListedJob } from './listed-job.ts';
import { parseJobs, siteRunId } from './slurm.ts';

const row = (changes: Record<number, string> = {}) =>
  Object.assign(
    '7,7,N/A,N/A,1000,ada,chem,main,RUNNING,0,4,n[01-02],100,101,NONE,0,/home/ada,melt'.split(','),
    changes,
  )
    .map((value) => `${value}|x|`)
    .join('') + '\n';
const FIELD = {
  id: 0,
  array: 1,
  task: 2,
  het: 3,
  uid: 4,
  state: 8,
  restarts: 9,
  nodes: 11,
  end: 14,
  status: 15,
  name: 17,
};
const jobsOf = (...rows: string[]) => parseJobs(rows.join(''), '|x|');

async function startSite(config = 'site: {action: end, grace: 0s}', quota = {}, folder = temporaryFolder()) {
  const slurm = {
    jobs: jobsOf(row()),
    steps: [] as { id: string; name: string }[],
    queries: 0,
    cancelled: [] as string[],
  };
  const settings = readHubConfig([parseConfigFile(config, 'config.yaml')!]);
  const scheduler = {
    list: async () => (slurm.queries++, structuredClone(slurm.jobs)),
    stepsOf: async () => slurm.steps,
    cancel: async ({ job }: ListedJob) => void slurm.cancelled.push(job.id),
  };
  return { slurm, served: await startHub(folder, { config: () => settings, scheduler, quota }) };
}

async function siteAgent(served: ServedHub, host: string): Promise<AgentSocket> {
  const token = await served.hub.store.tokens.create({ person: host, role: 'agent', mayRunSite: true });
  const agent = (await served.agent(token)).hello(host);
  agent.send({ type: 'offer', allowsCommands: false, hasSlurm: false, isSite: true });
  await agent.next('roll-out');
  return agent;
}

function open(agent: AgentSocket, claim: Partial<FromAgent<'open'>['site']> = {}, id = 'run001') {
  const site = { uid: 1000, user: 'ada', jobId: '7', world: null, hubRun: null, ...claim };
  return agent.storedAfter({ type: 'open', meta: metaOf(id), isLog: false, site });
}

/** As if its coordinator had proven a deadlock. It no longer diagnoses, and so does not withdraw that. */
async function makeStuck(
  served: ServedHub,
  agent: AgentSocket,
  certainty: 'proven' | 'suspected' = 'proven',
) {
  await open(agent);
  const live = served.hub.runs.live((await agent.next('assigned')).hubRun)!;
  vi.spyOn(live, 'tick').mockImplementation(() => {});
  await agent.report([STEP, samples([computing(0), computing(1)])]);
  live.apply(finding({ certainty }));
  return live;
}

test("a job's name cannot pass for another job, and the parts of a job are one", () => {
  const jobs = jobsOf(
    row({ [FIELD.name]: 'a|b\n8|8|N/A' }),
    row({
      [FIELD.id]: '9',
      [FIELD.array]: '8',
      [FIELD.task]: '0',
      [FIELD.state]: 'FAILED',
      [FIELD.end]: '200',
      [FIELD.status]: '768',
    }),
    row({
      [FIELD.id]: '10',
      [FIELD.het]: '10',
      [FIELD.state]: 'CANCELLED',
      [FIELD.end]: '200',
      [FIELD.status]: '9',
    }),
    row({ [FIELD.id]: '11', [FIELD.het]: '10', [FIELD.state]: 'COMPLETING' }),
    row({ [FIELD.id]: '12', [FIELD.state]: 'CANCELLED', [FIELD.nodes]: '' }),
  );

  expect(jobs).toMatchObject([
    { job: { id: '7', name: 'a|b\n8|8|N/A', account: 'chem', cores: 4 }, startedAt: 101_000, endedAt: null },
    { job: { id: '8_0', arrayIndex: 0 }, jobIds: ['9'], endedAt: 200_000, exitCode: 3 },
    { job: { id: '10', cores: 8 }, jobIds: ['10', '11'], state: 'COMPLETING', endedAt: null, exitCode: 137 },
  ]);
});

test("a job's hosts meet in one run, with the limit of its rule, after one query", async () => {
  const { served, slurm } = await startSite('site: {rules: [{account: chem, stall-after: 1h}]}');
  const agents = [await siteAgent(served, 'n01'), await siteAgent(served, 'n02.example.org')];
  await Promise.all(agents.map((agent, index) => open(agent, {}, `run00${index}`)));

  const assigned = { hubRun: slurm.jobs[0].runId, stallAfterMs: 3_600_000 };
  expect(await Promise.all(agents.map((agent) => agent.next('assigned')))).toMatchObject([
    assigned,
    assigned,
  ]);
  expect(await served.client().runs.list.query()).toMatchObject([
    { owner: 'ada', job: { id: '7', cores: 4 } },
  ]);
  expect(slurm.queries).toBe(1);
});

test("nobody reports on a job that is not their user's, not on their host, or without site rights", async () => {
  const { served, slurm } = await startSite();
  const [own, stranger] = [await siteAgent(served, 'n01'), await siteAgent(served, 'n03')];
  await open(own);
  const hubRun = slurm.jobs[0].runId;
  const plain = (
    await served.agent(
      await served.hub.store.tokens.create({ person: 'n02', role: 'agent', mayRunSite: false }),
    )
  ).hello('n02');

  await expect(open(own, { uid: 1001, user: 'bob', hubRun }, 'run002')).rejects.toThrow(
    'job 7 is not that of bob',
  );
  await expect(open(stranger, { hubRun })).rejects.toThrow('n03 is not a node of job 7');
  await expect(open(plain)).rejects.toThrow('only a site agent');
  await expect(plain.open(metaOf(siteRunId()))).rejects.toThrow('only a site agent');
  plain.send({ type: 'offer', allowsCommands: false, hasSlurm: false, isSite: true });
  await plain.closed;
  expect(plain.received.at(-1)).toMatchObject({ reason: expect.stringContaining('no site rights') });
});

test("one user's runs do not use up another's share", async () => {
  const { served } = await startSite('site: {}', { liveRuns: 1 });
  const agent = await siteAgent(served, 'n01');
  await open(agent, { jobId: null, world: 'a' });

  await expect(open(agent, { jobId: null, world: 'b' }, 'run002')).rejects.toThrow(
    "ada is at the hub's limit",
  );
  await open(agent, { jobId: null, world: 'a', uid: 1001, user: 'bob' }, 'run003');
  expect((await served.client().runs.list.query()).map(({ owner }) => owner).toSorted()).toEqual([
    'ada',
    'bob',
  ]);
});

test('a proven hang is ended, and audited', async () => {
  const { served, slurm } = await startSite();
  const { run } = await makeStuck(served, await siteAgent(served, 'n01'));
  await vi.waitUntil(() => run.notes.length > 0, PATIENCE);

  expect([slurm.cancelled, run.endedBy]).toEqual([['7'], 'policy']);
  expect(await served.client().site.audit.query()).toMatchObject([{ action: 'end job 7', run: run.meta.id }]);
});

test.for([
  {
    name: 'requeued',
    changes: { [FIELD.restarts]: '1', [FIELD.state]: 'COMPLETING' },
    reason: 'no longer lists this start',
  },
  { name: 'suspended', changes: { [FIELD.state]: 'SUSPENDED' }, reason: 'as suspended' },
  { name: 'on other nodes', changes: { [FIELD.nodes]: 'n02' }, reason: 'n01 is not among its nodes' },
])('a job that is $name by then is not ended', async ({ changes, reason }) => {
  const { served, slurm } = await startSite();
  const { run } = await makeStuck(served, await siteAgent(served, 'n01'));
  slurm.jobs = jobsOf(row(changes));
  await vi.waitUntil(() => run.notes.length > 0, PATIENCE);

  expect([slurm.cancelled, run.notes[0].text]).toEqual([[], expect.stringContaining(reason)]);
});

test("no job is ended for a suspicion, beside a step that goes on, or on a mirror's word", async () => {
  const { served, slurm } = await startSite();
  const live = await makeStuck(served, await siteAgent(served, 'n01'), 'suspected');
  const origin = {
    id: 'site',
    kind: 'site',
    host: null,
    value: { uid: 1000, user: 'ada', jobId: '7', world: null },
  };
  const claims: RunEvent[] = [
    { type: 'attachment', attachment: origin },
    { type: 'job', job: slurm.jobs[0].job },
  ];
  const watch = (await served.agent(served.token('user'))).hello('n01');
  await watch.open();
  await watch.report([...claims, STEP, samples([computing(0), computing(1)]), finding()]);
  served.hub.site.tick(1000);
  live.apply({ type: 'step', step: { ...STEP.step, id: '1' } });
  live.apply(finding());
  served.hub.site.tick(1000);
  await served.hub.site.jobs.fresh();

  expect([slurm.cancelled, await served.client().site.audit.query()]).toEqual([[], []]);
});

test('a job that has a step which nobody watches is not ended', async () => {
  const { served, slurm } = await startSite();
  slurm.steps = [
    { id: '0', name: 'orted' },
    { id: '1', name: 'train.py' },
  ];
  const { run } = await makeStuck(served, await siteAgent(served, 'n01'));
  await vi.waitUntil(() => run.notes.length > 0, PATIENCE);

  expect([slurm.cancelled, run.notes[0].text]).toEqual([
    [],
    expect.stringContaining('step 1 (train.py) may still be working'),
  ]);
});

test('a job that Slurm does not show goes on being watched', async () => {
  const { served, slurm } = await startSite();
  slurm.jobs = [];
  const agent = await siteAgent(served, 'n01');
  await open(agent);
  await served.hub.site.jobs.fresh();
  await agent.report([STEP, samples([computing(0), computing(1)])]);

  expect(agent.received.map(({ type }) => type)).not.toContain('release');
});

test('after a restart of the hub, the steps that have only their totals are not counted again', async () => {
  const folder = temporaryFolder();
  const steps = Array.from({ length: 12 }, (_, id) =>
    step({ id: String(id), key: `slurm 7.${id}`, size: 1, outcome: 'finished' }),
  );
  const ranks = steps.map(({ step: { id } }) => ({
    ...samples([{ ...computing(0), state: 'finished' }]),
    step: id,
  }));
  for (const events of [steps.flatMap((each, index) => [each, ranks[index]]), steps]) {
    const { served, slurm } = await startSite('site: {}', {}, folder);
    const agent = await siteAgent(served, 'n01');
    await open(agent);
    await agent.report(events);
    const { run } = served.hub.runs.live(slurm.jobs[0].runId)!;
    await vi.waitUntil(
      () => [...run.steps.values()].every(({ outcome }) => outcome === 'finished'),
      PATIENCE,
    );

    expect([...run.steps.values()].map(countWatchedRanks)).toEqual(steps.map(() => 1));
    await served.stop();
  }
});

test('a job that is listed as before is not parsed again, whatever the separator', () => {
  const known = new Map();
  const [first, second] = parseJobs(row() + row({ [FIELD.id]: '8' }), '|x|', known);
  const text = row({ [FIELD.id]: '8', [FIELD.state]: 'COMPLETING' }) + row();
  const [changed, same] = parseJobs(text.replaceAll('|x|', '|y|'), '|y|', known);

  expect(same).toBe(first);
  expect([second.state, changed.state, known.size]).toEqual(['RUNNING', 'COMPLETING', 2]);
});

test('a host is silent after two heartbeats, and a restarted hub gives it longer before it is blamed', async () => {
  const folder = temporaryFolder();
  const first = await startSite('site: {}', {}, folder);
  const { runId } = first.slurm.jobs[0];
  // Only the test lets time pass.
  const holdTime = ({ hub }: ServedHub) => {
    const tick = hub.runs.tick.bind(hub.runs);
    vi.spyOn(hub.runs, 'tick').mockImplementation((_, some) => tick(0, some));
    return (ms: number) => (tick(ms), hub.runs.live(runId)!.run);
  };
  const pass = holdTime(first.served);
  const agent = await siteAgent(first.served, 'n01');
  await open(agent);
  await agent.report([STEP, samples([computing(0), computing(1)])]);
  expect(pass(13_000).hosts).toMatchObject([{ silent: false }]);
  await first.served.stop();

  const { served } = await startSite('site: {}', {}, folder);
  const passAgain = holdTime(served);
  expect(passAgain(15_000).findings).toEqual([]);
  const host = { type: 'host', host: 'n01', clockMs: 1, silent: false, machine: null } as const;
  const back = await siteAgent(served, 'n01');
  await open(back, { hubRun: (await back.next('resume')).hubRun });
  await back.report([host, STEP, samples([computing(0), computing(1)])]);
  expect(passAgain(13_000).hosts).toMatchObject([{ silent: false }]);
  const run = passAgain(3000);
  await expect.poll(() => run.findings, PATIENCE).toMatchObject([{ kind: 'host-silent' }]);
});

test('two hubs share a cluster by its nodes, and each has only the jobs of its own', async () => {
  const hubs = [await startSite(), await startSite()];
  for (const { slurm } of hubs) slurm.jobs = jobsOf(row(), row({ [FIELD.id]: '8', [FIELD.nodes]: 'n03' }));
  await open(await siteAgent(hubs[0].served, 'n01'));
  await open(await siteAgent(hubs[1].served, 'n03'), { jobId: '8' });

  expect(await Promise.all(hubs.map(({ served }) => served.client().runs.list.query()))).toMatchObject([
    [{ job: { id: '7' } }],
    [{ job: { id: '8' } }],
  ]);
});
