import { Peers } from '../diagnosis/peers.ts';
import { isFailure, isUnanswered, type ConnectionEvent, type Socket } from '../model/fabric.ts';
import { latestDetail, hostOf, type StepState } from '../state/step-state.ts';

/** What one rank knows of its connection to another. Null is "not observable". */
export interface HandshakeEnd {
  rank: number;
  host: string | null;
  hasTables: boolean;
  /** Oldest first. The two ends share no clock, so each has only its own order. */
  events: ConnectionEvent[] | null;
  sockets: Socket[] | null;
  sent: number;
  received: number;
}

export function handshakeView(step: StepState, pair: readonly [number, number]): HandshakeEnd[] {
  const peers = new Peers(step);
  return pair.map((rank, index) => {
    const other = pair[1 - index] ?? rank;
    const detail = latestDetail(step, rank);
    const concernsOther = (ends: ConnectionEvent | Socket): boolean => {
      const peer = peers.of(rank, ends);
      const isTrouble = 'meaning' in ends ? isFailure(ends) : isUnanswered(ends);
      return peer.rank === undefined ? isTrouble && peer.host === hostOf(step, other) : peer.rank === other;
    };
    const counts = [...(detail?.channels ?? []), ...(detail?.foldedPeers ?? [])].filter(
      ({ peer }) => peer === other,
    );
    return {
      rank,
      host: hostOf(step, rank)?.name ?? null,
      hasTables: step.details.has(rank) && !step.outlines.outline(rank),
      events: detail?.connections?.filter(concernsOther) ?? null,
      sockets:
        detail?.sockets?.filter((socket) => socket.state !== 'listening' && concernsOther(socket)) ?? null,
      sent: counts.reduce((sum, { sent }) => sum + sent, 0),
      received: counts.reduce((sum, { received }) => sum + received, 0),
    };
  });
}
