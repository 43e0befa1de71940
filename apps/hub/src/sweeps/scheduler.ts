/**
 * Runs sweeps on their schedules. A time that comes while the last run is still under way is skipped. However many were
 * missed while the hub was down, one run makes up for them, as one does for a scheduled run that was interrupted. A
 * make-up run that is interrupted is not made up again.
 */
import { isUnderWay } from '@rankwatch/core/sweeps';
import type { Registry } from '../runs/registry.ts';
import type { SweepStore } from '../store/sweep-store.ts';
import type { Sweeps } from './sweeps.ts';

/** After a restart, for the agents to come back. */
const GRACE_MS = 15_000;

/** For a store that has just been opened, so that nothing in it can still be running. */
export function noteInterruptions({ catalog }: Sweeps, store: SweepStore): void {
  for (const { name, dueAt } of catalog.all()) {
    for (const run of store.runs(name, 8).filter(isUnderWay)) {
      store.saveRun({ ...run, status: 'interrupted', endedAt: Date.now() });
      if (run.trigger === 'schedule' && dueAt !== null) catalog.change(name, { dueAt: run.startedAt });
    }
  }
}

export interface SchedulerOptions {
  sweeps: Sweeps;
  store: SweepStore;
  runs: Registry;
  log: (line: string) => void;
}

/** Returns its tick. */
export function createScheduler({ sweeps, store, runs, log }: SchedulerOptions): (elapsedMs: number) => void {
  const { catalog } = sweeps;
  const startedAt = Date.now();
  const interrupted = catalog.all().flatMap(({ name }) => store.runs(name, 1));
  /** Trials that nobody follows any more, and that would hold their hosts if they hung. */
  const orphans = new Set(interrupted.flatMap(({ current }) => current ?? []));
  let ageMs = 0;

  return (elapsedMs) => {
    ageMs += elapsedMs;
    for (const id of orphans) if (runs.live(id)?.requestStop('the hub')) orphans.delete(id);
    for (const { name, dueAt, owner } of catalog.all()) {
      if (dueAt === null || dueAt > Date.now() || (dueAt < startedAt && ageMs < GRACE_MS)) continue;
      catalog.reschedule(name);
      if (sweeps.isRunning(name)) log(`the sweep ${name} is still running, so its scheduled run is skipped`);
      else sweeps.run(name, owner, dueAt < startedAt ? 'make-up' : 'schedule');
    }
  };
}
