import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import './ranks.css';

interface RankLinkProps {
  rank: number;
  className?: string;
  label?: string;
  children: ReactNode;
}

/** Opens a rank's drawer. */
export function RankLink({ rank, className = 'rank-link', label, children }: RankLinkProps): ReactNode {
  return (
    <Link
      from="/runs/$id"
      to="."
      search={(search) => ({ ...search, rank })}
      resetScroll={false}
      className={className}
      aria-label={label}
    >
      {children}
    </Link>
  );
}
