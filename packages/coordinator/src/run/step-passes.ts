import {
  CALM,
  diagnose,
  fromHostTime,
  isCalm,
  isOpen,
  type Diagnosis,
  type StepState,
} from '@rankwatch/core';
import type { CopyFeeder } from './copy-feeder.ts';
import type { DiagnosisPort } from './diagnosis-port.ts';
import { Pace } from './pace.ts';

export interface StepPassesOptions {
  port: DiagnosisPort | undefined;
  copy: CopyFeeder;
  /** It is asked again as a pass that had to wait begins. */
  mayBegin: () => boolean;
  /** Called as a pass begins. What it returns is called with the result, unless the step has ended by then. */
  begin: (isLast: boolean) => (diagnosis: Diagnosis) => void;
  /** For a pass that has no caller to throw to. */
  onFailure: (error: unknown) => void;
}

/** Decides when and where one step is diagnosed: at once, between I/O, or on another thread. */
export class StepPasses {
  /** Something has come since the last pass began. */
  isStale = true;
  readonly #step: StepState;
  readonly #options: StepPassesOptions;
  readonly #pace = new Pace();
  #isUrgent = false;
  #isScheduled = false;
  #remoteCount = 0;
  #overdueCount = 0;

  constructor(step: StepState, options: StepPassesOptions) {
    this.#step = step;
    this.#options = options;
  }

  get isUnderWay(): boolean {
    return this.#isScheduled || this.#remoteCount > 0;
  }

  /** `isLast`: the run is about to be frozen, so the pass must see it as it is now. */
  ask(isUrgent: boolean, isLast = false): void {
    const [step, { port, copy, mayBegin }] = [this.#step, this.#options];
    this.isStale ||= isUrgent;
    if (!this.isStale || !mayBegin()) return;
    this.#isUrgent ||= isUrgent;
    if (this.#remoteCount > 0 && !isLast) return;
    if (isCalm(step)) {
      this.#overdueCount = 0;
      return this.#begin(isLast)(CALM);
    }
    if (port) this.#noteOverdue();
    if (!this.#isUrgent && !this.#pace.isRested(step.size)) return;
    if (copy.isFor(step)) return void this.#passRemotely(isLast);
    if (!port || isLast) return this.#passHere(isLast);
    this.#isScheduled = true;
    port.schedule(this.#passAsScheduled, this.#isUrgent);
  }

  /** A stall is due on screen at its limit, however many other passes wait. */
  #noteOverdue(): void {
    const { ranks, run } = this.#step;
    let count = 0;
    for (const [index, own] of ranks.byHost) {
      const [host, { earliestSinceMs, latestSinceMs }] = [run.hosts[index], ranks.totalsOf(own)];
      const limitMs = host ? fromHostTime(host.clockMs) - run.meta.stallAfterMs : -Infinity;
      count += Number(earliestSinceMs <= limitMs) + Number(latestSinceMs <= limitMs);
    }
    this.#isUrgent ||= count > this.#overdueCount;
    this.#overdueCount = count;
  }

  #begin(isLast: boolean): (diagnosis: Diagnosis) => void {
    this.isStale = false;
    this.#isUrgent = false;
    return this.#options.begin(isLast);
  }

  #passHere(isLast: boolean): void {
    const rest = this.#pace.begin();
    this.#begin(isLast)(diagnose(this.#step));
    rest();
  }

  readonly #passAsScheduled = (): void => {
    this.#isScheduled = false;
    try {
      if (this.isStale && this.#options.mayBegin()) this.#passHere(false);
    } catch (error) {
      this.#options.onFailure(error);
    }
  };

  async #passRemotely(isLast: boolean): Promise<void> {
    const [step, rest, take] = [this.#step, this.#pace.begin(), this.#begin(isLast)];
    const isLive = (): boolean => step.outcome === null && step.run.end === null;
    this.#remoteCount++;
    try {
      const diagnosis = await this.#options.copy.diagnose(step).finally(() => this.#remoteCount--);
      // Only the other thread has worked, so a stall that has no finding yet rests less.
      rest(step.findings.some(isOpen) ? undefined : 1);
      // A step that has moved on meanwhile is stale, and gets no finding of its past.
      if (isLive() && !isCalm(step)) take(diagnosis);
      if (this.#isUrgent) this.ask(true);
    } catch (error) {
      this.isStale = true;
      if (isLive()) this.#options.onFailure(error);
    }
  }
}
