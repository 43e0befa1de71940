import type { Operation } from '../model/operation.ts';
import type { StepState } from '../state/step-state.ts';
import { Observation } from './observation.ts';
import { WaitFinder } from './wait-finder.ts';

/** Returns a function that gives the operation likeliest to hold a rank up. Valid until the run changes. */
export function blockedOperations(step: StepState): (rank: number) => Operation | undefined {
  const finder = new WaitFinder(new Observation(step));
  return (rank) => finder.of(rank)[0]?.waits[0]?.operation;
}
