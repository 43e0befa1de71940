/** What `attach` asks of each host, and what it is told. */
import * as z from 'zod';
import { socketSchema } from '../model/fabric.ts';
import { stackSchema, systemCallSchema } from '../model/outside.ts';
import { countSchema, nameSchema } from '../model/scalars.ts';

/** The ranks of these launches, or those of a Slurm job: of one of its steps, or of all. */
export const jobQuerySchema = z.object({
  launches: z.array(nameSchema),
  slurm: z.object({ job: nameSchema, step: nameSchema.nullable() }).nullable(),
});
export type JobQuery = z.infer<typeof jobQuerySchema>;

export const inspectedRankSchema = stackSchema
  .pick({ rank: true, threads: true, problem: true, missing: true })
  .extend({
    size: countSchema,
    job: nameSchema,
    host: nameSchema,
    pid: z.uint32(),
    program: nameSchema,
    /** False for a launcher's task that has not loaded MPI, such as a wrapper script. */
    hasMpi: z.boolean(),
    /** These two are of its main thread. */
    state: z.enum(['running', 'locked', 'io', 'sleeping', 'stopped']),
    systemCall: systemCallSchema.nullable(),
    /** Only those that are connecting or hold bytes. */
    sockets: z.array(socketSchema),
  });
export type InspectedRank = z.infer<typeof inspectedRankSchema>;
