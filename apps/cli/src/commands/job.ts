import { readOrder } from '@rankwatch/agent';
import { OWN_COMMAND, RankwatchError } from '@rankwatch/core';
import { followBenchmark } from '../bench/follow.ts';
import { enterFront } from '../front/enter.ts';
import { absoluteCommand } from '../installation.ts';
import { findAllocation } from '../nodes/allocation.ts';
import { reportToFolder } from '../own-run/audience.ts';
import { CapturedOutput } from '../watch/captured-output.ts';
import { Watch, type WatchPlan } from '../watch/watch.ts';

/** Runs what an agent has ordered in this folder, and reports back through it. Resolves to the exit status. */
export async function job(folder: string): Promise<number> {
  const { meta, spec } = readOrder(folder);
  const findAudience: WatchPlan['findAudience'] = (_agent, own) => reportToFolder(own, folder);
  const hosts = spec.slurm ? findAllocation()?.nodes : spec.hosts;
  if (!hosts) throw new RankwatchError('unavailable', 'the job was not started by Slurm');
  if (spec.benchmark) {
    const { benchmark } = spec;
    const { launchHere } = await import('../bench/own-session.ts');
    return await followBenchmark(
      () => launchHere({ ...benchmark, hosts }, { id: meta.id, findAudience }),
      false,
    );
  }

  enterFront();
  for (const setting of spec.environment) {
    const equals = setting.indexOf('=');
    process.env[setting.slice(0, equals)] = setting.slice(equals + 1);
  }
  return await new Watch({
    meta,
    command: spec.command.flatMap((word) =>
      word === OWN_COMMAND ? absoluteCommand : word.replaceAll('{hosts}', hosts.join(',')),
    ),
    abortOn: spec.abortOn,
    hosts: spec.slurm ? hosts : [],
    files: {},
    // Slurm keeps all of it in the job's output file. An agent has nowhere to.
    output: new CapturedOutput(spec.slurm !== null),
    servesDashboard: false,
    takesStacks: true,
    findAudience,
    launched: { invitesAgents: spec.slurm === null && hosts.length > 1 },
  }).toEnd();
}
