import { parseTimeLimit, type LaunchRequest, type SlurmOptions } from '@rankwatch/core';

/** Where a launch should run, as typed. */
export interface LaunchTarget {
  isSlurm: boolean;
  partition: string;
  account: string;
  nodes: string;
  tasks: string;
  time: string;
}

export function targetOf(slurm: SlurmOptions | null | undefined): LaunchTarget {
  return {
    isSlurm: !!slurm,
    partition: slurm?.partition ?? '',
    account: slurm?.account ?? '',
    nodes: String(slurm?.nodes ?? ''),
    tasks: String(slurm?.tasks ?? ''),
    time: slurm?.timeLimitMinutes ? `${slurm.timeLimitMinutes}m` : '',
  };
}

/** Nothing for a field that was left empty. */
export function ifTyped<Value>(text: string, parse: (text: string) => Value): Value | undefined {
  return text.trim() === '' ? undefined : parse(text.trim());
}

export function slurmOf({
  isSlurm,
  partition,
  account,
  nodes,
  tasks,
  time,
}: LaunchTarget): LaunchRequest['slurm'] {
  if (!isSlurm) return null;
  return {
    partition: ifTyped(partition, String),
    account: ifTyped(account, String),
    nodes: ifTyped(nodes, Number),
    tasks: ifTyped(tasks, Number),
    timeLimitMinutes: ifTyped(time, parseTimeLimit),
  };
}
