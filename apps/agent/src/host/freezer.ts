import { readFileSync } from 'node:fs';

/**
 * With cgroups, Slurm suspends a job by freezing it, and its processes then read as asleep. `cgroups` is the text of
 * /proc/PID/cgroup.
 */
export function isFrozen(cgroups: string, root = '/sys/fs/cgroup'): boolean {
  const [first, second] = [/^\d+:freezer:(\/.+)$/m, /^0::(\/.+)$/m].map(
    (pattern) => pattern.exec(cgroups)?.[1],
  );
  try {
    if (first !== undefined)
      return readFileSync(`${root}/freezer${first}/freezer.state`, 'utf8') !== 'THAWED\n';
    return (
      second !== undefined && readFileSync(`${root}${second}/cgroup.events`, 'utf8').includes('frozen 1')
    );
  } catch {
    return false;
  }
}
