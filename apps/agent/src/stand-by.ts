import { BenchService } from './bench/bench-service.ts';
import type { Caller } from './bench/mpi-environment.ts';
import { nameProcessors } from './bench/pinning.ts';
import { createInventoryTaker } from './host/inventory.ts';
import { isOnPath } from './host/tools.ts';
import { JoinRequests } from './joining/join-requests.ts';
import { LaunchService } from './launches/launch-service.ts';
import type { Agent } from './runs/agent.ts';
import type { HostMessage, Uplink, UplinkOptions } from './uplink/uplink.ts';

const INVENTORY_EVERY_MS = 5000;

export interface StandByOptions extends Pick<UplinkOptions, 'onRefused'> {
  /** Set where the hub may have a `watch` launched: how to run rankwatch on any host, and whether around any command. */
  launches?: { rankwatch: string[]; allowsCommands: boolean };
  /** Set for an agent that a `bench` command has started for itself, and that runs whatever its user asks. */
  caller?: Caller;
  /** Set for an agent of a fleet, which tells of its host, joins other hosts' runs, and whose ranks outlive it. */
  fleet?: { onProblem: (run: string, problem: string) => void };
}

/** An agent at one hub's service. */
export interface StandingAgent {
  readonly uplink: Uplink;
  /** Resolves once no rank of any benchmark is left. */
  endBenchmarks(): Promise<void>;
  /** Launched commands and watched ranks go on, for the next agent to pick up. */
  close(): void;
}

export function standBy(agent: Agent, { onRefused, launches, caller, fleet }: StandByOptions): StandingAgent {
  const uplink = agent.addUplink({ onRefused, onConnected, onMessage });
  const benchmarks = new BenchService({
    agent,
    uplink,
    outlivesAgent: fleet !== undefined,
    allowsCommands: launches?.allowsCommands ?? caller !== undefined,
    caller,
  });
  const launchService = launches && new LaunchService({ uplink, ...launches });
  const joinRequests = fleet && new JoinRequests(agent, uplink, fleet.onProblem);
  const takeInventory = fleet && createInventoryTaker(agent.nativeFolder);

  function onConnected(): void {
    uplink.send({
      type: 'offer',
      allowsCommands: launches?.allowsCommands ?? false,
      hasSlurm: launches !== undefined && isOnPath('sbatch'),
      processors: nameProcessors(),
      uid: fleet && process.getuid?.(),
    });
    void tellOfHost();
  }

  async function tellOfHost(): Promise<void> {
    joinRequests?.mark();
    if (takeInventory) uplink.send({ type: 'inventory', inventory: await takeInventory() });
  }

  function onMessage(message: HostMessage): void {
    if (message.type === 'key') return joinRequests?.take(message);
    if (message.type === 'synced') return benchmarks.endOrphans();
    if (!('kind' in message)) return;
    if (message.kind === 'benchmark') return void benchmarks.handle(message);
    if (message.kind === 'command' && launchService) return void launchService.handle(message);
    const refusal = {
      code: 'unavailable',
      reason: `its agent cannot launch a ${message.kind}; upgrade it`,
    } as const;
    uplink.send({ type: 'answer', run: message.meta.id, order: message.order, refusal, isUnknown: false });
  }

  const timer = setInterval(() => void tellOfHost(), INVENTORY_EVERY_MS);
  return {
    uplink,
    endBenchmarks: () => benchmarks.endAll(),
    close() {
      clearInterval(timer);
      benchmarks.close();
      launchService?.close();
      joinRequests?.close();
    },
  };
}
