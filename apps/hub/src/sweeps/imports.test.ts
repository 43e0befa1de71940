import { limits } from '@rankwatch/core';
import type { ImportedFile, Series } from '@rankwatch/core/sweeps';
import { expect, onTestFinished, test, vi } from 'vitest';
import { startHub } from '../testing/served-hub.ts';
import { Execution } from './execution.ts';

const DAY_MS = 86_400_000;
const dateOf = (day: number) => Date.UTC(2025, 0, 1) + day * DAY_MS;
const seriesOf = (value: number, table = 'latency'): Series => ({
  table,
  unit: 'us',
  rows: [{ sizeBytes: 8, value, values: [value] }],
});

function fileOf(day: number, value = 1, changes: Partial<ImportedFile> = {}, table?: string): ImportedFile {
  const digests = { textDigest: `text ${value}`, bytesDigest: `bytes ${value}` };
  const tables = [{ tool: 'OSU', series: seriesOf(value, table), failure: null }];
  return { file: `day-${day}`, at: dateOf(day), ...digests, isSavedAgain: false, tables, ...changes };
}

async function start() {
  const served = await startHub();
  const [{ hub }, { sweeps }] = [served, served.client()];
  const name = 'nightly';
  return {
    hub,
    sweeps,
    statuses: async (...files: ImportedFile[]) => {
      await sweeps.uploadFiles.mutate({ upload: 'u', offset: 0, text: JSON.stringify(files) });
      return (await sweeps.importFiles.mutate({ name, upload: 'u' })).map(({ status }) => status);
    },
    /** As release 0.1's command did it. */
    importAsBefore: (day: number, series: Series) =>
      sweeps.import.mutate({ name, digest: `${day}`, at: dateOf(day), tool: 'OSU', series, isLast: true }),
    tables: async () => (await sweeps.result.query({ name })).cells.map(({ values }) => values['table']),
    runCount: async () => (await hub.store.sweeps.runs(name)).length,
  };
}

test('a run is known by its text and its date', async () => {
  const { statuses, runCount } = await start();
  expect(await statuses(fileOf(0), fileOf(1), fileOf(1), fileOf(1, 2))).toEqual([
    'stored',
    'stored',
    'already-stored',
    'stored',
  ]);
  const [touched, savedAgain, piped] = [
    fileOf(0.01),
    fileOf(9, 1, { bytesDigest: 'CRLF' }),
    fileOf(0, 1, { at: null }),
  ];
  expect(await statuses(touched, savedAgain, piped)).toEqual(Array(3).fill('already-stored'));
  expect(await runCount()).toBe(3);
});

test('a file that is given another name for its test replaces its tables', async () => {
  const { statuses, tables } = await start();
  await statuses(fileOf(0, 1, {}, 'misspelt'));
  expect(await statuses(fileOf(0, 1, {}, 'alltoall'))).toEqual(['updated']);
  expect(await tables()).toEqual(['alltoall']);
});

test('what release 0.1 imported is known, and the equal nights that it dropped are stored', async () => {
  const { statuses, importAsBefore, runCount } = await start();
  await importAsBefore(0, seriesOf(1));
  const savedAgain = fileOf(9, 1, { bytesDigest: 'CRLF', isSavedAgain: true });
  expect(await statuses(savedAgain)).toEqual(['already-stored']);
  expect(await statuses(fileOf(0, 2), fileOf(1), fileOf(0))).toEqual(['stored', 'stored', 'already-stored']);
  expect(await runCount()).toBe(3);
});

test.for([
  ['nccl', 1, 'alltoall'],
  ['non-blocking-barrier-latency', 5, 'non-blocking-barrier-latency, pure communication'],
] as const)('a run with the table %s gets the one that is read now', async ([before, value, now]) => {
  const { statuses, importAsBefore, tables } = await start();
  await importAsBefore(0, seriesOf(value, before));
  expect(await statuses(fileOf(0, 1, {}, now))).toEqual(['updated']);
  expect(await statuses(fileOf(0, 1, {}, now))).toEqual(['already-stored']);
  expect(await tables()).toEqual([before, now]);
});

test('an import that is broken off, or cannot be stored whole, leaves no run', async () => {
  const { hub, sweeps, statuses, runCount } = await start();
  await sweeps.uploadFiles.mutate({ upload: 'u', offset: 0, text: `[${JSON.stringify(fileOf(0))},` });
  await expect(sweeps.importFiles.mutate({ name: 'nightly', upload: 'u' })).rejects.toThrow('it is not JSON');
  await expect(sweeps.uploadFiles.mutate({ upload: 'u', offset: 9, text: ']' })).rejects.toThrow(
    'import again',
  );

  const { sweeps: store } = hub.store;
  const replaceRuns = store.replaceRuns.bind(store);
  vi.spyOn(store, 'replaceRuns').mockImplementation((runs) =>
    replaceRuns(
      runs.map(({ run, cells }, index) => ({ run: index > 0 ? { ...run, sweep: 'absent' } : run, cells })),
    ),
  );
  await expect(statuses(fileOf(0), fileOf(1))).rejects.toThrow(/./);
  expect(await runCount()).toBe(0);
});

test('a file that is older than all the runs a sweep keeps is not called stored', async () => {
  const { statuses } = await start();
  const files = Array.from({ length: limits.sweepRuns + 1 }, (_, day) => fileOf(day));
  expect(await statuses(...files)).toEqual(['too-old', ...Array(limits.sweepRuns).fill('stored')]);
});

test('a run under way stays the latest while a newer file is imported', async () => {
  const { sweeps, statuses } = await start();
  const spy = vi.spyOn(Execution.prototype, 'measure').mockReturnValue(new Promise(() => {}));
  onTestFinished(() => spy.mockRestore());
  const { id } = await sweeps.start.mutate({ text: 'name: nightly\nbenchmark: latency' });
  expect(await statuses(fileOf(0, 1, { at: Date.now() + 1000 }))).toEqual(['stored']);
  expect(await sweeps.list.query()).toMatchObject([{ latest: { id, progress: { total: 1 } } }]);
});
