import {
  emptyBatch,
  type BenchFailure,
  type ResultBatch,
  type BenchRank,
  type HostFault,
  type Route,
} from '@rankwatch/core';
import type { RankLine } from './rank-lines.ts';

/** The hub stores a run for every batch, so lines that come close together travel together. */
const GATHER_MS = 50;

/** Turns ranks' lines into batches of results. */
export class ResultBatcher {
  readonly #publish: (batch: ResultBatch) => void;
  readonly #forcedRoutes: Route[];
  readonly #ranks = new Map<number, BenchRank>();
  #batch = emptyBatch();
  #timer: NodeJS.Timeout | undefined;

  constructor(forcedRoutes: Route[], publish: (batch: ResultBatch) => void) {
    this.#forcedRoutes = forcedRoutes;
    this.#publish = publish;
  }

  take(line: Extract<RankLine, { type: 'row' | 'pair' | 'rank' | 'route' | 'memory' }>): void {
    if (line.type === 'row') this.#batch.rows.push(line);
    else if (line.type === 'pair') this.#batch.pairs.push(line);
    else this.#update(line);
    this.#timer ??= setTimeout(() => this.flush(), GATHER_MS);
  }

  fail(failure: BenchFailure): void {
    this.#batch.failures.push(failure);
    this.flush();
  }

  noteFault(fault: HostFault): void {
    this.#batch.hostFaults.push(fault);
  }

  flush(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#publish({ ...this.#batch, ranks: [...new Set(this.#batch.ranks)].map((rank) => ({ ...rank })) });
    this.#batch = emptyBatch();
  }

  #update(line: Extract<RankLine, { type: 'rank' | 'route' | 'memory' }>): void {
    const { rank } = line;
    const entry = this.#ranks.get(rank) ?? {
      rank,
      cpu: null,
      routes: this.#forcedRoutes,
      residentBytes: null,
    };
    if (line.type === 'rank') entry.cpu = line.cpu;
    else if (line.type === 'memory') entry.residentBytes = line.residentBytes;
    else entry.routes = [...entry.routes.filter(({ transport }) => transport !== line.transport), line];
    this.#ranks.set(rank, entry);
    this.#batch.ranks.push(entry);
  }
}
