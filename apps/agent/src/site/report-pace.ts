import { quietMs, siteHeartbeatMs, type RunState, type StepState } from '@rankwatch/core';
import type { SamplePace } from '../runs/sample-pace.ts';

/** A rank in one of these may be news to the hub. The other states come and go with every call. */
const LASTING_STATES = ['unwatched', 'starting', 'finalizing', 'finished', 'stopped', 'died'] as const;

/**
 * When a site's run is sent to the hub. Ranks that only move on wait for the heartbeat, since a hub hears thousands of
 * hosts. Whatever a finding could rest on goes at once.
 */
export class ReportPace {
  readonly #run: RunState;
  readonly #pace: SamplePace;
  #sent = { beat: -1, gist: '' };
  #latest = { seq: -1, gist: '' };

  constructor(run: RunState, pace: SamplePace) {
    this.#run = run;
    this.#pace = pace;
  }

  isHeartbeatDue(nowMs: number): boolean {
    return this.#beatAt(nowMs) !== this.#sent.beat;
  }

  /** Returns whether the run is to be sent now, and takes it that it then is. */
  takeTurn(nowMs: number): boolean {
    const { seq, steps, warnings } = this.#run;
    if (seq !== this.#latest.seq)
      this.#latest = { seq, gist: [warnings.length, ...[...steps.values()].map(this.#gistOf)].join() };
    const { gist } = this.#latest;
    if (gist === this.#sent.gist && !this.isHeartbeatDue(nowMs)) return false;
    this.#sent = { beat: this.#beatAt(nowMs), gist };
    return true;
  }

  #beatAt(nowMs: number): number {
    return Math.floor(nowMs / siteHeartbeatMs(this.#run.meta));
  }

  /** Once a rank stands still, every change of the step's ranks counts, and so does passing the stall limit. */
  readonly #gistOf = (step: StepState): unknown => {
    const { ranks } = step;
    const { objects } = this.#run.seqOf;
    if (step.outcome !== null) return objects.get(step);
    const { tablesAfterMs, stallAfterMs } = this.#pace;
    let [still, overdue] = [0, 0];
    for (const rank of ranks.reported) {
      const ms = quietMs(step, rank);
      if (ms >= tablesAfterMs) still++;
      if (ms >= stallAfterMs) overdue++;
    }
    const counts = LASTING_STATES.map((state) => ranks.count(state));
    return [objects.get(step), ranks.reported.length, counts, still > 0 && objects.get(ranks), overdue];
  };
}
