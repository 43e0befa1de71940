import { remember } from '../collections/memo.ts';
import type { Counts } from '../diagnosis/tables.ts';
import type { Activity, ActivityRequest, ChannelCounts, WaitingThread } from '../model/activity.ts';
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import { hasRank, type RankRuns } from '../model/rank-runs.ts';
import { hostOf, type StepState } from '../state/step-state.ts';

/** The hosts' answers to one request, added up as they come. A host speaks only for its own ranks, and only as it was asked. */
export class Round {
  readonly request: ActivityRequest;
  /** The hosts that have yet to answer. */
  readonly awaited: Set<string>;
  readonly totals = new Map<number, Counts>();
  readonly channels: ChannelCounts[] = [];
  readonly waitingThreads: WaitingThread[] = [];
  readonly tables = new Map<number, RankDetail>();
  /** No host has anything to tell, and each will say so when it has. */
  isQuiet = true;
  readonly #step: StepState;
  readonly #looking = new Map<string, RankRuns>();

  constructor(step: StepState, request: ActivityRequest) {
    this.#step = step;
    this.request = request;
    this.awaited = new Set(
      [...step.ranks.byHost.keys()].flatMap((index) => step.run.hosts[index]?.name ?? []),
    );
  }

  get isAnyLooking(): boolean {
    return this.#looking.size > 0;
  }

  isLooking(rank: number): boolean {
    return hasRank(this.#looking.get(hostOf(this.#step, rank)?.name ?? '') ?? [], rank);
  }

  add(host: string, activity: Activity): void {
    if (activity.round !== this.request.round || !this.awaited.delete(host)) return;
    const isOwn = ({ rank }: { rank: number }): boolean => hostOf(this.#step, rank)?.name === host;
    this.isQuiet &&=
      !!activity.tellsUnasked && activity.looking.length + activity.waitingThreads.length === 0;
    if (activity.looking.length > 0) this.#looking.set(host, activity.looking);
    for (const [bucket, sent, received] of activity.totals) {
      const total = remember(this.totals, bucket, () => ({ sent: 0, received: 0 }));
      total.sent += sent;
      total.received += received;
    }
    this.channels.push(...activity.channels.filter(isOwn));
    this.waitingThreads.push(...activity.waitingThreads.filter(isOwn));
    for (const detail of activity.tables.filter(isOwn))
      if (
        this.request.ranks.includes(detail.rank) &&
        JSON.stringify(detail).length <= limits.activity.tableLength
      )
        this.tables.set(detail.rank, detail);
  }
}
