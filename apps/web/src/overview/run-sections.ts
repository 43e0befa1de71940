import { isLive, type RunListing } from '@rankwatch/core';

export const sectionNames = ['Stuck', 'Live', 'Recent'] as const;
export type SectionName = (typeof sectionNames)[number];

export function sectionOf(run: RunListing): SectionName {
  if (!isLive(run)) return 'Recent';
  return run.findingKind === null ? 'Live' : 'Stuck';
}

export interface Place {
  section: SectionName;
  run: RunListing;
}

function urgencyOf({ section, run }: Place): number {
  return Number(section === 'Stuck' && run.verdict.tone === 'stuck');
}

/** Proven before suspected, and otherwise newest first. With `held` places, rows change but none moves. */
export function placeRuns(runs: readonly RunListing[], held: readonly Place[] | null): Place[] {
  if (!held) {
    return runs
      .map((run) => ({ section: sectionOf(run), run }))
      .toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  }
  const byId = new Map(runs.map((run) => [run.id, run]));
  const kept = held.map(({ section, run }) => ({ section, run: byId.get(run.id) ?? run }));
  // Older runs that the reader asked for go at the very end, where they move nothing.
  const oldest = Math.min(...held.map(({ run }) => run.startedAt));
  const older = runs.filter((run) => run.startedAt < oldest && sectionOf(run) === 'Recent');
  return [...kept, ...placeRuns(older, null)];
}
