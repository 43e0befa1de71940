/** Everything that changes a run. Each event can be applied again without harm, so none needs to arrive exactly once. */
import * as z from 'zod';
import { packedAdvisorySchema } from './advisory.ts';
import { rankDetailSchema } from './detail.ts';
import { endedBySchema, runEndSchema } from './ending.ts';
import { packedFindingSchema } from './finding.ts';
import { historyEntrySchema } from './history.ts';
import { jobSchema, queueSchema } from './job.ts';
import { limits } from './limits.ts';
import { foldSchema } from './outline.ts';
import { machineSchema, stackSchema } from './outside.ts';
import {
  attachmentSchema,
  noteSchema,
  orderSchema,
  outputSchema,
  stepInfoSchema,
  warningSchema,
} from './run.ts';
import { countSchema, listOf, nameSchema, stepIdSchema } from './scalars.ts';
import { sourceExcerptSchema } from './source.ts';
import { summariesSchema } from './summary-encoding.ts';
import { timeEntrySchema, timeSummarySchema } from './time.ts';

const event = <Type extends string, Shape extends z.ZodRawShape>(
  type: Type,
  shape: Shape,
): z.ZodObject<{ type: z.ZodLiteral<Type> } & Shape> => z.object({ type: z.literal(type), ...shape });

export const runEventSchema = z.discriminatedUnion('type', [
  event('host', {
    host: nameSchema,
    /** Its time since the run began there. It is never compared with another host's. */
    clockMs: countSchema,
    silent: z.boolean(),
    /** Null where it has not changed. */
    machine: machineSchema.nullable(),
  }),
  event('step', { step: stepInfoSchema }),
  event('samples', {
    step: stepIdSchema,
    host: nameSchema,
    summaries: summariesSchema,
    details: listOf(rankDetailSchema, limits.storedDetails),
    stacks: listOf(stackSchema, limits.storedDetails),
  }),
  event('outlines', { step: stepIdSchema, host: nameSchema, fold: foldSchema }),
  event('warning', { warning: warningSchema }),
  event('attachment', { attachment: attachmentSchema }),
  /** A finding opened, changed or was withdrawn. */
  event('finding', { finding: packedFindingSchema }),
  /** An advisory did. A reader that knows of none skips it. */
  event('advisory', { advisory: packedAdvisorySchema }),
  event('history', { step: stepIdSchema, entry: historyEntrySchema }),
  event('time', { step: stepIdSchema, entry: timeEntrySchema }),
  /** Of the whole step so far. */
  event('time-total', { step: stepIdSchema, total: timeSummarySchema }),
  event('job', { job: jobSchema }),
  event('queue', { queue: queueSchema }),
  event('output', { output: outputSchema }),
  /** It travels beside the log, and is not in it. */
  event('source', { excerpt: sourceExcerptSchema }),
  /** The run is being ended from outside. Its findings stay as they are. */
  event('ending', { by: endedBySchema }),
  event('ended', { end: runEndSchema }),
  /** All that the coordinator's log held up to this number has come. */
  event('checkpoint', { seq: countSchema }),
  event('note', { note: noteSchema }),
  event('order', { order: orderSchema }),
  /** Whether the hub has stopped hearing of the run. */
  event('contact', { isLost: z.boolean() }),
]);
export type RunEvent = z.infer<typeof runEventSchema>;
export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;

/** A hub adds these to its copy of a run, and takes them from nobody. */
export function isHubEvent({ type }: RunEvent): boolean {
  return type === 'note' || type === 'order' || type === 'contact';
}
