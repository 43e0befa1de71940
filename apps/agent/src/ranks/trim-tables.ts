import { isSend } from '@rankwatch/core';
import type { WatchedTables } from './describe.ts';

/** Only what an advisory about those ranks can need. */
export function trimTables(tables: WatchedTables, ranks: ReadonlySet<number>): WatchedTables {
  const concerns = ({ peer }: { peer: number | null }): boolean =>
    peer === null || peer < 0 || ranks.has(peer);
  return {
    ...tables,
    threads: tables.threads.map((thread) => ({
      ...thread,
      recent: thread.recent.filter((operation) => isSend(operation) && concerns(operation)),
    })),
    requests: tables.requests.filter(({ operation, awaitedBy }) => awaitedBy !== null || concerns(operation)),
    channels: tables.channels.filter(concerns),
    foldedPeers: tables.foldedPeers.filter(concerns),
    settings: '',
    queues: null,
    callbacks: null,
    connections: null,
  };
}
