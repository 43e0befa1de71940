import { severityOf, stateAt, waitLevelAt, type ShownState } from '@rankwatch/core';
import type { MapLayout, Place } from './map-layout.ts';

export interface Cell {
  place: Place;
  /** The rank that speaks for the cell: a culprit if it has one, or else the worst off. */
  rank: number;
  state: ShownState;
  isCulprit: boolean;
  /** How long it has waited, where the map shows that. */
  level: number;
}

/** `levels` is empty where the map is coloured by state. */
export function readCells(
  { places }: MapLayout,
  states: string,
  levels: string,
  culprits: ReadonlySet<number>,
): Cell[] {
  const weightOf = (rank: number): number =>
    Number(culprits.has(rank)) * 1000 + severityOf(stateAt(states, rank)) * 10 + waitLevelAt(levels, rank);
  return places.map((place) => {
    const rank = place.ranks.reduce((worst, other) => (weightOf(other) > weightOf(worst) ? other : worst));
    return {
      place,
      rank,
      state: stateAt(states, rank),
      isCulprit: culprits.has(rank),
      level: waitLevelAt(levels, rank),
    };
  });
}
