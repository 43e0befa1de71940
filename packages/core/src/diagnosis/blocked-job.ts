/** Finds that a whole step sleeps outside MPI, which needs no rank to wait for another. */
import { isInsideMpi } from '../model/summary.ts';
import { quietMs, stateOf } from '../state/step-state.ts';
import type { Cause } from './causes.ts';
import { apparentNodeState } from './node-states.ts';
import type { Observation } from './observation.ts';

/** Where all ranks that do not wait in MPI are blocked, they are one cause, in place of those that make them merely busy. */
export function withBlockedJob(observation: Observation, causes: Cause[]): Cause[] {
  const { step } = observation;
  const blocked: number[] = [];
  let [isOverdue, hasWaiters] = [true, false];
  for (const rank of observation.ranks()) {
    const state = stateOf(step, rank);
    if (state === 'finished') continue;
    const isBusy = apparentNodeState(observation, rank) === 'busy';
    const own = isBusy ? observation.traits(rank)?.blocked : undefined;
    if (isBusy ? !own : !isInsideMpi(state)) return causes;
    // Ranks pass the limit one by one. One that is about to is waited for, so that the finding does not change its kind.
    if (!observation.isOverdue(rank)) {
      if (quietMs(step, rank) < step.run.meta.stallAfterMs / 2) return causes;
      isOverdue = false;
    } else if (own && !own.isOverdue) return causes;
    if (own) blocked.push(rank);
    else hasWaiters = true;
  }
  // One rank that keeps the others waiting is the odd one out, whatever it does.
  if (blocked.length < (hasWaiters ? 2 : 1)) return causes;
  const others = causes.filter(({ type }) => type !== 'busy');
  const waits = causes.flatMap((cause) => (cause.type === 'busy' ? cause.waits : []));
  return isOverdue ? [...others, { type: 'blocked', ranks: blocked, waits }] : others;
}
