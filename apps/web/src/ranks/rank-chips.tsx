import { formatCount, type RankRuns } from '@rankwatch/core';
import { useMemo, type ReactNode } from 'react';
import type { RunSearch } from '../run/selection.ts';
import { Icon } from '../ui/icon.tsx';
import { RankLink } from './rank-link.tsx';
import { rankRanges } from './rank-ranges.ts';

interface RankChipsProps {
  label: string;
  ranks: RankRuns;
  areCulprits?: boolean;
  maxChips?: number;
  choice?: RunSearch;
}

/** A range's chip opens its first rank. */
export function RankChips({
  label,
  ranks,
  areCulprits = false,
  maxChips = 8,
  choice,
}: RankChipsProps): ReactNode {
  const { ranges, omitted } = useMemo(() => rankRanges(ranks, maxChips), [ranks, maxChips]);
  if (ranks.length === 0) return null;
  return (
    <ul className="rank-chips" aria-label={label}>
      {ranges.map(({ first, last }) => (
        <li key={first}>
          <RankLink
            rank={first}
            choice={choice}
            className={areCulprits ? 'rank-chip culprit' : 'rank-chip'}
            label={first === last ? `Rank ${first}` : `Ranks ${first}-${last}`}
          >
            {areCulprits && <Icon name="target" />}
            {first === last ? first : `${first}-${last}`}
          </RankLink>
        </li>
      ))}
      {omitted > 0 && <li className="faint small">and {formatCount(omitted)} more</li>}
    </ul>
  );
}
