/** What one rank's sockets and connection events say is wrong between it and its peers, and has not been put right since. */
import type { RankDetail, Traits } from '../../model/detail.ts';
import { isUnanswered, type ConnectionEvent, type Socket } from '../../model/fabric.ts';
import { hostOf, latestTraits } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import type { Peer } from '../peers.ts';
import { sizesBetween } from '../message-sizes.ts';
import { lookUpsOf } from './look-ups.ts';
import { createMisdialTest, type Misdial } from './misdials.ts';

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

/** False for nearly all ranks, and then `troublesOf` would find none. */
export function mayHaveTroubles({ sockets, connections }: Traits): boolean {
  const mayBeNews = ({ event, meaning, peer }: Omit<ConnectionEvent, 'tid'>): boolean =>
    !NOT_NEWS.has(meaning) ||
    (meaning === 'pending' && peer !== null) ||
    event === 'ucp_ep_create' ||
    event === 'connect';
  return (sockets?.some(isUnanswered) ?? false) || (connections?.some(mayBeNews) ?? false);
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
  const events = reinterpret(observation, detail);
  if (events.every(({ meaning }) => NOT_NEWS.has(meaning))) return [];
  const open = new Map<string, Trouble>();
  for (const event of events) {
    const { meaning } = event;
    // Whoever is at a misdialled address is not the peer.
    const isUnnamed = meaning === 'conflict' && event.layer === 'tcp' && event.peer === null;
    const peer = isUnnamed ? { rank: undefined, host: undefined } : observation.peers.of(rank, event);
    const name = peer.rank ?? event.remoteAddress;
    // An endpoint that cannot be made fails its thread's call, whatever other threads achieve.
    const ofThread = event.event === 'ucp_ep_create' ? ` ${event.tid}` : '';
    const isStranger =
      event.layer === 'tcp' &&
      peer.rank === undefined &&
      (!peer.host || event.detail === 'connection refused');
    if (meaning === 'conflict' || meaning === 'bad-address' || (meaning === 'unreachable' && !isStranger))
      open.set(`${meaning} ${name}${meaning === 'bad-address' ? ofThread : ''}`, {
        kind: meaning,
        rank,
        peer,
        event,
      });
    if (meaning === 'resolved' || meaning === 'connected' || meaning === 'accepted')
      for (const thread of ['', ofThread]) open.delete(`bad-address ${name}${thread}`);
    if (meaning === 'connected' || meaning === 'accepted') open.delete(`unreachable ${name}`);
  }
  return [...open.values()].flatMap((trouble) => asMisdelivery(observation, trouble) ?? trouble);
}

/** Some events mean more, seen beside the other ranks, than their own rank could tell. */
function reinterpret(observation: Observation, detail: RankDetail): ConnectionEvent[] {
  const events = detail.connections ?? [];
  const lookUps = lookUpsOf(events);
  const misdialOf = createMisdialTest(observation, detail);
  return events.map((event) => {
    const lookedUp = lookUps.get(event)?.peer ?? undefined;
    if (event.meaning === 'pending' && event.layer === 'pmix' && event.peer !== null)
      return { ...event, meaning: 'bad-address', detail: `${event.detail} has not come` };
    if (event.event === 'ucp_ep_create') return judgeEndpoint(observation, detail, event, lookedUp);
    const misdial = misdialOf(event, lookedUp);
    if (!misdial) return event;
    return {
      ...event,
      meaning: 'conflict',
      peer: misdial.meant ?? null,
      detail: outcomeOf(detail, event, misdial),
    };
  });
}

/** An address that is no rank's was garbled, if the endpoint failed. The look-up before it tells whose it should be. */
function judgeEndpoint(
  { step, peers, wants }: Observation,
  { rank, death }: RankDetail,
  event: ConnectionEvent,
  lookedUp: number | undefined,
): ConnectionEvent {
  if (peers.of(rank, event).rank !== undefined) return event;
  const { meaning, status, remoteAddress } = event;
  const named = { ...event, peer: lookedUp ?? null };
  const hasFailed = status !== 0 || (meaning === 'pending' && death !== null);
  if (!hasFailed || remoteAddress === '') return named;
  wants.ofAll.add('addresses');
  const published = lookedUp === undefined ? [] : (latestTraits(step, lookedUp)?.addresses ?? []);
  const isForeign = published.some((each) => each.startsWith('ucx:')) && !published.includes(remoteAddress);
  if (!isForeign && !peers.isComplete) return named;
  const why = isForeign ? `not the address that rank ${lookedUp} published` : 'no rank has this address';
  return { ...named, meaning: 'bad-address', detail: event.detail === '' ? why : `${event.detail}; ${why}` };
}

function outcomeOf({ rank }: RankDetail, { detail }: ConnectionEvent, { host, reached }: Misdial): string {
  if (reached !== undefined)
    return reached === rank ? 'reached itself' : `reached rank ${reached} on ${host.name}`;
  return detail === 'connection refused' ? 'was refused by its own host' : 'stayed on its own host';
}

/** A peer seems unreachable because its requests end up at a third rank, which turns them away. */
function asMisdelivery({ step, peers }: Observation, trouble: Trouble): Trouble | undefined {
  const { kind, rank, event } = trouble;
  const reached = kind === 'unreachable' && event ? peers.of(rank, { ...event, peer: null }).rank : undefined;
  const events =
    reached === undefined || reached === trouble.peer.rank ? [] : latestTraits(step, reached)?.connections;
  if (!event || !events?.some(({ meaning, peer }) => meaning === 'dropped' && peer === rank))
    return undefined;
  return {
    ...trouble,
    kind: 'conflict',
    event: { ...event, detail: `had its request delivered to rank ${reached}, which dropped it` },
  };
}
