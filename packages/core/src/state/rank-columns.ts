import { toHostTime, type HostTime } from '../model/host-time.ts';
import { rankStates, type RankState, type RankSummary } from '../model/summary.ts';

/** A column starts as zeroes, which take no memory until they are written. So 0 stands for null, and the rest is shifted. */
const SHIFT = 2;
const shifted = (value: number | null): number => (value === null ? 0 : value + SHIFT);
const unshifted = (value = 0): number | null => (value === 0 ? null : value - SHIFT);

/** The latest summary of every rank, one array a field. It costs by the ranks that were reported, and not by its size. */
export class RankColumns {
  readonly size: number;
  /** In the order of their first summaries. */
  readonly reported: number[] = [];
  readonly #counts = rankStates.map(() => 0);
  readonly #state: Uint8Array;
  readonly #host: Int32Array;
  readonly #pid: Uint32Array;
  readonly #setup: Uint32Array;
  readonly #seq: Float64Array;
  readonly #ops: Float64Array;
  readonly #completed: Float64Array;
  readonly #sinceMs: Float64Array;
  readonly #peer: Float64Array;
  readonly #tag: Float64Array;
  readonly #bytes: Float64Array;
  readonly #call: (string | null)[] = [];
  readonly #site: (string | null)[] = [];

  constructor(size: number) {
    this.size = size;
    this.#counts[0] = size;
    this.#state = new Uint8Array(size);
    this.#host = new Int32Array(size);
    this.#pid = new Uint32Array(size);
    this.#setup = new Uint32Array(size);
    this.#seq = new Float64Array(size);
    this.#ops = new Float64Array(size);
    this.#completed = new Float64Array(size);
    this.#sinceMs = new Float64Array(size);
    this.#peer = new Float64Array(size);
    this.#tag = new Float64Array(size);
    this.#bytes = new Float64Array(size);
  }

  /** `seq` numbers the event that brought it. */
  set(summary: RankSummary, hostIndex: number, seq = 0): void {
    const { rank } = summary;
    const [before = 0, state] = [this.#state[rank], rankStates.indexOf(summary.state)];
    if (this.#host[rank] === 0 && hostIndex !== -1) this.reported.push(rank);
    this.#counts[before] = (this.#counts[before] ?? 0) - 1;
    this.#counts[state] = (this.#counts[state] ?? 0) + 1;
    this.#state[rank] = state;
    this.#host[rank] = hostIndex + 1;
    this.#pid[rank] = summary.pid;
    this.#setup[rank] = summary.setup;
    this.#seq[rank] = seq;
    this.#ops[rank] = summary.ops;
    this.#completed[rank] = summary.completed;
    this.#sinceMs[rank] = summary.sinceMs;
    this.#peer[rank] = shifted(summary.peer);
    this.#tag[rank] = shifted(summary.tag);
    this.#bytes[rank] = shifted(summary.bytes);
    this.#call[rank] = summary.call;
    this.#site[rank] = summary.site;
  }

  /** How many ranks were last reported in one of these states. */
  count(...states: RankState[]): number {
    return states.reduce((sum, state) => sum + (this.#counts[rankStates.indexOf(state)] ?? 0), 0);
  }

  seq(rank: number): number {
    return this.#seq[rank] ?? 0;
  }

  get(rank: number): RankSummary {
    return {
      rank,
      pid: this.#pid[rank] ?? 0,
      state: this.state(rank),
      ops: this.ops(rank),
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

  completed(rank: number): number {
    return this.#completed[rank] ?? 0;
  }

  sinceMs(rank: number): HostTime {
    return toHostTime(this.#sinceMs[rank] ?? 0);
  }

  call(rank: number): string | null {
    return this.#call[rank] ?? null;
  }

  site(rank: number): string | null {
    return this.#site[rank] ?? null;
  }
}
