/** What is costly to read of a whole hub is read once for all views and queries that need it. */
import { clusterRun } from '@rankwatch/core';
import type { Hub } from '../hub.ts';

/** Keeps what `take` gives for so many times as long as that took, which on a small hub is no time at all. */
function keptPerWork<Value>(times: number, take: (hub: Hub) => Value): (hub: Hub) => Value {
  const kept = new WeakMap<Hub, { value: Value; until: number }>();
  return (hub) => {
    const [known, startedAt] = [kept.get(hub), performance.now()];
    if (known && startedAt < known.until) return known.value;
    const value = take(hub);
    kept.set(hub, { value, until: performance.now() + times * (performance.now() - startedAt) });
    return value;
  };
}

export const fleetOf = keptPerWork(50, ({ fleet }) => fleet.hosts.view());

/** Everybody's, so a caller must leave out those that its viewer may not see. */
export const clusterRunsOf = keptPerWork(30, ({ runs }) =>
  runs.liveRuns.flatMap(({ run }) => (run.end ? [] : clusterRun(run))),
);
