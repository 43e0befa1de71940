import { seededRandom } from '@rankwatch/core/testing';
import { expect, test, vi } from 'vitest';
import { NAME, seriesOfNight, SweepHistory, timeOfNight } from '../testing/sweep-history.ts';

vi.setConfig({ testTimeout: 120_000 });

interface Table {
  digest: string;
  at: number;
  series: ReturnType<typeof seriesOfNight>;
}

/** Runs of two tables, each of which slows down somewhere. Some runs share their time, and some lack a table. */
function runsOf(random: () => number): Table[][] {
  const starts = [10, 10].map((least) => least + Math.floor(4 * random()));
  let night = 0;
  return Array.from({ length: 20 }, (_, index) => {
    if (random() < 0.7) night++;
    const tables = starts.map((start, table) => ({
      digest: `file ${index}`,
      at: timeOfNight(night),
      series: { ...seriesOfNight(index, () => (night * 1.5 >= start ? 1.4 : 1)), table: `table ${table}` },
    }));
    return tables.slice(random() < 0.1 ? 1 : 0);
  });
}

/** One at a time, each judged as it comes. */
async function importEach(history: SweepHistory, runs: Table[][]): Promise<void> {
  for (const tables of runs)
    for (const table of tables)
      await history.sweeps.import.mutate({
        name: NAME,
        tool: 'OSU',
        ...table,
        isLast: table === tables.at(-1),
      });
}

async function everySurface(history: SweepHistory): Promise<unknown[]> {
  const latest = await history.surfaces();
  const older = latest.page.runs.filter((_, index) => index % 3 === 2);
  return [latest, ...(await Promise.all(older.map(({ id }) => history.surfaces(id))))];
}

test.for([1, 2])('every surface is the same in whichever order the runs came, with seed %i', async (seed) => {
  const random = seededRandom(seed);
  const runs = runsOf(random);
  const shuffled = runs
    .map((run) => ({ run, place: random() }))
    .toSorted((a, b) => a.place - b.place)
    .map(({ run }) => run);
  const [one, other] = [await SweepHistory.start(), await SweepHistory.start()];
  await importEach(one, runs);
  await importEach(other, seed === 1 ? runs.toReversed() : shuffled);

  expect((await one.surfaces()).result.regressions).toHaveLength(2);
  expect(await everySurface(other)).toEqual(await everySurface(one));
  for (const { told } of [one, other]) {
    const tables = told.flatMap(({ regressions }) => regressions.map(({ table }) => table));
    expect(tables.toSorted()).toEqual(['table 0', 'table 1']);
  }
});

const nightsOf = (from: number, to: number, factor: number): Table[] =>
  Array.from({ length: to - from }, (_, index) => ({
    digest: `night ${from + index}`,
    at: timeOfNight(from + index),
    series: seriesOfNight(from + index, () => factor),
  }));

test('a regression that is over is no news, in one import or in older files', async () => {
  const history = await SweepHistory.start();
  await importEach(history, [[...nightsOf(20, 32, 1), ...nightsOf(32, 37, 1.4), ...nightsOf(37, 42, 1)]]);
  await importEach(
    history,
    [...nightsOf(0, 12, 1), ...nightsOf(12, 20, 1.4)].map((table) => [table]),
  );

  expect((await history.surfaces()).text).toMatch(/Imported, with no regression\.$/);
  expect(history.told).toEqual([]);
});

test('a run under way stays the latest when a later file is imported', async () => {
  const history = await SweepHistory.start();
  let shown: unknown[] = [];
  await history.nights(1, {
    async meanwhile() {
      await importEach(history, [nightsOf(5, 6, 1)]);
      const { list, page } = await history.surfaces();
      shown = [list[0]?.latest?.status, page.run?.status];
    },
  });

  expect(shown).toEqual(['running', 'running']);
});

test('a run that failed stays the latest when a later file is imported', async () => {
  const history = await SweepHistory.start();
  await history.nights(1, { end: 'failed' });
  await importEach(history, [nightsOf(5, 6, 1)]);
  const { list, page } = await history.surfaces();

  expect([list[0]?.latest, page.run]).toMatchObject([{ failingCells: 1 }, { failingCells: 1 }]);
});
