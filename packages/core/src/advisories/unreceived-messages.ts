/**
 * Finds the messages that stay unreceived while their ranks move, in three steps of which a healthy job takes only the first:
 * totals by bucket, the channels of a bucket that stays short, and the tables of a few such channels' ends.
 *
 * Counts only rise, and a round is read after the whole of the one before. So where a send was counted in one round, and
 * its receive is not in a later one, that message was unreceived all the time between them.
 */
import { remember } from '../collections/memo.ts';
import { isFullyTracked } from '../diagnosis/gaps.ts';
import { isCountedExactly } from '../diagnosis/messages.ts';
import {
  differsInOne,
  overlaps,
  patternOf,
  RankTables,
  type Counts,
  type Pattern,
} from '../diagnosis/tables.ts';
import { bucketOf } from '../model/activity.ts';
import type { RankDetail } from '../model/detail.ts';
import { limits } from '../model/limits.ts';
import { ANY, type Operation } from '../model/operation.ts';
import type { StepState } from '../state/step-state.ts';
import type { Round } from './round.ts';

const MAX_FOLLOWED = 8;
/** A bucket that stays short is listed again after twice as long each time, up to this many stall limits. */
const LONGEST_REST = 16;
/** One round can catch a receiver on its way to the right receive. */
const ROUNDS_OF_LOOKING = 2;

/** The first unreceived message of a channel. */
export interface UnreceivedMessage extends Pick<Pattern, 'comm' | 'tag'> {
  sender: number;
  receiver: number;
  /** How many were received before it. */
  received: number;
  /** The receive or probe that would take it but for its tag or communicator. */
  wanted: Operation;
}

interface Followed extends Omit<UnreceivedMessage, 'wanted'> {
  wanted?: Operation;
  sinceMs: number;
  checkedAtMs: number;
  lookedAtMs: number;
  looks: number;
}

interface Bucket extends Counts {
  unchangedSinceMs: number;
  /** For as long as it has been short. */
  listings: number;
  restsUntilMs: number;
}

export class UnreceivedMessages {
  /** Those to list in the next round. */
  shortBuckets: number[] = [];
  readonly #step: StepState;
  readonly #followed = new Map<string, Followed>();
  #buckets = new Map<number, Bucket>();

  constructor(step: StepState) {
    this.#step = step;
  }

  /** Whose tables the next round must have. */
  get ranks(): number[] {
    return [...this.#followed.values()].flatMap(({ sender, receiver }) => [sender, receiver]);
  }

  get overdue(): UnreceivedMessage[] {
    return [...this.#followed.values()].flatMap(({ wanted, looks, sinceMs, checkedAtMs, ...message }) =>
      wanted && looks >= ROUNDS_OF_LOOKING && checkedAtMs - sinceMs >= this.#stallAfterMs
        ? { ...message, wanted }
        : [],
    );
  }

  /** Every host read its counts between those two times. */
  take(round: Round, askedAtMs: number, answeredAtMs: number): void {
    for (const [key, followed] of this.#followed)
      if (!this.#check(followed, round, askedAtMs)) this.#followed.delete(key);
    this.#compareTotals(round, answeredAtMs);
    this.#follow(round, answeredAtMs);
  }

  get #stallAfterMs(): number {
    return this.#step.run.meta.stallAfterMs;
  }

  /** A bucket is short if what it was sent a round ago has still not all come, and nothing has since. */
  #compareTotals({ totals }: Round, nowMs: number): void {
    const before = this.#buckets;
    this.#buckets = new Map();
    this.shortBuckets = [];
    for (const [id, counts] of totals) {
      const earlier = before.get(id);
      const isShort = earlier?.received === counts.received && earlier.sent > counts.received;
      const bucket = {
        unchangedSinceMs: nowMs,
        listings: 0,
        restsUntilMs: 0,
        ...(isShort && earlier),
        ...counts,
      };
      if (earlier?.sent !== counts.sent) bucket.unchangedSinceMs = nowMs;
      this.#buckets.set(id, bucket);
      if (
        !isShort ||
        nowMs < bucket.restsUntilMs ||
        this.shortBuckets.length >= limits.activity.listedBuckets
      )
        continue;
      this.shortBuckets.push(id);
      bucket.restsUntilMs = nowMs + this.#stallAfterMs * Math.min(2 ** bucket.listings++, LONGEST_REST);
    }
  }

  #follow(round: Round, nowMs: number): void {
    const short = joinEnds(round).filter(
      ({ sent, received, receiver }) => sent > received && round.isLooking(receiver),
    );
    const bucketFor = (channel: JoinedChannel): Bucket | undefined =>
      this.#buckets.get(bucketOf(channel, channel.receiver, this.#step.size));
    // Those that come first may be harmless, so each listing starts further on.
    const start = short[0]
      ? (Math.max(0, (bucketFor(short[0])?.listings ?? 0) - 1) * MAX_FOLLOWED) % short.length
      : 0;
    for (const channel of [...short.slice(start), ...short.slice(0, start)]) {
      if (this.#followed.size >= MAX_FOLLOWED) return;
      const { sent: _, ...message } = channel;
      const sinceMs = bucketFor(channel)?.unchangedSinceMs ?? nowMs;
      remember(this.#followed, keyOf(channel), () => ({
        ...message,
        sinceMs,
        checkedAtMs: sinceMs,
        lookedAtMs: nowMs,
        looks: 0,
      }));
    }
  }

  /** Returns whether it is worth following further. */
  #check(followed: Followed, { tables }: Round, nowMs: number): boolean {
    const [sender, receiver] = [tables.get(followed.sender), tables.get(followed.receiver)];
    if (sender && receiver) {
      const incoming = { comm: followed.comm, peer: followed.sender, tag: followed.tag };
      if (!isUnwanted(new RankTables(sender), new RankTables(receiver), incoming, followed.received))
        return false;
      followed.checkedAtMs = nowMs;
      const near = soughtBy(receiver).filter((operation) => isNearMiss(operation, incoming));
      const wanted = near.find(({ site }) => site === followed.wanted?.site) ?? near[0];
      if (wanted) Object.assign(followed, { wanted, lookedAtMs: nowMs, looks: followed.looks + 1 });
    }
    return nowMs - followed.lookedAtMs < this.#stallAfterMs;
  }
}

type JoinedChannel = Omit<UnreceivedMessage, 'wanted'> & Counts;

const keyOf = ({ comm, tag, sender, receiver }: Omit<JoinedChannel, keyof Counts>): string =>
  `${comm} ${tag} ${sender} ${receiver}`;

function joinEnds({ channels }: Round): JoinedChannel[] {
  const joined = new Map<string, JoinedChannel>();
  const entry = (ends: Omit<JoinedChannel, keyof Counts>): JoinedChannel =>
    remember(joined, keyOf(ends), () => ({ ...ends, sent: 0, received: 0 }));
  for (const { rank, peer, comm, tag, sent, received } of channels) {
    if (sent > 0) entry({ comm, tag, sender: rank, receiver: peer }).sent += sent;
    if (received > 0) entry({ comm, tag, sender: peer, receiver: rank }).received += received;
  }
  return [...joined.values()].toSorted((a, b) => a.sender - b.sender || a.receiver - b.receiver);
}

/** Nothing more has been received on the channel, by counts that can be trusted, and nothing is there to take the next. */
function isUnwanted(sender: RankTables, receiver: RankTables, incoming: Pattern, received: number): boolean {
  const isCounted =
    [sender, receiver].every(({ detail }) => isFullyTracked(detail)) &&
    isCountedExactly(sender, receiver, incoming);
  const isSought = soughtBy(receiver.detail).some((operation) => {
    const pattern = patternOf(operation);
    return pattern && overlaps(pattern, incoming);
  });
  return (
    isCounted &&
    receiver.counts(incoming).received === received &&
    sender.counts({ ...incoming, peer: receiver.detail.rank }).sent > received &&
    receiver.receivesFor(incoming).length === 0 &&
    !isSought
  );
}

/** What the rank has probed for, tested or waited for since the round before. */
function soughtBy({ threads, requests }: RankDetail): Operation[] {
  return [
    ...threads.flatMap(({ probes }) => probes),
    ...requests
      .filter(({ active, awaitedBy }) => active && awaitedBy !== null)
      .map(({ operation }) => operation),
    ...threads.flatMap(({ state, operations }) =>
      state === 'blocked' || state === 'polling' ? operations : [],
    ),
  ].filter(({ kind }) => kind === 'receive' || kind === 'probe');
}

function isNearMiss(operation: Operation, incoming: Pattern): boolean {
  const wanted = patternOf(operation);
  return !!wanted && (wanted.peer === ANY || wanted.peer === incoming.peer) && differsInOne(incoming, wanted);
}
