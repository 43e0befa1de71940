import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createHub, type Hub } from '../hub.ts';
import { temporaryFolder } from '../testing/samples.ts';

const HOUR_MS = 3_600_000;
const FILE = { text: 'name: hourly\nschedule: 0 * * * *\ntimezone: UTC\nbenchmark: latency\nnarrow: false' };
let hub: Hub;
let folder: string;

/** It has no agent, so every trial is refused. */
function start(): void {
  hub = createHub({ dataFolder: folder, log: () => {} });
  hub.keepSchedules();
}

function restart(afterMs: number): void {
  hub.close();
  vi.setSystemTime(Date.now() + afterMs);
  start();
}

const runs = () =>
  hub.store.sweeps
    .runs('hourly', 10)
    .map(({ trigger, status }) => `${trigger} ${status}`)
    .toReversed();
const awaitRuns = (...wanted: string[]) => vi.waitFor(() => expect(runs()).toEqual(wanted));

beforeEach(() => {
  vi.useFakeTimers({
    now: Date.parse('2026-01-01T00:59:50Z'),
    toFake: ['Date', 'setInterval', 'clearInterval'],
  });
  folder = temporaryFolder();
  start();
  hub.sweeps.add(FILE, 'ada');
});
afterEach(() => {
  hub.close();
  vi.useRealTimers();
});

test('one run makes up for all that were missed, and the schedule goes on', async () => {
  restart(5.5 * HOUR_MS);
  vi.advanceTimersByTime(20_000);
  await awaitRuns('make-up finished');
  vi.advanceTimersByTime(HOUR_MS / 2);
  await awaitRuns('make-up finished', 'schedule finished');
});

test('an interrupted run is made up for once', () => {
  vi.advanceTimersByTime(11_000);
  restart(1000);
  vi.advanceTimersByTime(20_000);
  restart(1000);
  vi.advanceTimersByTime(20_000);
  expect(runs()).toEqual(['schedule interrupted', 'make-up interrupted']);
});

test('a time that comes during a run is skipped', async () => {
  hub.sweeps.run('hourly', 'ada');
  vi.advanceTimersByTime(11_000);
  await awaitRuns('request finished');
  vi.advanceTimersByTime(11_000);
  expect(runs()).toHaveLength(1);
});

test('a pause outlasts a restart, and its times are not made up for', () => {
  hub.sweeps.catalog.reschedule('hourly', { isPaused: true });
  restart(2.5 * HOUR_MS);
  vi.advanceTimersByTime(20_000);
  hub.sweeps.catalog.reschedule('hourly', { isPaused: false });
  vi.advanceTimersByTime(20_000);
  expect(runs()).toEqual([]);
});
