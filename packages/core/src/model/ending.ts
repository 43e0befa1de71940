import * as z from 'zod';
import { wallTimeSchema } from './scalars.ts';

export const endedBySchema = z.enum(['abort-on', 'signal', 'stop', 'policy']);
export type EndedBy = z.infer<typeof endedBySchema>;

/** After `--abort-on`, as `timeout` exits when it ends a command. */
export const ABORTED_STATUS = 124;

export const runEndSchema = z.object({
  outcome: z.enum(['finished', 'failed', 'aborted']),
  /** Null for a site's run of which no scheduler has told it. */
  exitCode: z.int32().nullable(),
  endedAt: wallTimeSchema,
});
export type RunEnd = z.infer<typeof runEndSchema>;
