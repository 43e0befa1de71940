import { isOpen, type Conclusion, type Finding } from '../model/finding.ts';
import { currentDetail, hostOf, stateOf, type RunState } from '../state/run-state.ts';

/**
 * Holds the latest conclusions against the run's open findings, and returns the findings that open, change or
 * are withdrawn. A finding keeps its id while its kind stays and its culprits overlap.
 */
export function reconcileFindings(run: RunState, conclusions: Conclusion[], now: number): Finding[] {
  const unmatched = new Set(conclusions);
  const changed: Finding[] = [];
  for (const finding of run.findings.filter(isOpen)) {
    const culprits = new Set(finding.culprits);
    const related = [...unmatched].filter((each) => each.culprits.some((rank) => culprits.has(rank)));
    const successor = related.find((each) => each.kind === finding.kind);
    if (stillStands(run, finding, related)) {
      for (const weaker of related.filter((each) => each.kind !== 'rank-died')) unmatched.delete(weaker);
    } else if (successor) {
      unmatched.delete(successor);
      const updated = { ...finding, ...successor };
      if (JSON.stringify(updated) !== JSON.stringify(finding)) changed.push(updated);
    } else {
      changed.push({ ...finding, status: 'withdrawn', withdrawnAt: now });
    }
  }

  let id = run.findings.at(-1)?.id ?? 0;
  for (const conclusion of unmatched) {
    changed.push({ id: ++id, status: 'open', ...conclusion, openedAt: now, withdrawnAt: null });
  }
  return changed;
}

/** Only movement withdraws a finding. Ranks that are killed or fall silent have not moved on. */
function stillStands(run: RunState, finding: Finding, related: Conclusion[]): boolean {
  if (run.end?.outcome === 'finished') return false;
  const isGone = (rank: number): boolean =>
    stateOf(run, rank) === 'died' || (stateOf(run, rank) === 'unknown' && hostOf(run, rank) !== undefined);
  if (finding.kind !== 'rank-died' && (finding.culprits.some(isGone) || finding.waiting.some(isGone)))
    return true;

  // A proof does not lapse because one of its conditions can no longer be seen.
  const isUnmoved = (rank: number): boolean =>
    currentDetail(run, rank) !== undefined && (run.details.get(rank)?.round ?? Infinity) < run.round;
  const isProvenAgain = related.some((each) => each.certainty === 'proven');
  return finding.certainty === 'proven' && !isProvenAgain && finding.culprits.every(isUnmoved);
}
