/** The selected rank lives in the address, as `?rank=N`. Every view of the run page shares it. */
import { useNavigate, useSearch } from '@tanstack/react-router';

export interface RunSearch {
  rank?: number | undefined;
}

export function parseRunSearch({ rank }: Record<string, unknown>): RunSearch {
  return { rank: typeof rank === 'number' && Number.isSafeInteger(rank) && rank >= 0 ? rank : undefined };
}

export function useSelectedRank(): number | undefined {
  return useSearch({ from: '/runs/$id', select: (search) => search.rank });
}

export function useSelectRank(): (rank: number | undefined) => void {
  const navigate = useNavigate({ from: '/runs/$id' });
  return (rank) => void navigate({ search: (search) => ({ ...search, rank }), resetScroll: false });
}
