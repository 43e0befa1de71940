/** How each rank enters the wait-for graph. A proof and a suspicion differ only in whom they admit. */
import type { Traits } from '../model/detail.ts';
import type { OutsideThread } from '../model/outside.ts';
import { isLibraryThread } from '../stacks/frames.ts';
import { currentStack, firstRoundOf, hostOf, stateOf, type StepState } from '../state/step-state.ts';
import { isFullyTracked } from './gaps.ts';
import type { Observation } from './observation.ts';

type DeadEnd = 'finalized' | 'busy' | 'stopped' | 'died' | 'explained';
/** A `free` rank may yet do anything, and so release whoever waits for it. */
export type NodeState = 'free' | 'waiting' | DeadEnd;

export function provableNodeState(observation: Observation, rank: number): NodeState {
  const detail = observation.traits(rank);
  if (!detail || !isFullyTracked(detail)) return 'free';
  if (observation.hasFinalized(rank)) return 'finalized';
  return stateOf(observation.step, rank) === 'waiting' && !mayCallAnyTime(observation, rank, detail)
    ? 'waiting'
    : 'free';
}

/** A thread level that is not known may be `MPI_THREAD_MULTIPLE`. */
function mayCallAnyTime(observation: Observation, rank: number, traits: Traits): boolean {
  if ((traits.threadLevel ?? 'multiple') !== 'multiple' || traits.outsideThreads?.length === 0) return false;
  const stack = currentStack(observation.step, rank);
  const isHarmless = ({ tid, usesMpi }: OutsideThread): boolean =>
    !usesMpi && isLibraryThread(stack?.threads.find((each) => each.tid === tid)?.frames ?? []);
  return !stack || !observation.tables(rank)?.detail.outsideThreads?.every(isHarmless);
}

/**
 * Returns a test of whether a rank was seen unchanged in a round that was requested after its tables had arrived,
 * and that every host has answered. All such ranks were then in their reported states at one and the same moment.
 */
export function confirmedRanks(step: StepState): (rank: number) => boolean {
  const answered = step.run.hosts.reduce(
    (least, host) => (host.silent ? least : Math.min(least, host.answered)),
    step.run.round,
  );
  return (rank) => firstRoundOf(step, rank) < answered;
}

/** What the rank is doing, however short a time it has done it. */
export function apparentNodeState(observation: Observation, rank: number): NodeState {
  const state = stateOf(observation.step, rank);
  const detail = observation.traits(rank);
  switch (state) {
    case 'finalizing':
    case 'finished':
      return detail ? 'finalized' : 'free';
    case 'starting':
    case 'computing':
      return 'busy';
    case 'stopped':
    case 'died':
      return state;
    case 'waiting':
    case 'polling':
      if (!detail) return 'free';
      return hasWorkingThread(detail) ? 'busy' : 'waiting';
    default:
      return 'free';
  }
}

/** Returns each rank's node state once the time limit is applied: only overdue ranks are held to anything. */
export function suspectNodeStates(observation: Observation): (rank: number) => NodeState {
  const { step } = observation;
  // Until some rank is past MPI_Init, a rank that nobody has seen may be what holds it up.
  const isStartingUp = observation.ranks().every((rank) => step.ranks.completed(rank) === 0);
  return (rank) => {
    if (!hostOf(step, rank)) return isStartingUp ? 'busy' : 'free';
    return observation.isOverdue(rank) ? apparentNodeState(observation, rank) : 'free';
  };
}

/**
 * A thread outside MPI that the rank's waiting threads may be waiting out. A thread on a lock waits for
 * another thread, and an idle one that never called MPI belongs to some pool.
 */
function hasWorkingThread({ threadLevel, outsideThreads }: Traits): boolean {
  if (threadLevel !== 'multiple') return false;
  return (outsideThreads ?? []).some(
    ({ activity, usesMpi }) =>
      activity === 'running' || activity === 'io' || (usesMpi && activity === 'sleeping'),
  );
}
