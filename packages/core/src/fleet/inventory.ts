/** What an agent tells of its host. */
import * as z from 'zod';
import { limits } from '../model/limits.ts';
import { countSchema, nameSchema, listOf } from '../model/scalars.ts';

/** Null is "not observable", and a counter that the port lacks is left out. */
export const portSchema = z.object({
  /** `eth0`, or an RDMA device and its port: `mlx5_0:1`. */
  name: nameSchema,
  kind: z.enum(['net', 'rdma']),
  /** In the kernel's words, in lower case. */
  state: nameSchema,
  rateMbps: countSchema.nullable(),
  mtu: countSchema.nullable(),
  errors: z.record(nameSchema, countSchema),
});
export type Port = z.infer<typeof portSchema>;

export const inventorySchema = z.object({
  cores: countSchema,
  memoryBytes: countSchema,
  kernel: nameSchema,
  /** Those whose launcher is on the agent's PATH. */
  mpiLibraries: listOf(nameSchema, 64),
  /** Null without libfabric. */
  providers: listOf(nameSchema, 64).nullable(),
  ports: listOf(portSchema, limits.portsPerHost),
});
export type Inventory = z.infer<typeof inventorySchema>;

/** A port is `active_defer` for the moment in which its link retrains. */
export function isPortUp({ state }: Port): boolean {
  return state === 'up' || state === 'active' || state === 'active_defer';
}

export function formatRate(rateMbps: number): string {
  return rateMbps >= 1000 ? `${rateMbps / 1000} Gb/s` : `${rateMbps} Mb/s`;
}

export interface CounterRise {
  port: string;
  counter: string;
  rise: number;
}

export function risenCounters(before: readonly Port[], after: readonly Port[]): CounterRise[] {
  return after.flatMap(({ name, errors }) => {
    const earlier = before.find((port) => port.name === name)?.errors ?? {};
    return Object.entries(errors)
      .map(([counter, count]) => ({ port: name, counter, rise: count - (earlier[counter] ?? count) }))
      .filter(({ rise }) => rise > 0);
  });
}
