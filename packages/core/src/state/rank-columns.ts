import { rankStates, type RankState, type RankSummary } from '../model/summary.ts';

const orNull = (value: number | undefined): number | null =>
  value === undefined || Number.isNaN(value) ? null : value;

/** The latest summary of every rank, one array a field, so that a large run is a few allocations. */
export class RankColumns {
  readonly size: number;
  readonly #state: Uint8Array;
  readonly #host: Int32Array;
  readonly #pid: Uint32Array;
  readonly #setup: Uint32Array;
  readonly #ops: Float64Array;
  readonly #completed: Float64Array;
  readonly #sinceMs: Float64Array;
  readonly #peer: Float64Array;
  readonly #tag: Float64Array;
  readonly #bytes: Float64Array;
  readonly #call: (string | null)[];
  readonly #site: (string | null)[];

  constructor(size: number) {
    this.size = size;
    this.#state = new Uint8Array(size);
    this.#host = new Int32Array(size).fill(-1);
    this.#pid = new Uint32Array(size);
    this.#setup = new Uint32Array(size);
    this.#ops = new Float64Array(size);
    this.#completed = new Float64Array(size);
    this.#sinceMs = new Float64Array(size);
    this.#peer = new Float64Array(size).fill(NaN);
    this.#tag = new Float64Array(size).fill(NaN);
    this.#bytes = new Float64Array(size).fill(NaN);
    this.#call = Array.from({ length: size }, () => null);
    this.#site = Array.from({ length: size }, () => null);
  }

  set(summary: RankSummary, hostIndex: number): void {
    const { rank } = summary;
    this.#state[rank] = rankStates.indexOf(summary.state);
    this.#host[rank] = hostIndex;
    this.#pid[rank] = summary.pid;
    this.#setup[rank] = summary.setup;
    this.#ops[rank] = summary.ops;
    this.#completed[rank] = summary.completed;
    this.#sinceMs[rank] = summary.sinceMs;
    this.#peer[rank] = summary.peer ?? NaN;
    this.#tag[rank] = summary.tag ?? NaN;
    this.#bytes[rank] = summary.bytes ?? NaN;
    this.#call[rank] = summary.call;
    this.#site[rank] = summary.site;
  }

  get(rank: number): RankSummary {
    return {
      rank,
      pid: this.#pid[rank] ?? 0,
      state: this.state(rank),
      ops: this.ops(rank),
      completed: this.completed(rank),
      sinceMs: this.sinceMs(rank),
      call: this.call(rank),
      peer: orNull(this.#peer[rank]),
      tag: orNull(this.#tag[rank]),
      bytes: orNull(this.#bytes[rank]),
      site: this.site(rank),
      setup: this.setup(rank),
    };
  }

  state(rank: number): RankState {
    return rankStates[this.#state[rank] ?? 0] ?? 'unknown';
  }

  /** -1 for a rank that no host has reported. */
  hostIndex(rank: number): number {
    return this.#host[rank] ?? -1;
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

  sinceMs(rank: number): number {
    return this.#sinceMs[rank] ?? 0;
  }

  call(rank: number): string | null {
    return this.#call[rank] ?? null;
  }

  site(rank: number): string | null {
    return this.#site[rank] ?? null;
  }
}
