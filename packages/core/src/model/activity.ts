/**
 * What a coordinator asks now and then of a step that keeps moving, and what each host answers. An answer is small, and
 * grows only by what the one before has shown to be odd. None of it is logged.
 */
import * as z from 'zod';
import { channelSchema, rankDetailSchema } from './detail.ts';
import { limits } from './limits.ts';
import { rankRunsSchema } from './rank-runs.ts';
import { countSchema, listOf, rankSchema } from './scalars.ts';

const { activity } = limits;

/** In a step of up to this many ranks, one rank's receives cannot make up for another's. */
const SMALL_STEP = 64;

const bucketSchema = z
  .int()
  .min(0)
  .max(activity.buckets - 1);

export const activityRequestSchema = z.object({
  /** All hosts answer one round before the next is asked for, which orders their counts without a clock. */
  round: countSchema,
  countsMessages: z.boolean(),
  /** The buckets whose channels are wanted one by one. */
  buckets: listOf(bucketSchema, activity.listedBuckets),
  /** The ranks whose tables are wanted, as far as they concern each other. */
  ranks: listOf(rankSchema, activity.tables),
});
export type ActivityRequest = z.infer<typeof activityRequestSchema>;

/** A thread that has been in one wait for the stall limit. It leaves out waits for a message from any rank. */
const waitingThreadSchema = z.object({
  rank: rankSchema,
  tid: z.uint32(),
  /** It tells this wait from the thread's others. */
  version: countSchema,
  /** Null unless it waits for one rank alone. */
  peer: rankSchema.nullable(),
});
export type WaitingThread = z.infer<typeof waitingThreadSchema>;

const channelCountsSchema = channelSchema
  .pick({ comm: true, peer: true, tag: true, sent: true, received: true })
  .extend({ rank: rankSchema });
export type ChannelCounts = z.infer<typeof channelCountsSchema>;

/** How often a coordinator asks, and how often an agent that is not asked looks for itself. */
export const activityRestMs = (stallAfterMs: number): number => Math.max(250, stallAfterMs / 4);

/** The round of an answer to no request, which says only that the host has something to tell. */
export const UNASKED = 0;

export const activitySchema = z.object({
  round: countSchema,
  /** The host will tell unasked when a rank is looking or a thread has waited long, so a quiet step needs no rounds. */
  tellsUnasked: z.boolean().optional(),
  /** The ranks that have lately polled in vain, waited for a message from any rank, or waited long for one. */
  looking: rankRunsSchema.refine((runs) => runs.length <= activity.rows),
  waitingThreads: listOf(waitingThreadSchema, activity.rows),
  /** Each is `[bucket, sent, received]`, over the host's ranks. */
  totals: listOf(z.tuple([bucketSchema, countSchema, countSchema]), activity.buckets),
  channels: listOf(channelCountsSchema, activity.rows),
  /** They are read while their ranks move: each count is right, but they are not of one moment. */
  tables: listOf(rankDetailSchema, activity.tables),
});
export type Activity = z.infer<typeof activitySchema>;

export function noActivity(round: number): Activity {
  return { round, tellsUnasked: true, looking: [], waitingThreads: [], totals: [], channels: [], tables: [] };
}

/** Both ends count a message in this bucket. It is FNV-1a, and part of the protocol. */
export function bucketOf(
  { comm, tag }: Pick<ChannelCounts, 'comm' | 'tag'>,
  receiver: number,
  stepSize: number,
): number {
  let hash = 0x81_1c_9d_c5;
  const mix = (value: number): number => (hash = Math.imul(hash ^ value, 0x01_00_01_93));
  for (let index = 0; index < comm.length; index++) mix(comm.codePointAt(index) ?? 0);
  mix(tag);
  mix(stepSize <= SMALL_STEP ? receiver : 0);
  return ((hash ^ (hash >>> 16)) >>> 0) % activity.buckets;
}
