/** The outside view of this host's ranks of a job that has no probe. */
import { setTimeout as pause } from 'node:timers/promises';
import { isUnanswered, type InspectedRank, type JobQuery } from '@rankwatch/core';
import { statusOf } from '../host/processes.ts';
import { areAtRest, createSocketSurvey } from '../host/sockets.ts';
import { readSystemCall } from '../host/system-calls.ts';
import { createThreadLister } from '../host/threads.ts';
import { takeStack } from '../stacks/take-stack.ts';
import { findRanks } from './find-ranks.ts';

/** Long enough to tell a thread that runs from one that only woke up. */
const WATCH_MS = 200;
const MAX_SOCKETS = 8;

export async function inspectRanks(query: JobQuery, host: string): Promise<InspectedRank[]> {
  const ranks = findRanks(query).map((rank) => ({ ...rank, listThreads: createThreadLister(rank.pid) }));
  for (const { listThreads } of ranks) listThreads(0);
  await pause(ranks.length > 0 ? WATCH_MS : 0);
  const survey = createSocketSurvey();
  // All of this comes before the stacks, since taking one disturbs it.
  const seen = ranks.map(({ listThreads, ...process }) => {
    const { pid, rank, size, world: job, program, hasMpi } = process;
    const activity = listThreads(WATCH_MS)?.find(({ tid }) => tid === pid)?.activity ?? 'sleeping';
    const sockets = survey({ pid })?.filter((socket) => !areAtRest([socket])) ?? [];
    return {
      process,
      view: {
        rank,
        size,
        job,
        host,
        pid,
        program,
        hasMpi,
        state: statusOf(process) === 'stopped' ? ('stopped' as const) : activity,
        systemCall: readSystemCall(pid, pid) ?? null,
        sockets: sockets
          .toSorted((a, b) => Number(isUnanswered(b)) - Number(isUnanswered(a)))
          .slice(0, MAX_SOCKETS)
          .map((socket) => ({ ...socket, knock: null })),
      },
    };
  });
  return await Promise.all(
    seen.map(async ({ process, view }) => ({ ...view, ...(await takeStack(process)) })),
  );
}
