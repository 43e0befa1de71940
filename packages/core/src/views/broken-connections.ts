/** A socket that is reset leaves the kernel's table at once, with no retransmit, so it shows only by what is missing. */
import type { Ends, Peers } from '../diagnosis/peers.ts';
import { limits } from '../model/limits.ts';
import { stateOf, type StepState } from '../state/step-state.ts';

/** A rank in one of these has closed its connections itself, or may have. */
const LEAVING = new Set(['finalizing', 'finished', 'died']);

/** Two ranks that dial each other at once close one of their two connections, which breaks nothing. */
export function hasBrokenConnection(step: StepState, peers: Peers): boolean {
  const links = new Map(
    [...step.details]
      .filter(([rank]) => !LEAVING.has(stateOf(step, rank)))
      .map(([rank, { detail, closedAfterFinding = [] }]) => {
        const { sockets, connections } = detail;
        const withPeer = <Each extends Ends>(all: Each[]) =>
          all.map((each) => ({ ...each, peer: peers.of(rank, each).rank }));
        const open = withPeer([
          ...(sockets ?? []).filter(({ state }) => state === 'established'),
          ...closedAfterFinding,
        ]);
        const link = {
          open,
          events: withPeer(connections ?? []),
          ends: new Set(open.map(({ localAddress, remoteAddress }) => `${localAddress} ${remoteAddress}`)),
          reached: new Set(open.map(({ peer }) => peer)),
          hasAllSockets: sockets !== null && sockets.length < limits.socketsPerRank,
          isBeingEnded: closedAfterFinding.length > 0,
        };
        return [rank, link];
      }),
  );
  return [...links].some(([rank, { open, events, reached, hasAllSockets, isBeingEnded }]) => {
    const linksOf = (peer: number | undefined) =>
      peer === undefined || peer === rank ? undefined : links.get(peer);
    const isHalfOpen = open.some(({ peer, localAddress, remoteAddress }) => {
      const other = linksOf(peer);
      return other?.hasAllSockets && !other.ends.has(`${remoteAddress} ${localAddress}`);
    });
    return (
      isHalfOpen ||
      events.some(({ layer, meaning, peer }) => {
        if (!linksOf(peer)) return false;
        if (meaning === 'lost') return !isBeingEnded;
        const wasMade = layer === 'tcp' && (meaning === 'connected' || meaning === 'accepted');
        return wasMade && hasAllSockets && !reached.has(peer);
      })
    );
  });
}
