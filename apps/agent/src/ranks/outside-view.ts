import type { RankDetail } from '@rankwatch/core';
import type { SegmentSummary } from '@rankwatch/native';
import type { SocketSurvey } from '../host/sockets.ts';
import { createThreadLister } from '../host/threads.ts';

/** Processor time, not the clock: a thread that was never scheduled has had no chance to finish its call. */
const SETTLED_AFTER_CPU_MS = 1000;

/** What the kernel says of a rank, and a proof needs. */
export interface OutsideView extends Pick<RankDetail, 'outsideThreads' | 'socketsQuiet'> {
  settledThreads: number[];
}

export const NO_OUTSIDE_VIEW: OutsideView = { outsideThreads: null, socketsQuiet: null, settledThreads: [] };

export type OutsideViewer = (segment: SegmentSummary, clockMs: number, sockets: SocketSurvey) => OutsideView;

export function createOutsideViewer(pid: number): OutsideViewer {
  const listThreads = createThreadLister(pid);
  /** Each thread's processor time when it was first seen in its current call. */
  let baselines = new Map<string, number>();

  return (segment, clockMs, sockets) => {
    const living = listThreads(clockMs);
    if (!living) return NO_OUTSIDE_VIEW;
    const known = new Map(segment.threads.map((thread) => [thread.tid, thread]));
    const inside = living.flatMap(({ tid, cpuMs }) => {
      const thread = known.get(tid);
      const call = `${tid} ${thread?.version}`;
      return thread?.state === 'blocked'
        ? [{ tid, call, cpuMs, baseline: baselines.get(call) ?? cpuMs }]
        : [];
    });
    baselines = new Map(inside.map(({ call, baseline }) => [call, baseline]));

    const settledThreads = inside
      .filter(({ cpuMs, baseline }) => cpuMs - baseline >= SETTLED_AFTER_CPU_MS)
      .map(({ tid }) => tid);
    const isOutside = (tid: number): boolean => {
      const thread = known.get(tid);
      return thread ? thread.state === 'outside' : !segment.libraryThreads.includes(tid);
    };
    return {
      settledThreads,
      outsideThreads: living
        .filter(({ tid }) => isOutside(tid))
        .map(({ tid, activity }) => ({ tid, activity, usesMpi: tid === pid || known.has(tid) })),
      socketsQuiet: settledThreads.length > 0 ? sockets(pid) : null,
    };
  };
}
