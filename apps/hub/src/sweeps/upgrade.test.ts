import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test, vi } from 'vitest';
import { migrate, migrations } from '../store/migrations.ts';
import { temporaryFolder } from '../testing/samples.ts';
import { databaseIn } from '../testing/stores.ts';
import { CONTEXT, DAY_MS, NAME, seriesOfNight, SweepHistory, timeOfNight } from '../testing/sweep-history.ts';

vi.setConfig({ testTimeout: 120_000 });

const RELEASED = join(import.meta.dirname, '../../../../e2e/compat/releases/0.1.0/data/rankwatch.db.gz');
const VERSION_BEFORE = migrations.findIndex((step) => step.includes('sweep_judgements'));

test("the release's sweeps keep their history, regression and acceptance, and only what is worse is announced", async () => {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'rankwatch.db'), gunzipSync(readFileSync(RELEASED)));
  const history = await SweepHistory.start(folder);
  const { result: slower, trends } = await history.surfaces(undefined, 'slower');
  const importDays = async (days: number[], value: number): Promise<void> => {
    const series = {
      table: 'latency',
      unit: 'us' as const,
      rows: [{ sizeBytes: 8, value, values: [value] }],
    };
    for (const name of ['slower', 'accepted'])
      for (const day of days) {
        const at = slower.startedAt + day * DAY_MS;
        await history.sweeps.import.mutate({ name, digest: `${day}`, at, tool: 'OSU', series, isLast: true });
      }
  };
  const regressionsOf = async (name: string) => (await history.sweeps.result.query({ name })).regressions;
  const near = (value: number): unknown => expect.closeTo(value, 0);

  expect(trends[0]?.points).toHaveLength(14);
  await importDays([1, 2], 1300);
  expect(await regressionsOf('slower')).toMatchObject([
    { since: { run: '94e860b8ed0e' }, before: near(1000), after: near(1300) },
  ]);
  expect(await regressionsOf('accepted')).toEqual([]);
  expect(history.told).toEqual([]);

  await importDays([3, 4, 5, 6], 1700);
  expect(history.told.map(({ regressions }) => regressions)).toMatchObject([
    [{ before: near(1000), after: near(1700) }],
    [{ before: near(1300), after: near(1700) }],
  ]);
});

/** A sweep as hubs stored it before its runs recorded their tests: a night for each factor. */
async function startEarlier(factors: number[], record: object): Promise<SweepHistory> {
  const folder = temporaryFolder();
  const database = databaseIn(folder);
  await migrate(database, migrations.slice(0, VERSION_BEFORE));
  const text = JSON.stringify({ name: NAME, benchmark: 'bandwidth', window: 8 });
  const sweep = {
    name: NAME,
    text,
    directory: null,
    owner: 'ada',
    isAdded: true,
    isPaused: false,
    dueAt: null,
  };
  const judgement = {
    regressions: [],
    baselines: [],
    company: { shared: { variance: 0, weight: 0 }, count: 1 },
  };
  await database.transaction().execute(async (each) => {
    await each
      .insertInto('sweeps')
      .values({ name: NAME, record: JSON.stringify({ ...sweep, ...judgement, ...record }) })
      .execute();
    for (const [night, factor] of factors.entries()) {
      const row = { id: `run${night}`, sweep: NAME, startedAt: timeOfNight(night) };
      const counts = {
        progress: { done: 1, total: 1 },
        failingCells: 0,
        regressions: [],
        judged: 3,
        unjudged: 0,
      };
      const run = {
        ...row,
        ...counts,
        trigger: 'schedule',
        status: 'finished',
        endedAt: row.startedAt,
        current: null,
      };
      const [series, context] = [
        [seriesOfNight(night, () => factor)],
        { ...CONTEXT, settings: 'UCX_TLS=tcp; window=8' },
      ];
      const cell = { name: 'all', values: {}, trials: [], series, context, narrowing: null };
      await each
        .insertInto('sweepRuns')
        .values({ ...row, record: JSON.stringify(run) })
        .execute();
      await each
        .insertInto('sweepCells')
        .values({ run: row.id, name: 'all', isFailing: 0, record: JSON.stringify(cell) })
        .execute();
    }
  });
  const history = await SweepHistory.start(folder);
  history.runs.push(...factors.map((_, night) => `run${night}`));
  return history;
}

const SLOWDOWN = [...Array<number>(12).fill(1), 1.3, 1.3, 1.3];
const stored = (night: number) => ({
  cell: 'all',
  table: 'latency',
  unit: 'us',
  sizes: [8],
  sizeBytes: 8,
  before: 1,
  after: 1.3,
  slowdown: 0.3,
  since: { run: `run${night}`, at: timeOfNight(night) },
  changes: [],
});

test('earlier runs go on into a matrix by the values in their settings, and a regression gets its true start', async () => {
  const history = await startEarlier(SLOWDOWN, { regressions: [stored(11)] });
  await history.nights(1, {
    factor: 1.3,
    file: { matrix: { window: [8, 64], 'env.UCX_TLS': ['sm', 'tcp'] } },
  });

  expect((await history.surfaces()).result).toMatchObject({
    regressions: [{ cell: 'env.UCX_TLS=tcp window=8', since: { run: 'run12' }, caveat: null }],
    judged: 3,
    unjudged: 9,
  });
  expect(history.told).toEqual([]);
});

test('an acceptance holds, though it was dated to the last good run', async () => {
  const history = await startEarlier(SLOWDOWN, {
    baselines: [{ cell: 'all', table: 'latency', fromAt: timeOfNight(11) }],
  });
  await history.nights(2, { factor: 1.3, file: { window: 8 } });

  expect((await history.surfaces()).result).toMatchObject({
    regressions: [],
    judged: 3,
    accepted: [{ by: null }],
  });
  expect(history.told).toEqual([]);
});

test("a regression that today's rules would not find stands until it recovers", async () => {
  let history = await startEarlier([1, 1.3], { regressions: [stored(1)] });
  expect((await history.surfaces()).result.regressions).toMatchObject([
    { ...stored(1), slowdown: expect.closeTo(0.3) },
  ]);
  history = await history.restart();
  await history.nights(1, { factor: 1.3, file: { window: 8 } });
  expect((await history.surfaces()).result.regressions).toHaveLength(1);
  await history.nights(3, { file: { window: 8 } });
  expect((await history.surfaces()).result.regressions).toEqual([]);
  expect(history.told).toEqual([]);
});
