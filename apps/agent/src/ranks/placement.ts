/** Which rank of which step a process is, by its segment's contents and name. */
import type { SegmentSummary } from '@rankwatch/native';
import type { Place, Segment } from '../segments/segment.ts';

export const ALONE = 'each process is an MPI job of one rank';

/** The place that the launcher gave a process which MPI, not understanding that launcher, has left on its own. */
export function launchedAmong(file: Segment, segment: SegmentSummary | undefined): Place | undefined {
  const launched = file.named?.place;
  return segment?.size === 1 && launched && launched.size > 1 ? launched : undefined;
}

export function placeInStep(file: Segment, segment: SegmentSummary | undefined): Place | undefined {
  const launched = launchedAmong(file, segment);
  if (segment && launched) return { ...launched, world: segment.world };
  // No launcher has started it, so its name for its world is that of every other such process.
  if (segment?.size === 1 && !file.named)
    return { world: `${segment.world} ${segment.pid}`, rank: 0, size: 1 };
  return segment?.size ? { world: segment.world, rank: segment.rank, size: segment.size } : file.named?.place;
}

/** Why such a process is not watched, as a clause. */
export function whyAlone(file: Segment, segment: SegmentSummary | undefined): string | undefined {
  const launched = launchedAmong(file, segment);
  if (!launched) return undefined;
  const remedy = segment?.world.startsWith('slurm')
    ? 'give srun --mpi=pmix for Open MPI, or --mpi=pmi2 for MPICH (`srun --mpi=list` shows the choices)'
    : 'use the mpirun of the MPI library that the program was built with';
  return `${ALONE}, though ${launched.size} were launched together, so none is watched. If they should be one job, ${remedy}`;
}
