import { isLive, type Idling, type RunListing } from '@rankwatch/core';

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

/** By the id of each stuck run. */
export type IdlingByRun = Record<string, Idling | undefined>;

function isProven({ section, run }: SectionRow): number {
  return Number(section === 'Stuck' && run.verdict.tone === 'stuck');
}

/**
 * Stuck runs by the cores that they idle, then proven before suspected, and otherwise newest first.
 * With `frozen` rows, their contents change but none moves.
 */
export function arrangeRuns(
  runs: readonly RunListing[],
  frozen: readonly SectionRow[] | null,
  idling: IdlingByRun = {},
): SectionRow[] {
  if (!frozen) {
    const coresOf = ({ section, run: { id } }: SectionRow): number =>
      section === 'Stuck' && idling[id]?.idleMs ? idling[id].cores : 0;
    return runs
      .map((run) => ({ section: sectionOf(run), run }))
      .toSorted((a, b) => coresOf(b) - coresOf(a) || isProven(b) - isProven(a));
  }
  const byId = new Map(runs.map((run) => [run.id, run]));
  const kept = frozen.map(({ section, run }) => ({ section, run: byId.get(run.id) ?? run }));
  // Older runs that the reader asked for go at the very end, where they move nothing.
  const oldest = Math.min(...frozen.map(({ run }) => run.startedAt));
  const older = runs.filter((run) => run.startedAt < oldest && sectionOf(run) === 'Recent');
  return [...kept, ...arrangeRuns(older, null)];
}
