import { formatBytes, formatCount, printable, type RankDetail } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RankLink } from '../ranks/rank-link.tsx';
import { formatCompact } from '../ui/format-compact.ts';
import { TableSection } from './table-section.tsx';
import './rank-drawer.css';

const NOT_OBSERVABLE = <abbr title="not observable">?</abbr>;
const exact = (count: number | null): ReactNode => (count === null ? NOT_OBSERVABLE : formatCount(count));
const rough = (count: number | null): ReactNode => (count === null ? NOT_OBSERVABLE : formatCompact(count));
const peerLink = (rank: number | null): ReactNode =>
  rank === null ? '–' : <RankLink rank={rank}>{rank}</RankLink>;

/** What lies below MPI, where the stack reveals it. */
export function TransportSections({
  detail,
  socketPeers,
}: {
  detail: RankDetail;
  socketPeers: (number | null)[];
}): ReactNode {
  return (
    <>
      <TableSection
        title="Completion queues"
        rows={detail.queues}
        columns={[
          {
            name: 'Queue',
            render: ({ name, isPolled }) => `${printable(name)}${isPolled === false ? ' (idle)' : ''}`,
          },
          { name: 'Depth', isNumber: true, render: ({ depth }) => exact(depth) },
          { name: 'Posted', isNumber: true, render: ({ posted }) => exact(posted) },
          { name: 'Completed', isNumber: true, render: ({ completed }) => exact(completed) },
          {
            name: 'Errors',
            isNumber: true,
            render: ({ errors, lastError }) => `${formatCount(errors)} ${printable(lastError)}`.trim(),
          },
          { name: 'Retries', isNumber: true, render: ({ retries }) => rough(retries) },
          { name: 'Polls', isNumber: true, render: ({ polls }) => rough(polls) },
        ]}
      />
      <TableSection
        title="Progress callbacks"
        rows={detail.callbacks}
        columns={[
          { name: 'Callback', render: ({ name }) => printable(name) },
          { name: 'Transport', render: ({ transport }) => printable(transport) },
          { name: 'Registered', render: ({ registered }) => (registered ? 'yes' : 'no') },
          { name: 'Calls', isNumber: true, render: ({ calls }) => rough(calls) },
          { name: 'Events', isNumber: true, render: ({ events }) => exact(events) },
        ]}
      />
      <TableSection
        title="Connection events"
        rows={detail.connections?.toReversed() ?? null}
        columns={[
          {
            name: 'Newest first',
            render: ({ layer, event }) => printable(layer === 'core' ? event : `${layer} ${event}`),
          },
          { name: 'Peer', isNumber: true, render: ({ peer }) => peerLink(peer) },
          {
            name: 'Outcome',
            render: ({ meaning, detail: text }) => printable(text || (meaning === 'note' ? '' : meaning)),
          },
          { name: 'Remote', render: ({ remoteAddress }) => printable(remoteAddress) },
          { name: 'Thread', isNumber: true, render: ({ tid }) => tid },
        ]}
      />
      <TableSection
        title="TCP sockets"
        rows={
          detail.sockets?.map((socket, index) => ({ ...socket, peer: socketPeers[index] ?? null })) ?? null
        }
        columns={[
          {
            name: 'Socket',
            render: ({ state, localAddress, remoteAddress }) =>
              printable(`${state} ${remoteAddress || localAddress}`),
          },
          { name: 'Peer', isNumber: true, render: ({ peer }) => peerLink(peer) },
          { name: 'Unread', isNumber: true, render: ({ unreadBytes }) => formatBytes(unreadBytes) },
          {
            name: 'Unacknowledged',
            isNumber: true,
            render: ({ unacknowledgedBytes }) => formatBytes(unacknowledgedBytes),
          },
          { name: 'Retransmits', isNumber: true, render: ({ retransmits }) => retransmits },
        ]}
      />
    </>
  );
}
