import { runMetaSchema, joinKeySchema } from '@rankwatch/core';
import * as z from 'zod';

/** It holds a secret, so it travels on stdin and in the environment, and never in arguments. */
export const SETUP_VARIABLE = 'RANKWATCH_AGENT_SETUP';

/** What an agent that is started for one run is told. */
export const agentSetupSchema = z.object({
  version: z.string(),
  /** The run's own, from which the agent makes its host's. */
  key: joinKeySchema,
  /** The run to watch. Null for a benchmark, which its coordinator launches. */
  meta: runMetaSchema.nullable(),
  /** What to call the host. Null where Slurm says. */
  host: z.string().nullable(),
  segmentFolder: z.string().nullable(),
  /** For a benchmark: the settings that give its caller an MPI, and how the caller reaches hosts. */
  caller: z
    .object({ settings: z.record(z.string(), z.string()), rsh: z.array(z.string()).optional() })
    .optional(),
});
export type AgentSetup = z.infer<typeof agentSetupSchema>;
