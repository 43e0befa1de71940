import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import {
  codeRuleOf,
  completeLaunch,
  createNarrator,
  formatCount,
  isLive,
  packFinding,
  printableLines,
  RankwatchError,
  type CodeOptions,
  type LaunchSpec,
  type Output,
} from '@rankwatch/core';
import { locateHub } from '../hubs/discovery.ts';
import { launchOnHub, type LaunchedRun } from '../launch/hub-launch.ts';
import { slurmOptionsOf, type SlurmFlags } from '../hubs/slurm-flags.ts';
import { inform, print, printJson, say } from '../output/say.ts';
import { INTERRUPTED_STATUS, stopOnInterrupt } from '../runtime/signals.ts';

const LOOK_EVERY_MS = 250;

export interface LaunchOptions extends SlurmFlags, CodeOptions, Pick<LaunchSpec, 'abortOn'> {
  hosts?: string[];
  np?: number;
  name?: string;
  directory?: string;
  env?: string[];
  stallAfter: number;
  detach?: boolean;
  json?: boolean;
  hub?: string;
}

/** Resolves to the exit status, which is the job's. */
export async function launch(command: string[], options: LaunchOptions): Promise<number> {
  const { hosts, name, abortOn, env: environment, stallAfter: stallAfterMs, detach, json = false } = options;
  if (options.np !== undefined && !options.slurm)
    throw new RankwatchError('usage', '--np is for --slurm; otherwise the command says how many ranks');
  const directory = path.resolve(options.directory ?? '.');
  const spec = completeLaunch({
    command,
    hosts,
    name,
    directory,
    environment,
    stallAfterMs,
    abortOn,
    codeRule: codeRuleOf(options),
    slurm: slurmOptionsOf(options, options.np),
  });
  const address = locateHub(options);
  if (!address && (detach || !spec.slurm))
    throw new RankwatchError(
      'usage',
      'no hub runs on this host; give --hub, or run the command with `rankwatch watch`',
    );

  const { started, wasInterrupted } = await stopOnInterrupt(() =>
    launchOnHub(address, (hub) => hub.jobs.launch.mutate(spec)),
  );
  try {
    if (!detach)
      return await showToEnd(started, json).then((status) =>
        wasInterrupted() ? INTERRUPTED_STATUS : status,
      );
    if (json) printJson({ id: started.id });
    else print(started.id);
    return 0;
  } finally {
    await started.close();
  }
}

async function showToEnd(launched: LaunchedRun, json: boolean): Promise<number> {
  const { id } = launched;
  const narrator = createNarrator(say);
  const tellOutput = createOutputTeller(json ? process.stderr : process.stdout);
  for (;;) {
    const [run, output] = await launched.look((hub) => hub.runs.output.query({ id }));
    if (output) tellOutput(output);
    for (const finding of run.findings) narrator.tellFinding(packFinding(finding));
    narrator.tellNewWarnings(run.warnings);
    if (!isLive(run)) {
      if (json) printJson((await launched.look((hub) => hub.runs.report.query({ id })))[1]);
      (run.verdict.tone === 'healthy' ? inform : say)(`run ${id}: ${run.verdict.sentence}`);
      return run.exitCode ?? 1;
    }
    await pause(LOOK_EVERY_MS);
  }
}

function createOutputTeller(stream: NodeJS.WriteStream): (output: Output) => void {
  let told = 0;
  return ({ end, text }) => {
    // A hub that was restarted may be behind for a moment.
    if (end <= told) return;
    if (end - told > text.length)
      say(`${formatCount(end - told - text.length)} characters of output came too fast to keep`);
    stream.write(printableLines(text.slice(Math.max(0, text.length - (end - told)))));
    told = end;
  };
}
