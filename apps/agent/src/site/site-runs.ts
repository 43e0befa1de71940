import { limits, type FromHub, type Refusal, type SiteOrigin } from '@rankwatch/core';
import type {
  DeathWatch,
  InterfaceLister,
  SegmentReader,
  TimeSampler,
  TrafficReader,
} from '@rankwatch/native';
import { waitUntil } from '../host/waiting.ts';
import type { RunMessage, Uplink } from '../uplink/uplink.ts';
import type { HandedRank } from './handed-segment.ts';
import { SiteRun } from './site-run.ts';
import type { TimeShares } from './time-shares.ts';

/** Every run's heartbeat is a multiple of this. */
const WAKE_EVERY_MS = 1000;
const OPEN_AGAIN_AFTER_MS = 30_000;
const DELIVERY_TIMEOUT_MS = 2000;

export interface SiteRunsOptions {
  host: string;
  version: string;
  uplink: Uplink;
  reader: SegmentReader;
  deaths: DeathWatch;
  listInterfaces: InterfaceLister;
  timeSampler?: TimeSampler;
  traffic: TrafficReader;
  shares: TimeShares;
  nameOfUser: (uid: number) => Promise<string>;
}

type Origin = Omit<SiteOrigin, 'user'>;

/** Sorts a host's ranks into runs, samples each when it is due, and keeps it until the hub lets it go. */
export class SiteRuns {
  readonly #options: SiteRunsOptions;
  readonly #runs = new Set<SiteRun>();
  /** The parts of a heterogeneous job have a key each, and share a run. */
  readonly #byKey = new Map<string, SiteRun>();
  #timer: NodeJS.Timeout | undefined;
  #wakesAt = Infinity;

  constructor(options: SiteRunsOptions) {
    this.#options = options;
  }

  add(rank: HandedRank): void {
    const origin = this.#originOf(rank);
    const run = origin && this.#runOf(origin);
    if (!run) return rank.close();
    run.add(rank);
    this.#wakeBy(run.dueAt);
  }

  /** The hub has this host in a run of which an earlier agent told it. Reporting again shows it which ranks are lost. */
  resume({ origin: { uid, jobId, world }, hubRun }: FromHub<'resume'>): void {
    const run = this.#runOf({ uid, jobId, world });
    if (run) run.hubRun ??= hubRun;
    this.#wakeBy(0);
  }

  /** A hub that has no room now is asked again. One that had the run is told that its ranks are lost, or it would blame this host. */
  refused(id: string, { code, reason }: Refusal): void {
    const run = [...this.#runs].find((each) => each.run.meta.id === id);
    if (!run) return;
    const { origin, hubRun, hasRanks } = run;
    if (hubRun === null && code === 'unavailable' && hasRanks) {
      run.opensAt = performance.now() + OPEN_AGAIN_AFTER_MS;
      return this.#options.uplink.remove(run);
    }
    this.#close(run);
    const empty = hubRun !== null && run.run.steps.size > 0 ? this.#runOf(origin) : undefined;
    if (!empty) return;
    empty.hubRun = hubRun;
    empty.report.warn(`Ranks on ${this.#options.host} are no longer watched: ${reason}.`);
    this.#wakeBy(0);
  }

  close(): void {
    for (const run of this.#runs) this.#close(run);
    clearTimeout(this.#timer);
  }

  /** The name of a step is the rank's own word, and so groups only its own user's ranks. */
  #originOf({ uid, jobId, segment, process }: HandedRank): Origin | undefined {
    try {
      const { world, size, startTime } = this.#options.reader.summary(segment);
      // A connection that waited for a frozen agent may name a pid that has been reused.
      if (startTime !== process.startTime) return undefined;
      return { uid, jobId, world: jobId === null ? (size > 1 ? world : `${world} ${process.pid}`) : null };
    } catch {
      // In a job, the run says that this rank's segment cannot be read.
      return jobId === null ? undefined : { uid, jobId, world: null };
    }
  }

  /** While the hub is away, a user's oldest runs with no rank left make room. */
  #runOf(origin: Origin): SiteRun | undefined {
    const key = `${origin.uid} ${origin.jobId} ${origin.world}`;
    const known = this.#byKey.get(key);
    if (known) return known;
    const own = [...this.#runs].filter((run) => run.origin.uid === origin.uid);
    if (own.length >= limits.site.runsPerUser) {
      const idle = own.find(({ hasRanks }) => !hasRanks);
      if (!idle) return undefined;
      this.#close(idle);
    }
    const { uplink, nameOfUser } = this.#options;
    const run: SiteRun = new SiteRun({
      ...this.#options,
      origin,
      flush: () => uplink.flush(),
      onMessage: (message) => this.#obey(run, message),
    });
    this.#runs.add(run);
    this.#byKey.set(key, run);
    void nameOfUser(origin.uid).then((name) => (run.user = name));
    return run;
  }

  #obey(run: SiteRun, message: RunMessage): void {
    if (message.type === 'freeze') run.freeze();
    else if (message.type === 'release') void this.#release(run);
    else if (message.type === 'assigned') this.#assign(run, message);
  }

  /** A hub takes one report from each host, so two parts of one job that share this host become one run. */
  #assign(run: SiteRun, { hubRun, stallAfterMs }: FromHub<'assigned'>): void {
    const first = [...this.#runs].find((other) => other !== run && other.hubRun === hubRun);
    Object.assign(run, { hubRun, dueAt: 0 });
    run.run.meta.stallAfterMs = stallAfterMs;
    if (!first) return;
    for (const [key, each] of this.#byKey) if (each === run) this.#byKey.set(key, first);
    for (const rank of run.takeLivingRanks()) first.add(rank);
    this.#close(run);
    this.#options.uplink.remove(first);
  }

  /** Ranks that still live are of the job's next start, and get a run of their own. */
  async #release(run: SiteRun): Promise<void> {
    this.#forgetKeys(run);
    await run.finish();
    const living = run.takeLivingRanks();
    for (const rank of living) {
      if (rank.hasOutlivedRun) rank.close();
      else this.add(Object.assign(rank, { hasOutlivedRun: true }));
    }
    const { uplink } = this.#options;
    await waitUntil(() => uplink.confirm(run) !== undefined, DELIVERY_TIMEOUT_MS);
    this.#close(run);
  }

  #close(run: SiteRun): void {
    if (!this.#runs.delete(run)) return;
    this.#forgetKeys(run);
    this.#options.uplink.remove(run);
    run.close();
  }

  #forgetKeys(run: SiteRun): void {
    for (const [key, each] of this.#byKey) if (each === run) this.#byKey.delete(key);
  }

  #wakeBy(at: number): void {
    if (at >= this.#wakesAt) return;
    clearTimeout(this.#timer);
    this.#wakesAt = at;
    this.#timer = setTimeout(() => this.#wake(), Math.ceil(at - performance.now()) + 1);
  }

  #wake(): void {
    const { uplink, shares } = this.#options;
    const now = performance.now();
    let nextAt = (Math.floor(now / WAKE_EVERY_MS) + 1) * WAKE_EVERY_MS;
    // Where a user's share is short, the run that has waited longest goes first.
    for (const run of [...this.#runs].toSorted((a, b) => a.dueAt - b.dueAt)) {
      const isDue = run.dueAt <= now && shares.leftForSamplesMs(run.origin.uid) > 0;
      if (isDue) run.takeTurn();
      if (run.dueAt > now) nextAt = Math.min(nextAt, run.dueAt);
      // Its first batch must tell of every rank that it has.
      if (isDue && run.isWorthReporting && run.opensAt <= now && !uplink.runs.has(run.run.meta.id))
        uplink.add(run);
      if (!run.hasRanks && run.run.steps.size === 0 && run.hubRun === null) this.#close(run);
    }
    uplink.flush((run) => run instanceof SiteRun && run.takeTurnToSend(now));
    this.#wakesAt = Infinity;
    if (this.#runs.size > 0) this.#wakeBy(nextAt);
  }
}
