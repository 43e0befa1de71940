import { expect, test, vi } from 'vitest';
import { unpackRecording } from '../store/recording-file.ts';
import { ENDED, metaOf, RUN } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE } from '../testing/sockets.ts';

const REQUEST = { command: ['./app'] };
const REFUSAL = { code: 'usage', reason: 'no such folder' } as const;

const ordersOf = (served: ServedHub, id: string) =>
  expect.poll(
    async () =>
      (await served.client().runs.get.query({ id })).orders.map(({ kind, state }) => `${kind} ${state}`),
    PATIENCE,
  );

/** The agent has passed the check and has been told to launch. It has not answered that. */
async function startLaunch() {
  const served = await startHub();
  const agent = await served.standingAgent('n01');
  const launching = served.client().jobs.launch.mutate(REQUEST);
  await agent.answer('check');
  const { meta } = await agent.next('launch');
  return { served, agent, launching, meta, id: meta.id };
}

test('a launch is stored before it is sent, and is asked until its agent has done it', async () => {
  const { served, agent, launching, id } = await startLaunch();

  expect([...unpackRecording((await served.hub.store.runs.read(id))!).orders.values()]).toMatchObject([
    { kind: 'launch', host: 'n01', person: 'ada', state: 'asked' },
  ]);
  await ordersOf(served, id).toEqual(['launch asked']);
  await agent.answer('launch');
  expect(await launching).toEqual({ id });
  await ordersOf(served, id).toEqual(['launch done']);
});

test('a launch that cannot be stored is not sent', async () => {
  const served = await startHub();
  const agent = await served.standingAgent('n01');
  vi.spyOn(served.hub.store.runs, 'write').mockRejectedValue(new Error('disk full'));
  const [launch] = await Promise.allSettled([
    served.client().jobs.launch.mutate(REQUEST),
    agent.answer('check'),
  ]);

  expect(launch).toMatchObject({ reason: { message: expect.stringContaining('disk full') } });
  expect(agent.received.map(({ type }) => type)).not.toContain('launch');
  expect(await served.client().runs.list.query()).toEqual([]);
});

test('a launch that its agent refuses at once leaves no run', async () => {
  const { served, agent, launching } = await startLaunch();
  await agent.answer('launch', REFUSAL);

  await expect(launching).rejects.toThrow('n01 cannot start this: no such folder');
  expect(await served.client().runs.list.query()).toEqual([]);
});

test.for([
  { refusal: null, state: 'done' },
  { refusal: REFUSAL, state: 'failed' },
])(
  'an unanswered launch is unknown, outlives the hub, and is $state by the next agent of its host',
  async ({ refusal, state }) => {
    const { served, agent, launching, id } = await startLaunch();
    agent.socket.terminate();
    expect(await launching).toEqual({ id });
    await ordersOf(served, id).toEqual(['launch unknown']);
    await served.stop();

    const restarted = await startHub(served.folder);
    const stranger = await restarted.standingAgent('n02');
    stranger.send({ type: 'answer', run: id, order: 'launch n01', refusal: null, isUnknown: false });
    await stranger.open();
    await ordersOf(restarted, id).toEqual(['launch unknown']);
    expect(await (await restarted.standingAgent('n01')).answer('launch', refusal)).toBe(id);
    await ordersOf(restarted, id).toEqual([`launch ${state}`]);
    expect((await restarted.client().runs.get.query({ id })).status === 'failed').toBe(refusal !== null);
  },
);

test('a stop for a frozen agent is asked once, becomes unknown, outlives the hub, and reaches the next agent', async () => {
  const { served, agent, launching, meta, id } = await startLaunch();
  await Promise.all([agent.answer('launch'), launching]);
  await agent.open(meta);
  for (let count = 0; count < 2; count++) await served.client().runs.stop.mutate({ id });
  await ordersOf(served, id).toEqual(['stop asked', 'launch done']);
  served.hub.runs.tick(4000);
  await ordersOf(served, id).toEqual(['stop unknown', 'launch done']);
  await served.stop();

  const restarted = await startHub(served.folder);
  const successor = await restarted.standingAgent('n01');
  await successor.open((await successor.next('launch')).meta);
  expect(await successor.next('stop')).toMatchObject({
    order: (await agent.next('stop')).order,
    person: 'ada',
  });
  await successor.answer('stop');
  await ordersOf(restarted, id).toEqual(['launch done', 'stop done']);
  await successor.open(meta);
  await successor.report([], id);
  expect(successor.received.filter(({ type }) => type === 'stop')).toHaveLength(1);
});

test.for([
  { events: [{ type: 'ending', by: 'stop' } as const, ENDED], state: 'done' },
  { events: [ENDED], state: 'failed' },
])("a stop whose answer is lost is $state by how the run's log ends", async ({ events, state }) => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  await agent.open(metaOf(RUN));
  await served.client().runs.stop.mutate({ id: RUN });
  await agent.report(events);

  await ordersOf(served, RUN).toEqual([`stop ${state}`]);
});
