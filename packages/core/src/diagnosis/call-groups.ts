/** Compares what the members of a communicator did as one and the same of its collectives. */
import { groupBy } from '../collections/memo.ts';
import type { CommunicatorEntry, PastCollective } from '../model/detail.ts';

/** A rank, with its own entry for the communicator. */
export interface Member {
  rank: number;
  communicator: CommunicatorEntry;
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
  const groups = new Map<string, CallGroup>();
  const sizes: (number | null)[] = [];
  let group: CallGroup | undefined;
  for (const { rank, communicator } of members) {
    const past = pastCollective(communicator, sequence);
    if (!past) continue;
    const { call, root } = past;
    if (group?.call !== call || group.root !== root) {
      group = groups.get(`${call} ${root}`) ?? { call, root, bytes: null, ranks: [] };
      groups.set(`${call} ${root}`, group);
    }
    group.ranks.push(rank);
    sizes.push(past.bytes);
  }
  const bySize = comparesSizes && groups.size === 1 && group ? splitBySize(group, sizes) : undefined;
  return (bySize ?? [...groups.values()]).toSorted((a, b) => b.ranks.length - a.ranks.length);
}

function splitBySize(group: CallGroup, sizes: (number | null)[]): CallGroup[] | undefined {
  if (sizes.every((bytes) => bytes === sizes[0]) || sizes.includes(null) || !SAME_SIZE.test(group.call))
    return undefined;
  return [...groupBy(group.ranks.entries(), ([index]) => sizes[index] ?? null)].map(([bytes, alike]) => ({
    ...group,
    bytes,
    ranks: alike.map(([, rank]) => rank),
  }));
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
  const distinct = [...new Map(members.map((member) => [member.communicator, member])).values()];
  for (let sequence = Math.max(1, oldest); sequence < before; sequence++) {
    if (groupCalls(distinct, sequence, true).length < 2) continue;
    const callGroups = groupCalls(members, sequence, true);
    if (callGroups.length > 1 && callGroups.some(({ bytes }) => !bytes)) return { sequence, callGroups };
  }
  return undefined;
}
