import { formatCount, printable, type RankDetail } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { TableSection } from './table-section.tsx';
import './rank-drawer.css';

/** For the counts that a spinning rank raises by millions a second. */
const roughly = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** What lies below MPI, where the stack reveals it. */
export function TransportSections({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <>
      <TableSection
        title="Completion queues"
        rows={detail.queues}
        columns={[
          { name: 'Queue', render: ({ name }) => printable(name) },
          {
            name: 'Depth',
            isNumber: true,
            render: ({ depth }) => (depth === null ? 'not observable' : formatCount(depth)),
          },
          { name: 'Posted', isNumber: true, render: ({ posted }) => formatCount(posted) },
          { name: 'Completed', isNumber: true, render: ({ completed }) => formatCount(completed) },
          { name: 'Errors', isNumber: true, render: ({ errors }) => formatCount(errors) },
          { name: 'Retries', isNumber: true, render: ({ retries }) => roughly.format(retries) },
          { name: 'Polls', isNumber: true, render: ({ polls }) => roughly.format(polls) },
        ]}
      />
      <TableSection
        title="Progress callbacks"
        rows={detail.callbacks}
        columns={[
          { name: 'Callback', render: ({ name }) => printable(name) },
          { name: 'Transport', render: ({ transport }) => printable(transport) },
          { name: 'Registered', render: ({ registered }) => (registered ? 'yes' : 'no') },
          { name: 'Calls', isNumber: true, render: ({ calls }) => formatCount(calls) },
          { name: 'Events', isNumber: true, render: ({ events }) => formatCount(events) },
        ]}
      />
      <TableSection
        title="Connection events"
        rows={detail.connections}
        columns={[
          { name: 'Event', render: ({ event }) => printable(event) },
          { name: 'Peer', isNumber: true, render: ({ peer }) => peer ?? '–' },
          { name: 'Local', render: ({ localAddress }) => printable(localAddress) },
          { name: 'Remote', render: ({ remoteAddress }) => printable(remoteAddress) },
          { name: 'Status', isNumber: true, render: ({ status }) => status },
        ]}
      />
    </>
  );
}
