import { fleetHealth, nameSchema, type FleetHost } from '@rankwatch/core';
import * as z from 'zod';
import { follow } from './follow.ts';
import type { Session } from './session.ts';
import { operatorOnly, router, signedIn } from './trpc.ts';

/** Ports are read every few seconds, and a fleet's view is large. */
const FLEET_EVERY_MS = 1000;

export interface FleetView {
  hosts: FleetHost[];
  /** Why the hub cannot store runs just now. */
  storeProblem: string | null;
}

function viewFleet({ hub }: Session): FleetView {
  return { hosts: hub.fleet.hosts.view(), storeProblem: hub.runs.storeProblem ?? null };
}

export const fleetRouter = router({
  get: signedIn.query(({ ctx }) => viewFleet(ctx)),
  follow: signedIn.subscription(({ ctx, signal }) =>
    follow(ctx, signal, () => viewFleet(ctx), FLEET_EVERY_MS),
  ),
  followHealth: signedIn.subscription(({ ctx, signal }) =>
    follow(
      ctx,
      signal,
      () => ({ ...fleetHealth(ctx.hub.fleet.hosts.view()), storeProblem: ctx.hub.runs.storeProblem ?? null }),
      FLEET_EVERY_MS,
    ),
  ),
  forget: operatorOnly('forget hosts')
    .input(z.object({ name: nameSchema }))
    .mutation(({ ctx, input }) => ctx.hub.fleet.hosts.forget(input.name)),
});
