import type { RunState } from '@rankwatch/core';
import type { Logger } from 'pino';
import type { ListedJob } from '../site/listed-job.ts';
import type { UsageStore } from '../store/usage-store.ts';

export interface Usage {
  /** With every run that the hub holds in memory. */
  tick(runs: RunState[], elapsedMs: number): void;
  /** With every job that runs or has lately ended, watched or not, whenever the scheduler has been asked. */
  noteJobs(jobs: ListedJob[]): void;
  /** Called every two seconds, and as the hub closes. */
  save(): Promise<void>;
}

export function createUsage(_store: UsageStore, _log: Logger): Promise<Usage> {
  return Promise.resolve({ tick() {}, noteJobs() {}, save: () => Promise.resolve() });
}
