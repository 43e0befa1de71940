/** What the ranks that are inside `MPI_Finalize` wait for, as far as the layers below MPI show it. */
import type { Traits } from '../../model/detail.ts';
import type { Observation } from '../observation.ts';

export interface Closing {
  rank: number;
  /** Unknown where no rank has told that the endpoint's address is its own. */
  peer: number | undefined;
}

export interface Teardown {
  /** UCX endpoints that have begun to close, and not finished. */
  closings: Closing[];
  /** Ranks whose progress loop runs without polling the UCX worker that would finish them. */
  skipping: number[];
  /** Ranks at their other ends that close nothing themselves, and have stopped polling. */
  idlePeers: number[];
  inFence: number[];
  /** Ranks of the core with no connection left. */
  disconnected: number[];
}

export function teardownOf(observation: Observation, ranks: number[]): Teardown {
  const ranksWhere = (holds: (traits: Traits, rank: number) => boolean): number[] =>
    ranks.filter((rank) => {
      const traits = observation.traits(rank);
      return traits !== null && holds(traits, rank);
    });
  const closings = ranks.flatMap((rank) =>
    (observation.traits(rank)?.connections ?? [])
      .filter(({ event, meaning }) => event === 'ucp_disconnect_nb' && meaning === 'pending')
      .map((event) => ({ rank, peer: observation.peers.of(rank, event).rank })),
  );
  const closers = new Set(closings.map(({ rank }) => rank));
  const peers = new Set(closings.map(({ peer }) => peer));
  return {
    closings,
    skipping: ranksWhere((traits, rank) => closers.has(rank) && isEachWorker(traits, 'skipped')),
    idlePeers: ranksWhere(
      (traits, rank) => peers.has(rank) && !closers.has(rank) && isEachWorker(traits, 'idle'),
    ),
    inFence: ranksWhere(isInFence),
    disconnected: ranksWhere(hasClosedAll),
  };
}

function isEachWorker({ queues }: Traits, state: 'idle' | 'skipped'): boolean {
  const workers = queues?.filter(({ name }) => name.startsWith('UCX')) ?? [];
  return (
    workers.length > 0 &&
    workers.every(({ isPolled, isSkipped }) => (state === 'idle' ? isPolled === false : isSkipped))
  );
}

function isInFence({ connections, isInLastBarrier }: Traits): boolean {
  if (isInLastBarrier) return true;
  return connections?.some(({ event, meaning }) => event === 'PMIx_Fence' && meaning === 'pending') ?? false;
}

/** Only the core names the peer of every connection that it opens and closes. */
function hasClosedAll({ connections }: Traits): boolean {
  const last = new Map(
    connections
      ?.filter(({ layer, meaning }) => layer === 'core' && meaning !== 'note')
      .map(({ peer, meaning }) => [peer, meaning]),
  );
  return last.size > 0 && [...last.values()].every((meaning) => meaning === 'closed');
}
