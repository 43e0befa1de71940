import { formatDuration, formatWildcard, isInsideMpi, type RankRow, type RankState } from '@rankwatch/core';

const ROOTED_COLLECTIVE = /^MPI_I?(bcast|reduce|gatherv?|scatterv?)(_init)?(_c)?$/i;

export function describePeer({ call, peer }: RankRow): string | null {
  if (peer === null) return null;
  return ROOTED_COLLECTIVE.test(call ?? '') ? `root ${peer}` : formatWildcard(peer);
}

/** Time without a call is waiting only inside MPI. */
export function describeQuiet(state: RankState, quietMs: number | null): string | null {
  if (quietMs === null) return null;
  if (state === 'computing') return `${formatDuration(quietMs)} since a call`;
  return isInsideMpi(state) || state === 'starting' || state === 'stopped' ? formatDuration(quietMs) : null;
}
