/** The scheduler's job that a run is. */
import * as z from 'zod';
import { nameSchema } from './scalars.ts';

const optionalName = nameSchema.nullable().default(null);

export const jobSchema = z.object({
  scheduler: nameSchema,
  /** As the scheduler shows it: `48213`, or `5_1` for a task of an array. */
  id: nameSchema,
  arrayIndex: z.int().min(0).nullable().default(null),
  name: optionalName,
  user: optionalName,
  account: optionalName,
  partition: optionalName,
  /** These two only where a hub has asked the scheduler: the processors that it holds, and how often it was requeued. */
  cores: z.int().min(0).optional(),
  restarts: z.int().min(0).optional(),
});
export type Job = z.infer<typeof jobSchema>;

/** Where a job stands, in Slurm's words. */
export const queueSchema = z.object({ jobId: nameSchema, state: nameSchema, reason: nameSchema.nullable() });
export type Queue = z.infer<typeof queueSchema>;

export function isQueued({ state }: Queue): boolean {
  return /^(PENDING|CONFIGURING|REQUEUE|RESV_DEL_HOLD|SPECIAL_EXIT)/.test(state);
}
