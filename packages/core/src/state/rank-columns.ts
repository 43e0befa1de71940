import { toHostTime, type HostTime } from '../model/host-time.ts';
import { countRanks } from '../model/rank-runs.ts';
import { writeColumn, type SummaryGroup } from '../model/summary-groups.ts';
import { isActive, rankStates, type RankState, type RankSummary } from '../model/summary.ts';
import { NameTable } from './name-table.ts';

/** A column starts as zeroes, which take no memory until they are written. So 0 stands for null, and the rest is shifted. */
const SHIFT = 2;
const shifted = (value: number | null): number => (value === null ? 0 : value + SHIFT);
const unshifted = (value = 0): number | null => (value === 0 ? null : value - SHIFT);

/** A rank that is `running` has no operation counter, so no table or stack may match it. */
const NO_OPS = -1;

/** One host's part of a step. */
export interface HostRanks {
  /** In the order of their first summaries. */
  readonly ranks: number[];
  /** The latest of theirs. */
  seq: number;
  /** Read it through `totalsOf`. */
  totals: HostTotals | undefined;
}

/** What holds for all of a host's ranks, so that a healthy step is looked at host by host and not rank by rank. */
export interface HostTotals {
  earliestSinceMs: number;
  latestSinceMs: number;
  completed: number;
  areActive: boolean;
  /** None has an operation counter, and so none has current tables. */
  areRunning: boolean;
}

const IS_ACTIVE = rankStates.map(isActive);

/** The latest summary of every rank, one array a field. It costs by the ranks that were reported, and not by its size. */
export class RankColumns {
  readonly size: number;
  /** In the order of their first summaries. */
  readonly reported: number[] = [];
  /** By the host's index. */
  readonly byHost = new Map<number, HostRanks>();
  readonly names = new NameTable();
  readonly #counts = new Int32Array(rankStates.length);
  readonly #state: Uint8Array;
  readonly #host: Uint16Array;
  readonly #pid: Uint32Array;
  readonly #setup: Uint32Array;
  readonly #seq: Float64Array;
  readonly #ops: Float64Array;
  readonly #completed: Float64Array;
  readonly #sinceMs: Float64Array;
  readonly #peer: Uint32Array;
  readonly #tag: Uint32Array;
  readonly #bytes: Float64Array;
  readonly #call: Uint32Array;
  readonly #site: Uint32Array;

  constructor(size: number) {
    this.size = size;
    this.#counts[0] = size;
    this.#state = new Uint8Array(size);
    this.#host = new Uint16Array(size);
    this.#pid = new Uint32Array(size);
    this.#setup = new Uint32Array(size);
    this.#seq = new Float64Array(size);
    this.#ops = new Float64Array(size);
    this.#completed = new Float64Array(size);
    this.#sinceMs = new Float64Array(size);
    this.#peer = new Uint32Array(size);
    this.#tag = new Uint32Array(size);
    this.#bytes = new Float64Array(size);
    this.#call = new Uint32Array(size);
    this.#site = new Uint32Array(size);
  }

  /** `seq` numbers the event that brought it. */
  set(summary: RankSummary, hostIndex: number, seq = 0): void {
    const { rank, state, ops } = summary;
    const [call, site] = [this.names.use(summary.call, 1), this.names.use(summary.site, 1)];
    this.#place(rank, hostIndex, this.#touch(hostIndex, seq));
    this.#setCall(rank, rankStates.indexOf(state), call, site);
    this.#pid[rank] = summary.pid;
    this.#setup[rank] = summary.setup;
    this.#seq[rank] = seq;
    this.#ops[rank] = state === 'running' && ops === 0 ? NO_OPS : ops;
    this.#completed[rank] = summary.completed;
    this.#sinceMs[rank] = summary.sinceMs;
    this.#peer[rank] = shifted(summary.peer);
    this.#tag[rank] = shifted(summary.tag);
    this.#bytes[rank] = shifted(summary.bytes);
  }

  /** The same for each rank of a group, with no object for any. */
  setGroup(group: SummaryGroup, hostIndex: number, seq = 0): void {
    const { ranks, ops, peer, tag, bytes } = group;
    const users = countRanks(ranks);
    const [call, site] = [this.names.use(group.call, users), this.names.use(group.site, users)];
    const [state, own] = [rankStates.indexOf(group.state), this.#touch(hostIndex, seq)];
    for (const [first, count, stride] of ranks) {
      for (let rank = first, left = count; left > 0; rank += stride, left--) {
        if (this.#host[rank] === 0) this.#place(rank, hostIndex, own);
        // Nothing is counted of null, so ranks that stay running change no count.
        if (this.#state[rank] !== state || call || site || this.#call[rank] || this.#site[rank])
          this.#setCall(rank, state, call, site);
      }
    }
    writeColumn(this.#seq, ranks, seq);
    writeColumn(this.#pid, ranks, group.pid);
    writeColumn(this.#setup, ranks, group.setup);
    writeColumn(this.#ops, ranks, group.state === 'running' && ops === 0 ? NO_OPS : ops);
    writeColumn(this.#completed, ranks, group.completed);
    writeColumn(this.#sinceMs, ranks, group.sinceMs);
    writeColumn(this.#peer, ranks, peer ?? -SHIFT, SHIFT);
    writeColumn(this.#tag, ranks, tag ?? -SHIFT, SHIFT);
    writeColumn(this.#bytes, ranks, bytes ?? -SHIFT, SHIFT);
  }

  /** How many ranks were last reported in one of these states. */
  count(...states: RankState[]): number {
    return states.reduce((sum, state) => sum + (this.#counts[rankStates.indexOf(state)] ?? 0), 0);
  }

  totalsOf(own: HostRanks): HostTotals {
    if (own.totals) return own.totals;
    const totals = {
      earliestSinceMs: Infinity,
      latestSinceMs: 0,
      completed: 0,
      areActive: true,
      areRunning: true,
    };
    for (const rank of own.ranks) {
      const sinceMs = this.#sinceMs[rank] ?? 0;
      if (sinceMs < totals.earliestSinceMs) totals.earliestSinceMs = sinceMs;
      if (sinceMs > totals.latestSinceMs) totals.latestSinceMs = sinceMs;
      totals.completed += this.#completed[rank] ?? 0;
      if (!IS_ACTIVE[this.#state[rank] ?? 0]) totals.areActive = false;
      if (this.#ops[rank] !== NO_OPS) totals.areRunning = false;
    }
    return (own.totals = totals);
  }

  seq(rank: number): number {
    return this.#seq[rank] ?? 0;
  }

  get(rank: number): RankSummary {
    return {
      rank,
      pid: this.#pid[rank] ?? 0,
      state: this.state(rank),
      ops: Math.max(0, this.ops(rank)),
      completed: this.completed(rank),
      sinceMs: this.#sinceMs[rank] ?? 0,
      call: this.call(rank),
      peer: unshifted(this.#peer[rank]),
      tag: unshifted(this.#tag[rank]),
      bytes: unshifted(this.#bytes[rank]),
      site: this.site(rank),
      setup: this.setup(rank),
    };
  }

  state(rank: number): RankState {
    return rankStates[this.#state[rank] ?? 0] ?? 'unknown';
  }

  /** -1 for a rank that no host has reported. */
  hostIndex(rank: number): number {
    return (this.#host[rank] ?? 0) - 1;
  }

  setup(rank: number): number {
    return this.#setup[rank] ?? 0;
  }

  ops(rank: number): number {
    return this.#ops[rank] ?? 0;
  }

  /** Of a rank that is `running`, it is only a share of its host's sum. */
  completed(rank: number): number {
    return this.#completed[rank] ?? 0;
  }

  sinceMs(rank: number): HostTime {
    return toHostTime(this.#sinceMs[rank] ?? 0);
  }

  call(rank: number): string | null {
    return this.names.nameOf(this.#call[rank]);
  }

  site(rank: number): string | null {
    return this.names.nameOf(this.#site[rank]);
  }

  #touch(hostIndex: number, seq: number): HostRanks | undefined {
    if (hostIndex === -1) return undefined;
    const own = this.byHost.get(hostIndex) ?? { ranks: [], seq, totals: undefined };
    if (own.ranks.length === 0) this.byHost.set(hostIndex, own);
    own.seq = Math.max(own.seq, seq);
    own.totals = undefined;
    return own;
  }

  #place(rank: number, hostIndex: number, own: HostRanks | undefined): void {
    if (this.#host[rank] !== 0 || !own) return;
    this.#host[rank] = hostIndex + 1;
    this.reported.push(rank);
    own.ranks.push(rank);
  }

  #setCall(rank: number, state: number, call: number, site: number): void {
    const before = this.#state[rank] ?? 0;
    this.#counts[before] = (this.#counts[before] ?? 0) - 1;
    this.#counts[state] = (this.#counts[state] ?? 0) + 1;
    this.#state[rank] = state;
    this.names.release(this.#call[rank]);
    this.names.release(this.#site[rank]);
    this.#call[rank] = call;
    this.#site[rank] = site;
  }
}
