import { ABORTED_STATUS, type RunEnd } from '../model/ending.ts';
import type { RunState } from '../state/run-state.ts';
import { findHostProblems } from './acceptance.ts';
import { benchOf, progressOf } from './state.ts';

/** How a benchmark has ended, once the ranks of all its hosts have. */
export function benchEndOf(run: RunState, endedAt: number): RunEnd | undefined {
  const bench = benchOf(run);
  if (!bench || run.end || bench.endedHosts.size < bench.placement.length) return undefined;
  const { done, total } = progressOf(bench);
  const hasFailingHost = bench.spec.benchmark === 'pairs' && findHostProblems(bench).length > 0;
  const hasFailed = bench.failures.length > 0 || hasFailingHost || done < total;
  const outcome = run.endedBy ? 'aborted' : hasFailed ? 'failed' : 'finished';
  return {
    outcome,
    exitCode: outcome === 'finished' ? 0 : run.endedBy === 'abort-on' ? ABORTED_STATUS : 1,
    endedAt,
  };
}
