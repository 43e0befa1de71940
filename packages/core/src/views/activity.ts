import type { ActivityPoint } from '../model/run.ts';
import type { RunState } from '../state/run-state.ts';
import { shownStateOf } from './rank-view.ts';

/** Returns a function that gives the next point of a run's activity series, or nothing if no time has passed. */
export function createActivityMeter(run: RunState): () => ActivityPoint | undefined {
  let previous: { world: number; elapsedMs: number; calls: number } | undefined;
  return () => {
    const elapsedMs = run.hosts[0]?.clockMs ?? 0;
    const point = { elapsedMs, running: 0, computing: 0, waiting: 0, callsPerSecond: 0 };
    let calls = 0;
    for (let rank = 0; rank < run.ranks.size; rank++) {
      const state = shownStateOf(run, rank);
      if (state === 'running') point.running++;
      else if (state === 'computing' || state === 'starting') point.computing++;
      else if (state === 'waiting' || state === 'polling' || state === 'finalizing') point.waiting++;
      calls += run.ranks.completed(rank);
    }

    const before = previous ?? (run.activity.length === 0 ? { world: 0, elapsedMs: 0, calls: 0 } : undefined);
    previous = { world: run.world, elapsedMs, calls };
    if (!before || elapsedMs <= before.elapsedMs || run.ranks.size === 0) return undefined;
    const newCalls = Math.max(0, calls - (before.world === run.world ? before.calls : 0));
    return { ...point, callsPerSecond: Math.round((newCalls * 1000) / (elapsedMs - before.elapsedMs)) };
  };
}
