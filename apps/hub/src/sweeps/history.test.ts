import { limits } from '@rankwatch/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { databaseIn } from '../testing/stores.ts';
import { NAME, SIZES, SweepHistory, type Night } from '../testing/sweep-history.ts';
import { trendView } from './views.ts';

vi.setConfig({ testTimeout: 120_000 });

const about = (value: number): unknown => expect.closeTo(value, 1);
const smallOnly = (factor: number) => (size: number) => (size === 8 ? factor : 1);

/** Twelve good nights, and four on which the smallest size takes 30% longer with a new library. */
async function startSlower(night: Night = {}): Promise<SweepHistory> {
  const history = await SweepHistory.start();
  await history.goodNights(12);
  await history.nights(4, { ...SLOWER, ...night });
  return history;
}
const SLOWER = { factor: smallOnly(1.3), context: { library: 'MPI 5' } };
const regressionIn = ({ runs }: SweepHistory) => ({
  sizes: [8],
  before: about(1),
  after: about(1.3),
  since: { run: runs[12] },
  changes: ['library: MPI 4 → MPI 5'],
});

/** Every surface shows just these. */
async function expectStanding(history: SweepHistory, regressions: object[]): Promise<void> {
  const { result, page, list, text, csv, junit } = await history.surfaces();
  for (const shown of [result, page, page.run, page.latest, list[0], list[0]?.latest])
    expect(shown?.regressions).toMatchObject(regressions);
  expect(text.match(/^REGRESSION/gm) ?? []).toHaveLength(regressions.length);
  expect(csv.match(/true\r/g) ?? []).toHaveLength(result.regressions.flatMap(({ sizes }) => sizes).length);
  expect(junit.includes('Changed then')).toBe(regressions.length > 0);
}

const changePointsOf = (trend: Awaited<ReturnType<typeof trendView>>): string[] =>
  trend?.points
    .filter(({ level }, index, all) => index > 0 && level !== all[index - 1]?.level)
    .map(({ run }) => run) ?? [];

test('a regression is shown everywhere from its first run on, and is announced once', async () => {
  const history = await startSlower();
  await history.nights(3, SLOWER);
  const { runs, told } = history;

  await expectStanding(history, [regressionIn(history)]);
  expect((await history.surfaces()).trends.map(changePointsOf)).toEqual([[runs[12]], [], []]);
  expect((await history.surfaces(runs[11])).result.regressions).toEqual([]);
  expect((await history.surfaces(runs[12])).result.regressions).toMatchObject([regressionIn(history)]);
  expect(told).toMatchObject([{ regressions: [regressionIn(history)] }]);
  const linked = await history.surfaces(/run=(\w+)/.exec(told[0]?.path ?? '')?.[1]);
  expect(linked.page.run?.regressions).toMatchObject([regressionIn(history)]);
});

test('after Accept all is green, every size keeps its history, and a later slowdown is held against the accepted level', async () => {
  let history = await startSlower();
  const before = Date.now();
  await history.sweeps.accept.mutate({ name: NAME });

  await expectStanding(history, []);
  const accepted = await history.surfaces();
  expect((await history.surfaces(history.runs[14])).result.regressions).toEqual([]);
  expect(accepted.result).toMatchObject({ judged: 3, unjudged: 0, accepted: [{ sizes: [8], by: 'ada' }] });
  expect(accepted.result.accepted[0]?.at).toBeGreaterThanOrEqual(before);
  expect(accepted.text).toMatch(
    /ada accepted latency in all as the baseline.*Every trial passed, with no regression\.$/s,
  );
  expect(accepted.page.cells[0]?.reference[0]?.value).toEqual(about(1.3));
  expect(accepted.trends.map(changePointsOf)).toEqual([[history.runs[12]], [], []]);
  expect(accepted.trends.map((trend) => trend?.hasEnoughHistory)).toEqual([true, true, true]);

  await databaseIn(history.served.folder).deleteFrom('sweepJudgements').execute();
  history = await history.restart();
  expect(await history.surfaces()).toEqual(accepted);

  await history.nights(3, { factor: smallOnly(1.7), context: { library: 'MPI 6' } });
  const later = { before: about(1.3), after: about(1.7), since: { run: history.runs[16] }, worsened: null };
  await expectStanding(history, [later]);
  expect(history.told).toMatchObject([{ regressions: [later] }]);
});

test('a second slowdown is announced, still against the baseline that nobody accepted', async () => {
  const history = await startSlower();
  await history.nights(6, { factor: smallOnly(1.8), context: { library: 'MPI 5', kernel: '7' } });

  const worsened = { run: history.runs[16], changes: ['kernel: 6 → 7'] };
  const worse = { ...regressionIn(history), after: about(1.8), worsened };
  await expectStanding(history, [worse]);
  expect(history.told).toMatchObject([{ regressions: [regressionIn(history)] }, { regressions: [worse] }]);
  expect(history.told[1]?.lines[1]).toMatch(/MPI 5\. It got worse at .*\. Changed then: kernel: 6 → 7\.$/);
});

test('another size that slows down less than the first is announced too', async () => {
  const history = await startSlower();
  await history.nights(5, { ...SLOWER, factor: (size) => [1.3, 1.15, 1][SIZES.indexOf(size)] });

  expect(history.told).toMatchObject([
    { regressions: [{ sizes: [8] }] },
    { regressions: [{ sizes: [8, 1024] }] },
  ]);
});

test('another size that slows down later is announced, and the regression keeps its start', async () => {
  const history = await startSlower();
  await history.nights(5, { ...SLOWER, factor: (size) => [1.3, 1.6, 1][SIZES.indexOf(size)] });

  const { runs, told } = history;
  await expectStanding(history, [
    { sizes: [8, 1024], sizeBytes: 1024, since: { run: runs[12] }, worsened: { run: runs[16] } },
  ]);
  expect(told).toHaveLength(2);
});

test('it stands through a part of a recovery, ends with the whole, and is news when it comes back', async () => {
  const history = await startSlower({ factor: smallOnly(1.8) });
  await history.nights(4, SLOWER);
  await expectStanding(history, [regressionIn(history)]);
  await history.nights(4);
  await expectStanding(history, []);
  expect(history.told).toHaveLength(1);

  await history.nights(4, SLOWER);
  await expectStanding(history, [{ since: { run: history.runs[24] } }]);
  expect(history.told).toHaveLength(2);
});

test.for<[string, Night, string]>([
  ['failed', { end: 'failed' }, 'The latest run did not measure it.'],
  ['was cancelled', { end: 'cancelled' }, 'The latest run did not measure it.'],
  [
    'lacks that size',
    { factor: (size) => (size === 8 ? undefined : 1) },
    'The latest run did not measure it.',
  ],
  [
    'had other hardware',
    { context: { hardware: 'new' } },
    'not measured on the present hardware, new, but on old.',
  ],
  [
    'has no clear successor',
    { file: { matrix: { iterations: [10, 20] } } },
    'The sweep no longer has this cell.',
  ],
  ['is another test', { file: { window: 8 } }, 'This cell now runs another test.'],
])('it stands until it is accepted, and says why, when the latest run %s', async ([, night, caveat]) => {
  const history = await startSlower();
  await history.nights(3, night);

  await expectStanding(history, [{ ...regressionIn(history), caveat: expect.stringContaining(caveat) }]);
  expect(history.told).toHaveLength(1);
  const trend = await trendView(history.served.hub.sweeps, {
    name: NAME,
    cell: 'all',
    table: 'latency',
    sizeBytes: 8,
  });
  expect(changePointsOf(trend)).toEqual([history.runs[12]]);
  await history.sweeps.accept.mutate({ name: NAME });
  await history.nights(1, night);
  await expectStanding(history, []);
});

test.for<[string, Night]>([
  ['is still measured', SLOWER],
  ['is measured no more', { file: { window: 8 } }],
])('it outlasts the runs that show it, when it %s', async ([, night]) => {
  const { sweepRuns } = limits;
  Object.assign(limits, { sweepRuns: 18 });
  onTestFinished(() => void Object.assign(limits, { sweepRuns }));
  let history = await startSlower();
  await history.nights(22, night);
  expect(history.told).toHaveLength(1);
  history = await history.restart();

  expect((await history.surfaces()).page.runs).toHaveLength(18);
  await expectStanding(history, [regressionIn(history)]);
  if (night === SLOWER) await history.nights(4);
  else await history.sweeps.accept.mutate({ name: NAME });
  await expectStanding(history, []);
  await history.nights(2);
  await expectStanding(history, []);
  expect(history.told).toEqual([]);
});

test('a cell that gains an axis keeps its regression, and then its acceptance, also under a new name', async () => {
  const history = await startSlower();
  const file = { matrix: { window: [8, 64] } };
  await history.nights(2, { ...SLOWER, file });
  await expectStanding(history, [{ ...regressionIn(history), cell: 'window=64', caveat: null }]);
  expect((await history.surfaces(history.runs[13])).result.regressions).toMatchObject([
    { cell: 'all', isInRun: true },
  ]);
  expect(history.told).toHaveLength(1);

  await history.sweeps.rename.mutate({ name: NAME, to: 'other' });
  await expectStanding(history, [regressionIn(history)]);
  await history.sweeps.accept.mutate({ name: 'other', which: { cell: 'all', table: 'latency' } });
  await history.nights(2, {
    ...SLOWER,
    file: { name: 'other', matrix: { ...file.matrix, pin: [true, false] } },
  });
  await expectStanding(history, []);
  expect((await history.surfaces()).result).toMatchObject({ judged: 3, unjudged: 9 });
  expect(history.told).toHaveLength(1);
});

test('an edited test starts a series of its own, which says that nothing was judged', async () => {
  const history = await SweepHistory.start();
  await history.goodNights(12);
  await history.nights(4, { factor: 3, file: { engine: 'mpi' } });

  await expectStanding(history, []);
  const { text, page, trends } = await history.surfaces();
  expect(text).toMatch(/Every trial passed\. Too little history to judge small changes\.$/);
  expect(page.cells[0]?.reference[0]?.value).toEqual(about(3));
  expect(trends[0]?.points).toHaveLength(4);
  await history.nights(1);
  expect((await history.surfaces()).trends[0]?.points).toHaveLength(13);
});

test('the usual value of two runs is halfway between them', async () => {
  const history = await SweepHistory.start();
  for (const factor of [1, 2, 1]) await history.nights(1, { factor });
  expect((await history.surfaces()).page.cells[0]?.reference[0]?.value).toEqual(about(1.5));
});

test('a bad name is refused in one line', async () => {
  const { sweeps } = await SweepHistory.start();
  await expect(sweeps.accept.mutate({ name: 'a b' })).rejects.toThrow(
    /^name: a sweep is named by up to 64 letters, digits and _\.-$/,
  );
});
