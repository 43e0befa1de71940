import { setTimeout as pause } from 'node:timers/promises';
import { messageOf } from '@rankwatch/core';
import type { Logger } from 'pino';
import type { ListedJob } from './listed-job.ts';
import type { Scheduler } from './slurm.ts';

/** However many jobs start or end, the controller gets no more than this, and a tenth of the time. */
const LEAST_REST_MS = 2000;
const REST_PER_WORK = 9;
const LONGEST_REST_MS = 30_000;

/** By each number that Slurm's commands take for the job. */
export type Jobs = ReadonlyMap<string, ListedJob>;

/** The cluster's jobs. All who want to know at about the same time share one query. */
export class JobList {
  /** Nothing while the scheduler cannot be asked. */
  latest: Jobs | undefined;
  /** Why the last query failed. */
  problem: string | undefined;
  queries = 0;
  /** By `performance.now()`, when the last query began. */
  askedAt = -Infinity;
  readonly #scheduler: Scheduler;
  readonly #log: Logger;
  readonly #onListed: (jobs: ListedJob[]) => void;
  #restsUntil = 0;
  #underWay: Promise<unknown> | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #next: Promise<Jobs | undefined> | undefined;

  constructor(scheduler: Scheduler, log: Logger, onListed: (jobs: ListedJob[]) => void) {
    this.#scheduler = scheduler;
    this.#log = log;
    this.#onListed = onListed;
  }

  /** Resolves once the query that is under way, if there is one, has been answered. */
  async answered(): Promise<void> {
    await this.#underWay;
  }

  /** From a query that begins after this call. It never rejects. */
  fresh(): Promise<Jobs | undefined> {
    this.#next ??= this.#last.then(() => this.#query());
    this.#last = this.#next;
    return this.#next;
  }

  async #query(): Promise<Jobs | undefined> {
    await pause(Math.max(0, this.#restsUntil - performance.now()), undefined, { ref: false });
    [this.#underWay, this.#next, this.askedAt] = [this.#next, undefined, performance.now()];
    this.queries++;
    try {
      const jobs = await this.#scheduler.list();
      this.latest = new Map(jobs.flatMap((job) => job.jobIds.map((id) => [id, job])));
      if (this.problem !== undefined) this.#log.info('Slurm answers again');
      this.problem = undefined;
      this.#onListed(jobs);
    } catch (error) {
      if (this.problem !== messageOf(error))
        this.#log.warn(`jobs are watched without their details, and none is ended: ${messageOf(error)}`);
      [this.latest, this.problem] = [undefined, messageOf(error)];
    }
    const now = performance.now();
    this.#restsUntil =
      now + Math.min(LONGEST_REST_MS, Math.max(LEAST_REST_MS, REST_PER_WORK * (now - this.askedAt)));
    return this.latest;
  }
}
