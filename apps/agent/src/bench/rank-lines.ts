/** What a benchmark rank writes to stdout, as in packages/native/bench. */
import { benchRowSchema, limits, pairSchema, rankSchema, routeSchema } from '@rankwatch/core';
import * as z from 'zod';

const rankLineSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('rank'), rank: rankSchema, cpu: z.number().nullable() }),
  routeSchema.extend({ type: z.literal('route'), rank: rankSchema }),
  z.object({ type: z.literal('address'), address: z.string() }),
  z.object({ type: z.literal('lookup'), rank: rankSchema }),
  benchRowSchema.extend({ type: z.literal('row') }),
  pairSchema.extend({ type: z.literal('pair') }),
  z.object({ type: z.literal('finalizing') }),
  z.object({ type: z.literal('memory'), rank: rankSchema, residentBytes: z.number().nullable() }),
  z.object({
    type: z.literal('error'),
    rank: rankSchema,
    peer: rankSchema.nullable(),
    message: z.string().max(limits.textLength),
  }),
]);
export type RankLine = z.infer<typeof rankLineSchema>;

/** Nothing for the lines that libraries and launchers write in between. */
export function parseRankLine(line: string): RankLine | undefined {
  try {
    return rankLineSchema.safeParse(JSON.parse(line)).data;
  } catch {
    return undefined;
  }
}
