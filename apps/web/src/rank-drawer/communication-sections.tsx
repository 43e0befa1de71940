import { formatCount, printable, type Channel, type RankDetail } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { RankLink } from '../ranks/rank-link.tsx';
import { communicatorName, describeMembers } from './communicator-wording.ts';
import { TableSection } from './table-section.tsx';

const peerLink = ({ peer }: { peer: number }): ReactNode => <RankLink rank={peer}>rank {peer}</RankLink>;

export function Communicators({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <TableSection
      title="Communicators"
      rows={detail.communicators.toSorted((a, b) => Number(a.freed) - Number(b.freed))}
      columns={[
        {
          name: 'Name',
          render: ({ id, kind }) => (
            <>
              <code>{communicatorName(detail, id)}</code>
              {kind !== 'communicator' && <span className="faint"> {kind}</span>}
            </>
          ),
        },
        { name: 'World ranks', render: describeMembers },
        { name: 'Collectives', isNumber: true, render: ({ sequence }) => formatCount(sequence) },
        { name: 'Latest', render: ({ history }) => <code>{printable(history.at(-1)?.call ?? '–')}</code> },
      ]}
    />
  );
}

/** The probe counts for each thread, but the reader asks about the rank. */
function sumOverThreads(channels: readonly Channel[]): Channel[] {
  const sums = new Map<string, Channel>();
  for (const channel of channels) {
    const key = `${channel.comm} ${channel.peer} ${channel.tag}`;
    const { sent = 0, received = 0 } = sums.get(key) ?? {};
    sums.set(key, { ...channel, sent: sent + channel.sent, received: received + channel.received });
  }
  return [...sums.values()].toSorted((a, b) => a.peer - b.peer || a.tag - b.tag);
}

export function Channels({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <>
      <TableSection
        title="Messages by channel"
        rows={sumOverThreads(detail.channels)}
        columns={[
          { name: 'Peer', render: peerLink },
          { name: 'Communicator', render: ({ comm }) => <code>{communicatorName(detail, comm)}</code> },
          { name: 'Tag', isNumber: true, render: ({ tag }) => tag },
          { name: 'Sent', isNumber: true, render: ({ sent }) => formatCount(sent) },
          { name: 'Received', isNumber: true, render: ({ received }) => formatCount(received) },
        ]}
      />
      {detail.foldedPeers.length > 0 && (
        <TableSection
          title="Older channels, summed by peer"
          rows={detail.foldedPeers}
          columns={[
            { name: 'Peer', render: peerLink },
            {
              name: 'Tags',
              render: ({ lowestTag, highestTag }) =>
                lowestTag > highestTag ? '–' : `${lowestTag} to ${highestTag}`,
            },
            { name: 'Counts', render: ({ doubtful }) => (doubtful ? 'uncertain' : 'exact') },
            { name: 'Sent', isNumber: true, render: ({ sent }) => formatCount(sent) },
            { name: 'Received', isNumber: true, render: ({ received }) => formatCount(received) },
          ]}
        />
      )}
    </>
  );
}
