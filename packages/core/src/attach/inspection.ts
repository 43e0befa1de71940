/** What `attach` asks of each host, and what it is told. */
import * as z from 'zod';
import { socketSchema } from '../model/fabric.ts';
import { stackSchema, systemCallSchema } from '../model/outside.ts';
import { countSchema, nameSchema } from '../model/scalars.ts';

/** A process is wanted if any of these names its job. */
export const jobQuerySchema = z.object({
  jobs: z.array(nameSchema),
  launcherIds: z.array(nameSchema),
  slurmJob: nameSchema.nullable(),
});
export type JobQuery = z.infer<typeof jobQuerySchema>;

export const inspectedRankSchema = stackSchema.pick({ rank: true, threads: true, problem: true }).extend({
  size: countSchema,
  job: nameSchema,
  host: nameSchema,
  pid: z.uint32(),
  program: nameSchema,
  /** These two are of its main thread. */
  state: z.enum(['running', 'locked', 'io', 'sleeping', 'stopped']),
  systemCall: systemCallSchema.nullable(),
  /** Only those that are connecting or hold bytes. */
  sockets: z.array(socketSchema),
});
export type InspectedRank = z.infer<typeof inspectedRankSchema>;
