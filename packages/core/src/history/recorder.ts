import type { Finding } from '../model/finding.ts';
import type { HistoryEntry } from '../model/history.ts';
import { fromHostTime } from '../model/host-time.ts';
import type { StepState } from '../state/step-state.ts';
import { RankLog } from './rank-log.ts';
import { TableLog } from './table-log.ts';

/** Over less than this, a count of calls says more about the samples' timing than about the job. */
const RATE_OVER_MS = 750;

/**
 * Makes the entries of a live step's history. Its clock goes by the caller's, and never lags a host's, so that the time in
 * which no hub listened has its length too. No decision reads it.
 */
export class HistoryRecorder {
  readonly #step: StepState;
  readonly #findings = new Set<Finding>();
  readonly #ranks: RankLog;
  readonly #tables: TableLog;
  #calls: { atMs: number; count: number; perSecond: number | null } | undefined;

  constructor(step: StepState) {
    this.#step = step;
    this.#ranks = new RankLog(step);
    this.#tables = new TableLog(step, this.#ranks, step.history.length > 0);
    const told = new Map(
      step.history.flatMap(({ findings }) => findings).map((each) => [each.id, each.status]),
    );
    for (const finding of step.findings)
      if (told.get(finding.id) === finding.status) this.#findings.add(finding);
  }

  /** `focused` are the ranks on somebody's screen. */
  next(elapsedMs: number, focused: readonly number[] = []): HistoryEntry {
    const step = this.#step;

    const last = step.history.at(-1);
    const ownMs = last ? last.atMs + Math.max(1, Math.round(elapsedMs)) : 0;
    // A host's clock starts when it joins the run, so the run is at least as old as any of them says.
    const atMs = step.run.hosts.reduce(
      (latest, { clockMs }) => Math.max(latest, fromHostTime(clockMs)),
      ownMs,
    );

    const findings = step.findings.filter((finding) => !this.#findings.has(finding));
    this.#findings.clear();
    for (const finding of step.findings) this.#findings.add(finding);
    return {
      atMs,

      callsPerSecond: this.#callRate(atMs),
      ...this.#ranks.changes(atMs),
      ...this.#tables.changes(focused),
      findings,
      endedBy: step.run.endedBy,
      warningCount: step.run.warnings.length,
      attachmentCount: step.run.attachments.size,
      outputEnd: step.run.output?.end ?? null,
    };
  }

  /** Null until there are two counts, and while a host is silent. */
  #callRate(atMs: number): number | null {
    const {
      ranks,
      run: { hosts },
    } = this.#step;
    const before = this.#calls;
    if (hosts.some(({ silent }) => silent)) {
      this.#calls = undefined;
      return null;
    }
    if (before && atMs - before.atMs < RATE_OVER_MS) return before.perSecond;
    let count = 0;
    for (const rank of ranks.reported) count += ranks.completed(rank);
    const perSecond = before
      ? Math.round((Math.max(0, count - before.count) * 1000) / (atMs - before.atMs))
      : null;
    this.#calls = { atMs, count, perSecond };
    return perSecond;
  }
}
