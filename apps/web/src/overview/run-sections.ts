import { isLive, type RunListing } from '@rankwatch/core';
import type { Overview } from '@rankwatch/hub';

export const sectionNames = ['Stuck', 'Suspect', 'Live', 'Recent'] as const;
export type SectionName = (typeof sectionNames)[number];

export interface SectionRow {
  section: SectionName;
  run: RunListing;
  /** The hub lists it no more, so `run` is out of date. It stays only to keep the other rows in place. */
  isGone?: boolean;
}

type Listed = Pick<Overview, 'runs' | 'idling' | 'listedStall'>;

/** A suspicion may be slow work. One that many jobs share is not. */
function sectionOf(run: RunListing, { listedStall }: Listed): SectionName {
  if (!isLive(run)) return 'Recent';
  if (run.findingKind === null) return 'Live';
  return run.verdict.tone === 'suspect' && listedStall === null ? 'Suspect' : 'Stuck';
}

export const hasFinding = ({ section }: SectionRow): boolean => section === 'Stuck' || section === 'Suspect';

/** Runs with a finding by the cores that they idle, and otherwise newest first. */
export function arrangeRuns(listed: Listed): SectionRow[] {
  const { runs, idling } = listed;
  const coresOf = ({ run: { id } }: SectionRow): number => (idling[id]?.idleMs ? idling[id].cores : 0);
  const placeOf = ({ section }: SectionRow): number => sectionNames.indexOf(section);
  return runs
    .map((run) => ({ section: sectionOf(run, listed), run }))
    .toSorted((a, b) => placeOf(a) - placeOf(b) || coresOf(b) - coresOf(a));
}

/** The `frozen` rows with the contents of the `current` ones. None moves. */
export function keepPlaces(frozen: readonly SectionRow[], current: readonly SectionRow[]): SectionRow[] {
  const byId = new Map(current.map(({ run }) => [run.id, run]));
  const kept = frozen.map(({ section, run }) => ({
    section,
    run: byId.get(run.id) ?? run,
    isGone: !byId.has(run.id),
  }));
  // Older runs that the reader asked for go at the very end, where they move nothing.
  const oldest = Math.min(...frozen.map(({ run }) => run.startedAt));
  return [...kept, ...current.filter(({ section, run }) => section === 'Recent' && run.startedAt < oldest)];
}

/** The runs with a finding that the `shown` rows lack, or have in a calmer section. */
export function heldBack(shown: readonly SectionRow[], current: readonly SectionRow[]): RunListing[] {
  const places = new Map(shown.map(({ section, run }) => [run.id, sectionNames.indexOf(section)]));
  return current
    .filter(
      (row) => hasFinding(row) && (places.get(row.run.id) ?? Infinity) > sectionNames.indexOf(row.section),
    )
    .map(({ run }) => run);
}
