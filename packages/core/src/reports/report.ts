import { rankAdvisories, type Advisory } from '../model/advisory.ts';
import { unpackFinding, type Evidence, type UnpackedFinding } from '../model/finding.ts';
import type { EndedBy, RunEnd } from '../model/ending.ts';
import type { Warning } from '../model/run.ts';
import type { StackRow } from '../stacks/tree.ts';
import type { Job } from '../model/job.ts';
import type { RunState } from '../state/run-state.ts';
import { countWatchedRanks } from '../state/step-state.ts';
import { reportedStep, stepSummary, type StepSummary } from '../views/steps.ts';
import { stepTimes, wholeEfficiency, type EfficiencyValues, type StepTimeRow } from '../views/step-times.ts';
import { setupDifferences } from '../diagnosis/setup-differences.ts';
import { sourceView, type SourcePlace } from '../views/source-view.ts';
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
  job: Job | null;
  /** Until a step ends, its outcome is `aborted` too. */
  steps: StepSummary[];
  /** These two are of the step with the first finding, or else of the last. 0 where no rank was seen. */
  worldSize: number;
  watchedRanks: number;
  verdict: Verdict;
  findings: UnpackedFinding[];
  advisories: Omit<Advisory, 'id' | 'openedAt' | 'withdrawnAt'>[];
  /** Of the step with the most ranks times elapsed time. Null with too few samples, and unless all its ranks were measured. */
  efficiency: EfficiencyValues | null;
  /** Of each step that was sampled. */
  time: StepTimeRow[];
  warnings: Warning[];
  /** The ranks whose library or transport settings differ from the rest. */
  differences: Evidence[];
  /** The stacks that were taken, merged into a tree. */
  stacks: StackRow[];
  /** Only with `--with-source`. */
  source?: SourcePlace[];
}

export function reportOf(run: RunState, withSource = false): Report {
  const step = reportedStep(run);
  return {
    schemaVersion: 1,
    run: run.meta.id,
    outcome: run.end?.outcome ?? 'aborted',
    exitCode: run.end?.exitCode ?? null,
    endedBy: run.endedBy,
    job: run.job,
    steps: [...run.steps.values()].map((each) => ({
      ...stepSummary(each),
      outcome: each.outcome ?? 'aborted',
    })),
    worldSize: step.size,
    watchedRanks: countWatchedRanks(step),
    verdict: verdictOf(run),
    findings: rankFindings(run.findings).map(unpackFinding),
    advisories: rankAdvisories(run.advisories).map(
      ({ step: id, kind, status, culprits, hosts, summary, evidence, nextStep }) => ({
        step: id,
        kind,
        status,
        culprits,
        ...(hosts && { hosts }),
        summary,
        evidence,
        nextStep,
      }),
    ),
    efficiency: wholeEfficiency(run),
    time: stepTimes(run),
    warnings: run.warnings,
    differences: setupDifferences(step),
    stacks: stacksView(step).rows,
    ...(withSource && { source: sourceView(step).places }),
  };
}
