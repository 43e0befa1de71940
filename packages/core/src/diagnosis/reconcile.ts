import { isOpen, packFinding, type Conclusion, type Finding, type FindingKind } from '../model/finding.ts';
import { someRank, type RankRuns } from '../model/rank-runs.ts';
import { RankSet } from '../model/rank-set.ts';
import {
  currentTraits,
  firstRoundOf,
  hostOf,
  quietMs,
  stateOf,
  type StepState,
} from '../state/step-state.ts';

/** These tell of a culprit what no earlier finding has. */
const ALWAYS_NEWS: ReadonlySet<FindingKind> = new Set(['rank-died', 'host-silent', 'peer-unreachable']);

/**
 * Holds the latest conclusions against the run's open findings, and returns the findings that open, change or
 * are withdrawn. A finding keeps its id while its kind stays and its culprits overlap.
 */
export function reconcileFindings(step: StepState, conclusions: Conclusion[], now: number): Finding[] {
  const unmatched = new Set(conclusions);
  const changed: Finding[] = [];
  for (const finding of step.findings.filter(isOpen)) {
    const culprits = new RankSet(finding.culprits);
    const related = [...unmatched].filter((each) => each.culprits.some((rank) => culprits.has(rank)));
    const successor = related.find((each) => each.kind === finding.kind);
    if (stillStands(step, finding, related)) {
      for (const weaker of related.filter((each) => each === successor || !ALWAYS_NEWS.has(each.kind)))
        unmatched.delete(weaker);
    } else if (successor) {
      unmatched.delete(successor);
      const updated = { ...finding, ...packFinding(successor) };
      if (JSON.stringify(updated) !== JSON.stringify(finding)) changed.push(updated);
    } else {
      changed.push({ ...finding, status: 'withdrawn', withdrawnAt: now });
    }
  }

  let id = step.run.findings.at(-1)?.id ?? 0;
  for (const conclusion of unmatched) {
    changed.push({
      id: ++id,
      step: step.id,
      status: 'open',
      ...packFinding(conclusion),
      openedAt: now,
      withdrawnAt: null,
    });
  }
  return changed;
}

/** Only movement withdraws a finding. Ranks that are killed or fall silent have not moved on. */
function stillStands(step: StepState, finding: Finding, related: Conclusion[]): boolean {
  if (step.outcome === 'finished' || finding.kind === 'host-silent') return false;
  const isGone = (rank: number): boolean => isOutOfSight(step, rank);
  const areAllInSight =
    step.ranks.count('died', 'unwatched', 'unknown') === 0 && !step.run.hosts.some(({ silent }) => silent);
  const hasGone = (ranks: RankRuns): boolean => !areAllInSight && someRank(ranks, isGone);
  if (finding.kind !== 'rank-died' && hasGone(finding.culprits)) return true;

  const hasLostWaiter = hasGone(finding.waiting);
  const isProvenNow = related.some((each) => each.certainty === 'proven');
  // A proof does not lapse because one of its conditions can no longer be seen.
  if (finding.certainty === 'proven') {
    return (
      hasLostWaiter ||
      (!isProvenNow && !someRank(finding.culprits, (rank) => !isUnmovedSinceProof(step, rank)))
    );
  }
  const isQuiet = (rank: number): boolean =>
    isGone(rank) || !hostOf(step, rank) || quietMs(step, rank) >= step.run.meta.stallAfterMs;
  return !isProvenNow && hasLostWaiter && someRank(finding.culprits, isQuiet);
}

function isOutOfSight(step: StepState, rank: number): boolean {
  const state = stateOf(step, rank);
  return (
    state === 'died' || state === 'unwatched' || (state === 'unknown' && hostOf(step, rank) !== undefined)
  );
}

/** A run that was stored and resumed counts its rounds from 0 again, and its proofs are older than them all. */
function isUnmovedSinceProof(step: StepState, rank: number): boolean {
  return currentTraits(step, rank) !== undefined && firstRoundOf(step, rank) < Math.max(step.run.round, 1);
}
