/** The size at which a transfer stalled, and the last that passed. Only the sender knows a message's true size. */
import { isSend, type Operation } from '../model/operation.ts';
import type { Observation } from './observation.ts';
import { isCollective } from './phrases.ts';
import type { RankTables } from './tables.ts';
import type { Wait } from './waits.ts';

export interface Sizes {
  stalled: number;
  /** The largest that is known to have arrived, or nothing if none is. */
  passed: number | undefined;
  /** Nothing for a collective. */
  sender?: number;
  receiver?: number;
  /** The sender's call has returned. */
  hasLeft?: boolean;
}

export function sizesOf(observation: Observation, wait: Wait): Sizes | undefined {
  const { rank, operation, thread, on } = wait;
  if (isCollective(operation)) {
    observation.wantWhole(rank);
    const earlier = thread.recent
      .filter(({ call }) => call === operation.call)
      .flatMap(({ bytes }) => bytes ?? []);
    return operation.bytes === null ? undefined : { stalled: operation.bytes, passed: largest(earlier) };
  }
  const partner = on.type === 'library' ? on.partners[0] : on.type === 'rank' ? on.rank : undefined;
  if (
    partner === undefined ||
    !(isSend(operation) || operation.kind === 'receive' || operation.kind === 'probe')
  )
    return undefined;
  const [sender, receiver] = isSend(operation) ? [rank, partner] : [partner, rank];
  observation.wantWhole(sender);
  return sizesBetween(observation, sender, receiver);
}

export function sizesBetween(observation: Observation, from: number, to: number): Sizes | undefined {
  const sender = observation.tables(from);
  if (!sender) return undefined;
  const receiver = observation.tables(to);
  const { inCalls, all } = sendsOf(sender, to);
  const passed: number[] = [];
  const stalled: { bytes: number; hasLeft: boolean }[] = [];
  for (const channel of sender.channelsWith(to).filter(({ sent }) => sent > 0)) {
    const own = all.filter(({ comm, tag }) => comm === channel.comm && tag === channel.tag);
    // With no word from the receiver, the last is taken to be the one that is lost.
    const received = receiver?.counts({ ...channel, peer: from }).received ?? channel.sent - 1;
    const pending = sender.counts(channel).sent - received;
    passed.push(...own.flatMap(({ sequence, bytes }) => (sequence <= received ? (bytes ?? []) : [])));
    if (pending < channel.sentAlike || pending <= 0) passed.push(channel.lastSentBytes);
    if (pending <= channel.sentAlike && channel.earlierSentBytes > 0) passed.push(channel.earlierSentBytes);
    const next = own.find(({ sequence }) => sequence === received + 1);
    if (pending > 0)
      stalled.push({
        bytes: next?.bytes ?? channel.lastSentBytes,
        hasLeft: !next || !inCalls.includes(next),
      });
  }
  const [worst] = stalled.toSorted((a, b) => b.bytes - a.bytes);
  return (
    worst && {
      stalled: worst.bytes,
      hasLeft: worst.hasLeft,
      passed: largest(passed),
      sender: from,
      receiver: to,
    }
  );
}

function sendsOf({ detail }: RankTables, to: number): { inCalls: Operation[]; all: Operation[] } {
  const isOurs = (operation: Operation): boolean => isSend(operation) && operation.peer === to;
  const inCalls = [
    ...detail.threads.flatMap(({ state, operations }) => (state === 'outside' ? [] : operations)),
    ...detail.requests.flatMap(({ active, operation }) => (active ? operation : [])),
  ].filter(isOurs);
  return { inCalls, all: [...inCalls, ...detail.threads.flatMap(({ recent }) => recent).filter(isOurs)] };
}

const largest = (sizes: number[]): number | undefined =>
  sizes.length > 0 ? sizes.reduce((a, b) => Math.max(a, b)) : undefined;
