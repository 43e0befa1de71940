import {
  bytesOfEvent,
  bytesOfRun,
  formatBytes,
  formatCount,
  limits,
  ranksOfRun,
  RankwatchError,
  remember,
  sumOf,
  type RunEvent,
  type RunState,
} from '@rankwatch/core';
import { ownerFor, type Principal } from '../auth/principal.ts';
import { Meter } from './meter.ts';

export type QuotaLimits = Record<keyof typeof limits.quota, number>;

/** Adding up an owner's runs takes a while, so it is done only once this part of the limit may have been passed. */
const RECOUNT_PAST = 1 / 16;

/** What one owner may take of a hub. A run counts against whoever reports on it, for as long as it is in memory. */
export class Quota {
  readonly frames: Meter;
  readonly views: Meter;
  /** Runs that an adapter keeps beside the hub's own. */
  readonly copies = new Set<RunState>();
  readonly #owner: string;
  readonly #limits: QuotaLimits;
  readonly #liveRun: (id: string) => RunState | undefined;
  readonly #ids = new Set<string>();
  /** The last count, and all that has come since. */
  #mostBytes = 0;
  #unreadBytes = 0;
  #connections = 0;

  constructor(owner: string, own: QuotaLimits, liveRun: (id: string) => RunState | undefined) {
    [this.#owner, this.#limits, this.#liveRun] = [owner, own, liveRun];
    [this.frames, this.views] = [new Meter(own.timeShare), new Meter(own.timeShare)];
  }

  /** For an agent's connection or a subscription. Returns the function that ends it. */
  connect(): () => void {
    const { connections } = this.#limits;
    if (this.#connections >= connections) this.#refuse(`${formatCount(connections)} connections`);
    this.#connections++;
    return () => void this.#connections--;
  }

  /** Counts bytes that have come and wait to be handled, or no longer do. Throws if more have come than fit. */
  addUnread(bytes: number): void {
    const { unreadBytes } = this.#limits;
    this.#unreadBytes += bytes;
    if (bytes > 0 && this.#unreadBytes > unreadBytes)
      this.#refuse(`${formatBytes(unreadBytes)} of unread frames`);
  }

  /** The least that `frames` is to charge for a frame of that length. */
  leastMsFor(frameBytes: number): number {
    return (1000 * frameBytes) / this.#limits.bytesPerSecond;
  }

  /** Throws if the owner has as many other runs as they may. It needs no run, so a refusal costs no look into the store. */
  requireRoomFor(id: string): void {
    const { liveRuns } = this.#limits;
    if (this.#ids.size >= liveRuns) this.#forgetGoneRuns();
    if (this.#ids.size >= liveRuns && !this.#ids.has(id)) this.#refuse(`${formatCount(liveRuns)} live runs`);
  }

  /** Throws if the run does not fit. */
  admitRun(run: RunState): void {
    if (this.#ids.has(run.meta.id) && this.#liveRun(run.meta.id)) return;
    this.#ids.delete(run.meta.id);
    this.requireRoomFor(run.meta.id);
    this.#admitRanks(run, ranksOfRun(run));
    this.#admitBytes(undefined, bytesOfRun(run));
    this.#ids.add(run.meta.id);
  }

  /** Throws if they do not fit. Call it before they are applied. */
  admitEvents(run: RunState, events: RunEvent[]): void {
    const claimed = sumOf(events, (event) =>
      event.type === 'step' && !run.steps.has(event.step.id) ? event.step.size : 0,
    );
    if (claimed > 0) this.#admitRanks(run, Math.min(limits.ranksPerRun, ranksOfRun(run) + claimed));
    this.#admitBytes(run, sumOf(events, bytesOfEvent));
  }

  #admitRanks(run: RunState, count: number): void {
    const { ranks } = this.#limits;
    if (count > 0 && sumOf(this.#runs(), (each) => (each === run ? 0 : ranksOfRun(each))) + count > ranks)
      this.#refuse(`${formatCount(ranks)} ranks in live runs`);
  }

  /** A run within an even share of the limit is never refused for what a larger one has taken. */
  #admitBytes(run: RunState | undefined, bytes: number): void {
    const { heldBytes, liveRuns } = this.#limits;
    if (this.#mostBytes + bytes > heldBytes * (1 + RECOUNT_PAST)) {
      const held = sumOf(this.#runs(), bytesOfRun);
      this.#mostBytes = Math.min(held, heldBytes);
      if (held + bytes > heldBytes && (run ? bytesOfRun(run) : 0) + bytes > heldBytes / liveRuns) {
        this.#mostBytes = held;
        this.#refuse(`${formatBytes(heldBytes)} of memory for live runs`);
      }
    }
    this.#mostBytes += bytes;
  }

  #forgetGoneRuns(): void {
    for (const id of this.#ids) if (!this.#liveRun(id)) this.#ids.delete(id);
  }

  #runs(): RunState[] {
    this.#forgetGoneRuns();
    return [...[...this.#ids].flatMap((id) => this.#liveRun(id) ?? []), ...this.copies];
  }

  #refuse(limit: string): never {
    throw new RankwatchError('unavailable', `${this.#owner} is at the hub's limit of ${limit} for one owner`);
  }
}

/** Returns the quota of each token's owner. An operator reports for a whole site, and has a larger one. */
export function createQuotas(
  liveRun: (id: string) => RunState | undefined,
  usual: QuotaLimits = limits.quota,
): (principal: Principal) => Quota {
  const quotas = new Map<string, Quota>();
  return (principal) => {
    const [owner, isOperator] = [ownerFor(principal), principal.role === 'operator'];
    const create = (): Quota => new Quota(owner, isOperator ? limits.operatorQuota : usual, liveRun);
    return remember(quotas, `${isOperator} ${owner}`, create);
  };
}
