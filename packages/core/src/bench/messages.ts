/** What a benchmark's agents and its coordinator say besides the protocol's own messages. */
import * as z from 'zod';
import { countSchema, rankSchema } from '../model/scalars.ts';
import { benchPlanSchema } from './state.ts';

/** The plan of `check` and `launch`. `ranksBefore` and `ranksInAll` count the run's ranks on this host's processors. */
export const benchOrderSchema = benchPlanSchema.extend({
  ranksBefore: countSchema.default(0),
  ranksInAll: countSchema.default(0),
});
export type BenchOrder = z.infer<typeof benchOrderSchema>;

export const benchMessageSchema = z.discriminatedUnion('type', [
  /** How to reach a rank. It lets the bearer connect, so it is passed on and never stored. */
  z.object({ type: z.literal('address'), rank: rankSchema, address: z.string().regex(/^[0-9a-f]{0,1024}$/) }),
  /** Asks for the address of a rank on another host, whenever it is known. */
  z.object({ type: z.literal('lookup'), rank: rankSchema }),
  /** The agent was told to exit, and ends its ranks. */
  z.object({ type: z.literal('interrupted') }),
]);
export type BenchMessage = z.infer<typeof benchMessageSchema>;
