/**
 * Keeps each sweep's judgement in step with its runs and its acceptances, and tells the webhook what is new in it. Until a
 * new judgement is whole, readers get the last one.
 */
import { createHash } from 'node:crypto';
import { limits, RankwatchError, remember } from '@rankwatch/core';
import {
  acceptanceOf,
  announcementOf,
  carriedOf,
  compareStamps,
  isNews,
  SeriesMap,
  stampOfRun,
  type CellHistories,
  type Judgement,
  type RunRecord,
  type Standing,
} from '@rankwatch/core/sweeps';
import type { Logger } from 'pino';
import type { Webhook } from '../alerts/webhook.ts';
import { createQueue, type Queue } from '../queue.ts';
import type { StoredSweep, SweepStore } from '../store/sweep-store.ts';
import { tellOfRegressions } from './alerts.ts';
import type { Catalog } from './catalog.ts';
import { judge, readHistories, type Reading } from './judge.ts';
import { carryEarlier } from './upgrade.ts';

/** Raise it when the rules change, so that stored judgements are made again. */
const RULES_VERSION = 1;
/** For how many sweeps the pages' readings are kept in memory. */
const SNAPSHOTS = 32;

export interface HistoryOptions {
  catalog: Catalog;
  store: SweepStore;
  webhook: Webhook;
  log: Logger;
  /** The queue of the catalog's changes. Work in it must not wait for a judgement. */
  change: Queue;
  closing: AbortSignal;
}

/** With no `test` or `hardware`, any. */
export interface Which {
  cell: string;
  table: string;
  test?: string | undefined;
  hardware?: string | undefined;
}

/** The same object for as long as the sweep's runs and its judgement are the same, so what is read for it can be kept. */
export interface Snapshot {
  judgement: Judgement;
  /** With the run under way. */
  histories: CellHistories;
}

interface Kept {
  judgement: Judgement;
  runsDigest: string;
}

const digestOf = (value: unknown): string => createHash('sha256').update(JSON.stringify(value)).digest('hex');
const basisOf = (runsDigest: string, { acceptances, carried }: StoredSweep): string =>
  digestOf([RULES_VERSION, runsDigest, acceptances, carried]);

export class History {
  readonly #options: HistoryOptions;
  readonly #kept = new Map<string, Kept>();
  readonly #queues = new Map<string, Queue>();
  readonly #snapshots = new Map<string, Promise<Snapshot>>();
  /** By sweep, the run that has measured all it will, and is judged before its end is stored. */
  readonly #concluding = new Map<string, string>();

  constructor(options: HistoryOptions) {
    this.#options = options;
  }

  async judgementOf(name: string): Promise<Judgement> {
    return (this.#kept.get(name) ?? (await this.inTurn(name, () => this.#load(name)))).judgement;
  }

  async snapshotOf(name: string): Promise<Snapshot> {
    await this.judgementOf(name);
    const snapshot = remember(this.#snapshots, name, async () => ({
      judgement: await this.judgementOf(name),
      histories: await readHistories(await this.#reading(name, () => true)),
    }));
    const [oldest] = this.#snapshots.keys();
    if (oldest !== undefined && this.#snapshots.size > SNAPSHOTS) this.#snapshots.delete(oldest);
    return snapshot.catch((error: unknown) => {
      this.noteRun(name);
      throw error;
    });
  }

  /** A run or a cell has been added. */
  noteRun(name: string): void {
    this.#snapshots.delete(name);
  }

  /** After runs have ended or were imported. `concluding` counts as ended. */
  update(name: string, concluding?: string): Promise<void> {
    return this.inTurn(name, async () => {
      await this.#load(name);
      if (concluding !== undefined) this.#concluding.set(name, concluding);
      await this.#dropOldest(name);
      await this.#announce(name, await this.#judge(await this.#reading(name)));
    });
  }

  /** Resolves to how many it took as the new baseline. */
  accept(name: string, person: string, which?: Which): Promise<number> {
    return this.inTurn(name, async () => {
      const { judgement, runsDigest } = await this.#load(name);
      const accepted = judgement.standing.filter((each) => !which || isMeant(each, which));
      if (accepted.length === 0)
        throw new RankwatchError('unavailable', `the sweep ${name} has no such regression`);
      const { histories } = await this.snapshotOf(name);
      const { acceptances, carried, announced } = this.#options.catalog.get(name);
      const now = Date.now();
      const [gone, earlier] = [new SeriesMap(histories, accepted), new SeriesMap(histories, acceptances)];
      await this.#change(name, {
        acceptances: [
          ...acceptances.filter((each) => each.hardware === null || !gone.get(each)),
          ...accepted.map((each) => acceptanceOf(each, earlier.get(each), person, now)),
        ],
        carried: carried.filter((each) => !gone.get(each)),
        announced: announced.filter((each) => !gone.get(each)),
      });
      // Judging again would give just this: acceptances move no level, and nothing was measured after them.
      const isAccepted = new Set(accepted);
      const standing = judgement.standing.filter((each) => !isAccepted.has(each));
      await this.#keep(name, { judgement: { ...judgement, standing }, runsDigest });
      return accepted.length;
    });
  }

  /** No judging of the sweep overlaps the work. */
  async inTurn<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    return remember(this.#queues, this.#options.catalog.get(name).name, createQueue)(work);
  }

  /** It has been removed or renamed. */
  forget(name: string): void {
    for (const map of [this.#kept, this.#snapshots, this.#concluding]) map.delete(name);
  }

  async #load(name: string): Promise<Kept> {
    const known = this.#kept.get(name);
    if (known) return known;
    const reading = await this.#reading(name);
    const runsDigest = await this.#digestRuns(reading);
    const stored = await this.#options.store.judgement(name, basisOf(runsDigest, reading.sweep));
    if (stored && !reading.sweep.earlierRegressions)
      return remember(this.#kept, name, () => ({ judgement: stored, runsDigest }));
    const judged = await this.#judge(reading);
    await (
      reading.sweep.earlierRegressions ? this.#upgrade(reading, judged) : this.#announce(name, judged)
    ).catch((err: unknown) =>
      this.#options.log.error({ sweep: name, err }, `cannot store what is known of the sweep ${name}`),
    );
    return this.#kept.get(name) ?? judged;
  }

  /** All that stands at an upgrade is old news. */
  async #upgrade(reading: Reading, { judgement, histories }: Snapshot): Promise<void> {
    const { sweep } = reading;
    const carried = await carryEarlier(reading, histories, judgement);
    const again = carried.length > 0 && (await this.#judge({ ...reading, sweep: { ...sweep, carried } }));
    const announced = (again ? again.judgement : judgement).standing.map(announcementOf);
    await this.#change(sweep.name, { carried, announced, earlierRegressions: null });
  }

  async #reading(
    name: string,
    counts = ({ id, endedAt }: RunRecord): boolean => endedAt !== null || this.#concluding.get(name) === id,
  ): Promise<Reading> {
    const { catalog, store, closing } = this.#options;
    const runs = (await store.runs(name, Infinity)).filter(counts);
    const sorted = runs.toSorted((a, b) => compareStamps(stampOfRun(a), stampOfRun(b)));
    return { store, closing, sweep: catalog.get(name), runs: sorted };
  }

  async #digestRuns({ store, runs }: Reading): Promise<string> {
    return digestOf([runs.map(stampOfRun), await store.countCells(...runs.map(({ id }) => id))]);
  }

  async #judge(reading: Reading): Promise<Kept & Snapshot> {
    const runsDigest = await this.#digestRuns(reading);
    const histories = await readHistories(reading);
    const judgement = await judge(reading, histories);
    await this.#keep(reading.sweep.name, { judgement, runsDigest }, reading.sweep);
    return { judgement, runsDigest, histories };
  }

  async #keep(name: string, kept: Kept, sweep = this.#options.catalog.get(name)): Promise<void> {
    const { store, log, closing } = this.#options;
    closing.throwIfAborted();
    this.#kept.set(name, kept);
    this.#snapshots.delete(name);
    await store
      .saveJudgement(name, basisOf(kept.runsDigest, sweep), kept.judgement)
      .catch((err: unknown) =>
        log.error({ sweep: name, err }, `cannot store the judgement of the sweep ${name}`),
      );
  }

  /** A regression that would lose its good runs is carried on without them. */
  async #dropOldest(name: string): Promise<void> {
    const reading = await this.#reading(name);
    const oldest = reading.runs.slice(0, -limits.sweepRuns).map(({ id }) => id);
    if (oldest.length === 0) return;
    // Many runs at once may hold a whole regression that the last judgement has not seen.
    const { judgement } = oldest.length > 1 ? await this.#judge(reading) : await this.#load(name);
    await this.#change(name, { carried: carriedOf(judgement, oldest) });
    await this.#options.store.removeRuns(oldest);
  }

  async #announce(name: string, { judgement: { standing, runs }, histories }: Snapshot): Promise<void> {
    const { announced } = this.#options.catalog.get(name);
    if (standing.length + announced.length === 0) return;
    const told = new SeriesMap(histories, announced);
    const news = standing.filter((each) => isNews(each, told.get(each), runs));
    await tellOfRegressions(this.#options.webhook, name, news);
    // What has recovered is remembered too, since a level near the limit may be found and lost by turns.
    const fresh = new SeriesMap(histories, news);
    const old = announced.flatMap((each) => {
      const last = histories.find(each)?.at(-1);
      if (fresh.get(each)) return [];
      if (last) return { ...each, cell: last.variant.name, test: last.variant.test, at: last.at };
      return standing.some((other) => told.get(other) === each) ? each : [];
    });
    await this.#change(name, { announced: [...old, ...news.map(announcementOf)] });
  }

  async #change(name: string, changes: Partial<StoredSweep>): Promise<void> {
    const { change, catalog, closing } = this.#options;
    await change(() => {
      closing.throwIfAborted();
      return catalog.change(name, changes);
    });
  }
}

function isMeant(
  standing: Standing,
  { cell, table, test = standing.test, hardware = standing.hardware }: Which,
): boolean {
  // An older run's page names the cell as it was then.
  const names = [standing, ...standing.measuredAs].map((each) => each.cell);
  return (
    names.includes(cell) &&
    standing.table === table &&
    standing.test === test &&
    standing.hardware === hardware
  );
}
