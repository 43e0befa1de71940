/** A step's past, as entries that each hold what changed since the one before. Times are on the history's own clock. */
import * as z from 'zod';
import { rankDetailSchema } from './detail.ts';
import { connectionEventSchema } from './fabric.ts';
import { endedBySchema } from './ending.ts';
import { packedFindingSchema } from './finding.ts';
import { limits } from './limits.ts';
import { peerSchema } from './operation.ts';
import { rankRunsSchema } from './rank-runs.ts';
import { countSchema, nameSchema, rankSchema, listOf } from './scalars.ts';
import { rankSummarySchema, rankStates } from './summary.ts';

/** Ranks that came to the same state, call and time. Of a large step's running ranks nothing else is kept, so a busy job costs little. */
const changeSchema = rankSummarySchema
  .pick({ call: true, site: true, tag: true, bytes: true, sinceMs: true })
  .extend({
    ranks: rankRunsSchema,
    state: z.enum(rankStates),
    /** One for each rank, or one for all. */
    peers: listOf(peerSchema, limits.ranks),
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

export const historyEntrySchema = z.object({
  atMs: countSchema,
  callsPerSecond: countSchema.nullable(),
  placed: listOf(z.object({ host: nameSchema, ranks: rankRunsSchema }), limits.hostsPerRun),
  changes: listOf(changeSchema, limits.ranks),
  tables: listOf(ofRankSchema.extend({ detail: rankDetailSchema })),
  counters: listOf(countersSchema),
  /** Which of a rank's stacks was its latest, by that stack's own `clockMs`. Older histories lack that. */
  stacks: listOf(ofRankSchema.extend({ clockMs: countSchema.optional() }), limits.ranks),
  /** Some of the connection events that were first seen now, failures first, and how many there were. */
  events: listOf(seenEventSchema),
  eventCount: countSchema,
  findings: listOf(packedFindingSchema, limits.findingsPerRun),
  endedBy: endedBySchema.nullable(),
  /** How much there was of what only grows. */
  warningCount: countSchema,
  attachmentCount: countSchema,
  outputEnd: countSchema.nullable(),
});
export type HistoryEntry = z.infer<typeof historyEntrySchema>;
