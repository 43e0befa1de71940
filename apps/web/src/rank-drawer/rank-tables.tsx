import { ANY, describeDeath, printable, type RankDetail, type RankView } from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useConnection } from '../hub/connection.ts';
import { Fact } from '../ui/fact.tsx';
import { Notice } from '../ui/notice.tsx';
import { Channels, Communicators } from './communication-sections.tsx';
import { describeGap } from './gap-wording.ts';
import { TableSection } from './table-section.tsx';
import { OpenRequests, OutsideThreads, RecentOperations, Threads } from './thread-sections.tsx';
import { TransportSections } from './transport-sections.tsx';

export function RankTables({ view, isLive }: { view: RankView; isLive: boolean }): ReactNode {
  const { detail } = view;
  const { lostAt } = useConnection();
  if (!detail) return <p className="drawer-section faint">{whyNoTables(view, isLive)}</p>;
  const staleness = lostAt === null ? whyStale(view) : 'Out of date: the hub is out of reach.';
  return (
    <>
      {detail.death && <Notice hue="red">This rank {describeDeath(detail.death)}.</Notice>}
      {detail.failure && (
        <Notice hue="amber">
          {printable(
            `${detail.failure.operation.call} failed: ${detail.failure.text || detail.failure.code}`,
          )}
        </Notice>
      )}
      {detail.gaps.map((gap) => (
        <Notice key={gap} hue="amber">
          {describeGap(gap, detail)}
        </Notice>
      ))}
      {/* Always one line, so that the tables of a busy rank do not jump as it comes and goes. */}
      <p className="drawer-freshness" data-stale={staleness !== null}>
        {staleness ?? (isLive ? 'These tables are current.' : 'These tables are the last that were read.')}
      </p>
      <Threads detail={detail} />
      <OutsideThreads detail={detail} />
      <OpenRequests detail={detail} />
      {!view.isOutline && <RecentOperations detail={detail} />}
      <Communicators detail={detail} />
      <Channels detail={detail} />
      {detail.epochs.length > 0 && <Epochs detail={detail} />}
      {view.isOutline ? (
        <p className="drawer-section faint">{whyOutline(isLive)}</p>
      ) : (
        <TransportSections detail={detail} socketPeers={view.socketPeers} />
      )}
      <Settings detail={detail} />
    </>
  );
}

function whyNoTables({ row }: RankView, isLive: boolean): string {
  if (row.state === 'unwatched') return 'The probe cannot watch this rank, so its tables are not observable.';
  if (row.state === 'unknown') return 'Nobody reports on this rank, so its tables are not observable.';
  return isLive
    ? 'Asking the agent for this rank’s tables…'
    : 'No tables were kept. A large run keeps those of the ranks that findings name, or that were on screen.';
}

function whyOutline(isLive: boolean): string {
  return isLive
    ? 'Asking the agent for this rank’s recent operations, queues and connections…'
    : 'Recent operations, queues and connections were not kept. A large run keeps those of the ranks that findings name, or that were on screen.';
}

function whyStale({ row, detail, detailIsCurrent }: RankView): string | null {
  if (row.state === 'unknown') return 'Out of date: nobody reports on this rank now.';
  if (!detailIsCurrent) return 'Out of date: the rank has moved on since these tables were read.';
  return detail?.stable ? null : 'Read while the rank was writing: these tables may disagree.';
}

function Epochs({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <TableSection
      title="Open locks and epochs"
      rows={detail.epochs.filter(({ opened, closed }) => opened > closed)}
      columns={[
        { name: 'Kind', render: ({ kind }) => kind.replace('-', ' ') },
        { name: 'Peer', isNumber: true, render: ({ peer }) => (peer === ANY ? 'all' : peer) },
        { name: 'Since', render: ({ site }) => printable(site ?? '') },
      ]}
    />
  );
}

function Settings({ detail }: { detail: RankDetail }): ReactNode {
  const { program, library, threadLevel, settings } = detail;
  return (
    <section className="drawer-section" aria-label="Settings">
      <h3>Settings</h3>
      <dl className="facts">
        <Fact name="Program">
          <code>{printable(program)}</code>
        </Fact>
        <Fact name="Library">{printable(library) || 'not known yet'}</Fact>
        <Fact name="Thread level">{threadLevel ?? 'not known yet'}</Fact>
      </dl>
      <ul className="drawer-settings">
        {settings.map((setting, index) => (
          <li key={index}>
            <code>{printable(setting)}</code>
          </li>
        ))}
      </ul>
    </section>
  );
}
