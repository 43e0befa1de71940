/** TCP connections that went to the wrong host, because another has the same IP. */
import type { RankDetail } from '../../model/detail.ts';
import { splitAddress, type ConnectionEvent } from '../../model/fabric.ts';
import { hostOf, type HostState } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';

export interface Misdial {
  /** Unknown where several ranks listen at the address, and nothing tells which was wanted. */
  meant: number | undefined;
  /** Where the connection ended up, and the rank that listens on its port there, if any does. */
  host: HostState;
  reached: number | undefined;
}

/** Returns a test of the rank's connection events. `lookedUp` is the peer whose TCP address the thread had just asked for. */
export function createMisdialTest(
  observation: Observation,
  detail: RankDetail,
): (event: ConnectionEvent, lookedUp: number | undefined) => Misdial | undefined {
  const { step, peers } = observation;
  const { rank } = detail;
  const home = hostOf(step, rank);
  let links: Set<number> | undefined;

  return (event, lookedUp) => {
    const address = event.remoteAddress;
    const hosts = peers.hostsWith(address);
    if (event.layer !== 'tcp' || event.event !== 'connect' || !home || hosts.size < 2) return undefined;
    // A library that uses several paths to a peer may die of the one that is refused.
    const linked =
      detail.sockets === null && event.meaning === 'unreachable'
        ? linkedRanks(observation, detail, event)
        : (links ??= linkedRanks(observation, detail));
    const acceptor = hosts.has(home) ? undefined : peers.acceptorOf(event);
    const host = acceptor === undefined ? home : hostOf(step, acceptor);
    if (!host || !hosts.has(host)) return undefined;
    const listener = acceptor ?? peers.listenerOn(home, address);
    const reached = event.meaning === 'unreachable' ? undefined : listener;
    const listeners = peers.listenersAt(address);
    const isRival = (other: number): boolean => listeners.has(other) && hostOf(step, other) !== host;
    const misdial = (meant: number | undefined): Misdial => ({ meant, host, reached });

    if (lookedUp !== undefined && listeners.has(lookedUp))
      return isRival(lookedUp) && !linked.has(lookedUp) ? misdial(lookedUp) : undefined;
    // Ranks of one host may rightly use the address among themselves.
    const hasReachedOther = reached !== undefined && reached !== rank;
    if (hasReachedOther && isStillOpen(detail, event)) return undefined;
    const sentTo = detail.channels.find(({ peer, sent }) => sent > 0 && isRival(peer) && !linked.has(peer));
    if (sentTo) return misdial(sentTo.peer);
    if (hasReachedOther && (linked.has(reached) || detail.sockets === null)) return undefined;
    const rivalCount = listeners.size - Number(listener !== undefined);
    if (rivalCount < 1 || [...linked].some(isRival)) return undefined;
    if (rivalCount === 1 && hosts.size > 2) observation.wants.ofAll.add('addresses');
    const isOnlyOne = rivalCount === 1 && (hosts.size === 2 || peers.isComplete);
    return misdial(isOnlyOne ? [...listeners].find(isRival) : undefined);
  };
}

function isStillOpen({ sockets }: RankDetail, { localAddress }: ConnectionEvent): boolean {
  return sockets?.some((each) => each.localAddress === localAddress && each.state === 'established') ?? false;
}

/** The ranks that it has a connection with. A rank that has died has no sockets, and then its events must tell, or those after `since`. */
function linkedRanks(
  { peers }: Observation,
  { rank, sockets, connections }: RankDetail,
  since?: ConnectionEvent,
): Set<number> {
  const events = connections?.slice(since ? connections.indexOf(since) : 0) ?? [];
  const ends =
    sockets?.filter(({ state }) => state === 'established') ??
    events.filter(
      ({ meaning, remoteAddress }) =>
        (meaning === 'connected' || meaning === 'accepted') &&
        splitAddress(remoteAddress) &&
        peers.hostsWith(remoteAddress).size < 2,
    );
  return new Set(ends.flatMap((each) => peers.of(rank, each).rank ?? []));
}
