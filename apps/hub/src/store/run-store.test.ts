import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { limits } from '@rankwatch/core';
import { expect, test } from 'vitest';
import { logTo } from '../testing/log.ts';
import { RUN, temporaryFolder } from '../testing/samples.ts';
import { databaseIn, entryOf, storeIn } from '../testing/stores.ts';
import type { FindingRow } from './tables.ts';

const ALL = { owner: null, limit: 100 };
const STEP = { id: '0', worldSize: 4, watchedRanks: 4, outcome: null };
const FINDING: FindingRow = {
  id: 1,
  step: '0',
  kind: 'deadlock',
  layer: 'application',
  certainty: 'proven',
  status: 'open',
  culprits: '0-1',
  summary: 'Stuck.',
  openedAt: 1.5,
  hosts: ['n01', 'n02'],
};

test('a write appends to the log and updates the rows given, or replaces them all', async () => {
  const folder = temporaryFolder();
  const { runs } = await storeIn(folder);
  const database = databaseIn(folder);
  const stored = async () => ({
    log: (await runs.read(RUN))?.toString(),
    steps: (await database.selectFrom('steps').selectAll().execute()).map(({ outcome }) => outcome),
    hosts: (await database.selectFrom('blamedHosts').selectAll().execute()).map(({ host }) => host),
  });
  const write = (text: string, rest: object) =>
    runs.write([entryOf(RUN, {}, { chunk: Buffer.from(text), ...rest })]);

  await write('a', { steps: [STEP, { ...STEP, id: '1' }], findings: [FINDING] });
  await write('b', { steps: [{ ...STEP, outcome: 'failed' }], findings: [{ ...FINDING, hosts: ['n02'] }] });
  expect(await stored()).toEqual({ log: 'ab', steps: ['failed', null], hosts: ['n02'] });
  await write('c', { steps: [STEP], replaces: true });
  expect(await stored()).toEqual({ log: 'c', steps: [null], hosts: [] });
  await runs.remove(RUN);
  expect(await stored()).toEqual({ log: undefined, steps: [], hosts: [] });
});

test('a write stores all of its runs or none', async () => {
  const { runs } = await storeIn(temporaryFolder());
  const bad = entryOf('run002', {}, { steps: [{ ...STEP, worldSize: 0.5 }] });

  await expect(runs.write([entryOf(RUN), bad])).rejects.toThrow('world_size');
  expect(await runs.list(ALL)).toEqual([]);
});

test('runs are found by job, by being live, and by the host that they were launched on', async () => {
  const { runs } = await storeIn(temporaryFolder());
  await runs.write([
    entryOf(RUN, { status: 'running', launchedOn: ['n01'] }),
    entryOf('run002', {}, { jobId: '77' }),
  ]);

  expect(await runs.list({ ...ALL, job: '77' })).toMatchObject([{ id: 'run002' }]);
  expect(await runs.runningIds()).toEqual([RUN]);
  expect([await runs.idsLaunchedOn('n01'), await runs.idsLaunchedOn('n0')]).toEqual([[RUN], []]);
});

test('the longest command is listed in about 1,000 characters', async () => {
  const { runs } = await storeIn(temporaryFolder());
  const words = Array.from({ length: limits.commandWords - 1 }, () => 'x'.repeat(limits.textLength));
  await runs.write([entryOf(RUN, { command: ['mpirun', ...words] })]);

  expect((await runs.listing(RUN))?.command.join(' ')).toMatch(/^mpirun x{980,1000}…$/);
});

test('a damaged listing fails no list, and its run can be set aside', async () => {
  const [folder, log] = [temporaryFolder(), [] as string[]];
  const { runs } = await storeIn(folder, {}, logTo(log));
  await runs.write([entryOf(RUN), entryOf('run002')]);
  await databaseIn(folder).updateTable('runs').set({ listing: '{"id' }).where('id', '=', RUN).execute();

  expect(await runs.list(ALL)).toMatchObject([{ id: 'run002' }]);
  await runs.setAside(RUN, 'a bad byte');
  expect(readFileSync(join(folder, `damaged/${RUN}.rankwatch`), 'utf8')).toBe(RUN);
  expect(await runs.read(RUN)).toBeUndefined();
  expect(log.map((line) => JSON.parse(line))).toMatchObject([
    { run: RUN, msg: expect.stringContaining('a bad byte') },
  ]);
});
