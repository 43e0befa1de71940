import type { Operation } from '../model/operation.ts';
import type { StepState } from '../state/step-state.ts';
import { Observation } from './observation.ts';
import { WaitFinder } from './wait-finder.ts';

/** Returns a function that gives the operation likeliest to hold a rank up. Valid until the run changes. */
export function blockedOperations(step: StepState): (rank: number) => Operation | undefined {
  const observation = new Observation(step);
  const finder = new WaitFinder(observation);
  return (rank) => {
    const thread = observation.tables(rank)?.detail.threads.find(({ state }) => state !== 'outside');
    const [only, other] = thread?.state === 'blocked' ? thread.operations : [];
    // Finding whom a collective waits for takes a look at every member.
    return only?.kind === 'collective' && !other ? only : finder.of(rank)[0]?.waits[0]?.operation;
  };
}
