/** What both ends' counts say of a send or a receive: can anything that is already posted complete it? */
import { ANY, type Operation } from '../model/operation.ts';
import type { Observation } from './observation.ts';
import type { Pattern, PostedReceive, RankTables } from './tables.ts';

/** `unmatched` is certain. `maybe-unmatched` is what lost entries or rival receives leave open. */
export type Match = 'unmatched' | 'maybe-unmatched' | 'matched';

/** Messages that were sent and that no completed receive accounts for. */
export interface Pending {
  atMost: number;
  isExact: boolean;
}

const UNKNOWN: Pending = { atMost: Infinity, isExact: false };

/** `pattern` is as the receiver sees it. For a wildcard source, only senders with tables are counted. */
export function pendingFor(observation: Observation, receiver: RankTables, pattern: Pattern): Pending {
  if (pattern.peer !== ANY) return pendingFrom(observation.tables(pattern.peer), receiver, pattern);
  return observation
    .sendersTo(receiver.rank)
    .map((peer) => pendingFrom(observation.tables(peer), receiver, { ...pattern, peer }))
    .reduce((sum, each) => ({ atMost: sum.atMost + each.atMost, isExact: sum.isExact && each.isExact }), {
      atMost: 0,
      isExact: true,
    });
}

function pendingFrom(sender: RankTables | null, receiver: RankTables, pattern: Pattern): Pending {
  if (!sender || sender.traits.gaps.includes('peers-overflow')) return UNKNOWN;
  const outgoing = { ...pattern, peer: receiver.rank };
  const onAllChannels = sender.totals(outgoing.peer).sent - receiver.totals(pattern.peer).received;
  const onChannel = sender.counts(outgoing).sent - receiver.counts(pattern).received;

  // A receive that went uncounted only makes the bound looser. A send that was folded away would break it.
  const sendsAreFolded = (sender.foldedOver(outgoing)?.sent ?? 0) > 0;
  const atMost = sendsAreFolded ? onAllChannels : Math.min(onChannel, onAllChannels);
  if (atMost < 0) return UNKNOWN;
  return { atMost, isExact: atMost === 0 || isCountedExactly(sender, receiver, pattern) };
}

export function isCountedExactly(sender: RankTables, receiver: RankTables, pattern: Pattern): boolean {
  const sends = sender.foldedOver({ ...pattern, peer: receiver.rank });
  const receives = receiver.foldedOver(pattern);
  const hasLostReceives = receiver.traits.gaps.some(
    (gap) => gap === 'receives-lost' || gap === 'requests-overflow' || gap === 'peers-overflow',
  );
  return !hasLostReceives && !sends?.sent && !sends?.doubtful && !receives?.received && !receives?.doubtful;
}

/** Messages match a thread's receives in the order it posted them, so its earlier ones are served first. */
export function matchReceive(
  observation: Observation,
  receiver: RankTables,
  { pattern, postedBy, order }: Omit<PostedReceive, 'cancelled'>,
): Match {
  const { atMost, isExact } = pendingFor(observation, receiver, pattern);
  if (atMost === 0) return 'unmatched';
  const own = receiver.receivesLike(pattern, postedBy).filter((other) => !other.cancelled);
  const earlier = own.filter((other) => other.order < order).length;
  if (atMost <= earlier) return 'unmatched';
  const rivals = receiver.receivesFor(pattern).length - own.length;
  return isExact && atMost > earlier + rivals ? 'matched' : 'maybe-unmatched';
}

const countOpen = (receives: { cancelled: boolean }[]): number =>
  receives.filter(({ cancelled }) => !cancelled).length;

/** Whether the send's peer has a wildcard receive for it, so that `matchSend` may depend on what other ranks have sent. */
export function meetsWildcard(observation: Observation, sender: RankTables, send: Pattern): boolean {
  const receiver = observation.tables(send.peer);
  const incoming = { comm: send.comm, peer: sender.rank, tag: send.tag };
  return !!receiver && receiver.receivesFor(incoming).length > receiver.receivesLike(incoming).length;
}

/** A channel's messages match in order, so the send is unmatched if its number is past every receive. */
export function matchSend(observation: Observation, sender: RankTables, send: Operation & Pattern): Match {
  const receiver = observation.tables(send.peer);
  if (!receiver) return 'maybe-unmatched';
  const incoming = { comm: send.comm, peer: sender.rank, tag: send.tag };
  const { atMost, isExact } = pendingFor(observation, receiver, incoming);
  const posted = receiver.receivesFor(incoming);
  // A cancelled receive may have taken a message, but cannot be counted on to.
  const open = countOpen(posted);
  if (atMost === 0) return 'matched';
  if (!isExact) return open > 0 ? 'matched' : 'maybe-unmatched';

  const { received } = receiver.counts(incoming);
  if (send.sequence > received + posted.length) return 'unmatched';
  // Each thread numbers its own sends, so with several the number is only a lower bound. They may have exited.
  if (sender.countSenders(send) > 1 && atMost > open) return 'maybe-unmatched';
  if (send.sequence <= received + countOpen(receiver.receivesLike(incoming))) return 'matched';
  // Only wildcard receives are left for it, and other messages may get to them first.
  const takesAnyTag = [incoming.peer, ANY].some(
    (peer) => receiver.receivesLike({ ...incoming, peer, tag: ANY }).length > 0,
  );
  const contenders = pendingFor(observation, receiver, {
    ...incoming,
    peer: ANY,
    tag: takesAnyTag ? ANY : send.tag,
  });
  return contenders.atMost > open ? 'maybe-unmatched' : 'matched';
}
