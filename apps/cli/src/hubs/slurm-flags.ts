import type { JobRequest } from '@rankwatch/core';
import type { SlurmFlags } from '../command-line/options.ts';

export function slurmOptionsOf(
  { slurm, partition, account, nodes, time }: SlurmFlags,
  tasks?: number,
): JobRequest['slurm'] {
  return slurm ? { partition, account, nodes, tasks, timeLimitMinutes: time } : null;
}
