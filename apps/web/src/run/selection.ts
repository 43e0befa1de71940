/** All that the reader has chosen on the run page lives in the address. Each field is read alone, so a bad one costs only itself. */
import { limits, matrixAxes, type MatrixAxis } from '@rankwatch/core';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { viewNames, type ViewName } from '../views/view-names.ts';

export interface RunSearch {
  rank?: number | undefined;
  view?: ViewName | undefined;
  /** The time cursor, in ms of the run's history. Without it, the page shows the present. */
  at?: number | undefined;
  color?: 'waited' | undefined;
  by?: MatrixAxis | undefined;
  /** Two ranks, as `1-2`. */
  pair?: string | undefined;
}

const countIn = (value: unknown): number | undefined =>
  typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;

export function parsePair(text: unknown): [number, number] | undefined {
  const [, a, b] = /^(\d+)-(\d+)$/.exec(typeof text === 'string' ? text : '') ?? [];
  return Number(a) < limits.ranks && Number(b) < limits.ranks ? [Number(a), Number(b)] : undefined;
}

export function parseRunSearch({ rank, view, at, color, by, pair }: Record<string, unknown>): RunSearch {
  return {
    rank: countIn(rank),
    view: viewNames.find((name) => name === view),
    at: countIn(at),
    color: color === 'waited' ? color : undefined,
    by: matrixAxes.find((axis) => axis === by),
    pair: parsePair(pair)?.join('-'),
  };
}

export function useRunSearch(): RunSearch {
  return useSearch({ from: '/runs/$id' });
}

/** A drag passes hundreds of moments, and Back should not: only leaving the present is a step of its own. */
export function useChoose(): (choice: RunSearch) => void {
  const navigate = useNavigate({ from: '/runs/$id' });
  const { at } = useRunSearch();
  return (choice) =>
    void navigate({
      search: (search) => ({ ...search, ...choice }),
      resetScroll: false,
      replace: 'at' in choice && at !== undefined,
    });
}

export function useSelectedRank(): number | undefined {
  return useSearch({ from: '/runs/$id', select: (search) => search.rank });
}

export function useSelectRank(): (rank: number | undefined) => void {
  const choose = useChoose();
  return (rank) => choose({ rank });
}

export interface MomentInput {
  id: string;
  atMs: number | undefined;
}

export function useMoment(): MomentInput {
  return { id: useParams({ from: '/runs/$id' }).id, atMs: useRunSearch().at };
}

export interface ViewInput extends MomentInput {
  rank: number | undefined;
}

/** What every view is asked for: this run, at the time cursor, with the selected rank. */
export function useViewInput(): ViewInput {
  const rank = useSelectedRank();
  return { ...useMoment(), rank: rank !== undefined && rank < limits.ranks ? rank : undefined };
}
