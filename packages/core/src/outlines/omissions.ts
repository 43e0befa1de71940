/** What an outline leaves out of a rank's tables: all that differs between like ranks, and that no rule reads unless it asks for it. */
import { lacksCallback, type RankDetail, type Thread } from '../model/detail.ts';
import {
  isFailure,
  isUnanswered,
  splitAddress,
  type CompletionQueue,
  type ConnectionEvent,
  type Socket,
} from '../model/fabric.ts';
import { isSend, type Operation } from '../model/operation.ts';
import type { Sought } from '../model/outline.ts';

export const NOTHING_SOUGHT: Sought = { ports: [], addresses: [], dialled: [], ofAll: [] };

const NO_SIZES = { lastSentBytes: 0, sentAlike: 0, earlierSentBytes: 0 };

export function withOmissions(detail: RankDetail, sought: Sought): RankDetail {
  const { threads, channels, queues, callbacks, sockets } = detail;
  // Where no small packet could be tried, the sizes that have passed tell what kind of loss it is.
  const keepsSizes = sockets?.some((socket) => isUnanswered(socket) && socket.knock === null) ?? false;
  const recentOf = ({ recent }: Thread): Operation[] =>
    keepsSizes ? recent.filter((each) => isSend(each) && !isLikeLastSend(detail, each)) : [];
  return {
    ...detail,
    threads: threads.map((thread) => ({ ...thread, recent: recentOf(thread) })),
    channels:
      keepsSizes || sought.ofAll.includes('sizes')
        ? channels
        : channels.map((row) => ({ ...row, ...NO_SIZES })),
    queues: queues?.some(({ isSkipped }) => isSkipped) ? queues : (queues?.map(withoutCounts) ?? null),
    callbacks: callbacks?.map((callback) => ({ ...callback, calls: null, events: null })) ?? null,
    ...(!hasOddConnections(detail, sought) && someConnections(detail, sought)),
  };
}

/** Its channel's row tells all that it does. */
function isLikeLastSend({ channels }: RankDetail, { comm, peer, tag, sequence }: Operation): boolean {
  const [row, other] = channels.filter(
    (each) => each.peer === peer && each.tag === tag && each.comm === comm,
  );
  return row !== undefined && other === undefined && sequence > row.sent - row.sentAlike;
}

/** It still says whether the queue was used, and whether something is under way. These numbers are never shown. */
function withoutCounts(queue: CompletionQueue): CompletionQueue {
  const { posted, completed, polls } = queue;
  const done = completed && 1;
  return {
    ...queue,
    posted: posted && (done ?? 0) + Number(posted > (completed ?? 0)),
    completed: done,
    polls: polls && 1,
    retries: null,
    depth: null,
  };
}

function hasOddConnections(detail: RankDetail, { dialled }: Sought): boolean {
  const isOdd = (event: ConnectionEvent): boolean =>
    isFailure(event)
      ? event.meaning !== 'lost'
      : event.meaning === 'dropped' ||
        (event.meaning === 'pending' && (event.peer !== null || event.remoteAddress !== '')) ||
        (event.event === 'ucp_ep_create' && event.status !== 0);
  const isDialled = ({ event, remoteAddress }: ConnectionEvent): boolean =>
    dialled.length > 0 && event === 'connect' && dialled.includes(splitAddress(remoteAddress)?.ip ?? '');
  // The transport core's events say which connections it still has.
  const isKept = (event: ConnectionEvent): boolean =>
    event.layer === 'core' || isOdd(event) || isDialled(event);
  return lacksCallback(detail) || (detail.connections?.some(isKept) ?? false);
}

function someConnections(
  { addresses, sockets, connections }: RankDetail,
  sought: Sought,
): Pick<RankDetail, 'addresses' | 'sockets' | 'connections'> {
  const isSought = (address: string): boolean =>
    sought.addresses.includes(address) ||
    (sought.ports.length > 0 && sought.ports.includes(splitAddress(address)?.port ?? -1));
  const isMoving = (socket: Socket): boolean =>
    socket.state === 'connecting' || socket.unacknowledgedBytes > 0 || isUnanswered(socket);
  // That a peer was lost makes a death a consequence, whichever peer it was.
  const lost = connections?.find(({ meaning }) => meaning === 'lost');
  const someLoss = lost ? [{ ...lost, peer: null, localAddress: '', remoteAddress: '' }] : [];
  const events = connections?.filter(
    ({ meaning, localAddress }) => meaning === 'pending' || isSought(localAddress),
  );
  return {
    addresses: sought.ofAll.includes('addresses') ? addresses : addresses.filter(isSought),
    sockets: sockets?.filter((socket) => isMoving(socket) || isSought(socket.localAddress)) ?? null,
    connections: events ? [...events, ...someLoss] : null,
  };
}
