/** Turns a rank's tables into what like ranks share, and back: the one list of the fields that name a peer or a thread. */
import type { Channel, Communicator, RankDetail, Thread } from '../model/detail.ts';
import { ANY, type Operation } from '../model/operation.ts';
import type { SystemCall } from '../model/outside.ts';

export interface Renaming {
  peer: (peer: number) => number;
  tid: (tid: number) => number;
}

/** Round the world, so that the last rank's next neighbour is like any other's. */
export const shiftRank = (rank: number, by: number, size: number): number => (rank + by + size) % size;

/** A collective's peer is its root, which is the same for all. */
export function renameOperation<Own extends Operation>(operation: Own, rename: Renaming['peer']): Own {
  const { kind, peer } = operation;
  const isKept = peer === null || peer === ANY || kind === 'collective' || kind === 'persistent-collective';
  return isKept ? operation : { ...operation, peer: rename(peer) };
}

export function renameThread(thread: Thread, { peer, tid }: Renaming): Thread {
  const renamed = (operations: Operation[]): Operation[] =>
    operations.map((each) => renameOperation(each, peer));
  return {
    ...thread,
    tid: tid(thread.tid),
    operations: renamed(thread.operations),
    recent: renamed(thread.recent),
    probes: renamed(thread.probes),
  };
}

export function renameChannel(channel: Channel, { peer, tid }: Renaming): Channel {
  return {
    ...channel,
    peer: peer(channel.peer),
    ...(channel.tid !== undefined && { tid: tid(channel.tid) }),
  };
}

/** Only `MPI_COMM_SELF` and its like have other members on each rank. */
export function renameMembers<Entry extends Pick<Communicator, 'size' | 'members'>>(
  entry: Entry,
  rename: Renaming['peer'],
): Entry {
  return entry.size === 1 && entry.members
    ? { ...entry, members: entry.members.map((range) => ({ ...range, first: rename(range.first) })) }
    : entry;
}

/** The threads come first, so that they get the same numbers on like ranks. */
export function renameDetail(detail: RankDetail, renaming: Renaming): RankDetail {
  const { peer, tid } = renaming;
  const withTid = <Row extends { tid: number }>(row: Row): Row => ({ ...row, tid: tid(row.tid) });
  const ofCall = (call: SystemCall | null): SystemCall | null => call && withTid(call);
  const { blocked } = detail;
  return {
    ...detail,
    threads: detail.threads.map((thread) => renameThread(thread, renaming)),
    requests: detail.requests.map((request) => ({
      ...request,
      operation: renameOperation(request.operation, peer),
      postedBy: tid(request.postedBy),
      awaitedBy: request.awaitedBy === null ? null : tid(request.awaitedBy),
    })),
    communicators: detail.communicators.map((entry) => renameMembers(entry, peer)),
    channels: detail.channels.map((channel) => renameChannel(channel, renaming)),
    foldedPeers: detail.foldedPeers.map((row) => ({ ...row, peer: peer(row.peer) })),
    outsideThreads: detail.outsideThreads?.map(withTid) ?? null,
    systemCalls: detail.systemCalls?.map(withTid) ?? null,
    blocked: blocked && { ...withTid(blocked), call: ofCall(blocked.call) },
    connections: detail.connections?.map(withTid) ?? null,
  };
}
