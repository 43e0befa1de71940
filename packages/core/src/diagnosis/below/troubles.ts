/** What one rank's sockets and connection events say is wrong between it and its peers, and has not been put right since. */
import type { RankDetail } from '../../model/detail.ts';
import { isUnanswered, type ConnectionEvent, type Socket } from '../../model/fabric.ts';
import { hostOf } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import type { Peer } from '../peers.ts';
import { sizesBetween } from '../message-sizes.ts';

/** So few bytes fit one packet on any link, so their size is not why they are lost. */
const SMALL_BYTES = 512;

export interface Trouble {
  /** `lossy`: small packets reach the peer's host, and these bytes do not. `unsettled`: the agent is finding that out. */
  kind: 'conflict' | 'bad-address' | 'unreachable' | 'lossy' | 'unsettled';
  rank: number;
  peer: Peer;
  socket?: Socket;
  event?: ConnectionEvent;
}

export function troublesOf(observation: Observation, detail: RankDetail): Trouble[] {
  return [...socketTroubles(observation, detail), ...eventTroubles(observation, detail)].filter(
    ({ rank, peer }) => peer.rank !== rank,
  );
}

/** A socket that leads to no host of the run is the program's own affair. */
function socketTroubles(observation: Observation, { rank, sockets }: RankDetail): Trouble[] {
  return (sockets ?? []).filter(isUnanswered).flatMap((socket) => {
    const peer = observation.peers.of(rank, socket);
    const isOwnHost = peer.host === hostOf(observation.step, rank);
    return peer.rank !== undefined || (peer.host && !isOwnHost)
      ? { kind: kindOfLoss(observation, rank, peer, socket), rank, peer, socket }
      : [];
  });
}

function kindOfLoss(
  observation: Observation,
  rank: number,
  peer: Peer,
  { state, unacknowledgedBytes, knock }: Socket,
): Trouble['kind'] {
  if (state === 'connecting' || unacknowledgedBytes <= SMALL_BYTES || knock === 'unanswered')
    return 'unreachable';
  if (knock !== null) return knock === 'pending' ? 'unsettled' : 'lossy';
  // Beyond a router the agent does not check reachability. Size is then suspect only if nothing so large has passed before.
  const sizes = peer.rank === undefined ? undefined : sizesBetween(observation, rank, peer.rank);
  return sizes?.passed !== undefined && sizes.passed < sizes.stalled ? 'lossy' : 'unreachable';
}

const NOT_NEWS: ReadonlySet<ConnectionEvent['meaning']> = new Set([
  'note',
  'pending',
  'resolved',
  'connected',
  'accepted',
  'closed',
  'lost',
]);

/** For each peer, the last failure of each kind that no success has followed. */
function eventTroubles(observation: Observation, detail: RankDetail): Trouble[] {
  const { rank } = detail;
  const events = (detail.connections ?? []).map((event) => reinterpret(observation, detail, event));
  if (events.every(({ meaning }) => NOT_NEWS.has(meaning))) return [];
  const open = new Map<string, Trouble>();
  for (const event of events) {
    const peer = observation.peers.of(rank, event);
    const name = peer.rank ?? event.remoteAddress;
    const { meaning } = event;
    const isStranger =
      event.layer === 'tcp' &&
      peer.rank === undefined &&
      (!peer.host || event.detail === 'connection refused');
    if (meaning === 'conflict' || meaning === 'bad-address' || (meaning === 'unreachable' && !isStranger))
      open.set(`${meaning} ${name}`, { kind: meaning, rank, peer, event });
    if (meaning === 'resolved' || meaning === 'connected' || meaning === 'accepted')
      open.delete(`bad-address ${name}`);
    if (meaning === 'connected' || meaning === 'accepted') open.delete(`unreachable ${name}`);
  }
  return [...open.values()].flatMap((trouble) => asMisdelivery(observation, trouble) ?? trouble);
}

/** Some events mean more, seen beside the other ranks, than their own rank could tell. */
function reinterpret(observation: Observation, detail: RankDetail, event: ConnectionEvent): ConnectionEvent {
  const { layer, meaning, remoteAddress } = event;
  if (meaning === 'pending' && layer === 'pmix' && event.peer !== null)
    return { ...event, meaning: 'bad-address', detail: `${event.detail} has not come` };
  const hasFailed =
    meaning === 'unreachable' ||
    (meaning === 'pending' && detail.death !== null) ||
    (meaning === 'note' && event.status !== 0);
  if (layer === 'ucx' && remoteAddress !== '' && hasFailed && isNobodys(observation, detail.rank, event))
    return { ...event, meaning: 'bad-address', detail: 'no rank has this address' };
  return layer === 'tcp' && meaning !== 'accepted'
    ? (asDialledHome(observation, detail, event) ?? event)
    : event;
}

function isNobodys({ peers }: Observation, rank: number, event: ConnectionEvent): boolean {
  return peers.isComplete && peers.of(rank, event).rank === undefined;
}

/**
 * The rank dialled an IP that its own host shares with another, on the port of a rank there with which it has messages and no
 * connection. The request never left the host.
 */
function asDialledHome(
  observation: Observation,
  detail: RankDetail,
  event: ConnectionEvent,
): ConnectionEvent | undefined {
  const { step, peers } = observation;
  const home = hostOf(step, detail.rank);
  const hosts = peers.hostsWith(event.remoteAddress);
  if (!home || hosts.length < 2 || !hosts.includes(home)) return undefined;
  const reached = peers.listenerOn(home, event.remoteAddress);
  const isLinked = (rank: number | undefined): boolean =>
    (detail.sockets ?? []).some(
      (socket) => socket.state === 'established' && peers.of(detail.rank, socket).rank === rank,
    );
  const meant = hosts
    .filter((host) => host !== home)
    .map((host) => peers.listenerOn(host, event.remoteAddress))
    .find((rank) => rank !== undefined && !isLinked(rank));
  const isStillOpen = detail.sockets?.some(
    ({ localAddress, state }) => localAddress === event.localAddress && state === 'established',
  );
  if (meant === undefined || (isStillOpen && reached !== detail.rank)) return undefined;
  const outcome =
    reached === undefined ? 'stayed on its own host' : `reached rank ${reached} on its own host`;
  return {
    ...event,
    meaning: 'conflict',
    peer: meant,
    detail: `dialled an address that both hosts have, and ${outcome}`,
  };
}

/** A peer seems unreachable because its requests end up at a third rank, which turns them away. */
function asMisdelivery({ step, peers }: Observation, trouble: Trouble): Trouble | undefined {
  const { kind, rank, event } = trouble;
  const reached = kind === 'unreachable' && event ? peers.of(rank, { ...event, peer: null }).rank : undefined;
  const events =
    reached === undefined || reached === trouble.peer.rank
      ? []
      : step.details.get(reached)?.detail.connections;
  if (!event || !events?.some(({ meaning, peer }) => meaning === 'dropped' && peer === rank))
    return undefined;
  return {
    ...trouble,
    kind: 'conflict',
    event: { ...event, detail: `had its request delivered to rank ${reached}, which dropped it` },
  };
}
