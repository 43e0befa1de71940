import type { LaunchRequest } from '@rankwatch/core';

export interface SlurmFlags {
  slurm?: boolean;
  partition?: string;
  account?: string;
  constraint?: string;
  reservation?: string;
  qos?: string;
  exclusive?: boolean;
  nodes?: number;
  time?: number;
}

export function slurmOptionsOf(
  { slurm, partition, account, constraint, reservation, qos, exclusive, nodes, time }: SlurmFlags,
  tasks?: number,
): LaunchRequest['slurm'] {
  return slurm
    ? { partition, account, constraint, reservation, qos, exclusive, nodes, tasks, timeLimitMinutes: time }
    : null;
}
