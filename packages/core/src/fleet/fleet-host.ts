import * as z from 'zod';
import type { Difference } from './differences.ts';
import { inventorySchema } from './inventory.ts';

/** A host with a standing agent. The store keeps it as JSON, so a new field needs a default. */
export const knownHostSchema = z.object({
  name: z.string(),
  version: z.string(),
  allowsCommands: z.boolean(),
  hasSlurm: z.boolean(),
  hasSiteAgent: z.boolean().optional(),
  /** As of its last report. */
  inventory: inventorySchema.nullable(),
  /** When it connected, or when it was last heard, by the hub's clock. */
  since: z.number(),
});
export type KnownHost = z.infer<typeof knownHostSchema>;

/** One line of the Fleet page. */
export interface FleetHost extends KnownHost {
  connected: boolean;
  differences: Difference[];
}

/** A host whose agent can launch. */
export type LaunchAgent = Pick<FleetHost, 'name' | 'allowsCommands' | 'hasSlurm'>;
