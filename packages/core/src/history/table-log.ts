import { Peers } from '../diagnosis/peers.ts';
import type { RankDetail } from '../model/detail.ts';
import { isUnanswered, type ConnectionEvent } from '../model/fabric.ts';
import { isOpen } from '../model/finding.ts';
import { firstRanks } from '../model/rank-runs.ts';
import type { HistoryEntry, SeenEvent } from '../model/history.ts';
import type { Stack } from '../model/outside.ts';
import type { StepState } from '../state/step-state.ts';
import type { RankLog } from './rank-log.ts';
import { firstEvents } from '../state/history-thinning.ts';

/** Ranks whose tables and counters one entry holds. */
export const FOLLOWED_RANKS = 16;
const OF_EACH_KIND = 6;
const RECENT_OPERATIONS = 4;

type Changes = Pick<HistoryEntry, 'tables' | 'counters' | 'stacks' | 'events' | 'eventCount'>;

/** What a history last said of the tables and stacks of one world's ranks. */
export class TableLog {
  readonly #step: StepState;
  readonly #ranks: RankLog;
  readonly #tables = new Map<number, string>();
  readonly #counters = new Map<number, string>();
  readonly #stacks = new Map<number, { stack: Stack; sinceMs: number | null }>();
  readonly #events = new Map<number, readonly ConnectionEvent[]>();

  /** `isResumed`: the events and stacks that the run has are in its history already. */
  constructor(step: StepState, ranks: RankLog, isResumed: boolean) {
    this.#step = step;
    this.#ranks = ranks;
    for (const [rank, stack] of isResumed ? step.stacks : [])
      this.#stacks.set(rank, { stack, sinceMs: null });
    if (isResumed) this.#newEvents();
  }

  changes(focused: readonly number[]): Changes {
    const changes: Pick<Changes, 'tables' | 'counters'> = { tables: [], counters: [] };
    for (const rank of followedRanks(this.#step, focused)) {
      const observed = this.#step.details.get(rank);
      if (!observed) continue;
      const { detail, clockMs } = observed;
      const { queues, callbacks } = detail;
      const sinceMs = this.#ranks.sinceMs(rank, detail.ops);
      if (hasChanged(this.#tables, rank, [sinceMs, outlineOf(detail)]))
        changes.tables.push({ rank, sinceMs, detail: shortened(detail) });
      if ((queues ?? callbacks) && hasChanged(this.#counters, rank, [sinceMs, queues, callbacks]))
        changes.counters.push({ rank, sinceMs, clockMs, queues, callbacks });
    }
    const events = this.#newEvents();
    return {
      ...changes,
      stacks: this.#newStacks(),
      events: this.#withPeers(firstEvents(events)),
      eventCount: events.length,
    };
  }

  /** A stack can be taken before its rank's wait has lasted long enough to show, and is then told again. */
  #newStacks(): Changes['stacks'] {
    const told: Changes['stacks'] = [];
    for (const [rank, stack] of this.#step.stacks) {
      const [before, sinceMs] = [this.#stacks.get(rank), this.#ranks.sinceMs(rank, stack.ops)];
      if (before?.stack === stack && (sinceMs === null || sinceMs === before.sinceMs)) continue;
      this.#stacks.set(rank, { stack, sinceMs });
      told.push({ rank, sinceMs, clockMs: stack.clockMs });
    }
    return told;
  }

  #newEvents(): SeenEvent[] {
    const events: SeenEvent[] = [];
    for (const [rank, { detail }] of this.#step.details) {
      const [before, ring] = [this.#events.get(rank), detail.connections];
      if (!ring || ring === before) continue;
      this.#events.set(rank, ring);
      for (const event of ring.slice(overlapOf(before ?? [], ring))) events.push({ ...event, rank });
    }
    return events;
  }

  #withPeers(events: SeenEvent[]): SeenEvent[] {
    if (events.every(({ peer }) => peer !== null)) return events;
    const peers = new Peers(this.#step);
    return events.map((event) => ({ ...event, peer: peers.of(event.rank, event).rank ?? null }));
  }
}

/** All of a small job. Of a large one, those that findings name and those on screen. */
function followedRanks({ ranks, findings }: StepState, focused: readonly number[]): number[] {
  const open = findings.filter(isOpen);
  const chosen = new Set([
    ...open.flatMap(({ culprits }) => firstRanks(culprits, OF_EACH_KIND)).slice(0, OF_EACH_KIND),
    ...focused.slice(-OF_EACH_KIND),
    ...open.flatMap(({ waiting }) => firstRanks(waiting, 2)),
    ...Array(ranks.size <= FOLLOWED_RANKS ? ranks.size : 1).keys(),
  ]);
  return [...chosen].slice(0, FOLLOWED_RANKS);
}

function hasChanged(said: Map<number, string>, rank: number, value: unknown): boolean {
  const text = JSON.stringify(value);
  const before = said.get(rank);
  said.set(rank, text);
  return text !== before;
}

/** What can change in a rank's tables while it stands still, and is worth a new copy. */
function outlineOf({ stable, library, connections, sockets, death, threads }: RankDetail): unknown {
  const sites = threads.map(({ state, operations }) => state === 'blocked' && operations[0]?.site === null);
  return [
    stable,
    library,
    death,
    sites.includes(true),
    connections?.length,
    connections?.at(-1),
    sockets?.map(isUnanswered),
  ];
}

function shortened(detail: RankDetail): RankDetail {
  const threads = detail.threads.map((thread) => ({
    ...thread,
    recent: thread.recent.slice(-RECENT_OPERATIONS),
  }));
  return { ...detail, threads };
}

/** Events are not numbered, so the new ones of a ring are those after the longest end of the old that starts it. */
function overlapOf(before: readonly ConnectionEvent[], now: readonly ConnectionEvent[]): number {
  for (let length = Math.min(before.length, now.length); length > 0; length--) {
    if (before.slice(-length).every((event, index) => isSameEvent(event, now[index]))) return length;
  }
  return 0;
}

function isSameEvent(a: ConnectionEvent, b: ConnectionEvent | undefined): boolean {
  return a.event === b?.event && a.peer === b.peer && a.remoteAddress === b.remoteAddress && a.tid === b.tid;
}
