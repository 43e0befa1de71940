import type { JoinKey, RunMeta } from '@rankwatch/core';
import type { Agent } from '../runs/agent.ts';
import { endProcesses } from '../host/end-processes.ts';
import { dialCoordinator } from './keys.ts';
import { waitUntil } from '../host/waiting.ts';

const RANK_GRACE_MS = 2000;
const DELIVERY_TIMEOUT_MS = 2000;
/** With no rank left here, and nobody to tell for this long, the run's `watch` has gone. */
const GIVE_UP_AFTER_MS = 60_000;
const LOOK_EVERY_MS = 1000;

/** Watches this host's ranks for a `watch` on another host. */
export interface JoinedRun {
  /** Resolves once it has left the run, for whatever reason. */
  readonly ended: Promise<void>;
  /** Sends a last look, and removes the segments. */
  leave(): void;
  /** Leaves the segments for the next agent. */
  handOver(): void;
}

/** Nothing where another agent on this host has come first. */
export function joinRun(
  agent: Agent,
  { meta, tag, key }: { meta: RunMeta; tag: string; key: JoinKey },
  onProblem: (problem: string) => void,
): JoinedRun | undefined {
  let isReleased = false;
  const run = agent.watch({
    meta,
    place: { tag, isAdoptable: true },
    onMessage(message) {
      if (message.type === 'freeze') run.freeze();
      else if (message.type === 'release' && !isReleased) void release(message.endsRanks);
    },
  });
  if (run.isDuplicate) return void run.close();

  const uplink = agent.addUplink({
    onRefused(reason) {
      onProblem(`was refused: ${reason}`);
      leave();
    },
  });
  uplink.add(run);
  const disconnect = dialCoordinator(key, agent.host, uplink.endpoint, onProblem);
  let aloneMs = 0;
  const timer = setInterval(() => {
    aloneMs = uplink.isConnected ? 0 : aloneMs + LOOK_EVERY_MS;
    if (aloneMs >= GIVE_UP_AFTER_MS && !run.hasLivingRank) leave();
  }, LOOK_EVERY_MS);
  let markEnded: () => void;
  const ended = new Promise<void>((resolve) => (markEnded = resolve));

  async function release(endsRanks: boolean): Promise<void> {
    isReleased = true;
    await run.finish();
    if (endsRanks) await endProcesses(run.processes(), RANK_GRACE_MS);
    await waitUntil(() => uplink.confirm(run) !== undefined, DELIVERY_TIMEOUT_MS);
    leave();
  }

  function close(): void {
    clearInterval(timer);
    agent.removeUplink(uplink);
    disconnect();
    markEnded();
  }

  function leave(): void {
    run.freeze();
    run.close();
    uplink.remove(run);
    close();
  }

  return {
    ended,
    leave,
    handOver() {
      run.handOver();
      close();
    },
  };
}
