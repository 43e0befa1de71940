/**
 * Runs sweeps on their schedules. A time that comes while the last run is still under way is skipped. However many were
 * missed while the hub was down, one run makes up for them, as one does for a scheduled run that was interrupted. A
 * make-up run that is interrupted is not made up again.
 */
import type { Logger } from 'pino';
import type { Launchers } from './trial.ts';
import type { SweepStore } from '../store/sweep-store.ts';
import type { Catalog } from './catalog.ts';
import type { Sweeps } from './sweeps.ts';

/** After a restart, for the agents to come back. */
const GRACE_MS = 15_000;

/** For a store that has just been opened, so that nothing in it can still be running. Resolves to the runs of the last trials. */
export async function noteInterruptions(
  catalog: Catalog,
  store: SweepStore,
  log: Logger,
): Promise<Set<string>> {
  const trials = new Set<string>();
  try {
    for (const run of await store.unendedRuns()) {
      if (run.current) trials.add(run.current);
      await store.saveRun({ ...run, status: 'interrupted', endedAt: Date.now() });
      if (run.trigger === 'schedule' && catalog.get(run.sweep).dueAt !== null)
        await catalog.change(run.sweep, { dueAt: run.startedAt });
    }
  } catch (err) {
    log.error({ err }, 'cannot mark the sweeps that were interrupted');
  }
  return trials;
}

/** Returns its tick. `orphans` are trials that nobody follows any more, and that would hold their hosts if they hung. */
export function createScheduler(
  sweeps: Sweeps,
  { runs, orders }: Pick<Launchers, 'runs' | 'orders'>,
  orphans: Set<string>,
): (elapsedMs: number) => Promise<void> {
  const startedAt = Date.now();
  let ageMs = 0;

  return async (elapsedMs) => {
    ageMs += elapsedMs;
    for (const id of orphans) {
      const run = orphans.delete(id) && (await runs.find(id));
      if (run && !run.end) await orders.stop(run, 'the hub');
    }
    for (const { name, dueAt } of sweeps.catalog.all()) {
      if (dueAt === null || dueAt > Date.now() || (dueAt < startedAt && ageMs < GRACE_MS)) continue;
      await sweeps.runDue(name, dueAt, dueAt < startedAt ? 'make-up' : 'schedule');
    }
  };
}
