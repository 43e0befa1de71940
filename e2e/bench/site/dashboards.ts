/** Open pages, which follow and ask what the real ones do. */
import { setTimeout as pause } from 'node:timers/promises';
import type { RunListing } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';
import { query, type HubAccess } from '../../support/bench-hub.ts';
import { repeat } from '../figures.ts';
import { subscribe } from '../subscribe.ts';
import { hostName } from './orders.ts';
import type { Job } from './workload.ts';

const ASK_EVERY_MS = 250;
const LIST = { limit: 100 };

type Views = [path: string, input?: object][];

/** The bell is on every page. */
const BELL: Views = [['runs.followAlarms']];

const overview = (filter: { owner?: string; partition?: string }, stall?: string): Views => [
  ['runs.followOverview', { ...LIST, ...filter, stall }],
  ['cluster.followMap', filter],
  ['fleet.followHealth'],
];

const runPage = (id: string): Views =>
  ['runs.followPage', 'views.timeline', 'views.time', 'views.waits'].map((path) => [path, { id }]);

export class Dashboards {
  /** Called with what has changed on the first two, an operator's Overviews. The second lists jobs that stopped together. */
  onOverview: (changes: Partial<Overview>, page: number) => void = () => {};
  readonly #hub: HubAccess;
  readonly #count: number;
  readonly #jobs: readonly Job[];
  #closers: (() => void)[] = [];
  #answers: { path: string; ms: number }[] = [];

  /** `jobs` are those that run, largest first. */
  constructor(hub: HubAccess, count: number, jobs: readonly Job[]) {
    [this.#hub, this.#count, this.#jobs] = [hub, count, jobs];
  }

  /** Of every four, one is the whole Overview, one a filtered one, and two are pages of runs, from the largest down. */
  async open(): Promise<void> {
    const pages = repeat(this.#count, async (index): Promise<Views> => {
      if (index === 1) return overview({}, 'stopped 0');
      if (index % 4 === 0) return overview({});
      const job = this.#jobs[Math.floor((Math.max(0, index - 3) / this.#count) ** 3 * this.#jobs.length)]!;
      if (index % 4 === 2) return overview(index % 8 === 2 ? { owner: job.user } : { partition: 'batch' });
      return runPage(await this.#idOf(job));
    });
    for (const [index, views] of (await Promise.all(pages)).entries())
      for (const [place, [path, input]] of [...views, ...BELL].entries())
        this.#closers.push(
          subscribe(
            this.#hub,
            path,
            input,
            index < 2 && place === 0 ? ({ changes }) => this.onOverview(changes, index) : undefined,
          ),
        );
    const stop = new AbortController();
    this.#closers.push(() => stop.abort());
    void this.#keepAsking(stop.signal, await this.#idOf(this.#jobs[0]!));
  }

  close(): void {
    for (const close of this.#closers.splice(0)) close();
  }

  /** Those since the last call, slowest first. */
  takeAnswers(): { path: string; ms: number }[] {
    return this.#answers.splice(0).toSorted((a, b) => b.ms - a.ms);
  }

  async #idOf({ jobId }: Job): Promise<string> {
    const [run] = await query<RunListing[]>(this.#hub, 'runs.list', { job: jobId });
    if (!run) throw new Error(`the hub does not list job ${jobId}`);
    return run.id;
  }

  /** What people who open a page, search or point at a host wait for. No question waits for the one before. */
  async #keepAsking(signal: AbortSignal, largest: string): Promise<void> {
    for (let turn = 0; !signal.aborted; turn++) {
      const job = this.#jobs[(turn * 7919) % this.#jobs.length]!;
      const questions: Views = [
        ['runs.overview', LIST],
        ['cluster.map', {}],
        ['runs.overview', { ...LIST, search: `case-${job.jobId}` }],
        ['cluster.host', { name: hostName(job.firstHost) }],
        ['runs.get', { id: largest }],
        ['runs.overview', { ...LIST, owner: job.user }],
        ['usage.get', {}],
      ];
      const [path, input = {}] = questions[turn % questions.length]!;
      const askedAt = performance.now();
      query(this.#hub, path, input).then(
        () => this.#answers.push({ path, ms: performance.now() - askedAt }),
        (error: unknown) => signal.aborted || Promise.reject(error),
      );
      await pause(ASK_EVERY_MS);
    }
  }
}
