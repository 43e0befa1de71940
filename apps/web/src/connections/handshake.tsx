import {
  countOf,
  formatBytes,
  formatCount,
  isFailure,
  isUnanswered,
  printable,
  type ConnectionEvent,
  type HandshakeEnd,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { useLiveView } from '../hub/use-live-view.ts';
import { RankLink } from '../ranks/rank-link.tsx';
import { useMoment } from '../run/selection.ts';
import { useSignedIn } from '../session/session-store.ts';
import { ViewPlaceholder } from '../views/view-parts.tsx';

const MAX_EVENTS = 12;

/** What each of two ranks saw of the other. They share no clock, so each end has only its own order. */
export function Handshake({ pair }: { pair: [number, number] }): ReactNode {
  const { trpc } = useSignedIn();
  const { latest: ends, failure } = useLiveView(
    trpc.views.handshake.subscriptionOptions({ ...useMoment(), pair }),
  );
  if (!ends) return <ViewPlaceholder failure={failure} />;
  return (
    <section className="handshake" aria-label="Handshake">
      {ends.map((end, index) => (
        <article key={index} aria-label={`Rank ${end.rank}’s end`}>
          <h3>
            <RankLink rank={end.rank}>Rank {end.rank}</RankLink>
            <span className="faint">{end.host !== null && ` on ${printable(end.host)}`}</span>
          </h3>
          {end.hasTables ? (
            <End end={end} />
          ) : (
            <p className="faint">Its tables were not read, or not kept.</p>
          )}
        </article>
      ))}
    </section>
  );
}

/** An event that is tried again and again is one line. */
function foldRepeats(events: ConnectionEvent[]): { event: ConnectionEvent; count: number }[] {
  const lines: { event: ConnectionEvent; count: number }[] = [];
  for (const event of events) {
    const last = lines.at(-1);
    if (last && JSON.stringify(last.event) === JSON.stringify(event)) last.count++;
    else lines.push({ event, count: 1 });
  }
  return lines;
}

function End({ end: { events, sockets, sent, received } }: { end: HandshakeEnd }): ReactNode {
  const lines = foldRepeats(events ?? []);
  return (
    <>
      <p className="faint figures">
        Sent {countOf(sent, 'message')}, and received {formatCount(received)}.
      </p>
      {lines.length === 0 && (
        <p className="faint">
          {events ? 'It saw no event for this peer.' : 'Its events are not observable.'}
        </p>
      )}
      {lines.length > MAX_EVENTS && (
        <p className="faint">{countOf(lines.length - MAX_EVENTS, 'earlier event')}, and then:</p>
      )}
      <ol>
        {lines.slice(-MAX_EVENTS).map(({ event, count }, index) => (
          <li key={index} data-failure={isFailure(event)}>
            <strong>
              {printable(event.layer === 'core' ? event.event : `${event.layer} ${event.event}`)}
            </strong>
            {count > 1 && ` ${count} times`}
            <p className="small">
              {printable(
                [event.detail, event.remoteAddress, `thread ${event.tid}`].filter(Boolean).join(' · '),
              )}
            </p>
          </li>
        ))}
        {sockets?.map((socket, index) => (
          <li key={`socket ${index}`} data-failure={isUnanswered(socket)}>
            <strong>Socket {socket.state}</strong>
            <p className="small">
              {printable(socket.remoteAddress)} · {formatBytes(socket.unreadBytes)} unread ·{' '}
              {formatBytes(socket.unacknowledgedBytes)} unacknowledged
              {socket.retransmits > 0 && ` · ${countOf(socket.retransmits, 'retransmit')}`}
            </p>
          </li>
        ))}
      </ol>
    </>
  );
}
