/** What one owner may add to the totals in a day. A `watch` can claim anything, and anybody can name a program anything. */
import { remember } from '@rankwatch/core';
import { DAY_MS, dayOf } from './record.ts';

export const DAILY_ALLOWANCE = {
  /** Of `watch` runs: so many cores for a whole day. */
  cores: 4096,
  /** The same at a site with a scheduler, for runs that are in none of their owner's jobs. */
  coresOutsideJobs: 64,
  watchRuns: 5000,
  /** Pairs of account and application. */
  names: 100,
};

export class Allowances {
  readonly #spent = new Map<string, { coreMs: number; watchRuns: number; names: Set<string> }>();
  #day = 0;

  /** How much of it is granted. It is charged to today, whatever dates the run claims. */
  grant(owner: string, coreMs: number, isOutsideJobs: boolean): number {
    const spent = this.#spentBy(owner);
    const limit = DAILY_ALLOWANCE[isOutsideJobs ? 'coresOutsideJobs' : 'cores'] * DAY_MS;
    const granted = Math.max(0, Math.min(coreMs, limit - spent.coreMs));
    spent.coreMs += granted;
    return granted;
  }

  admitsWatchRun(owner: string): boolean {
    return ++this.#spentBy(owner).watchRuns <= DAILY_ALLOWANCE.watchRuns;
  }

  admitsName(owner: string, name: string): boolean {
    const { names } = this.#spentBy(owner);
    if (names.size < DAILY_ALLOWANCE.names) names.add(name);
    return names.has(name);
  }

  #spentBy(owner: string): { coreMs: number; watchRuns: number; names: Set<string> } {
    if (this.#day !== dayOf(Date.now())) this.#spent.clear();
    this.#day = dayOf(Date.now());
    return remember(this.#spent, owner, () => ({ coreMs: 0, watchRuns: 0, names: new Set() }));
  }
}
