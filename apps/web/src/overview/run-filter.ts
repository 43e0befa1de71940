import { limits, runCategories, type RunCategory } from '@rankwatch/core';

/** The overview's filter, as it lives in the address. */
export interface RunFilter {
  q?: string | undefined;
  show?: RunCategory | undefined;
  mine?: true | undefined;
}

export function parseRunFilter({ q, show, mine }: Record<string, unknown>): RunFilter {
  // The router reads `?q=4711`, a Slurm job's id, as a number.
  const text = typeof q === 'string' || typeof q === 'number' ? String(q).slice(0, limits.nameLength) : '';
  return {
    q: text || undefined,
    show: runCategories.find((category) => category === show),
    mine: mine === true || undefined,
  };
}
