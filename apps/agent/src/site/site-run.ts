import { randomInt } from 'node:crypto';
import { hostname } from 'node:os';
import { createRunId, DEFAULT_SITE, type FromAgent, type RunMeta, type SiteOrigin } from '@rankwatch/core';
import type {
  DeathWatch,
  InterfaceLister,
  SegmentReader,
  TimeSampler,
  TrafficReader,
} from '@rankwatch/native';
import { statusOf } from '../host/processes.ts';
import { SAMPLE_EVERY_MS, SamplePace } from '../runs/sample-pace.ts';
import { SampledRun, type SampledRunOptions } from '../runs/sampled-run.ts';
import type { Depth } from '../runs/table-schedule.ts';
import { HandedSegment, type HandedRank } from './handed-segment.ts';
import { ReportPace } from './report-pace.ts';
import type { TimeShares } from './time-shares.ts';

/** For this long after a rank has come, the run does not rest: the rank is loading its libraries, and may soon fail. */
const START_MS = 2000;

export interface SiteRunOptions extends Omit<SampledRunOptions, 'meta'> {
  origin: Omit<SiteOrigin, 'user'>;
  reader: SegmentReader;
  deaths: DeathWatch;
  listInterfaces: InterfaceLister;
  timeSampler?: TimeSampler;
  traffic: TrafficReader;
  shares: TimeShares;
}

/** The hub names the run, and assigns its stall limit. */
export function createSiteRunMeta(): RunMeta {
  const { stallAfterMs } = DEFAULT_SITE.policy;
  return {
    id: createRunId(randomInt),
    name: '',
    command: [],
    directory: '',
    startedAt: Date.now(),
    stallAfterMs,
  };
}

/** This host's part of one job, or outside Slurm of one step. Its id is the agent's own, and the hub has another. */
export class SiteRun extends SampledRun {
  readonly origin: Omit<SiteOrigin, 'user'>;
  /** Unknown until the system has been asked. */
  user: string | undefined;
  /** The hub's id for it, once that has answered. */
  hubRun: string | null = null;
  /** By `performance.now()`. */
  dueAt = 0;
  /** By the same clock, when it may next be opened on the hub. */
  opensAt = 0;
  readonly #reader: SegmentReader;
  readonly #shares: TimeShares;
  readonly #reportPace: ReportPace;
  readonly #ranks = new Set<HandedRank>();
  #arrivals: HandedSegment[] = [];
  #arrivedAt = 0;

  constructor(options: SiteRunOptions) {
    const meta = createSiteRunMeta();
    super({ ...options, meta });
    this.origin = options.origin;
    this.#reader = options.reader;
    this.#shares = options.shares;
    const discover = (): HandedSegment[] => this.#arrivals.splice(0);
    const { deaths, listInterfaces, timeSampler, traffic } = options;
    const pace = new SamplePace(meta, true);
    this.#reportPace = new ReportPace(this.run, pace);
    this.startSampling({ deaths, listInterfaces, timeSampler, traffic, discover }, pace);
  }

  get hasRanks(): boolean {
    return this.#ranks.size > 0;
  }

  /** A process that has only loaded MPI is no run yet. */
  get isWorthReporting(): boolean {
    return this.user !== undefined && (this.run.steps.size > 0 || this.hubRun !== null);
  }

  get opening(): Partial<FromAgent<'open'>> {
    const command = [...this.run.steps.values()][0]?.command ?? [];
    return {
      meta: { ...this.run.meta, command },
      site: { ...this.origin, user: this.user ?? '', hubRun: this.hubRun },
    };
  }

  add(rank: HandedRank): void {
    this.#ranks.add(rank);
    this.#arrivals.push(
      new HandedSegment(rank, this.#reader, () => this.#ranks.delete(rank) && rank.close()),
    );
    this.#arrivedAt = performance.now();
    this.dueAt = Math.min(this.dueAt, this.#arrivedAt + SAMPLE_EVERY_MS);
    if (!rank.inspected && rank.uid !== process.getuid?.())
      this.report.warn(
        `The agent on ${hostname()} cannot look into this job's processes, so it has no source lines, stacks or sockets: ${
          rank.uid === 0 ? "it never inspects root's" : 'it was not started as root, or its helper has failed'
        }.`,
      );
  }

  override sample(depth: Depth): void {
    const { uid } = this.origin;
    this.#shares.charge(uid, () => super.sample(depth, this.#shares.leftForSamplesMs(uid)));
  }

  /** Samples, and settles when it does so next. */
  takeTurn(): void {
    const startedAt = performance.now();
    this.sample('routine');
    const now = performance.now();
    const restMs =
      now - this.#arrivedAt < START_MS ? SAMPLE_EVERY_MS : Math.max(SAMPLE_EVERY_MS, this.restMs);
    // At whole multiples, so that all runs share the agent's wake-ups.
    this.dueAt = (Math.floor(startedAt / restMs) + 1) * restMs;
  }

  /** Returns whether it is to be sent now. While a rank is on somebody's screen, every sample is. */
  takeTurnToSend(now: number): boolean {
    return this.#reportPace.takeTurn(now) || this.isOnScreen;
  }

  /** Takes its living ranks out, for another run. */
  takeLivingRanks(): HandedRank[] {
    const living = [...this.#ranks].filter(({ process }) => statusOf(process) !== 'gone');
    for (const rank of living) this.#ranks.delete(rank);
    return living;
  }

  override close(): void {
    super.close();
    for (const segment of this.#arrivals.splice(0)) segment.remove();
  }
}
