/** Finds a rank that waits in MPI, and does not drive the transport that would bring its messages. */
import { lacksCallback, type RankDetail, type Traits } from '../model/detail.ts';
import type { Callback, CompletionQueue } from '../model/fabric.ts';
import { hostOf } from '../state/step-state.ts';
import type { Observation } from './observation.ts';

export type MissingProgress = { rank: number } & ({ callback: Callback } | { queue: CompletionQueue });

/** Its progress loop may run without moving its messages, so the time that it has run shows nothing. */
export function mayLackProgress(detail: Traits): boolean {
  // A rank that is done with its messages rightly polls no more.
  const isSpinning = !detail.isInLastBarrier && detail.threads.some(({ settled }) => settled);
  const isUnpolled = awaitedQueueOf(detail) !== undefined && !detail.queues?.some(({ isPolled }) => isPolled);
  return lacksCallback(detail) || (isSpinning && isUnpolled);
}

/** `partners` are the ranks that it has a transfer under way with. */
export function missingProgressOf(
  observation: Observation,
  detail: RankDetail,
  partners: Iterable<number>,
): MissingProgress | undefined {
  const { rank } = detail;
  const callback = detail.callbacks?.find(
    (each) => !each.registered && isNeeded(observation, detail, each, partners),
  );
  if (callback) return { rank, callback };
  const queue = awaitedQueueOf(detail);
  // A thread in a call that sets up a connection polls nothing.
  const isConnecting = detail.connections?.some(({ meaning }) => meaning === 'pending');
  return queue && !isConnecting && usedQueues(detail).every(({ isSkipped }) => isSkipped)
    ? { rank, queue }
    : undefined;
}

const usedQueues = ({ queues }: Traits): CompletionQueue[] =>
  queues?.filter(({ posted, polls }) => polls > 0 || (posted ?? 0) > 0) ?? [];

/** A queue with operations under way, unless the rank's messages may take a transport that has a callback. */
function awaitedQueueOf(detail: Traits): CompletionQueue | undefined {
  if (detail.callbacks?.some(({ serves, registered }) => serves !== null && registered)) return undefined;
  return usedQueues(detail).find(({ posted, completed }) => (posted ?? 0) > (completed ?? 0));
}

/** Open MPI readies every transport that it might need, and rightly registers only those that it has used. */
function isNeeded(
  observation: Observation,
  detail: RankDetail,
  { serves, transport }: Callback,
  partners: Iterable<number>,
): boolean {
  if (serves === null || serves === 'peers') return serves === 'peers';
  const { step } = observation;
  for (const partner of partners) {
    if (partner === detail.rank) continue;
    const reach = hostOf(step, partner) === hostOf(step, detail.rank) ? 'same-host' : 'other-hosts';
    const theirs = observation.traits(partner)?.callbacks ?? [];
    const hasLocalWay = reach === 'same-host' && detail.callbacks?.some((each) => each.serves === reach);
    if (serves === 'same-host' ? reach !== serves : hasLocalWay) continue;
    if (theirs.some((each) => each.transport === transport && each.registered)) return true;
    const hasRival = [...theirs, ...(detail.callbacks ?? [])].some(
      (each) => each.serves === serves && each.registered,
    );
    if (
      theirs.some((each) => each.transport === transport) &&
      !hasRival &&
      !dials(observation, detail, partner)
    )
      return true;
  }
  return false;
}

/** The tcp BTL has no callback, and shows only in its connections. */
function dials({ peers }: Observation, { rank, sockets, connections }: RankDetail, partner: number): boolean {
  const ends = [
    ...(sockets ?? []).filter(({ state }) => state !== 'listening'),
    ...(connections ?? []).filter(({ layer }) => layer === 'tcp'),
  ];
  return ends.some((each) => peers.of(rank, each).rank === partner);
}
