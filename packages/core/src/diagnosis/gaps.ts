/** Which gaps in a rank's tables still allow a proof. A new gap does not compile until it is classified here. */
import type { Gap, Traits } from '../model/detail.ts';

/** The diagnosis knows what such a gap hides, and gives up only the proofs that need it. */
const HANDLED = null;

/** For each other gap, why it forbids all proofs about the rank. */
const REASONS: Record<Gap, string | typeof HANDLED> = {
  // A request with no entry is an unknown one in its wait (waits.ts), and may be a receive (messages.ts).
  'requests-overflow': HANDLED,
  // The rank's counts are no bound on what it has sent (messages.ts, wait-graph.ts).
  'peers-overflow': HANDLED,
  // Only ranks that both list a communicator are compared on it (waits.ts, collectives.ts).
  'communicators-overflow': HANDLED,
  // The received counts are only a lower bound (messages.ts).
  'receives-lost': HANDLED,
  // No wait on a window is ever certain.
  'epochs-overflow': HANDLED,
  'threads-overflow': 'more threads called MPI than the probe has room for',
  'dynamic-processes':
    'the program spawned or connected to other processes, and messages to those are not followed',
  'untracked-call': 'the program used a call that the probe does not follow',
  'call-failed': 'an MPI call failed, so the counts may be off',
  'unknown-job': 'nothing shows for certain that the processes are one MPI job',
};

const forbidsProofs = (gap: Gap): boolean => REASONS[gap] !== HANDLED;

/** False if the rank may have communicated, or may yet, in ways that its tables do not show. */
export function isFullyTracked({ gaps }: Traits): boolean {
  return !gaps.some(forbidsProofs);
}

/** A clause that says why no proof can rest on the rank's tables, or nothing if one can. */
export function whyUnprovable({ gaps, untrackedCall }: Traits): string | undefined {
  const gap = gaps.find(forbidsProofs);
  if (gap === 'untracked-call' && untrackedCall)
    return `the program used ${untrackedCall}, which the probe does not follow`;
  return (gap && REASONS[gap]) ?? undefined;
}
