/** Compares what the members of a communicator did as one and the same of its collectives. */
import { groupBy } from '../collections/memo.ts';
import type { CommunicatorEntry, PastCollective } from '../model/detail.ts';

/** Members that are next to each other in a communicator, and share one entry for it. */
export interface Member {
  ranks: number[];
  communicator: CommunicatorEntry;
}

export function addMember(members: Member[], rank: number, communicator: CommunicatorEntry): void {
  const last = members[members.length - 1];
  if (last?.communicator === communicator) last.ranks.push(rank);
  else members.push({ ranks: [rank], communicator });
}

/** Members that made the same call with the same root. */
export interface CallGroup {
  call: string;
  root: number | null;
  /** Set where the groups differ in nothing else. */
  bytes: number | null;
  ranks: number[];
}

/** The size that the probe records for these must be the same on every member. */
const SAME_SIZE =
  /^MPI_I?(bcast|scatter|gather|reduce|allreduce|allgather|alltoall|reduce_scatter_block|scan|exscan)$/i;

export function pastCollective(
  communicator: CommunicatorEntry,
  sequence: number,
): PastCollective | undefined {
  const { history, longHistory } = communicator;
  if (sequence > communicator.sequence) return undefined;
  return (
    longHistory?.distinct[longHistory.order[sequence - longHistory.first] ?? -1] ??
    history[history.length - 1 - (communicator.sequence - sequence)]
  );
}

/** The number of the oldest collective that the entry still tells of. */
export function oldestKnown({ sequence, history, longHistory }: CommunicatorEntry): number {
  return Math.min(sequence - history.length + 1, longHistory?.first ?? Infinity);
}

/** Largest first. A member that no longer tells of that collective is in no group. */
export function groupCalls(
  members: readonly Member[],
  sequence: number,
  comparesSizes: boolean,
): CallGroup[] {
  const told = members.flatMap(({ ranks, communicator }) => {
    const past = pastCollective(communicator, sequence);
    return past ? { ranks, past } : [];
  });
  const byCall = [...groupBy(told, ({ past }) => `${past.call} ${past.root}`).values()];
  const bySize = [
    ...groupBy(byCall.length === 1 && comparesSizes ? told : [], ({ past }) => past.bytes).values(),
  ];
  const differsInSize =
    bySize.length > 1 &&
    told.every(({ past }) => past.bytes !== null) &&
    SAME_SIZE.test(told[0]?.past.call ?? '');
  return (differsInSize ? bySize : byCall)
    .flatMap((alike) => {
      const past = alike[0]?.past;
      const bytes = differsInSize ? (past?.bytes ?? null) : null;
      return past ? { call: past.call, root: past.root, bytes, ranks: ranksOf(alike) } : [];
    })
    .toSorted((a, b) => b.ranks.length - a.ranks.length);
}

export function ranksOf(members: readonly Pick<Member, 'ranks'>[]): number[] {
  const [first] = members;
  if (first && members.length === 1) return first.ranks;
  const all: number[] = [];
  for (const { ranks } of members) for (const rank of ranks) all.push(rank);
  return all;
}

/**
 * Where all passed some data and returned, a difference in size did no harm. But a library skips a collective of no data, and
 * so leaves the others' messages for its next one.
 */
export function findEarlierDisagreement(
  members: readonly Member[],
  before: number,
): { sequence: number; callGroups: CallGroup[] } | undefined {
  const oldest = members.reduce(
    (least, { communicator }) => Math.min(least, oldestKnown(communicator)),
    before,
  );
  // Like ranks share an entry, so one of each shows whether there is anything to find.
  const distinct = [...new Set(members.map(({ communicator }) => communicator))].map((communicator) => ({
    ranks: [],
    communicator,
  }));
  for (let sequence = Math.max(1, oldest); sequence < before; sequence++) {
    if (groupCalls(distinct, sequence, true).length < 2) continue;
    const callGroups = groupCalls(members, sequence, true);
    if (callGroups.length > 1 && callGroups.some(({ bytes }) => !bytes)) return { sequence, callGroups };
  }
  return undefined;
}
