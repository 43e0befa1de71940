import { expect, onTestFinished, test, vi } from 'vitest';
import type { SiteRun } from './site-run.ts';
import { SiteRuns, type SiteRunsOptions } from './site-runs.ts';

test("a user's jobs take turns when their share of the agent is short", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  let samplesLeft = 0;
  const reported: (string | null)[] = [];
  const runs = new SiteRuns({
    host: 'n1',
    version: '0',
    nameOfUser: async () => 'ada',
    uplink: {
      runs: new Map(),
      add: (run: SiteRun) => reported.push(run.origin.jobId),
      flush() {},
      remove() {},
    },
    shares: {
      leftForSamplesMs: () => samplesLeft,
      charge(_: number, work: () => void) {
        samplesLeft--;
        work();
      },
    },
  } as unknown as SiteRunsOptions);
  for (const jobId of ['1', '2', '3'])
    runs.resume({
      type: 'resume',
      origin: { uid: 1000, user: 'ada', jobId, world: null },
      hubRun: jobId,
    } as never);

  for (let turn = 0; turn < 6; turn++) {
    samplesLeft = 1;
    await vi.advanceTimersByTimeAsync(10_000);
  }
  runs.close();

  expect(reported).toEqual(['1', '2', '3', '1', '2', '3']);
});
