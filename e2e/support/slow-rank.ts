import type { Report } from '@rankwatch/core';
import { expect } from 'vitest';

/** The answer for applications/slow_rank.c with four ranks, once it has finished. */
export function expectSlowRank({ advisories, time }: Report): void {
  expect(advisories).toMatchObject([
    {
      kind: 'rank-slow',
      status: 'open',
      culprits: [2],
      hosts: [],
      summary: expect.stringMatching(
        /^Rank 2 on \S+ takes [2-4]\.\d times as long .* 3 ranks wait [5-7]\d% of/,
      ),
    },
  ]);
  const { efficiency, places, finalizeMs } = time[0]!;
  expect(Math.abs(efficiency!.loadBalance.value - 0.5)).toBeLessThan(0.1);
  expect(places.filter(({ call }) => call === 'MPI_Allreduce')).toMatchObject([{ site: 'slow_rank.c:18' }]);
  // Only the last reading can tell of it.
  expect(finalizeMs).toBeGreaterThan(0);
}
