import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { createHub, type Hub } from '../hub.ts';
import { logTo } from '../testing/log.ts';
import { temporaryFolder } from '../testing/samples.ts';
import { Execution } from './execution.ts';

const HOUR_MS = 3_600_000;
const FILE = { text: 'name: hourly\nschedule: 0 * * * *\ntimezone: UTC\nbenchmark: latency\nnarrow: false' };
let hub: Hub;
let folder: string;

/** It has no agent, so every trial is refused. */
async function start(): Promise<void> {
  hub = await createHub({ dataFolder: folder, log: logTo() });
  hub.keepSchedules();
}

async function restart(afterMs: number): Promise<void> {
  await hub.close();
  vi.setSystemTime(Date.now() + afterMs);
  await start();
}

const runs = async () =>
  (await hub.store.sweeps.runs('hourly', 10))
    .map(({ trigger, status }) => `${trigger} ${status}`)
    .toReversed();
const awaitRuns = (...wanted: string[]) => vi.waitFor(async () => expect(await runs()).toEqual(wanted));

beforeEach(async () => {
  vi.useFakeTimers({
    now: Date.parse('2026-01-01T00:59:50Z'),
    toFake: ['Date', 'setInterval', 'clearInterval'],
  });
  folder = temporaryFolder();
  await start();
  await hub.sweeps.add(FILE, 'ada');
});
afterEach(async () => {
  await hub.close();
  vi.useRealTimers();
});

/** Keeps each run under way until the returned function is called. */
function holdRuns(): () => void {
  let release = (): void => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const spy = vi.spyOn(Execution.prototype, 'narrow').mockReturnValue(held);
  onTestFinished(() => spy.mockRestore());
  return release;
}

test('one run makes up for all that were missed, and the schedule goes on', async () => {
  await restart(5.5 * HOUR_MS);
  await vi.advanceTimersByTimeAsync(20_000);
  await awaitRuns('make-up finished');
  vi.setSystemTime(Date.now() + HOUR_MS / 2);
  await vi.advanceTimersByTimeAsync(1000);
  await awaitRuns('make-up finished', 'schedule finished');
});

test('an interrupted run is made up for once', async () => {
  holdRuns();
  await vi.advanceTimersByTimeAsync(11_000);
  await restart(1000);
  await vi.advanceTimersByTimeAsync(20_000);
  await restart(1000);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await runs()).toEqual(['schedule interrupted', 'make-up interrupted']);
});

test('a time that comes during a run is skipped', async () => {
  const release = holdRuns();
  await hub.sweeps.run('hourly', 'ada');
  await vi.advanceTimersByTimeAsync(11_000);
  release();
  await awaitRuns('request finished');
  await vi.advanceTimersByTimeAsync(11_000);
  expect(await runs()).toHaveLength(1);
});

test('a pause outlasts a restart, and its times are not made up for', async () => {
  await hub.sweeps.pause('hourly', true);
  await restart(2.5 * HOUR_MS);
  await vi.advanceTimersByTimeAsync(20_000);
  await hub.sweeps.pause('hourly', false);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(await runs()).toEqual([]);
});

test('changes that are asked for at once do not undo each other, or start a sweep twice', async () => {
  holdRuns();
  const { sweeps } = hub;
  const results = await Promise.allSettled([
    sweeps.pause('hourly', true),
    sweeps.add(FILE, 'bob'),
    sweeps.run('hourly', 'ada'),
    sweeps.run('hourly', 'bob'),
    sweeps.remove('hourly'),
  ]);

  expect(results.map(({ status }) => status === 'fulfilled')).toEqual([true, true, true, false, false]);
  expect(await hub.store.sweeps.all()).toMatchObject([{ isPaused: true, owner: 'bob' }]);
});
