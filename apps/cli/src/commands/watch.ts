import path from 'node:path';
import { RankwatchError } from '@rankwatch/core';
import { locateHub } from '../hubs/discovery.ts';
import { findAllocation } from '../nodes/allocation.ts';
import { requireWritable } from '../output/files.ts';
import { say } from '../output/say.ts';
import type { ResultFiles } from '../own-run/results.ts';
import { joinSharedHub } from '../own-run/shared-hub.ts';
import { CapturedOutput } from '../watch/captured-output.ts';
import { describeRun } from '../watch/run-meta.ts';
import { Watch, type WatchPlan } from '../watch/watch.ts';

export interface WatchOptions extends ResultFiles, Pick<WatchPlan, 'abortOn' | 'hosts' | 'rsh'> {
  stallAfter: number;
  captureOutput?: boolean;
  stacks: boolean;
  hub?: string;
}

/** Resolves to the exit status. */
export function watch(command: string[], options: WatchOptions): Promise<number> {
  const { report, save, abortOn, hosts, rsh } = options;
  if (report !== undefined) requireWritable('--report', report);
  if (save !== undefined) requireWritable('--save', save);
  if (rsh && !hosts && !findAllocation()) throw new RankwatchError('usage', '--rsh needs --hosts');
  if (findAllocation()?.isOneOfMany)
    say(
      'warning: srun has started a watch for each task, which sees only that task; put `rankwatch watch --` in front of srun',
    );
  if (path.basename(command[0] ?? '') === 'srun' && !findAllocation() && !hosts)
    say(
      "warning: outside an allocation, only standing agents can watch srun's ranks; run this under salloc or sbatch",
    );
  return new Watch({
    meta: describeRun(command, options.stallAfter),
    command,
    abortOn,
    hosts,
    rsh,
    files: { report, save },
    output: options.captureOutput ? new CapturedOutput(true) : undefined,
    takesStacks: options.stacks,
    servesDashboard: locateHub(options) === undefined,
    findAudience: (agent, own, relay) => joinSharedHub(agent, own, relay, options),
  }).toEnd();
}
