import { DRILL_STALL_MS, drillNames, drills, formatDuration } from '@rankwatch/core';
import { Argument, InvalidArgumentError } from 'commander';
import type { AttachOptions } from '../commands/attach.ts';
import type { DrillOptions } from '../commands/drill.ts';
import type { Command } from './command.ts';
import {
  abortOption,
  addCodeOptions,
  addHostOptions,
  hubOption,
  jsonOption,
  quietOption,
  rshOption,
  saveOption,
  stallOption,
  wholeNumber,
} from './options.ts';
import { ABORTED, INTERRUPTED, WRONG_USAGE } from './topics.ts';

const MAX_PID = 4_194_304;

function slurmJob(text: string): string {
  if (/^\d+([_+]\d+)?(\.(\d+|batch))?$/.test(text)) return text;
  throw new InvalidArgumentError('It must be the id of a Slurm job or step, as squeue shows it.');
}

export function addAttach(program: Command): void {
  const attach = program
    .command('attach')
    .about(
      'look at a stuck job that was started without rankwatch',
      "It takes every rank's stack, merges those that agree, and points out the ranks that differ. The job goes on.",
    )
    .argument('[pid]', "the job's launcher, its script or any of its ranks", wholeNumber(1, MAX_PID))
    .option('--job <id>', 'look at this Slurm job on all of its nodes, or at one step as ID.STEP', slurmJob);
  addHostOptions(addCodeOptions(attach), "also look for the job's ranks on these hosts")
    .addOption(rshOption())
    .option('--full', 'show every thread, and the frames inside MPI')
    .addOption(saveOption())
    .addOption(hubOption())
    .addOption(jsonOption())
    .addOption(quietOption())
    .example('rankwatch attach $(pgrep -n mpirun)', 'rankwatch attach --job 48213')
    .action(async (pid: number | undefined, options: AttachOptions) =>
      (await import('../commands/attach.ts')).attach(pid, options),
    );
}

export function addDrill(program: Command): void {
  program
    .command('drill')
    .about(
      're-create a known incident, to practise on',
      'It runs real ranks on this host, and needs no MPI and no root.',
    )
    .addArgument(new Argument('<name>', 'one of the drills below').choices(drillNames))
    .addOption(stallOption().default(DRILL_STALL_MS, formatDuration(DRILL_STALL_MS).replace(' ', '')))
    .addOption(abortOption())
    .option('--report <file>', 'write the outcome, findings and advisories as JSON')
    .addOption(saveOption())
    .option('--no-fault', 'run the same benchmark without the fault')
    .addOption(quietOption())
    .addOption(hubOption())
    .list(
      'Drills',
      drillNames.map((name) => [name, drills[name].symptom]),
    )
    .exits(
      ['0', 'the ranks finished'],
      ['1', 'a rank failed, as some drills intend'],
      WRONG_USAGE,
      ABORTED,
      INTERRUPTED,
    )
    .example('rankwatch drill unregistered-progress --abort-on any --report report.json')
    .action(async (name: (typeof drillNames)[number], options: DrillOptions) => {
      process.exitCode = await (await import('../commands/drill.ts')).drill(name, options);
    });
}
