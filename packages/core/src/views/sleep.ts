/** The state `computing` says only that a rank is outside MPI. What people read must not claim more. */
import type { RankState } from '../model/summary.ts';
import { currentTraits, type StepState } from '../state/step-state.ts';

/** Null where the rank is not outside MPI, where a thread of it runs, and until its threads have been looked at. */
export type RankSleep = 'asleep' | 'blocked' | null;

export function sleepOf(step: StepState, rank: number, state: RankState): RankSleep {
  const detail = state === 'computing' ? currentTraits(step, rank) : undefined;
  if (detail?.blocked?.isOverdue) return 'blocked';
  const threads = detail?.outsideThreads ?? [];
  return threads.length > 0 && threads.every(({ activity }) => activity !== 'running') ? 'asleep' : null;
}

export function nameState(state: RankState, sleep: RankSleep = null): string {
  return state === 'computing' ? (sleep ?? 'outside MPI') : state;
}
