import type { EndedBy } from '@rankwatch/core';
import type { Agent } from './agent.ts';
import { BenchService } from './bench/bench-service.ts';
import { nameProcessors } from './bench/pinning.ts';
import { createInventoryTaker } from './host/inventory.ts';
import { JobService } from './jobs/job-service.ts';
import { hasSlurm } from './jobs/slurm-runner.ts';
import type { HostOrder, ReportedRun, Uplink } from './uplink/uplink.ts';
import { Invitations } from './visits/invitations.ts';

const INVENTORY_EVERY_MS = 5000;
const RETIRE_EVERY_MS = 1000;

export interface StandByOptions {
  onRefused: (reason: string) => void;
  /** Set where the hub may have jobs started: how to run rankwatch on any host, and whether they may be commands. */
  jobs?: { rankwatch: string[]; allowsCommands: boolean };
  /** Set for an agent of a fleet, which tells of its host, visits runs, and whose ranks outlive it. */
  fleet?: { log: (line: string) => void };
}

/** An agent at one hub's service. */
export interface StandingAgent {
  readonly uplink: Uplink;
  /** Resolves once no rank of any benchmark is left. */
  endBenchmarks(by: EndedBy | null): Promise<void>;
  /** Jobs and watched ranks go on, for the next agent to pick up. */
  close(): void;
}

export function standBy(agent: Agent, { onRefused, jobs, fleet }: StandByOptions): StandingAgent {
  const retired = new Set<ReportedRun>();
  const uplink = agent.addUplink({
    onRefused,
    duties: { introduce, connected: () => benchmarks.connected(), handle },
  });
  // Its results are kept until the hub has stored them, however long that hub is away.
  const retire = (run: ReportedRun): void => void retired.add(run);
  const benchmarks = new BenchService({ agent, uplink, retire, outlivesAgent: fleet !== undefined });
  const jobService = jobs && new JobService({ uplink, retire, ...jobs });
  const invitations = fleet && new Invitations(agent, fleet.log);
  const takeInventory = fleet && createInventoryTaker(agent.nativeFolder);

  function introduce(): void {
    const allowsCommands = jobs?.allowsCommands ?? false;
    const visitor = fleet && { uid: process.getuid?.() ?? 0 };
    invitations?.forget();
    uplink.send({
      type: 'offer',
      allowsCommands,
      hasSlurm: jobs !== undefined && hasSlurm(),
      processors: nameProcessors(),
      ...visitor,
    });
    void tellOfHost();
  }

  async function tellOfHost(): Promise<void> {
    invitations?.mark();
    if (takeInventory) uplink.send({ type: 'inventory', inventory: await takeInventory() });
  }

  function handle(order: HostOrder): void {
    if (order.type === 'invite') invitations?.take(order);
    else if (order.type === 'submit' || order.type === 'follow') jobService?.handle(order);
    else benchmarks.handle(order);
  }

  function dropDelivered(): void {
    for (const run of retired) {
      if (uplink.hasDelivered(run.feed) && retired.delete(run)) uplink.remove(run);
    }
  }

  const timers = [
    setInterval(() => void tellOfHost(), INVENTORY_EVERY_MS),
    setInterval(dropDelivered, RETIRE_EVERY_MS),
  ];
  return {
    uplink,
    endBenchmarks: (by) => benchmarks.endAll(by),
    close() {
      timers.forEach(clearInterval);
      jobService?.close();
      invitations?.close();
    },
  };
}
