/** Which runs have a finding that came while this page was open, and that the reader has not looked at. */
import { isLive, limits, type RunListing } from '@rankwatch/core';
import { useEffect } from 'react';
import { create } from 'zustand';

export const useUnseenRuns = create<ReadonlySet<string>>(() => new Set());

/** A finding is new once, however often its sentence is reworded. A suspicion that is proven is new again. */
const findingKeyOf = ({ id, findingKind, verdict }: RunListing): string =>
  `${id} ${findingKind} ${verdict.tone}`;

export function newFindings(before: readonly RunListing[], now: readonly RunListing[]): RunListing[] {
  const known = new Set(before.map(findingKeyOf));
  // When one leaves a full list, an old one comes into it.
  const oldestMs = Math.min(...before.map(({ startedAt }) => startedAt));
  const isFromThePast = (run: RunListing): boolean =>
    run.endedAt !== null && run.endedAt < oldestMs && before.length > 0;
  const stuckAt = before.flatMap((run) => (isLive(run) ? (run.foundAt ?? []) : []));
  const wasLeftOut = ({ foundAt }: RunListing): boolean =>
    stuckAt.length >= limits.alarms && (foundAt ?? Infinity) < Math.min(...stuckAt);
  return now.filter((run) => !known.has(findingKeyOf(run)) && !isFromThePast(run) && !wasLeftOut(run));
}

/** By the ids of runs and the keys of shared stalls. `standing` are all of those, so that one which was withdrawn counts no more. */
export function markUnseen(added: readonly string[], standing: readonly string[]): void {
  const unseen = new Set([...useUnseenRuns.getState(), ...added]);
  useUnseenRuns.setState(new Set(standing.filter((id) => unseen.has(id))), true);
}

/** While the tab is in sight, this page shows that run's finding, or with no id every run's. */
export function useSeen(id?: string): void {
  useEffect(() => {
    const markSeen = (): void => {
      const unseen = [...useUnseenRuns.getState()];
      const rest = unseen.filter((each) => id !== undefined && each !== id);
      if (!document.hidden && rest.length < unseen.length) useUnseenRuns.setState(new Set(rest), true);
    };
    markSeen();
    const unsubscribe = useUnseenRuns.subscribe(markSeen);
    document.addEventListener('visibilitychange', markSeen);
    return () => {
      unsubscribe();
      document.removeEventListener('visibilitychange', markSeen);
    };
  }, [id]);
}
