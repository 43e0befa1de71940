import { Link } from '@tanstack/react-router';
import { use, type ReactNode } from 'react';
import { applyChoice, StepContext, type RunSearch } from '../run/selection.ts';
import './ranks.css';

interface RankLinkProps {
  rank: number;
  className?: string;
  label?: string;
  /** What else it chooses. */
  choice?: RunSearch | undefined;
  children: ReactNode;
}

/** Opens a rank's drawer. */
export function RankLink({
  rank,
  className = 'rank-link',
  label,
  choice,
  children,
}: RankLinkProps): ReactNode {
  const step = use(StepContext);
  return (
    <Link
      from="/runs/$id"
      to="."
      search={(search) => applyChoice(search, { rank, ...choice }, step)}
      resetScroll={false}
      className={className}
      aria-label={label}
    >
      {children}
    </Link>
  );
}
