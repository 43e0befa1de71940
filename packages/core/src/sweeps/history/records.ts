/** What a hub stores of a sweep's history besides the measurements. A new field needs a default. */
import * as z from 'zod';
import { stampSchema, stepSchema, unitSchema } from '../results.ts';

/** One table of one cell on one hardware. The cell had that name and test at the time `at`. */
const seriesKeySchema = z.object({
  cell: z.string(),
  table: z.string(),
  at: z.number(),
  /** Each is null in what an earlier release stored, and then stands for any. */
  test: z.string().nullable(),
  hardware: z.string().nullable(),
  unit: unitSchema.nullable(),
});
export type SeriesKey = z.infer<typeof seriesKeySchema>;

/** One size that is slower than its baseline. */
const slowSizeSchema = z.object({
  sizeBytes: z.number(),
  before: z.number(),
  after: z.number(),
  since: stepSchema,
  /** The step to its present level, where that came later and was a further slowdown. */
  worsened: stepSchema.nullable(),
  /** The first run at its present level, and the last run that measured it. */
  from: stampSchema,
  last: stampSchema,
  /** The time of its third slow run. A step of another size after that is another event. */
  settledAt: z.number(),
  /** How many runs from before it are kept. */
  goodRuns: z.number(),
});
export type SlowSize = z.infer<typeof slowSizeSchema>;

/** A regression as it stood when the runs that show it were about to be deleted. It stands in for them. */
export const carriedSchema = seriesKeySchema.extend({
  test: z.string(),
  hardware: z.string(),
  unit: unitSchema,
  values: z.record(z.string(), z.string()),
  sizes: z.array(slowSizeSchema),
});
export type Carried = z.infer<typeof carriedSchema>;

export const acceptanceSchema = seriesKeySchema.extend({
  /** Null where an earlier release did not record them. */
  by: z.string().nullable(),
  acceptedAt: z.number().nullable(),
  /** The first run at the accepted level, and the last that had been measured. */
  from: stampSchema,
  through: stampSchema.nullable(),
  sizes: z.array(z.object({ sizeBytes: z.number(), level: z.number(), from: stampSchema })),
});
export type Acceptance = z.infer<typeof acceptanceSchema>;

/** What the webhook was last told of a series. */
export const announcementSchema = seriesKeySchema.extend({
  through: stampSchema,
  sizes: z.array(
    z.object({ sizeBytes: z.number(), before: z.number(), after: z.number(), from: stampSchema }),
  ),
});
export type Announcement = z.infer<typeof announcementSchema>;

const standingSchema = carriedSchema.extend({
  caveat: z.string().nullable(),
  /** The runs that measured it, by their places in the judgement's, under each name that its cell has had. */
  measuredAs: z.array(z.object({ cell: z.string(), runs: z.array(z.number()) })),
});
export type Standing = z.infer<typeof standingSchema>;

const judgedCellSchema = z.object({
  /** Its last appearance. */
  cell: z.string(),
  run: z.string(),
  tracks: z.array(
    z.object({
      hardware: z.string(),
      table: z.string(),
      unit: unitSchema,
      sizeBytes: z.number(),
      hasEnoughHistory: z.boolean(),
      /** Each with the place of its first run in the judgement's. */
      levels: z.array(z.object({ from: z.number(), level: z.number() })),
    }),
  ),
});
export type JudgedCell = z.infer<typeof judgedCellSchema>;

/** It follows from the measurements, the acceptances and what is carried, and is stored only because making it takes time. */
export const judgementSchema = z.object({
  /** Oldest first, each with how many of the series that it measured have enough history, and how many have not. */
  runs: z.array(stampSchema.extend({ judged: z.number(), unjudged: z.number() })),
  cells: z.array(judgedCellSchema),
  standing: z.array(standingSchema),
});
export type Judgement = z.infer<typeof judgementSchema>;
