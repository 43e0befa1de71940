/** How often an agent speaks of a run in which nothing happens, and so when its silence means something. */
import type { RunMeta } from '../model/run.ts';

const HEARTBEATS_PER_STALL_LIMIT = 10;
const HEARTBEAT_MS = { atLeast: 1000, atMost: 6000 };
const LATE_BY_MS = 1500;

/** In whole seconds, so that it falls on the agent's wake-ups. Both ends know the limit, which the hub assigns. */
export function siteHeartbeatMs({ stallAfterMs }: Pick<RunMeta, 'stallAfterMs'>): number {
  const wantedMs = 1000 * Math.floor(stallAfterMs / HEARTBEATS_PER_STALL_LIMIT / 1000);
  return Math.min(HEARTBEAT_MS.atMost, Math.max(HEARTBEAT_MS.atLeast, wantedMs));
}

/** Two heartbeats have been missed. */
export function siteSilenceMs(meta: Pick<RunMeta, 'stallAfterMs'>): number {
  return 2 * siteHeartbeatMs(meta) + LATE_BY_MS;
}
