import type { Command } from './command.ts';
import {
  abortOption,
  addCodeOptions,
  addHostOptions,
  addSlurmOptions,
  count,
  hubOption,
  jsonOption,
  lazily,
  quietOption,
  repeated,
  rshOption,
  saveOption,
  stallOption,
} from './options.ts';
import { ABORTED, INTERRUPTED, WRONG_USAGE } from './topics.ts';

const withCommand = (program: Command, name: string, summary: string, details: string): Command =>
  addCodeOptions(
    program
      .command(name)
      .about(summary, details)
      .usage('[options] -- <command...>')
      .argument('<command...>', 'the command that starts the job, such as mpirun, srun or a script')
      .passThroughOptions()
      .addOption(stallOption())
      .addOption(abortOption()),
  );

export function addWatch(program: Command): void {
  const watch = withCommand(
    program,
    'watch',
    'run an MPI job, and say which ranks are at fault if it gets stuck',
    'The program needs no change; built with `-g`, findings name its source lines. rankwatch writes its own lines to stderr.',
  );
  addHostOptions(watch, 'also watch the ranks on these hosts, which a Slurm job need not name')
    .addOption(rshOption())
    .option('--report <file>', 'write the outcome and the findings as JSON')
    .addOption(saveOption())
    .option('--with-source', 'include the source code around each named line in the report and the recording')
    .option('--capture-output', "keep the end of the job's output with the run; the job then writes to pipes")
    .option('--no-stacks', 'do not take stacks for a finding; taking one pauses the rank for a moment')
    .addOption(quietOption())
    .addOption(hubOption())
    .exits(
      ['any', "the job's own, or 128 plus the number of the signal that ended it"],
      ABORTED,
      ['126, 127', 'the command could not be run, or was not found'],
      WRONG_USAGE,
    )
    .example(
      'rankwatch watch --abort-on proven --report report.json -- mpirun -np 4 ./app',
      'rankwatch watch -- srun --mpi=pmix ./app',
      'rankwatch watch --hosts hostfile -- mpirun --hostfile hostfile ./app',
    )
    .action(lazily(() => import('../commands/watch.ts'), 'watch'));
}

export function addLaunch(program: Command): void {
  const launch = withCommand(
    program,
    'launch',
    "run a job through a hub's agents or through Slurm, and watch it",
    "It prints the job's output and findings until the job ends. Ctrl-C cancels the job.",
  );
  addSlurmOptions(
    addHostOptions(
      launch,
      'the command starts on the first of these hosts, and `{hosts}` in it stands for all of them',
    ),
  )
    .option('--np <number>', 'Slurm: how many tasks', count)
    .option('--name <name>', 'what to call the run')
    .option('--directory <folder>', 'the working directory of the command (default: the current one)')
    .option('--env <NAME=value>', 'set a variable for the command; repeat for more', repeated)
    .option('--detach', 'print the id of the run, and do not follow it')
    .addOption(jsonOption())
    .addOption(quietOption())
    .addOption(hubOption())
    .exits(
      ['any', "the job's own"],
      ABORTED,
      ['1', 'it could not be started or followed'],
      WRONG_USAGE,
      INTERRUPTED,
    )
    .example(
      "rankwatch launch --hosts 'n[1-4]' -- mpirun -H {hosts} ./app",
      'rankwatch launch --slurm --nodes 4 --time 30m -- srun --mpi=pmix ./app',
    )
    .action(lazily(() => import('../commands/launch.ts'), 'launch'));
}

/** rankwatch runs these itself, on other hosts and in batch jobs. */
export function addInternalCommands(program: Command): void {
  program
    .command('temporary-agent', { hidden: true })
    .action(lazily(() => import('../commands/temporary-agent.ts'), 'temporaryAgent'));
  program
    .command('inspect', { hidden: true })
    .action(lazily(() => import('../commands/inspect.ts'), 'inspect'));
  program
    .command('mpi-bench', { hidden: true })
    .argument('<spec>')
    .option('--hosts <list>', '', '')
    .option('--pass <name>', '', repeated)
    .action(lazily(() => import('../commands/mpi-bench.ts'), 'mpiBench'));
  program
    .command('job', { hidden: true })
    .argument('<folder>')
    .action(lazily(() => import('../commands/launched-watch.ts'), 'launchedWatch'));
}
