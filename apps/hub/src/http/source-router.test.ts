import { gunzipSync } from 'node:zlib';
import { applyEvent, createRunState, type RunEvent } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { KeptSources } from '../runs/kept-sources.ts';
import { computing, ENDED, metaOf, RUN as id, samples, STEP } from '../testing/samples.ts';
import { startHub, type ServedHub } from '../testing/served-hub.ts';
import { PATIENCE, subscribe, type AgentSocket } from '../testing/sockets.ts';

const SECRET = 'solve(recipe);';
const place = { path: '/home/ada/app.c', line: 9 };
const SOURCE: RunEvent = {
  type: 'source',
  excerpt: { step: '0', ...place, firstLine: 9, lines: [SECRET], isNewer: false, problem: null },
};
const frames = [{ name: 'main', module: 'app', source: 'app.c:9', sourcePath: place.path, line: place.line }];
const stacks = [{ rank: 0, ops: computing(0).ops, clockMs: 0, threads: [{ tid: 1, frames }], problem: null }];
const unpacked = ({ base64 }: { base64: string }): string =>
  gunzipSync(Buffer.from(base64, 'base64')).toString();

async function hubWithSourceOfAda(): Promise<{ served: ServedHub; agent: AgentSocket }> {
  const served = await startHub();
  const agent = (await served.agent(served.token('user', 'ada'))).hello();
  await agent.open();
  await agent.report([STEP, { ...samples([computing(0)]), stacks }, SOURCE]);
  return { served, agent };
}

test('only the owner gets source, by any procedure', async () => {
  const { served } = await hubWithSourceOfAda();
  for (const role of ['user', 'operator'] as const) {
    const { source, runs } = served.client(served.token(role, 'ada'));
    expect(await source.get.query({ id })).toMatchObject({ places: [{ excerpt: { lines: [SECRET] } }] });
    expect(unpacked(await runs.recording.query({ id, withSource: true }))).toContain(SECRET);
    expect(unpacked(await runs.recording.query({ id }))).not.toContain(SECRET);
  }
  for (const [role, person, code] of [
    ['operator', 'bob', 'FORBIDDEN'],
    ['viewer', 'bob', 'FORBIDDEN'],
    ['viewer', 'ada', 'FORBIDDEN'],
    ['user', 'bob', 'NOT_FOUND'],
  ] as const) {
    const token = served.token(role, person);
    const { source, runs } = served.client(token);
    for (const ask of [
      () => source.get.query({ id }),
      () => runs.recording.query({ id, withSource: true }),
      () => runs.markdown.query({ id, withSource: true }),
    ])
      await expect(ask()).rejects.toMatchObject({ data: { code } });
    const following = await subscribe(served.url, token, 'source.follow', { id });
    await expect.poll(() => following.errorCodes, PATIENCE).toEqual([code]);
  }
});

test('source outlasts its run, and is never stored', async () => {
  const { served, agent } = await hubWithSourceOfAda();
  await agent.report([ENDED]);
  expect((await served.client().source.get.query({ id })).places[0]?.excerpt?.lines).toEqual([SECRET]);
  await served.stop();
  const restarted = await startHub(served.folder);
  expect((await restarted.client().source.get.query({ id })).places).toMatchObject([
    { source: 'app.c:9', excerpt: null },
  ]);
});

test('the source of runs that have left memory is kept for their owners, the newest first', () => {
  const kept = new KeptSources(1500);
  const restored = (run: string, owner: string): number => {
    const state = createRunState(metaOf(run), owner);
    kept.restore(state);
    return state.sources.size;
  };
  for (const run of ['run001', 'run002']) {
    const state = createRunState(metaOf(run), 'ada');
    applyEvent(state, SOURCE);
    kept.keep(state);
  }
  expect([restored('run001', 'ada'), restored('run002', 'ada'), restored('run002', 'bob')]).toEqual([
    0, 1, 0,
  ]);
});
