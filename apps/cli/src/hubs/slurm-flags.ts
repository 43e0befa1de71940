import type { JobRequest } from '@rankwatch/core';
import type { SlurmFlags } from '../command-line/options.ts';

export function slurmOptionsOf(
  { slurm, partition, account, constraint, reservation, qos, exclusive, nodes, time }: SlurmFlags,
  tasks?: number,
): JobRequest['slurm'] {
  return slurm
    ? { partition, account, constraint, reservation, qos, exclusive, nodes, tasks, timeLimitMinutes: time }
    : null;
}
