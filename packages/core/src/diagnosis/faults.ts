/**
 * Finds the faults below MPI. They need no chain of waits to lead to them, since a fault can hide the very ranks that the
 * chain would pass through. But each must be holding up an overdue rank, or it is only something that once went wrong.
 */
import { groupBy, remember } from '../collections/memo.ts';
import { lacksCallback, type RankDetail, type Traits } from '../model/detail.ts';
import { isSend } from '../model/operation.ts';
import { isInsideMpi } from '../model/summary.ts';
import { hostOf, stateOf } from '../state/step-state.ts';
import type { Cause } from './causes.ts';
import type { Observation } from './observation.ts';
import { apparentNodeState } from './node-states.ts';
import type { WaitFinder } from './wait-finder.ts';
import type { Wait } from './waits.ts';
import { missingProgressOf } from './missing-progress.ts';
import { mayHaveTroubles, troublesOf, type Trouble } from './below/troubles.ts';

/** One fault leaves traces of the kinds after it. */
const PRECEDENCE = ['conflict', 'bad-address', 'unreachable', 'lossy'] as const;

export interface Faults {
  causes: Cause[];
  /** Nothing else is to be said of these ranks' waits. */
  explained: Set<number>;
}

export function findFaults(observation: Observation, finder: WaitFinder): Faults {
  const { step } = observation;
  const isStuck = (rank: number | undefined): rank is number =>
    rank !== undefined && isInsideMpi(stateOf(step, rank)) && observation.isOverdue(rank);
  if (!observation.ranks().some((rank) => isStuck(rank) && observation.traits(rank)))
    return { causes: [], explained: new Set() };

  const transfers = new Map<number, Wait[]>();
  const transfersOf = (rank: number | undefined): Wait[] =>
    isStuck(rank)
      ? remember(transfers, rank, () => finder.of(rank).flatMap(({ waits }) => waits.filter(isUpToTransport)))
      : [];
  const waitsBetween = ({ rank, peer }: Trouble): Wait[] => [
    ...transfersOf(rank).filter((wait) => concerns(wait, peer.rank)),
    ...transfersOf(peer.rank).filter((wait) => concerns(wait, rank)),
  ];

  const detailsWhere = (isWanted: (traits: Traits) => boolean): RankDetail[] =>
    observation.ranksWhere(isWanted).flatMap((rank) => observation.tables(rank)?.detail ?? []);
  observation.peers.seekMisdials();
  const troubles = detailsWhere(mayHaveTroubles)
    .flatMap((detail) => troublesOf(observation, detail))
    .map((trouble) => withOnlyPartner(observation, trouble, transfersOf(trouble.rank)))
    .filter((trouble) => {
      const { rank, peer, socket } = trouble;
      const peerState = peer.rank === undefined ? 'free' : apparentNodeState(observation, peer.rank);
      if (peerState === 'died' || peerState === 'stopped' || stateOf(step, rank) === 'died') return false;
      if (socket) return isStuck(rank) || isStuck(peer.rank);
      return peerState !== 'busy' && !hasHeard(observation, trouble) && waitsBetween(trouble).length > 0;
    });
  const causes = troubleCauses(troubles, waitsBetween);
  const explained = new Set(troubles.flatMap(({ rank, peer }) => [rank, peer.rank ?? rank]));

  const idle = detailsWhere(
    (traits) => lacksCallback(traits) || !!traits.queues?.some(({ isSkipped }) => isSkipped),
  );
  const partners = partnersInStalls(idle.length > 0 ? observation.ranks().flatMap(transfersOf) : []);
  const unpolled = idle
    .filter(
      ({ rank }) =>
        isStuck(rank) && stateOf(step, rank) !== 'finalizing' && !explained.has(rank) && partners.has(rank),
    )
    .flatMap(
      (detail) => missingProgressOf(observation, detail, partners.get(detail.rank)?.ranks ?? []) ?? [],
    );
  if (unpolled.length > 0) {
    const waits = [...new Set(unpolled.flatMap(({ rank }) => partners.get(rank)?.waits ?? []))];
    causes.push({ type: 'missing-progress', unpolled, waits });
    for (const { rank } of [...unpolled, ...waits]) explained.add(rank);
  }
  return { causes, explained };
}

/** The ranks' troubles as one cause, of the kind that the others follow from. */
export function troubleCauses(troubles: Trouble[], waitsOf: (trouble: Trouble) => Wait[]): Cause[] {
  const byKind = groupBy(troubles, ({ kind }) => kind);
  const type = PRECEDENCE.find((kind) => byKind.has(kind));
  if (!type) return [];
  const decisive = byKind.get(type) ?? [];
  return [{ type, troubles: decisive, waits: [...new Set(decisive.flatMap(waitsOf))] }];
}

/** A standard send that nobody receives yet may still be held up only by its transport. A file call is not. */
function isUpToTransport({ on, operation }: Wait): boolean {
  return (
    (on.type === 'library' && !operation.call.startsWith('MPI_File_')) ||
    (isSend(operation) && operation.kind !== 'synchronous-send')
  );
}

const partnersOf = ({ on }: Wait): number[] =>
  on.type === 'library' ? on.partners : on.type === 'rank' ? [on.rank] : [];

/** A collective, and a call whose partners are not known, may concern anybody. */
function concerns(wait: Wait, peer: number | undefined): boolean {
  const partners = partnersOf(wait);
  return peer === undefined || partners.length !== 1 || partners[0] === peer;
}

/** A failed completion names no peer, but the rank may be waiting for only one. */
function withOnlyPartner({ step }: Observation, trouble: Trouble, waits: Wait[]): Trouble {
  const [rank, other] = new Set(
    trouble.peer.rank === undefined && trouble.kind !== 'conflict'
      ? waits.flatMap((wait) => partnersOf(wait).slice(0, 2))
      : [],
  );
  const host = rank === undefined ? undefined : hostOf(step, rank);
  return host && other === undefined && (trouble.peer.host ?? host) === host
    ? { ...trouble, peer: { rank, host } }
    : trouble;
}

/** Libraries try addresses and paths in turn. A peer that has been heard from since had one that worked. */
export function hasHeard(observation: Observation, { rank, peer, event }: Trouble): boolean {
  const isOfSetUp =
    event !== undefined && event.meaning !== 'conflict' && (event.layer === 'pmix' || event.layer === 'tcp');
  if (!isOfSetUp || peer.rank === undefined) return false;
  const tables = observation.tables(rank);
  const isLinked = tables?.detail.sockets?.some(
    (socket) => socket.state === 'established' && observation.peers.of(rank, socket).rank === peer.rank,
  );
  return isLinked === true || (event.layer === 'pmix' && (tables?.totals(peer.rank).received ?? 0) > 0);
}

/** For each rank at either end of a transfer that does not move: the other ends, and the waits. */
function partnersInStalls(waits: Wait[]): Map<number, { ranks: Iterable<number>; waits: Wait[] }> {
  const found = new Map<number, { ranks: Set<number>; waits: Wait[] }>();
  const note = (rank: number, partner: number, wait: Wait): void => {
    const entry = remember(found, rank, () => ({ ranks: new Set<number>(), waits: [] }));
    entry.ranks.add(partner);
    if (entry.waits.at(-1) !== wait) entry.waits.push(wait);
  };
  for (const wait of waits) {
    const partners = partnersOf(wait);
    // Of a collective's members, the neighbours and the ends stand for the rest, which keeps this linear.
    const some =
      partners.length > 1
        ? [wait.rank - 1, wait.rank + 1, partners[0] ?? 0, partners.at(-1) ?? 0].filter((rank) => rank >= 0)
        : partners;
    for (const partner of some) note(wait.rank, partner, wait);
    if (partners.length === 1) note(partners[0] ?? 0, wait.rank, wait);
  }
  return found;
}
