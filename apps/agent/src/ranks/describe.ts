/** From what a segment holds to the model's summary and detail. */
import {
  limits,
  truncate,
  type RankDetail,
  type RankState,
  type RankSummary,
  type Thread,
} from '@rankwatch/core';
import type { SegmentSummary, SegmentTables, SegmentThread } from '@rankwatch/native';
import { describeException } from '../python/exception.ts';
import type { RankSites } from '../sites/rank-sites.ts';
import type { OutsideView } from './outside-view.ts';

export type ProcessStatus = 'alive' | 'stopped' | 'gone';

const IN_LIBRARY = /^(?:.*, )?(lib\S+?)\.so\S*\+0x[\da-f]+$/;

/** Exited threads keep their counters, so the sums never go back. */
export function opsOf({ threads }: SegmentSummary): number {
  return threads.reduce((sum, thread) => sum + thread.version, 0);
}

export function stateOf({ phase, threads }: SegmentSummary, status: ProcessStatus): RankState {
  if (phase === 'finalized') return 'finished';
  if (status === 'gone') return 'died';
  if (status === 'stopped') return 'stopped';
  if (phase === 'loaded') return 'starting';
  if (phase === 'finalizing') return 'finalizing';
  if (threads.some(({ state }) => state === 'polling')) return 'polling';
  return threads.some(({ state }) => state !== 'outside') ? 'waiting' : 'computing';
}

/** The thread that speaks for the rank: one that is inside MPI, or else the first that ever was. */
function speakerOf({ threads }: SegmentSummary): SegmentThread | undefined {
  return (
    threads.find(({ state }) => state !== 'outside') ??
    threads.find(({ operations }) => operations.length > 0)
  );
}

export function describeCall(
  segment: SegmentSummary,
  sites: RankSites,
): Pick<RankSummary, 'call' | 'peer' | 'tag' | 'bytes' | 'site' | 'completed' | 'setup'> {
  const speaker = speakerOf(segment);
  const [operation] = speaker ? sites.currentOperations(segment, speaker) : [];
  return {
    completed: segment.threads.reduce((sum, thread) => sum + thread.completed, 0),
    setup: segment.setup,
    call: operation?.call ?? null,
    peer: operation?.peer ?? null,
    tag: operation?.tag ?? null,
    bytes: operation?.bytes ?? null,
    site: operation?.site ?? null,
  };
}

/** With only the probes that each thread still makes. */
export interface WatchedTables extends Omit<SegmentTables, 'threads'> {
  threads: (SegmentThread & Pick<Thread, 'recent' | 'probes'>)[];
}

/** The probe's tables are in the order of their hashes, in which no two ranks would be alike. */
function inLikeOrder(tables: WatchedTables): Pick<WatchedTables, 'requests' | 'channels' | 'foldedPeers'> {
  const { rank, size, requests, channels, foldedPeers } = tables;
  const onward = ({ peer }: { peer: number }): number => (peer < rank ? peer + size : peer);
  return {
    requests: requests.toSorted((a, b) => a.postedBy - b.postedBy || a.order - b.order),
    channels: channels.toSorted(
      (a, b) =>
        Number(a.comm > b.comm) - Number(a.comm < b.comm) ||
        Number(a.sent > 0) - Number(b.sent > 0) ||
        a.tag - b.tag ||
        onward(a) - onward(b),
    ),
    foldedPeers: foldedPeers.toSorted((a, b) => onward(a) - onward(b)),
  };
}

export function describeTables(
  tables: WatchedTables,
  view: OutsideView,
  sites: RankSites,
): Omit<RankDetail, 'death' | 'blocked'> {
  const {
    rank,
    stable,
    program,
    library,
    threadLevel,
    gaps,
    queues,
    callbacks,
    connections,
    addresses,
    failure,
  } = tables;
  const { requests, channels, foldedPeers } = inLikeOrder(tables);
  const threads = tables.threads
    .filter(({ tid }) => tid !== 0)
    .map((thread) => ({
      tid: thread.tid,
      state: thread.state,
      until: thread.until,
      operations: sites.currentOperations(tables, thread),
      unknownRequests: thread.unknownRequests,
      settled: view.settledThreads.includes(thread.tid),
      settledAfterAll: view.settledAfterAll.includes(thread.tid),
      recent: thread.recent.map((operation) => sites.labelled(operation)),
      probes: thread.probes.map((operation) => sites.labelled(operation)),
    }));
  const communicators = tables.communicators.map(({ madeBy, site, ...communicator }) => {
    // An offset in a library means nothing to the program's author, and the library's name does.
    const label = communicator.name ? null : (sites.label(site)?.replace(IN_LIBRARY, '$1') ?? null);
    const origin = `the ${madeBy} ${communicator.kind}${label === null ? '' : ` of ${label}`}`;
    return { ...communicator, name: truncate(communicator.name || origin, limits.nameLength) };
  });
  return {
    rank,
    ops: opsOf(tables),
    stable,
    program,
    library,
    threadLevel,
    settings: tables.settings.split('\n').filter(Boolean).toSorted(),
    gaps,
    untrackedCall: tables.untrackedCall,
    threads,
    requests: requests.map(({ operation, postedBy, order, awaitedBy, active, cancelled }) => ({
      operation: sites.labelled(operation),
      postedBy,
      order,
      awaitedBy,
      active,
      cancelled,
    })),
    communicators,
    channels: channels.map((channel) => ({
      ...channel,
      sendSite: sites.label(channel.sendSite ?? null),
    })),
    foldedPeers,
    queues,
    callbacks,
    connections,
    addresses: addresses.filter(Boolean),
    epochs: tables.epochs.map((epoch) => ({ ...epoch, site: sites.label(epoch.site) })),
    failure: failure && { ...failure, operation: sites.labelled(failure.operation) },
    ...(tables.exception && { exception: describeException(tables.exception) }),
    builds: sites.builds,
    sockets: view.sockets,
    systemCalls: view.systemCalls,
    outsideThreads: view.outsideThreads,
    socketsQuiet: view.socketsQuiet,
    ...(tables.countSums?.length && { countSums: tables.countSums }),
    ...(tables.isInLastBarrier && { isInLastBarrier: true }),
  };
}
