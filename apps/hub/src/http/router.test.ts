import { expect, test } from 'vitest';
import { computing, ENDED, finding, metaOf, RUN, runOf, samples, step, STEP } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE, subscribe, type AgentSocket } from '../testing/sockets.ts';
import { databaseIn } from '../testing/stores.ts';

const id = RUN;
const failure = (code: string) => ({ data: { code } });
const idsOf = (runs: { id: string }[]) => runs.map((run) => run.id);

async function hubWithRunOfAda(): Promise<{ served: ServedHub; agent: AgentSocket }> {
  const served = await startHub();
  const agent = (await served.agent(served.token('user', 'ada'))).hello();
  await agent.open();
  await agent.report([STEP, samples([computing(0), computing(1)])]);
  return { served, agent };
}

test.for([
  { role: 'user', person: 'ada' },
  { role: 'viewer', person: 'bob' },
  { role: 'operator', person: 'bob' },
] as const)("$person as $role sees ada's run and agent", async ({ role, person }) => {
  const { served } = await hubWithRunOfAda();
  const client = served.client(served.token(role, person));

  expect(await client.runs.list.query()).toMatchObject([{ id, owner: 'ada', status: 'running' }]);
  expect(await client.runs.get.query({ id })).toMatchObject({ id, worldSize: 2 });
  expect(await client.agents.list.query()).toMatchObject([{ host: 'n01', person: 'ada' }]);
});

test("to a user, somebody else's run is no run at all", async () => {
  const { served } = await hubWithRunOfAda();
  const token = served.token('user', 'bob');
  const { runs, agents } = served.client(token);

  expect(await runs.list.query()).toEqual([]);
  expect(await agents.list.query()).toEqual([]);
  for (const ask of [
    () => runs.get.query({ id }),
    () => runs.report.query({ id }),
    () => runs.recording.query({ id }),
    () => runs.trace.query({ id }),
    () => runs.note.mutate({ id, text: 'hello' }),
    () => runs.rank.query({ id, rank: 0 }),
    () => runs.ranks.query({ id, ranks: [0] }),
    () => runs.stop.mutate({ id }),
  ]) {
    await expect(ask()).rejects.toMatchObject(failure('NOT_FOUND'));
  }
  const views = [
    'timeline',
    'time',
    'pace',
    'queues',
    'waits',
    'callbacks',
    'settings',
    'connections',
    'handshake',
  ].map((name) => `views.${name}`);
  for (const name of ['runs.follow', 'runs.followOutput', 'runs.followRank', 'runs.followRanks', ...views]) {
    const following = await subscribe(served.url, token, name, { id, rank: 0, ranks: [0], pair: [0, 1] });
    await expect.poll(() => following.errorCodes, PATIENCE).toEqual(['NOT_FOUND']);
    expect(following.views).toEqual([]);
  }
});

test('a stored run keeps its owner', async () => {
  const { served, agent } = await hubWithRunOfAda();
  await agent.report([ENDED]);
  await served.stop();
  const restarted = await startHub(served.folder);
  const listOf = (person: string) => restarted.client(restarted.token('user', person)).runs.list.query();

  expect(idsOf(await listOf('ada'))).toEqual([id]);
  expect(await listOf('bob')).toEqual([]);
});

test("an agent's token cannot sign in", async () => {
  const served = await startHub();

  await expect(served.client(served.token('agent', 'n01')).runs.list.query()).rejects.toMatchObject(
    failure('FORBIDDEN'),
  );
});

test.for([
  { role: 'user', person: 'ada' },
  { role: 'operator', person: 'bob' },
] as const)("$person as $role stops ada's run, and the audit log says so", async ({ role, person }) => {
  const { served, agent } = await hubWithRunOfAda();
  await served.client(served.token(role, person)).runs.stop.mutate({ id });

  await expect
    .poll(() => agent.received, PATIENCE)
    .toContainEqual({ type: 'stop', run: id, order: 'stop 0', person });
  const entries = await databaseIn(served.folder)
    .selectFrom('auditLog')
    .select(['person', 'action', 'run'])
    .execute();
  expect(entries).toEqual([{ person, action: 'stop', run: id }]);
});

test('a viewer stops nothing, not even a run in their own name', async () => {
  const { served } = await hubWithRunOfAda();

  await expect(served.client(served.token('viewer', 'ada')).runs.stop.mutate({ id })).rejects.toMatchObject(
    failure('FORBIDDEN'),
  );
});

test('a run that has ended, or has no agent, cannot be stopped', async () => {
  const { served, agent } = await hubWithRunOfAda();
  const { runs } = served.client();
  await agent.open(metaOf('run002'));
  await agent.report([ENDED], 'run002');
  agent.socket.close();
  await expect.poll(() => served.hub.fleet.agents(), PATIENCE).toEqual([]);

  await expect(runs.stop.mutate({ id: 'run002' })).rejects.toThrow('already ended');
  await expect(runs.stop.mutate({ id })).rejects.toThrow('No agent');
});

test('the list is paged, and its first page keeps a running run that newer ones would hide', async () => {
  const { served, agent } = await hubWithRunOfAda();
  for (const number of [2, 3, 4]) {
    await agent.open(metaOf(`run00${number}`, 1000 * number));
    await agent.report([ENDED], `run00${number}`);
  }
  const { list } = served.client().runs;

  expect(idsOf(await list.query({ limit: 2 }))).toEqual(['run004', 'run003', id]);
  expect(idsOf(await list.query({ limit: 1, before: 3000 }))).toEqual(['run002']);
});

test('a rank is in focus only while somebody follows it', async () => {
  const { served, agent } = await hubWithRunOfAda();
  const focus = () => agent.received.findLast((message) => message.type === 'focus')?.focus;
  const following = await subscribe(served.url, served.token(), 'runs.followRank', { id, rank: 1 });

  await expect.poll(focus, PATIENCE).toEqual([{ step: '0', ranks: [[1, 1, 1]] }]);
  following.socket.close();
  await expect.poll(focus, PATIENCE).toEqual([]);
});

test('the rows of a large step are asked for while somebody follows them', async () => {
  const { served, agent } = await hubWithRunOfAda();
  await agent.report([step({ id: '1', size: 1000 })]);
  const focus = () => agent.received.findLast((message) => message.type === 'focus')?.focus;
  const input = { id, step: '1', ranks: [7, 8, 9] };
  const following = await subscribe(served.url, served.token(), 'runs.followRanks', input);

  await expect.poll(focus, PATIENCE).toEqual([{ step: '1', ranks: [[7, 3, 1]], isListed: true }]);
  following.socket.close();
  await expect.poll(focus, PATIENCE).toEqual([]);
});

test('bad input is named, with no stack trace', async () => {
  const served = await startHub();
  const error: unknown = await served
    .client()
    .runs.get.query({ id: '../x' })
    .catch((thrown: unknown) => thrown);

  expect(error).toMatchObject({ ...failure('BAD_REQUEST'), message: expect.stringContaining('a run id is') });
  expect(error).not.toHaveProperty('data.stack');
});

test('a note is added by who may act on the run, and outlives the hub and a later recording', async () => {
  const { served } = await hubWithRunOfAda();
  const noteBy = (token: string, text: string) => served.client(token).runs.note.mutate({ id, text });
  await noteBy(served.token('user', 'ada'), 'while it ran');
  await expect(noteBy(served.token('viewer', 'bob'), 'no')).rejects.toMatchObject(failure('FORBIDDEN'));
  await expect(noteBy(served.token(), ' ')).rejects.toThrow('a note needs some text');
  await served.hub.runs.takeIn(runOf(metaOf(id), STEP, ENDED));
  await noteBy(served.token('operator', 'bob'), 'afterwards');
  await served.stop();

  const { runs } = (await startHub(served.folder)).client();
  expect(await runs.get.query({ id })).toMatchObject({
    status: 'finished',
    notes: [
      { person: 'ada', text: 'while it ran' },
      { person: 'bob', text: 'afterwards' },
    ],
  });
});

test('live and stored runs are searched and filtered alike, and a search is only text', async () => {
  const { served } = await hubWithRunOfAda();
  await served.hub.runs.takeIn(
    runOf({ ...metaOf('run002', 500), name: "Übung 100%_'" }, STEP, finding(), ENDED),
  );
  const { runs } = served.client(served.token('operator', 'bob'));
  const found = async (input: Parameters<typeof runs.list.query>[0]) => idsOf(await runs.list.query(input));

  expect(await found({ search: 'ADA ./app' })).toEqual([id, 'run002']);
  expect(await found({ search: 'n01' })).toEqual([id]);
  for (const search of ['übung deadlock', '%', "_'"]) expect(await found({ search })).toEqual(['run002']);
  expect(await found({ search: 'n01 deadlock' })).toEqual([]);
  expect([await found({ category: 'live' }), await found({ category: 'finding' })]).toEqual([
    [id],
    ['run002'],
  ]);
  expect(await found({ isMine: true })).toEqual([]);
});

test("a list cuts a long command, and the run's own page does not", async () => {
  const { served, agent } = await hubWithRunOfAda();
  const command = ['x'.repeat(4000), 'last'];
  await agent.open({ ...metaOf('run002', 2000), command });
  const { runs } = served.client();

  expect((await runs.list.query())[0]?.command.join(' ').length).toBeLessThanOrEqual(1000);
  expect(await runs.get.query({ id: 'run002' })).toMatchObject({ command });
});

test("a person's name cannot be one that marks an agent", async () => {
  const { tokens } = (await startHub()).client();

  await expect(tokens.create.mutate({ person: 'agent:n01', role: 'user' })).rejects.toMatchObject(
    failure('BAD_REQUEST'),
  );
});
