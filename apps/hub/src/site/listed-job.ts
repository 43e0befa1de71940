import type { Job } from '@rankwatch/core';

/** One start of a job, as the scheduler lists it. The parts of a heterogeneous job are one. */
export interface ListedJob {
  /** The id that its run has, or would have if it were watched. */
  runId: string;
  job: Job & { user: string; cores: number; restarts: number };
  /** The numbers that Slurm's commands take: its own, and then those of its other parts. */
  jobIds: string[];
  uid: number;
  /** Of each part, as Slurm writes them. */
  nodeLists: string[];
  directory: string;
  /** In Slurm's words. */
  state: string;
  startedAt: number;
  /** Null while it holds its nodes. */
  endedAt: number | null;
  exitCode: number;
}
