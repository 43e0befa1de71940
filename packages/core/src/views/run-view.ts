import { unpackAdvisory, type Advisory } from '../model/advisory.ts';
import { unpackEvidence, unpackFinding, type Evidence, type UnpackedFinding } from '../model/finding.ts';
import type { StepState } from '../state/run-state.ts';
import { unfoldCodes } from './rank-codes.ts';
import { runPageView, type RunPageView } from './run-page-view.ts';

/** A run as scripts and the command get it: what its page shows, with the ranks one by one. */
export interface RunView extends Omit<
  RunPageView,
  'findings' | 'advisories' | 'differences' | 'foldedStates' | 'foldedWaitLevels' | 'longestWaitMs'
> {
  findings: UnpackedFinding[];
  advisories: Advisory[];
  differences: Evidence[];
  /** Read it with `stateAt`. */
  states: string;
  /** Read `levels` with `waitLevelAt`. */
  waits: { levels: string; longestMs: number };
}

export function runView(step: StepState): RunView {
  const { foldedStates, foldedWaitLevels, longestWaitMs, ...page } = runPageView(step);
  return {
    ...page,
    findings: page.findings.map(unpackFinding),
    advisories: page.advisories.map(unpackAdvisory),
    differences: page.differences.map(unpackEvidence),
    states: unfoldCodes(foldedStates),
    waits: { levels: unfoldCodes(foldedWaitLevels), longestMs: longestWaitMs },
  };
}
