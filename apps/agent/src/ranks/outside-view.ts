import { isUnanswered, limits, type RankDetail, type Socket, type SystemCall } from '@rankwatch/core';
import type { SegmentSummary } from '@rankwatch/native';
import type { ReachabilityChecks } from '../host/reachability.ts';
import { areAtRest, type SocketOwner, type SocketSurvey } from '../host/sockets.ts';
import { readSystemCall } from '../host/system-calls.ts';
import { createThreadLister, type HostThread } from '../host/threads.ts';
import type { ProgressWatch } from './progress-watch.ts';

/** The clock alone would not do: a thread that was never scheduled has had no chance to finish its call. */
const SETTLED_AFTER_MS = 1000;
const SETTLED_AFTER_CPU_MS = 150;

/** What the kernel says of a rank. */
export interface OutsideView extends Pick<
  RankDetail,
  'outsideThreads' | 'socketsQuiet' | 'sockets' | 'systemCalls'
> {
  settledThreads: number[];
  settledAfterAll: number[];
}

export const NO_OUTSIDE_VIEW: OutsideView = {
  outsideThreads: null,
  socketsQuiet: null,
  sockets: null,
  systemCalls: null,
  settledThreads: [],
  settledAfterAll: [],
};

/** What all of a host's ranks share in one sample. */
export interface Moment {
  clockMs: number;
  /** By `performance.now()`. After it, the tables of living ranks wait for a later sample. */
  endsAt: number;
  survey: SocketSurvey;
  reachability: ReachabilityChecks;
}

interface Movement {
  /** Since when no thread of the rank has moved. */
  quietSinceMs: number;
  /** The same for all of its step's ranks on this host. */
  lastMoveMs: number;
  /** It has just moved, and nobody is looking at it. */
  isRoutine: boolean;
}

export type OutsideViewer = (segment: SegmentSummary, moment: Moment, movement: Movement) => OutsideView;

export function createOutsideViewer(pid: number, progress: ProgressWatch): OutsideViewer {
  const listThreads = createThreadLister(pid);
  const owner: SocketOwner = { pid };
  /** For each thread's current call: since when it has been in it, and its processor time when it was first seen there. */
  let baselines = new Map<string, { sinceMs: number; cpuMs: number }>();
  let sockets: Socket[] = [];
  let calls: SystemCall[] = [];
  /** The rank's count of connection changes, when its sockets were last seen at rest. */
  let atRestAfter: number | undefined;

  return (segment, { clockMs, survey, reachability }, { quietSinceMs, lastMoveMs, isRoutine }) => {
    // To list sockets, the kernel walks a table that grows with the host's memory: 12 ms with 24 GB.
    if (isRoutine && atRestAfter === segment.connectionChanges)
      return { ...NO_OUTSIDE_VIEW, sockets: worthTelling(sockets) };
    const living = listThreads(clockMs);
    if (!living) return NO_OUTSIDE_VIEW;
    const known = new Map(segment.threads.map((thread) => [thread.tid, thread]));
    const inside = living.flatMap(({ tid, cpuMs }) => {
      const thread = known.get(tid);
      const call = `${tid} ${thread?.version}`;
      return thread?.state === 'blocked'
        ? [{ tid, thread, call, cpuMs, baseline: baselines.get(call) ?? { sinceMs: quietSinceMs, cpuMs } }]
        : [];
    });
    baselines = new Map(inside.map(({ call, baseline }) => [call, baseline]));

    const settled = inside.filter(
      ({ thread, cpuMs, baseline }) =>
        clockMs - baseline.sinceMs >= SETTLED_AFTER_MS &&
        cpuMs - baseline.cpuMs >= SETTLED_AFTER_CPU_MS &&
        progress.hasKeptRunning(thread),
    );
    const isOutside = ({ tid }: HostThread): boolean => {
      const thread = known.get(tid);
      return thread ? thread.state === 'outside' : !segment.libraryThreads.includes(tid);
    };
    // A sleep that a stack has interrupted goes on under another name.
    const asBegun = (call: SystemCall): SystemCall =>
      (call.name === 'restart_syscall' && calls.find(({ tid }) => tid === call.tid)) || call;
    calls = living
      .filter((thread) => thread.activity !== 'running' && (isOutside(thread) || known.has(thread.tid)))
      .slice(0, limits.stackThreads)
      .flatMap((thread) => {
        const call = readSystemCall(pid, thread.tid);
        return call && (isOutside(thread) || isOnFile(call)) ? asBegun(call) : [];
      });
    const seen = survey(owner);
    sockets = reachability.judge(pid, seen ?? [], sockets);
    atRestAfter = seen && areAtRest(seen) ? segment.connectionChanges : undefined;
    return {
      settledThreads: settled.map(({ tid }) => tid),
      settledAfterAll: settled
        .filter(({ thread }) => progress.hasKeptRunning(thread, lastMoveMs))
        .map(({ tid }) => tid),
      outsideThreads: living
        .filter(isOutside)
        .map(({ tid, activity }) => ({ tid, activity, usesMpi: tid === pid || known.has(tid) })),
      systemCalls: calls,
      sockets: seen && worthTelling(sockets),
      socketsQuiet: seen && settled.length > 0 ? areAtRest(seen) : null,
    };
  };
}

/** Inside MPI a thread naps and polls all the time, and only a file is news. */
const isOnFile = ({ file }: SystemCall): boolean => file?.startsWith('/') ?? false;

function worthTelling(sockets: Socket[]): Socket[] {
  const weightOf = (socket: Socket): number =>
    isUnanswered(socket) ? 3 : areAtRest([socket]) ? Number(socket.state === 'listening') : 2;
  return sockets.toSorted((a, b) => weightOf(b) - weightOf(a)).slice(0, limits.socketsPerRank);
}
