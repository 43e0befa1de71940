import path from 'node:path';
import { codeRuleOf, messageOf, RankwatchError, type CodeOptions } from '@rankwatch/core';
import { front } from '../front/connection.ts';
import { locateHub } from '../hubs/discovery.ts';
import { findAllocation } from '../nodes/allocation.ts';
import { isSpecial, requireWritable } from '../output/files.ts';
import { say } from '../output/say.ts';
import type { ResultFiles } from '../own-run/run-files.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';
import { CapturedOutput } from '../watch/captured-output.ts';
import { describeRun } from '../watch/run-meta.ts';
import { Watch, type WatchPlan } from '../watch/watch.ts';

export interface WatchOptions extends ResultFiles, CodeOptions, Pick<WatchPlan, 'abortOn' | 'hosts' | 'rsh'> {
  stallAfter: number;
  captureOutput?: boolean;
  stacks: boolean;
  quiet?: boolean;
  hub?: string;
}

/** Resolves to the exit status. */
export function watch(command: string[], options: WatchOptions): Promise<number> {
  const { abortOn, hosts, rsh } = options;
  const [report, save] = [options.report, options.save].map(
    (file) => file && (front?.realPathOf(file) ?? file),
  );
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
  // A result may be bound for one of them, as with `--report /dev/stdout`.
  if (![report, save].some((file) => file && isSpecial(file))) front?.closeJobStreams();
  return new Watch({
    meta: describeRun(command, options.stallAfter, codeRuleOf(options)),
    command,
    abortOn,
    hosts,
    rsh,
    files: { report, save, withSource: options.withSource },
    output: options.captureOutput ? new CapturedOutput(true) : undefined,
    takesStacks: options.stacks,
    // Its link is the only way in.
    servesDashboard: !hasHub(options) && !options.quiet,
    openSink: (agent, own) => mirrorToHub(agent, own, options),
  }).toEnd();
}

/** A missing token is no reason to hold back a job that may have queued for days. */
function hasHub(options: WatchOptions): boolean {
  try {
    return locateHub(options) !== undefined;
  } catch (error) {
    say(`warning: the job is watched without the hub: ${messageOf(error)}`);
    return false;
  }
}
