import { applyEvent, limits } from '@rankwatch/core';
import { expect, test, vi } from 'vitest';
import * as z from 'zod';
import { finding, RUN, warning, STEP } from '../testing/samples.ts';
import { startHub } from '../testing/served-hub.ts';
import { TestJob } from '../testing/site-jobs.ts';
import { PATIENCE, subscribe, type Subscription } from '../testing/sockets.ts';

const viewSchema = z.object({ warnings: z.array(z.unknown()) });
const warningCounts = ({ views }: Subscription) =>
  views.map((view) => viewSchema.parse(view).warnings.length);

test('a subscriber that stops reading holds nobody up, and then gets the latest state with no backlog', async () => {
  const served = await startHub();
  const agent = (await served.agent()).hello();
  const follow = () => subscribe(served.url, served.token(), 'runs.follow', { id: RUN });
  await agent.open();
  const [slow, fast] = [await follow(), await follow()];
  await expect.poll(() => warningCounts(slow), PATIENCE).toEqual([0]);
  slow.socket.pause();

  // 6 MiB a view, so that the kernel's buffers cannot hide the backlog.
  const evidence = Array.from({ length: 64 }, () => ({ text: 'x'.repeat(limits.textLength), ranks: [] }));
  const findings = Array.from({ length: 24 }, (_, index) => finding({ id: index + 1, evidence }));
  await agent.report([STEP, ...findings]);
  for (let count = 1; count <= 8; count++) {
    await agent.report([warning(`number ${count}`)]);
    await expect.poll(() => warningCounts(fast).at(-1), PATIENCE).toBe(count);
  }
  slow.socket.resume();

  await expect.poll(() => warningCounts(slow).at(-1), PATIENCE).toBe(8);
  expect(warningCounts(slow).filter((count) => count > 4)).toEqual([8]);
}, 60_000);

test('viewers share one computation of a view, which is made again only when its run has changed', async () => {
  const served = await startHub();
  const { run } = new TestJob('ended1').end();
  served.hub.runs.show(run);
  let looks = 0;
  const output = { end: 2, text: 'ok', toJSON: () => ({ looks: ++looks }) };
  applyEvent(run, { type: 'output', output });
  const follow = (token: string) => subscribe(served.url, token, 'runs.followOutput', { id: 'ended1' });
  const viewers = [await follow(served.token()), await follow(served.token('user', 'ada'))];
  const finds = vi.spyOn(served.hub.runs, 'find');

  await expect.poll(() => finds.mock.calls.length, PATIENCE).toBeGreaterThan(6);
  expect(viewers.map(({ views }) => views)).toEqual([[{ looks: 1 }], [{ looks: 1 }]]);
  applyEvent(run, { type: 'output', output });
  await expect
    .poll(() => viewers.map(({ views }) => views.at(-1)), PATIENCE)
    .toEqual([{ looks: 2 }, { looks: 2 }]);
});

test('a view that others follow gives nobody more than their own rights allow', async () => {
  const served = await startHub();
  for (const owner of ['ada', 'bob'])
    served.hub.runs.open(
      new TestJob(`${owner}job`, { owner, hosts: [`${owner}host`] }).apply(finding()).run,
    ).tick = () => {};
  const tokens = {
    ada: served.token('user', 'ada'),
    bob: served.token('user', 'bob'),
    eve: served.token('viewer', 'eve'),
  };
  /** The first to subscribe keeps following, so that each later one finds that view there. */
  async function seenBy(path: string, input: object, ...people: (keyof typeof tokens)[]): Promise<string[]> {
    const seen = [];
    for (const person of people) {
      const { views, errorCodes } = await subscribe(served.url, tokens[person], path, input);
      await expect.poll(() => views.length + errorCodes.length, PATIENCE).toBeGreaterThan(0);
      seen.push(
        errorCodes[0] ?? ['ada', 'bob'].filter((name) => JSON.stringify(views).includes(name)).join(),
      );
    }
    return seen;
  }

  for (const path of ['runs.followList', 'runs.followOverview', 'runs.followAlarms', 'cluster.followMap'])
    expect(await seenBy(path, {}, 'eve', 'ada', 'bob')).toEqual(['ada,bob', 'ada', 'bob']);
  expect(await seenBy('runs.followList', { owner: 'ada' }, 'eve', 'ada', 'bob')).toEqual(['ada', 'ada', '']);
  expect(await seenBy('runs.followList', { isMine: true }, 'ada', 'eve')).toEqual(['ada', '']);
  for (const path of ['runs.follow', 'runs.followRank', 'views.waits', 'stacks.follow', 'source.follow'])
    expect((await seenBy(path, { id: 'adajob', rank: 0 }, 'ada', 'bob'))[1]).toBe('NOT_FOUND');
  expect(await seenBy('source.follow', { id: 'adajob' }, 'ada', 'eve')).toEqual(['', 'FORBIDDEN']);
});

test("the map's names are sent once, and after that only its states", async () => {
  const served = await startHub();
  const job = new TestJob('fine01', { hosts: ['n1', 'n2'] });
  served.hub.runs.open(job.run).tick = () => {};
  const { views } = await subscribe(served.url, served.token(), 'cluster.followMap', {});
  await expect.poll(() => views, PATIENCE).toMatchObject([{ changes: { hosts: ['n1', 'n2'] } }]);
  job.apply(finding());
  await expect.poll(() => views[1], PATIENCE).toEqual({ changes: { states: '00' } });
});
