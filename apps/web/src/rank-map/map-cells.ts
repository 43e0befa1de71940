import { severityOf, stateAt, waitLevelAt, type RankShare, type RankState } from '@rankwatch/core';
import type { Blame } from '../ranks/blame.ts';
import type { MapLayout, Place } from './map-layout.ts';
import type { UsefulShares } from './useful-shares.ts';

export interface Cell {
  place: Place;
  /** The rank that speaks for the cell: a culprit if it has one, or else the worst off. */
  rank: number;
  state: RankState;
  isCulprit: boolean;
  /** By an advisory on time. */
  isNamed: boolean;
  /** How long it has waited, where the map shows that. */
  level: number;
  /** Its useful time, where the map shows that. Null if it was not measured. */
  share: RankShare | null | undefined;
}

export interface Coloring {
  states: string;
  /** Empty unless the map is coloured by time waited. */
  levels: string;
  /** Only where it is coloured by useful time. */
  shares: UsefulShares | undefined;
  blame: Blame;
}

/** These matter more than a rank's useful time. */
export const hidesShare = (state: RankState): boolean => severityOf(state) >= severityOf('unwatched');

export function readCells({ places }: MapLayout, { states, levels, shares, blame }: Coloring): Cell[] {
  let [lastCode, severity] = [-1, 0];
  const hiddenFrom = severityOf('unwatched');
  function weightOf(rank: number): number {
    // A million are weighed, and most are in the state of the one before.
    if (states.charCodeAt(rank) !== lastCode)
      [lastCode, severity] = [states.charCodeAt(rank), severityOf(stateAt(states, rank))];
    const blamed = blame.culprits.has(rank) ? 1000 : 0;
    if (severity >= hiddenFrom) return blamed + 500 + severity;
    const marked = blamed + (blame.named.has(rank) ? 200 : 0);
    if (!shares) return marked + severity * 10 + waitLevelAt(levels, rank);
    const share = shares.of(rank);
    return marked + (share ? Math.abs(share.useful - shares.median) : 1);
  }
  function worstOf(ranks: Int32Array): number {
    let [worst, most] = [0, -1];
    for (const rank of ranks) {
      const weight = weightOf(rank);
      if (weight > most) [worst, most] = [rank, weight];
    }
    return worst;
  }
  return places.map((place) => {
    const rank = worstOf(place.ranks);
    const [state, isCulprit] = [stateAt(states, rank), blame.culprits.has(rank)];
    return {
      place,
      rank,
      state,
      isCulprit,
      isNamed: !isCulprit && blame.named.has(rank),
      level: waitLevelAt(levels, rank),
      share: isCulprit || hidesShare(state) ? undefined : shares?.of(rank),
    };
  });
}
