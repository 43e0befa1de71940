import { identify, LaunchFolder } from '@rankwatch/agent';
import { OWN_COMMAND, RankwatchError } from '@rankwatch/core';
import { showComparison } from '../bench/compare-engines.ts';
import { showBenchmark } from '../bench/show-progress.ts';
import { front } from '../front/connection.ts';
import { enterFront } from '../front/enter.ts';
import { absoluteCommand } from '../runtime/installation.ts';
import { findAllocation, ownHost } from '../nodes/allocation.ts';
import { reportToFolder } from '../own-run/folder-sink.ts';
import { mirrorToHub } from '../own-run/hub-sink.ts';
import { CapturedOutput } from '../watch/captured-output.ts';
import { Watch, type WatchPlan } from '../watch/watch.ts';

/** Runs what an agent has ordered in this folder, and reports back through it. Resolves to the exit status. */
export async function launchedWatch(path: string): Promise<number> {
  const folder = new LaunchFolder(path);
  const { meta, spec } = folder.readOrder();
  // The agent may have been killed between starting this and noting that.
  const handle = spec.slurm ? findAllocation()?.jobId : `${process.pid} ${identify(process.pid)?.startTime}`;
  if (!front && handle && (await folder.read('handle')) === undefined) folder.write('handle', handle);
  const openSink: WatchPlan['openSink'] = async (_agent, own) => {
    own.hasPeers = spec.slurm === null && spec.hosts.length > 1;
    if (own.hasPeers) folder.write('key', await own.listen());
    return reportToFolder(own, folder);
  };
  const hosts = spec.slurm ? findAllocation()?.nodes : spec.hosts.length > 0 ? spec.hosts : [ownHost()];
  if (!hosts) throw new RankwatchError('unavailable', 'the job was not started by Slurm');
  // The hub has made this job's run already, so its site agents must not make another.
  process.env['RANKWATCH'] = 'off';
  if (spec.benchmark) {
    const benchmark = { ...spec.benchmark, hosts };
    const { compareHere, launchHere } = await import('../bench/own-session.ts');
    const asJob = { id: meta.id, openSink };
    if (!spec.comparesEngines) return await showBenchmark(() => launchHere(benchmark, asJob), false);
    return await showComparison(
      compareHere(benchmark, { openSink: (...run) => mirrorToHub(...run, {}) }, asJob),
      false,
    );
  }

  enterFront();
  for (const setting of spec.environment) {
    const equals = setting.indexOf('=');
    process.env[setting.slice(0, equals)] = setting.slice(equals + 1);
  }
  const reader = spec.readsTables ? (await import('../watch/table-reader.ts')).readTrialTables() : undefined;
  return await new Watch({
    meta,
    command: spec.command.flatMap((word) =>
      word === OWN_COMMAND ? absoluteCommand : word.replaceAll('{hosts}', hosts.join(',')),
    ),
    abortOn: spec.abortOn,
    hosts: spec.slurm ? hosts : [],
    files: {},
    // Slurm keeps all of it in the job's output file. An agent has nowhere to.
    output: new CapturedOutput(spec.slurm !== null, reader),
    servesDashboard: false,
    takesStacks: true,
    openSink,
    isLaunched: true,
  }).toEnd();
}
