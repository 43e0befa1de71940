/** What the ranks of a benchmark report. */
import * as z from 'zod';
import { limits } from '../model/limits.ts';
import { countSchema, nameSchema, rankSchema, textSchema, listOf } from '../model/scalars.ts';

/** `value` is the mean. For a rate the percentiles are of slowness: 99% of the iterations reached `p99`. */
export const benchRowSchema = z.object({
  sizeBytes: countSchema,
  value: countSchema,
  best: countSchema,
  p50: countSchema,
  p90: countSchema,
  p99: countSchema,
  worst: countSchema,
  iterations: countSchema,
  validated: z.boolean(),
});
export type BenchRow = z.infer<typeof benchRowSchema>;

/** `from` is the lower rank. A pair can be reachable and still fail, as when large messages vanish. */
export const pairSchema = z.object({
  from: rankSchema,
  to: rankSchema,
  reachable: z.boolean(),
  /** Medians, and of several measurements the best. Where `measurements` is missing, they are means. */
  latencyUs: countSchema.nullable(),
  /** From `from` to `to`, and then the other way, which version 0.1.0 did not measure. */
  bandwidthMBps: countSchema.nullable(),
  reverseBandwidthMBps: countSchema.nullable().optional(),
  /** Of the measurements that gave those medians. */
  meanLatencyUs: countSchema.nullable().optional(),
  meanBandwidthMBps: countSchema.nullable().optional(),
  meanReverseBandwidthMBps: countSchema.nullable().optional(),
  /** Other work took a processor from either rank during every measurement of that direction's bandwidth. */
  disturbed: z.boolean().optional(),
  reverseDisturbed: z.boolean().optional(),
  /** More than 1 if it was suspected of being slow. Version 0.1.0 measured once, and did not say so. */
  measurements: z.int().min(1).optional(),
  error: textSchema.nullable(),
  /** The direction that `error` is of, where the other was then measured. `forward` is from `from` to `to`. */
  failedDirection: z.enum(['forward', 'reverse']).nullable().optional(),
});
export type Pair = z.infer<typeof pairSchema>;

/** A transport that a rank has opened. Null is "not observable", and the counts are final once it has finished. */
export const routeSchema = z.object({
  transport: nameSchema,
  device: nameSchema.nullable(),
  provider: nameSchema.nullable(),
  peers: countSchema.nullable(),
  singleCopyPeers: countSchema.nullable(),
});
export type Route = z.infer<typeof routeSchema>;

const benchRankSchema = z.object({
  rank: rankSchema,
  /** Null where it is not pinned. */
  cpu: countSchema.nullable(),
  routes: listOf(routeSchema, 2),
  /** At its end, with the benchmark's buffers freed. */
  residentBytes: countSchema.nullable(),
});
export type BenchRank = z.infer<typeof benchRankSchema>;

const benchFailureSchema = z.object({
  rank: rankSchema.nullable(),
  /** The rank that `rank` could not deal with. */
  peer: rankSchema.nullable(),
  /** The process ended without a word, so what its peers say is only the consequence. */
  died: z.boolean(),
  message: textSchema,
});
export type BenchFailure = z.infer<typeof benchFailureSchema>;

/** What is wrong with a host itself: it could not take part, or its ports counted errors during the run. */
const hostFaultSchema = z.object({
  host: nameSchema,
  kind: z.enum(['absent', 'errors']),
  text: textSchema,
});
export type HostFault = z.infer<typeof hostFaultSchema>;

/** A batch may come twice, after a restart. A rank's entry replaces its earlier one. */
export const resultBatchSchema = z.object({
  rows: listOf(benchRowSchema, limits.benchSizes),
  pairs: listOf(pairSchema, limits.pairsRanks ** 2),
  ranks: listOf(benchRankSchema, limits.benchRanks),
  failures: listOf(benchFailureSchema, limits.benchFailures),
  hostFaults: listOf(hostFaultSchema, limits.hostsPerRun).default([]),
});
export type ResultBatch = z.infer<typeof resultBatchSchema>;

export const emptyBatch = (): ResultBatch => ({
  rows: [],
  pairs: [],
  ranks: [],
  failures: [],
  hostFaults: [],
});
