/** Whom troubles have in common, and the words for them. */
import { formatHostlist } from '../../formats/hostlist.ts';
import { describeRetransmits } from '../../formats/outside.ts';
import { nameRanks, sortRanks } from '../../formats/ranks.ts';
import { capitalize, truncate } from '../../formats/text.ts';
import type { ConnectionEvent } from '../../model/fabric.ts';
import { shownIn, type Evidence } from '../../model/finding.ts';
import { hostOf, type HostState } from '../../state/step-state.ts';
import type { Observation } from '../observation.ts';
import type { Trouble } from './troubles.ts';

const MAX_CITED = 6;

export interface Blame {
  culprits: number[];
  /** What all of several failing pairs share, if anything. */
  host?: HostState;
  rank?: number;
}

/** Both ends of each pair; or the one host, or rank, that several pairs have in common. */
export function blameFor(observation: Observation, troubles: Trouble[]): Blame {
  const { step } = observation;
  const host = commonEnd(troubles.map(({ rank, peer }) => [hostOf(step, rank), peer.host]));
  if (host) return { host, culprits: observation.ranks().filter((rank) => hostOf(step, rank) === host) };
  const rank = commonEnd(troubles.map((trouble) => [trouble.rank, trouble.peer.rank]));
  if (rank !== undefined) return { rank, culprits: [rank] };
  return {
    culprits: sortRanks(troubles.flatMap((trouble) => [trouble.rank, trouble.peer.rank ?? trouble.rank])),
  };
}

function commonEnd<End>(all: [End | undefined, End | undefined][]): End | undefined {
  const pairs = all.filter(([one, other]) => one !== undefined && other !== undefined);
  const shared = (pairs[0] ?? []).filter((end) => pairs.every((pair) => pair.includes(end)));
  const others = new Set(pairs.flat().filter((end) => end !== shared[0]));
  return shared.length === 1 && others.size > 1 ? shared[0] : undefined;
}

export function hostsOf({ step }: Observation, troubles: Trouble[], except?: HostState): string {
  const hosts = new Set(troubles.flatMap(({ rank, peer }) => [hostOf(step, rank), peer.host]));
  return truncate(
    formatHostlist([...hosts].flatMap((host) => (host && host !== except ? host.name : []))),
    200,
  );
}

/** `rank 2 on n3`, or as much of that as is known. */
export function peerOf({ peer, socket, event }: Trouble): string {
  if (peer.rank !== undefined) return `rank ${peer.rank}${peer.host ? ` on ${peer.host.name}` : ''}`;
  return peer.host?.name ?? ((socket ?? event)?.remoteAddress || 'a peer');
}

/** `RDMA_CM_EVENT_ADDR_ERROR (timed out)`. */
export function eventName({ event, detail }: ConnectionEvent): string {
  return detail === '' ? event : `${event} (${detail})`;
}

export function citeTroubles(troubles: Trouble[]): Evidence[] {
  const cited = troubles.slice(0, MAX_CITED).map((trouble) => ({
    text: describe(trouble),
    ranks: sortRanks([trouble.rank, trouble.peer.rank ?? trouble.rank]),
  }));
  const others = sortRanks(troubles.slice(MAX_CITED).map(({ rank }) => rank));
  const more =
    others.length > 0 ? [{ text: `More of the same follows on ${nameRanks(others)}.`, ranks: others }] : [];
  return shownIn('connections', [...cited, ...more]);
}

function describe(trouble: Trouble): string {
  const { rank, socket, event } = trouble;
  const address = (socket ?? event)?.remoteAddress;
  const peer = peerOf(trouble) + (address && address !== peerOf(trouble) ? ` (${address})` : '');
  if (socket) return `Rank ${rank}'s socket to ${peer} ${describeRetransmits(socket)}.`;
  return capitalize(
    `rank ${rank}, thread ${event?.tid}, for ${peer}: ${event?.layer} ${event && eventName(event)}.`,
  );
}

/** What has changed on the ports of these ranks' hosts while they waited. */
export function citePorts({ step }: Observation, ranks: readonly number[]): Evidence[] {
  const hosts = new Set(ranks.flatMap((rank) => hostOf(step, rank) ?? []));
  return [...hosts]
    .filter(({ machine }) => machine?.portChanges.length)
    .slice(0, MAX_CITED)
    .map(({ name, machine }) => ({
      text: truncate(`On ${name}, ${machine?.portChanges.join(', ')}.`, 1000),
      ranks: [],
    }));
}
