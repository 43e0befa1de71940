import { isLive, type RunListing } from '@rankwatch/core';

export const sectionNames = ['Stuck', 'Live', 'Recent'] as const;
export type SectionName = (typeof sectionNames)[number];

export function sectionOf(run: RunListing): SectionName {
  if (!isLive(run)) return 'Recent';
  return run.findingKind === null ? 'Live' : 'Stuck';
}

export interface SectionRow {
  section: SectionName;
  run: RunListing;
}

function urgencyOf({ section, run }: SectionRow): number {
  return Number(section === 'Stuck' && run.verdict.tone === 'stuck');
}

/** Proven before suspected, and otherwise newest first. With `frozen` rows, their contents change but none moves. */
export function arrangeRuns(runs: readonly RunListing[], frozen: readonly SectionRow[] | null): SectionRow[] {
  if (!frozen) {
    return runs
      .map((run) => ({ section: sectionOf(run), run }))
      .toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  }
  const byId = new Map(runs.map((run) => [run.id, run]));
  const kept = frozen.map(({ section, run }) => ({ section, run: byId.get(run.id) ?? run }));
  // Older runs that the reader asked for go at the very end, where they move nothing.
  const oldest = Math.min(...frozen.map(({ run }) => run.startedAt));
  const older = runs.filter((run) => run.startedAt < oldest && sectionOf(run) === 'Recent');
  return [...kept, ...arrangeRuns(older, null)];
}
