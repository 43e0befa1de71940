import type { RunMeta, Ticket } from '@rankwatch/core';
import type { Agent } from '../agent.ts';
import { endProcesses } from '../runs/end-processes.ts';
import { dialDoor, folderTagOf } from '../uplink/ticket.ts';
import { waitUntil } from '../waiting.ts';

const RANK_GRACE_MS = 2000;
const DELIVERY_TIMEOUT_MS = 2000;
/** With no rank left here, and nobody to tell for this long, the run's `watch` has gone. */
const GIVE_UP_AFTER_MS = 60_000;
const LOOK_EVERY_MS = 1000;

/** Watches this host's ranks for a `watch` on another host. */
export interface Visit {
  /** Resolves once it has left the run, for whatever reason. */
  readonly ended: Promise<void>;
  /** Sends a last look, and removes the segments. */
  leave(): void;
  /** Leaves the segments for the next agent. */
  handOver(): void;
}

/** Nothing where another agent on this host has come first. */
export function visitRun(
  agent: Agent,
  meta: RunMeta,
  ticket: Ticket,
  onProblem: (problem: string) => void,
): Visit | undefined {
  let isReleased = false;
  const run = agent.watch({
    meta,
    place: { tag: folderTagOf(ticket.secret), isAdoptable: true },
    onOrder(order) {
      if (order.type === 'abandon') run.freeze(null);
      else if (order.type === 'release' && !isReleased) void release(order.endsRanks);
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
  const hangUp = dialDoor(ticket, uplink.endpoint, onProblem);
  let aloneMs = 0;
  const timer = setInterval(() => {
    aloneMs = uplink.isConnected ? 0 : aloneMs + LOOK_EVERY_MS;
    if (aloneMs >= GIVE_UP_AFTER_MS && !run.hasLivingRank) leave();
  }, LOOK_EVERY_MS);
  let markEnded: () => void;
  const ended = new Promise<void>((resolve) => (markEnded = resolve));

  async function release(endsRanks: boolean): Promise<void> {
    isReleased = true;
    await run.finish(null);
    if (endsRanks) await endProcesses(run.processes(), RANK_GRACE_MS);
    await waitUntil(() => uplink.hasDelivered(run.feed), DELIVERY_TIMEOUT_MS);
    leave();
  }

  function disconnect(): void {
    clearInterval(timer);
    agent.removeUplink(uplink);
    hangUp();
    markEnded();
  }

  function leave(): void {
    run.freeze(null);
    uplink.flush();
    run.close();
    uplink.remove(run);
    disconnect();
  }

  return {
    ended,
    leave,
    handOver() {
      run.handOver();
      disconnect();
    },
  };
}
