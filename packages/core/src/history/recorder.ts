import type { Finding } from '../model/finding.ts';
import type { HistoryEntry } from '../model/history.ts';
import { fromHostTime, toHostTime } from '../model/host-time.ts';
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
  /** By the host's index. */
  readonly #calls = new Map<number, { clockMs: number; count: number; perSecond: number | null }>();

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

      callsPerSecond: this.#callRate(),
      ...this.#ranks.changes(atMs),
      ...this.#tables.changes(focused),
      findings,
      endedBy: step.run.endedBy,
      warningCount: step.run.warnings.length,
      attachmentCount: step.run.attachments.size,
      outputEnd: step.run.output?.end ?? null,
    };
  }

  /** The sum of the hosts' rates, each by its own clock. Null until each has two counts, and while one is silent. */
  #callRate(): number | null {
    const { ranks, run } = this.#step;
    // The hosts of a run that is being ended have taken their last look, so their rates would stay as they were.
    if (run.endedBy !== null || run.hosts.some(({ silent }) => silent)) {
      this.#calls.clear();
      return null;
    }
    let [sum, isKnown] = [0, ranks.byHost.size > 0];
    for (const [index, own] of ranks.byHost) {
      const clockMs = fromHostTime(run.hosts[index]?.clockMs ?? toHostTime(0));
      let calls = this.#calls.get(index);
      if (!calls || Math.abs(clockMs - calls.clockMs) >= RATE_OVER_MS) {
        const count = ranks.totalsOf(own).completed;
        // A new agent's clock starts again.
        const perSecond =
          calls && clockMs > calls.clockMs
            ? (Math.max(0, count - calls.count) * 1000) / (clockMs - calls.clockMs)
            : null;
        this.#calls.set(index, (calls = { clockMs, count, perSecond }));
      }
      sum += calls.perSecond ?? 0;
      isKnown &&= calls.perSecond !== null;
    }
    return isKnown ? Math.round(sum) : null;
  }
}
