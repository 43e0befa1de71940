import {
  fleetHealth,
  fleetPage,
  limits,
  nameSchema,
  sortHosts,
  type FleetHost,
  type LaunchAgent,
} from '@rankwatch/core';
import * as z from 'zod';
import type { Hosts } from '../agents/hosts.ts';
import { follow, type Call } from './follow.ts';
import { fleetOf } from './snapshots.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

/** Ports are read every few seconds, and a fleet's view is large. */
const FLEET_EVERY_MS = 1000;

const pageInput = z.object({
  search: z.string().max(limits.nameLength).default(''),
  /** Of the hosts in each condition. */
  limit: z.int().min(1).max(limits.listedHosts).default(50),
});

interface StoreHealth {
  /** Why the hub cannot store runs just now. */
  storeProblem: string | null;
}

export interface FleetView extends StoreHealth {
  hosts: FleetHost[];
}

/** Everybody who is signed in sees the same fleet. */
function followFleet<View>(
  call: Call,
  view: (hosts: FleetHost[]) => View,
): AsyncGenerator<View & StoreHealth, void> {
  const { hub } = call.ctx;
  const compute = (): View & StoreHealth => ({
    ...view(fleetOf(hub)),
    storeProblem: hub.runs.storeProblem ?? null,
  });
  return follow(call, () => ({ of: hub, compute }), FLEET_EVERY_MS);
}

function launchAgentsOf(hosts: Hosts): LaunchAgent[] {
  const agents = hosts.agents();
  return sortHosts(agents.keys()).map((name) => {
    const { allowsCommands = false, hasSlurm = false } = agents.get(name)?.offer ?? {};
    return { name, allowsCommands, hasSlurm };
  });
}

export const fleetRouter = router({
  get: signedIn
    .meta({ about: 'The `hosts`, with their hardware and software and how they differ.' })
    .query(({ ctx: { hub } }): FleetView => ({
      hosts: hub.fleet.hosts.view(),
      storeProblem: hub.runs.storeProblem ?? null,
    })),
  follow: signedIn
    .meta({ about: 'Follows `fleet.get`.' })
    .subscription((call) => followFleet(call, (hosts) => ({ hosts }))),
  followHealth: signedIn
    .meta({ about: 'Follows which hosts are in each condition.' })
    .subscription((call) => followFleet(call, fleetHealth)),
  followPage: signedIn
    .meta({ about: 'Follows the hosts that match `search`, up to `limit` in each condition.' })
    .input(pageInput.prefault({}))
    .subscription((call) => followFleet(call, (hosts) => fleetPage(hosts, call.input))),
  /** The hosts that can launch. A site's agent cannot. */
  followAgents: signedIn
    .meta({ about: 'Follows the connected agents, and whether each may run commands and has Slurm.' })
    .subscription((call) => {
      const { hub } = call.ctx;
      return follow(
        call,
        () => ({ of: hub, compute: () => launchAgentsOf(hub.fleet.hosts) }),
        FLEET_EVERY_MS,
      );
    }),
  forget: operatorOnly('forget hosts')
    .meta({ about: 'Removes a host from the list. Returns nothing.' })
    .input(z.object({ name: nameSchema }))
    .mutation(({ ctx, input }) => ctx.hub.fleet.hosts.forget(input.name)),
});
