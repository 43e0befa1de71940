import type { Command } from 'commander';
import {
  abortOption,
  addCodeOptions,
  addHostOptions,
  addSlurmOptions,
  count,
  example,
  hubOption,
  jsonOption,
  repeated,
  rshOption,
  stallOption,
  lazily,
} from './options.ts';

const withCommand = (program: Command, name: string, description: string): Command =>
  addCodeOptions(
    program
      .command(name)
      .description(description)
      .usage('[options] -- <command...>')
      .argument('<command...>', 'the command that starts the job')
      .passThroughOptions()
      .addOption(stallOption())
      .addOption(abortOption()),
  );

export function addWatch(program: Command): void {
  const watch = withCommand(
    program,
    'watch',
    'run an MPI job unmodified, and say which ranks are at fault if it sticks',
  );
  addHostOptions(watch, "start an agent on each (default: a Slurm allocation's nodes)")
    .addOption(rshOption())
    .option('--report <file>', 'write the outcome and the findings as JSON')
    .option('--save <file>', 'write a recording, for `rankwatch open`')
    .option('--with-source', "keep the source lines around the ranks' places in reports and recordings")
    .option('--capture-output', "keep the end of the job's output with the run")
    .option('--no-stacks', "do not stop a finding's ranks for their stacks")
    .addOption(hubOption())
    .addHelpText(
      'after',
      example(
        'rankwatch watch --abort-on proven --report report.json -- mpirun -np 4 ./app',
        'rankwatch watch -- srun --mpi=pmix ./app',
        'rankwatch watch --hosts hostfile -- mpirun --hostfile hostfile ./app',
      ),
    )
    .action(lazily(() => import('../commands/watch.ts'), 'watch'));
}

export function addLaunch(program: Command): void {
  const launch = withCommand(
    program,
    'launch',
    "have a hub's agents run a command, or submit it to Slurm, and watch it",
  );
  addSlurmOptions(addHostOptions(launch, 'it starts on the first, and {hosts} in it names them all'))
    .option('--np <number>', 'Slurm: how many tasks', count)
    .option('--name <name>', 'what to call the run')
    .option('--directory <folder>', 'where it starts (default: here)')
    .option('--env <NAME=value>', 'a setting for it; repeat for more', repeated)
    .option('--detach', 'print the id of the run, and do not follow it')
    .addOption(jsonOption())
    .addOption(hubOption())
    .addHelpText(
      'after',
      example(
        "rankwatch launch --hosts 'n[1-4]' -- mpirun -H {hosts} ./app",
        'rankwatch launch --slurm --nodes 4 --time 30m -- srun --mpi=pmix ./app',
      ),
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
