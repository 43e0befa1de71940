/** What is stored of a standing regression when it is accepted, and when the runs that show it are deleted. */
import type { Acceptance, Carried, Judgement, Standing } from './records.ts';
import { latestOf } from './tracks.ts';

/** With fewer runs before it, a step might be lost or dated worse. */
const GOOD_RUNS = 30;

export function acceptanceOf(
  standing: Standing,
  earlier: Acceptance | undefined,
  by: string,
  acceptedAt: number,
): Acceptance {
  const { cell, table, at, test, hardware, unit, sizes } = standing;
  return {
    cell,
    table,
    at,
    test,
    hardware,
    unit,
    by,
    acceptedAt,
    from: latestOf([...sizes, ...(earlier ? [earlier] : [])].map(({ from }) => from)),
    through: latestOf([...sizes.map(({ last }) => last), ...(earlier?.through ? [earlier.through] : [])]),
    sizes: sizes.map(({ sizeBytes, after, from }) => ({ sizeBytes, level: after, from })),
  };
}

/** What must be carried on, if these runs are to be deleted. */
export function carriedOf({ runs, standing }: Judgement, deleted: readonly string[]): Carried[] {
  const isDeleted = new Set(deleted);
  return standing.flatMap(({ measuredAs, caveat: _caveat, ...each }) => {
    const lost = measuredAs
      .flatMap((name) => name.runs)
      .filter((place) => isDeleted.has(runs[place]?.run ?? '')).length;
    // What is carried already has no good runs.
    const sizes = each.sizes.filter(
      ({ goodRuns }) => goodRuns === 0 || (lost > 0 && goodRuns - lost < GOOD_RUNS),
    );
    return sizes.length > 0 ? { ...each, sizes } : [];
  });
}
