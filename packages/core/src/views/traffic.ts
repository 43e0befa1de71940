/** What the ranks' own sockets and queues show of how a step's messages travel. */
import { isUnanswered, splitAddress } from '../model/fabric.ts';
import { isOpen } from '../model/finding.ts';
import { Peers } from '../diagnosis/peers.ts';
import { hostOf, type StepState } from '../state/step-state.ts';
import { hasBrokenConnection } from './broken-connections.ts';

/** The probe names an adapter's queue so, and then the adapter. */
const VERBS = 'verbs ';
/** A second, over a whole step. A healthy network has fewer. */
const NOTABLE_RETRANSMITS = 1;

/** `transport` is `shm`, `tcp`, `verbs` or another provider of libfabric. A device that is not known is null. */
export interface Carrier {
  transport: string;
  device: string | null;
}

export interface Traffic {
  /** Between hosts, or in a step of one host between ranks. Null where no rank's tables show it. */
  carrier: Carrier | null;
  /** A socket to another rank had retransmits with no answer, or a finding blames the network. */
  hasLoss: boolean;
  /** A socket between ranks was retransmitting, or the step's sockets did so all along. */
  hasRetransmits: boolean;
  /** A connection between ranks was reset or is gone. A firewall can do that, and so can a library. */
  hasBrokenConnection: boolean;
}

export function trafficOf(step: StepState): Traffic {
  const peers = new Peers(step);
  const details = [...step.details.values()].map(({ detail }) => detail);
  const isSpread = new Set(step.ranks.reported.map((rank) => hostOf(step, rank))).size > 1;
  const sockets = details.flatMap(({ rank, sockets: all }) => {
    const host = hostOf(step, rank);
    return (all ?? []).flatMap((socket) => {
      const peer = socket.state === 'listening' ? undefined : peers.of(rank, socket);
      const isRemote = peer?.host !== undefined && peer.host !== host;
      const isToRank = peer?.rank !== undefined && peer.rank !== rank;
      const ip = splitAddress(socket.localAddress)?.ip;
      const device = host?.machine?.interfaces.find((each) => each.ip === ip)?.name;
      return isRemote || isToRank ? { socket, device, carries: isToRank && isRemote === isSpread } : [];
    });
  });
  const carrying = sockets.filter(({ carries }) => carries);
  const adapters = details
    .flatMap(({ queues }) => queues ?? [])
    .flatMap(({ name, completed }) => (name.startsWith(VERBS) && completed ? name.slice(VERBS.length) : []));
  const [transport, devices] =
    adapters.length > 0 ? ['verbs', adapters] : ['tcp', carrying.map(({ device }) => device)];
  return {
    carrier:
      devices.length > 0
        ? {
            transport,
            device:
              [...new Set(devices)]
                .flatMap((name) => name ?? [])
                .toSorted()
                .join('+') || null,
          }
        : null,
    hasLoss:
      sockets.some(({ socket }) => isUnanswered(socket)) ||
      step.findings.some((finding) => isOpen(finding) && finding.layer === 'network'),
    hasRetransmits:
      sockets.some(({ socket }) => socket.retransmits > 0) ||
      (step.timeTotal?.retransmitsPerSecond ?? 0) >= NOTABLE_RETRANSMITS,
    hasBrokenConnection: hasBrokenConnection(step, peers),
  };
}
