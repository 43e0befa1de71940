import { Graph } from '../diagnosis/graph.ts';
import { Observation } from '../diagnosis/observation.ts';
import { sortRanks } from '../formats/ranks.ts';
import type { WaitingThread } from '../model/activity.ts';
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import { isActive } from '../model/summary.ts';
import { createStepState, infoOf } from '../state/run-state.ts';
import { quietMs, stateOf, type StepState } from '../state/step-state.ts';
import { groupBy } from '../collections/memo.ts';
import type { StepActivity } from './detector.ts';
import { Round } from './round.ts';
import { UnreceivedMessages } from './unreceived-messages.ts';

export type { Round } from './round.ts';

/** The rest of a round's tables are for the ends of messages. */
const MAX_RANKS_IN_CYCLES = limits.activity.tables - 16;

/** It has entered or left a call within the stall limit. */
export function isMoving(step: StepState, rank: number): boolean {
  return isActive(stateOf(step, rank)) && quietMs(step, rank) < step.run.meta.stallAfterMs;
}

/**
 * Decides what each round asks of a step's hosts, and keeps what their answers show. The caller keeps the time.
 * Ranks that move send no tables, so the hosts are asked four times in each stall limit, in rounds that all answer before
 * the next begins. After a round in which no rank polls or has waited long, the asking stops until a host speaks up.
 */
export class ActivityWatch {
  readonly #step: StepState;
  readonly #messages: UnreceivedMessages;
  #rounds = 0;
  #isAnyLooking = false;
  #inCycles: WaitingThread[] = [];
  /** The waits that the tables were last read for. While those last, the tables are not read again. */
  #readWaits = '';
  #tables = new Map<number, RankDetail>();

  constructor(step: StepState) {
    this.#step = step;
    this.#messages = new UnreceivedMessages(step);
  }

  get followsMessages(): boolean {
    return this.#messages.ranks.length > 0;
  }

  begin(): Round {
    const isDue = this.followsMessages || waitsOf(this.#inCycles) !== this.#readWaits;
    return new Round(this.#step, {
      round: ++this.#rounds,
      countsMessages: this.#isAnyLooking,
      buckets: this.#isAnyLooking ? this.#messages.shortBuckets : [],
      ranks: isDue ? this.#wantedRanks() : [],
    });
  }

  /** For a round that every host has answered. */
  finish(round: Round, askedAtMs: number, answeredAtMs: number): StepActivity {
    const before = this.#inCycles;
    this.#isAnyLooking = round.isAnyLooking;
    this.#messages.take(round, askedAtMs, answeredAtMs);
    this.#inCycles = mayBeInCycles(this.#step, round.waitingThreads);
    // Tables count only for waits that had begun before they were asked for.
    const earlier = new Set(before.map(keyOf));
    const lasting = this.#inCycles.filter((thread) => earlier.has(keyOf(thread)));
    if (lasting.every(({ rank }) => round.tables.has(rank))) this.#readWaits = waitsOf(lasting);

    const wanted = new Set(this.#wantedRanks());
    this.#tables = new Map([...this.#tables, ...round.tables].filter(([rank]) => wanted.has(rank)));
    const read = new Set(this.#readWaits.split(','));
    return {
      observation: observe(this.#step, this.#tables),
      unreceived: this.#messages.overdue,
      waitingThreads: lasting.filter((thread) => read.has(keyOf(thread))),
    };
  }

  #wantedRanks(): number[] {
    return sortRanks([...this.#messages.ranks, ...this.#inCycles.map(({ rank }) => rank)]);
  }
}

const keyOf = ({ rank, tid, version }: WaitingThread): string => `${rank} ${tid} ${version}`;
const waitsOf = (threads: WaitingThread[]): string => threads.map(keyOf).toSorted().join();

/** By their ranks and peers alone. A cycle of ranks that all stand still is left to the findings. */
function mayBeInCycles(step: StepState, threads: WaitingThread[]): WaitingThread[] {
  if (threads.length < 2) return [];
  const byRank = groupBy(
    threads.toSorted((a, b) => a.rank - b.rank),
    ({ rank }) => rank,
  );
  const nodes = new Map([...byRank.keys()].map((rank, node) => [rank, node]));
  const graph = new Graph(nodes.size);
  const anyRank = graph.add('all', [...nodes.values()]);
  for (const [node, own] of [...byRank.values()].entries())
    graph.set(
      node,
      'all',
      own.flatMap(({ peer }) => (peer === null ? anyRank : (nodes.get(peer) ?? []))),
    );
  const components = graph.findComponents();
  const cycles = [...groupBy(byRank.keys(), (rank) => components[nodes.get(rank) ?? 0]).values()].filter(
    (ranks) => ranks.length > 1 && ranks.some((rank) => isMoving(step, rank)),
  );
  return cycles
    .flatMap((ranks) => ranks.toSorted((a, b) => Number(isMoving(step, b)) - Number(isMoving(step, a))))
    .slice(0, MAX_RANKS_IN_CYCLES)
    .flatMap((rank) => byRank.get(rank) ?? []);
}

/** The step as if those ranks stood still where their tables were read. */
function observe(step: StepState, tables: ReadonlyMap<number, RankDetail>): Observation {
  if (tables.size === 0) return new Observation(step);
  const still = createStepState(step.run, infoOf(step));
  for (const [rank, detail] of tables) {
    still.ranks.set({ ...step.ranks.get(rank), ops: detail.ops }, step.ranks.hostIndex(rank));
    still.details.set(rank, { detail: { ...detail, stable: true }, round: 0, clockMs: 0 });
  }
  return new Observation(still);
}
