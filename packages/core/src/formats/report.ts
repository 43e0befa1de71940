import type { Evidence, Finding } from '../model/finding.ts';
import type { EndedBy, RunEnd } from '../model/ending.ts';
import type { Warning } from '../model/run.ts';
import type { StackRow } from '../stacks/tree.ts';
import { countWatchedRanks, type RunState } from '../state/run-state.ts';
import { setupDifferences } from '../views/setup-differences.ts';
import { stacksView } from '../views/stacks-view.ts';
import { rankFindings, verdictOf, type Verdict } from '../views/verdict.ts';

/** What `--report` writes. Scripts depend on it: add fields, never rename one. */
export interface Report {
  schemaVersion: 1;
  run: string;
  /** Until the job ends, what would be true if it were killed now: `aborted`, with no exit code. */
  outcome: RunEnd['outcome'];
  exitCode: number | null;
  endedBy: EndedBy | null;
  /** 0 where no rank was seen. */
  worldSize: number;
  watchedRanks: number;
  verdict: Verdict;
  findings: Finding[];
  warnings: Warning[];
  /** The ranks whose library or transport settings differ from the rest. */
  differences: Evidence[];
  /** The stacks that were taken, merged into a tree. */
  stacks: StackRow[];
}

export function reportOf(run: RunState): Report {
  return {
    schemaVersion: 1,
    run: run.meta.id,
    outcome: run.end?.outcome ?? 'aborted',
    exitCode: run.end?.exitCode ?? null,
    endedBy: run.endedBy,
    worldSize: run.ranks.size,
    watchedRanks: countWatchedRanks(run),
    verdict: verdictOf(run),
    findings: rankFindings(run.findings),
    warnings: run.warnings,
    differences: setupDifferences(run),
    stacks: stacksView(run).rows,
  };
}
