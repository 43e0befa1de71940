import { coreMsOf, type UsageRecord } from './record.ts';

/** Whose word a figure is: that of the site's agents, or of somebody's `watch`. */
export const usageSources = ['site', 'watch'] as const;
export type UsageSource = (typeof usageSources)[number];

/** What this process has added to the totals. None ever falls, so a hang is here only once it is over. */
export class UsageCounters {
  jobs = 0;
  watchedJobs = 0;
  readonly watchedCoreMs: Record<UsageSource, number> = { site: 0, watch: 0 };
  /** By kind. */
  readonly hangs: Record<UsageSource, Map<string, { count: number; coreMs: number }>> = {
    site: new Map(),
    watch: new Map(),
  };
  /** This one falls a little when a job turns out to have ended earlier. */
  readonly #netCoreMs: Record<UsageSource, number> = { site: 0, watch: 0 };

  add(before: UsageRecord, after: UsageRecord): void {
    const source = after.isSelfReported ? 'watch' : 'site';
    const rise = (measure: (record: UsageRecord) => number | boolean): number =>
      Number(measure(after)) - Number(measure(before));
    this.jobs += rise(({ jobDay }) => jobDay !== null);
    this.watchedJobs += rise(({ jobDay, isWatched }) => jobDay !== null && isWatched);
    this.#netCoreMs[source] += rise(({ watched }) => (watched ? coreMsOf(watched) : 0));
    this.watchedCoreMs[source] = Math.max(this.watchedCoreMs[source], this.#netCoreMs[source]);
    for (const hang of after.hangs) {
      const wasOver = before.hangs.some(({ step, isOver }) => isOver && step === hang.step);
      if (!hang.isOver || wasOver || coreMsOf(hang) === 0) continue;
      const { count = 0, coreMs = 0 } = this.hangs[source].get(hang.kind) ?? {};
      this.hangs[source].set(hang.kind, { count: count + 1, coreMs: coreMs + coreMsOf(hang) });
    }
  }
}
