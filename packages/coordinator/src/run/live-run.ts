import type { RunReport, Order, RunEvent, RunState } from '@rankwatch/core';
import type { Reporter, Reporters } from './reporters.ts';
import type { StackRequests } from './stack-requests.ts';

/** A run that is reported on: to its coordinator, or to a hub's mirror of its log. */
export interface LiveRun {
  readonly run: RunState;
  readonly reporters: Reporters;
  readonly stacks: StackRequests;
  /** Findings may still come, so the run should stay in memory. */
  readonly isDiagnosing?: boolean;
  attach(reporter: Reporter): void;
  /** Throws for what that reporter may not say. */
  take(reporter: Reporter, message: RunReport): void;
  apply(event: RunEvent): void;
  stop(order: Pick<Order, 'id' | 'person'>): void;
  /** Time passes by ticks and not by the clock, so a process that was suspended does not wake to find every host silent. */
  tick(elapsedMs: number): void;
  /** As the run leaves memory. */
  close?(): void;
}
