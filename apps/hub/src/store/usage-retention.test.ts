import { seededRandom } from '@rankwatch/core/testing';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../testing/samples.ts';
import { databaseIn, storeIn } from '../testing/stores.ts';

const TODAY = 20_000;

test('most jobs that waited lose their rows, and no period of no owner loses one from its list', async () => {
  const [folder, random] = [temporaryFolder(), seededRandom(1)];
  const [{ usage }, database] = [await storeIn(folder), databaseIn(folder)];
  const jobs = Array.from({ length: 900 }, (_, index) => ({
    run: `run${index}`,
    owner: random() < 0.8 ? 'ada' : 'bob',
    job: null,
    application: 'melt',
    day: TODAY - (index % 30),
    coreMs: Math.ceil(100 * random()),
    sampledCoreMs: 100,
  }));
  await database.insertInto('usageWaitingJobs').values(jobs).execute();
  const lists = () =>
    Promise.all(
      [null, 'ada', 'bob'].flatMap((owner) =>
        [0, 1, 2, 7, 15, 29].map((days) => usage.waitingJobs({ owner, fromDay: TODAY - days })),
      ),
    );
  const before = await lists();
  for await (const step of usage.prune(TODAY, TODAY - 32)) void step;

  expect(await lists()).toEqual(before);
  expect((await database.selectFrom('usageWaitingJobs').select('run').execute()).length).toBeLessThan(150);
});
