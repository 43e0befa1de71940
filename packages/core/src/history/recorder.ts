import { progressOf } from '../bench/state.ts';
import type { Finding } from '../model/finding.ts';
import type { HistoryStep } from '../model/history.ts';
import type { RunState } from '../state/run-state.ts';
import { RankLog } from './rank-log.ts';
import { TableLog } from './table-log.ts';

/** Over less than this, a count of calls says more about the samples' timing than about the job. */
const RATE_OVER_MS = 750;

/**
 * Makes the steps of a live run's history. Its clock goes by the caller's, and never lags a host's, so that the time in
 * which no hub listened has its length too. No decision reads it.
 */
export class HistoryRecorder {
  readonly #run: RunState;
  readonly #findings = new Set<Finding>();
  #logs: { world: number; ranks: RankLog; tables: TableLog } | undefined;
  #calls: { atMs: number; count: number; perSecond: number | null } | undefined;

  constructor(run: RunState) {
    this.#run = run;
    if (run.history.length === 0) return;
    this.#startWorld(true);
    const told = new Map(
      run.history.flatMap(({ findings }) => findings).map((each) => [each.id, each.status]),
    );
    for (const finding of run.findings)
      if (told.get(finding.id) === finding.status) this.#findings.add(finding);
  }

  /** `focused` are the ranks on somebody's screen. A run with no ranks yet has no history. */
  next(elapsedMs: number, focused: readonly number[] = []): HistoryStep | undefined {
    const run = this.#run;
    if (run.ranks.size === 0) return undefined;
    const last = run.history.at(-1);
    const ownMs = last ? last.atMs + Math.max(1, Math.round(elapsedMs)) : 0;
    const atMs = run.hosts.reduce((latest, { clockMs }) => Math.max(latest, clockMs), ownMs);
    const { ranks, tables } = this.#logs?.world === run.world ? this.#logs : this.#startWorld(false);
    const findings = run.findings.filter((finding) => !this.#findings.has(finding));
    this.#findings.clear();
    for (const finding of run.findings) this.#findings.add(finding);
    return {
      atMs,
      world: run.world,
      size: run.ranks.size,
      callsPerSecond: this.#callRate(atMs),
      ...ranks.news(atMs),
      ...tables.news(focused),
      findings,
      endedBy: run.endedBy,
      warningCount: run.warnings.length,
      resultCount: run.bench ? progressOf(run.bench).done : 0,
      outputEnd: run.output?.end ?? null,
    };
  }

  #startWorld(isResumed: boolean): { ranks: RankLog; tables: TableLog } {
    const ranks = new RankLog(this.#run);
    this.#calls = undefined;
    this.#logs = { world: this.#run.world, ranks, tables: new TableLog(this.#run, ranks, isResumed) };
    return this.#logs;
  }

  /** Null until there are two counts, and while a host is silent. */
  #callRate(atMs: number): number | null {
    const { ranks, hosts } = this.#run;
    const before = this.#calls;
    if (hosts.some(({ silent }) => silent)) {
      this.#calls = undefined;
      return null;
    }
    if (before && atMs - before.atMs < RATE_OVER_MS) return before.perSecond;
    let count = 0;
    for (let rank = 0; rank < ranks.size; rank++) count += ranks.completed(rank);
    const perSecond = before
      ? Math.round((Math.max(0, count - before.count) * 1000) / (atMs - before.atMs))
      : null;
    this.#calls = { atMs, count, perSecond };
    return perSecond;
  }
}
