import { runMetaSchema, ticketSchema } from '@rankwatch/core';
import * as z from 'zod';

/** It holds a secret, so it travels on stdin and in the environment, and never in arguments. */
export const ERRAND_VARIABLE = 'RANKWATCH_ERRAND';

/** What an agent that is started for one run is told. */
export const errandSchema = z.object({
  version: z.string(),
  ticket: ticketSchema,
  /** The run to watch. Null for a benchmark, which the hub behind the door launches. */
  meta: runMetaSchema.nullable(),
  /** What to call the host. Null where Slurm says. */
  host: z.string().nullable(),
  segmentFolder: z.string().nullable(),
});
export type Errand = z.infer<typeof errandSchema>;
