/** The JSON that the C reader writes. Sites are still addresses here, in hexadecimal. */
import {
  channelSchema,
  communicatorSchema,
  stepLinkSchema,
  operationSchema,
  rankDetailSchema,
  requestSchema,
  threadSchema,
} from '@rankwatch/core';
import * as z from 'zod';

const summaryThreadSchema = threadSchema
  .omit({ settled: true, settledAfterAll: true, recent: true, probes: true })
  .extend({
    /** Odd while the thread writes. `tid` is 0 for a thread that has exited. */
    version: z.number(),
    polls: z.number(),
    /** The polls that were probes. */
    emptyProbes: z.number(),
    completed: z.number(),
    /** How often the library's progress loop has been seen to run in the thread. */
    progress: z.number(),
    /** Unlike `state`, false between the calls of a thread that polls. */
    isInCall: z.boolean(),
    pythonThread: z.string().nullable(),
  });
export type SegmentThread = z.infer<typeof summaryThreadSchema>;

export const segmentSummarySchema = rankDetailSchema
  .pick({ rank: true, program: true, library: true, threadLevel: true, gaps: true, untrackedCall: true })
  .extend({
    pid: z.number(),
    startTime: z.number(),
    pidNamespace: z.number(),
    run: z.string(),
    world: z.string(),
    /** 0 while neither the launcher nor MPI has told. */
    size: z.number(),
    phase: z.enum(['loaded', 'initializing', 'running', 'finalizing', 'finalized']),
    /** Why the probe passes calls through, or empty. */
    unwatched: z.string(),
    pythonVersion: z.number(),
    /** Python is exiting on an uncaught exception, which the tables describe. */
    hasException: z.boolean(),
    setup: z.number(),
    isInLastBarrier: z.boolean(),
    links: z.array(stepLinkSchema),
    connectionChanges: z.number(),
    /** How the rank itself says that it ends. */
    exitReason: z
      .object({ how: z.enum(['exited', 'aborted', 'fatal-error']), code: z.number(), atUs: z.number() })
      .nullable(),
    libraryThreads: z.array(z.number()),
    threads: z.array(summaryThreadSchema),
  });
export type SegmentSummary = z.infer<typeof segmentSummarySchema>;

export const segmentProgressSchema = rankDetailSchema.pick({ queues: true, callbacks: true });
export type SegmentProgress = z.infer<typeof segmentProgressSchema>;

/** The last collectives that the rank entered, oldest first. */
export const segmentCollectivesSchema = z.object({ collectives: z.array(operationSchema) });
export type SegmentCollectives = z.infer<typeof segmentCollectivesSchema>;

export const segmentCountsSchema = z.object({
  channels: z.array(channelSchema.pick({ comm: true, peer: true, tag: true, sent: true, received: true })),
});
export type SegmentCounts = z.infer<typeof segmentCountsSchema>;

export const segmentTablesSchema = segmentSummarySchema.extend({
  ...rankDetailSchema.pick({
    stable: true,
    channels: true,
    foldedPeers: true,
    queues: true,
    callbacks: true,
    connections: true,
    addresses: true,
    epochs: true,
    countSums: true,
    failure: true,
  }).shape,
  threads: z.array(
    summaryThreadSchema.extend({
      recent: z.array(operationSchema),
      /** Each with the thread's `emptyProbes` after it was last made. */
      probes: z.array(z.object({ operation: operationSchema, emptyProbes: z.number() })),
    }),
  ),
  settings: z.string(),
  exception: z
    .object({
      type: z.string(),
      message: z.string(),
      frames: z.array(z.object({ name: z.string(), file: z.string(), line: z.number() })),
    })
    .nullable(),
  /** `mark` is the last thread to wait or poll for it, and the version that the thread had then. */
  requests: z.array(
    requestSchema.extend({ mark: z.object({ tid: z.number(), version: z.number() }).nullable() }),
  ),
  /** `name` is empty unless MPI or the program gave one. */
  communicators: z.array(communicatorSchema.extend({ madeBy: z.string(), site: z.string().nullable() })),
});
export type SegmentTables = z.infer<typeof segmentTablesSchema>;
