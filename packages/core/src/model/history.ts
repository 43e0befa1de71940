/** A run's past, as steps that each hold what changed since the one before. Times are on the history's own clock. */
import * as z from 'zod';
import { rankDetailSchema } from './detail.ts';
import { connectionEventSchema } from './fabric.ts';
import { endedBySchema } from './ending.ts';
import { findingSchema } from './finding.ts';
import { limits } from './limits.ts';
import { peerSchema } from './operation.ts';
import { fitsWorld, rankRunsSchema } from './rank-runs.ts';
import { countSchema, nameSchema, rankSchema, tableOf } from './scalars.ts';
import { rankSummarySchema, shownStates } from './summary.ts';

/** Ranks that came to the same state, call and time. Of running ranks nothing else is kept, so a busy job costs little. */
const changeSchema = rankSummarySchema
  .pick({ call: true, site: true, tag: true, bytes: true, sinceMs: true })
  .extend({
    ranks: rankRunsSchema,
    state: z.enum(shownStates),
    /** One for each rank, or one for all. */
    peers: z.array(peerSchema).max(limits.ranks),
  });
export type RankChange = z.infer<typeof changeSchema>;

/** It describes the rank for as long as the rank has this `sinceMs`. Null if it had moved on already. */
const ofRankSchema = z.object({ rank: rankSchema, sinceMs: countSchema.nullable() });

const countersSchema = ofRankSchema.extend({
  /** The host's clock at the reading, for rates. */
  clockMs: countSchema,
  ...rankDetailSchema.pick({ queues: true, callbacks: true }).shape,
});
export type Counters = z.infer<typeof countersSchema>;

const seenEventSchema = connectionEventSchema.extend({ rank: rankSchema });
export type SeenEvent = z.infer<typeof seenEventSchema>;

export const historyStepSchema = z
  .object({
    atMs: countSchema,
    /** A step of another world than the last starts afresh. */
    world: z.int().min(1),
    size: z.int().min(1).max(limits.ranks),
    callsPerSecond: countSchema.nullable(),
    placed: z.array(z.object({ host: nameSchema, ranks: rankRunsSchema })).max(limits.hostsPerRun),
    changes: z.array(changeSchema).max(limits.ranks),
    tables: tableOf(ofRankSchema.extend({ detail: rankDetailSchema })),
    counters: tableOf(countersSchema),
    /** Only a rank's latest stack is kept, so this says when it was taken. */
    stacks: z.array(ofRankSchema).max(limits.ranks),
    /** Some of the connection events that were first seen now, failures first, and how many there were. */
    events: tableOf(seenEventSchema),
    eventCount: countSchema,
    findings: z.array(findingSchema).max(limits.findingsPerRun),
    endedBy: endedBySchema.nullable(),
    /** How much there was of what only grows. */
    warningCount: countSchema,
    resultCount: countSchema,
    outputEnd: countSchema.nullable(),
  })
  .refine(
    ({ size, placed, changes }) =>
      [placed, changes].every((list) =>
        fitsWorld(
          list.flatMap(({ ranks }) => ranks),
          size,
        ),
      ),
    { error: 'a step names ranks outside its world' },
  );
export type HistoryStep = z.infer<typeof historyStepSchema>;
