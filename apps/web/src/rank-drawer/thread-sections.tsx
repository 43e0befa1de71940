import {
  countOf,
  describeSystemCall,
  printable,
  type OutsideThread,
  type RankDetail,
  type Request,
  type Thread,
} from '@rankwatch/core';
import type { ReactNode } from 'react';
import { OperationLine } from './operation-line.tsx';
import { Section } from './section.tsx';

const THREAD_STATES: Record<Thread['state'], string> = {
  outside: 'is outside MPI. Its last call:',
  local: 'is in a call that needs no other rank:',
  blocked: 'is blocked in:',
  polling: 'polls with:',
};

const ACTIVITIES: Record<OutsideThread['activity'], string> = {
  running: 'is running',
  locked: 'waits on a lock, a condition or a join',
  io: 'waits for I/O',
  sleeping: 'sleeps in a system call',
};

export function Threads({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <Section title="Threads that call MPI" rows={detail.threads}>
      {(threads) => (
        <ul className="drawer-list">
          {threads.map(({ tid, state, operations, unknownRequests }, slot) => (
            <li key={slot} className="drawer-thread">
              <p className="faint">
                Thread {tid} {operations.length > 0 ? THREAD_STATES[state] : 'has no call on record.'}
              </p>
              {operations.map((operation, index) => (
                <OperationLine key={index} operation={operation} detail={detail} />
              ))}
              {unknownRequests > 0 && (
                <p className="faint">
                  It also waits for {countOf(unknownRequests, 'request')} that the probe does not know.
                </p>
              )}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function describeActivity({ systemCalls }: RankDetail, tid: number): string | undefined {
  const call = systemCalls?.find((each) => each.tid === tid);
  return call && `is ${printable(describeSystemCall(call))}`;
}

export function OutsideThreads({ detail }: { detail: RankDetail }): ReactNode {
  return (
    <Section title="Threads outside MPI" rows={detail.outsideThreads}>
      {(threads) => (
        <ul className="drawer-list">
          {threads.map(({ tid, activity, usesMpi }) => (
            <li key={tid}>
              Thread {tid} {describeActivity(detail, tid) ?? ACTIVITIES[activity]}
              {!usesMpi && <span className="faint">, and has never called MPI</span>}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

function describeRequest({ active, cancelled, awaitedBy }: Request): string {
  if (cancelled) return 'cancelled';
  if (!active) return 'not started';
  return awaitedBy === null ? 'not awaited' : `awaited by thread ${awaitedBy}`;
}

export function OpenRequests({ detail }: { detail: RankDetail }): ReactNode {
  const awaitedFirst = detail.requests.toSorted(
    (a, b) => Number(a.awaitedBy === null) - Number(b.awaitedBy === null) || a.order - b.order,
  );
  return (
    <Section title="Open requests" rows={awaitedFirst}>
      {(requests) => (
        <ul className="drawer-list">
          {requests.map((request, index) => (
            <li key={index}>
              <OperationLine operation={request.operation} detail={detail} note={describeRequest(request)} />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

/** Threads share no clock, so each has a list of its own. */
export function RecentOperations({ detail }: { detail: RankDetail }): ReactNode {
  return detail.threads.map(({ tid, recent }, slot) => (
    <Section
      key={slot}
      title={`Recent operations${detail.threads.length > 1 ? ` of thread ${tid}` : ''}, newest first`}
      rows={recent.toReversed()}
    >
      {(operations) => (
        <ol className="drawer-list">
          {operations.map((operation, index) => (
            <li key={index}>
              <OperationLine operation={operation} detail={detail} />
            </li>
          ))}
        </ol>
      )}
    </Section>
  ));
}
