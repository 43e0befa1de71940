import type { Command } from 'commander';
import type { SweepChange } from '../commands/sweep.ts';
import { dataDirOption, example, hubOption, jsonOption, lazily } from './options.ts';

const CHANGES: [SweepChange, string][] = [
  ['remove', 'remove a sweep and its history'],
  ['pause', 'stop running a sweep on its schedule'],
  ['resume', 'run it on its schedule again'],
  ['cancel', 'end the run that is under way'],
  ['accept', "take a sweep's regressions as its new baseline"],
];

const withHubOptions = (command: Command): Command =>
  command.addOption(jsonOption()).addOption(hubOption()).addOption(dataDirOption());

export function addSweep(program: Command): void {
  const sweep = program
    .command('sweep')
    .description('run or schedule a benchmark or a command over a matrix, and find regressions')
    .addHelpText('after', example('rankwatch sweep run nightly.yaml'));
  const load = (): Promise<typeof import('../commands/sweep.ts')> => import('../commands/sweep.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    withHubOptions(sweep.command(name).description(description)).addHelpText(
      'after',
      example(`rankwatch sweep ${name} ${sample}`),
    );
  const withResults = (command: Command): Command =>
    command
      .option('--csv <file>', 'also write the results as CSV')
      .option('--junit <file>', 'or as JUnit XML');

  withResults(
    subcommand(
      'run',
      'run a sweep now; exit 1 on a hang, a failure or a regression',
      'nightly.yaml --junit results.xml',
    ),
  )
    .argument('<file>', 'in YAML or JSON, or the name of a sweep that was added')
    .action(lazily(() => import('../commands/sweep-run.ts'), 'runSweep'));
  subcommand(
    'add',
    'have the hub keep a sweep and its schedule, or replace the one of that name',
    'nightly.yaml',
  )
    .argument('<file>', 'in YAML or JSON')
    .action(lazily(load, 'addSweep'));
  subcommand('list', 'list the sweeps, with their next and last runs', '--json').action(
    lazily(load, 'listSweeps'),
  );
  withResults(subcommand('show', "show a sweep's results", 'nightly --csv results.csv'))
    .argument('<name>')
    .option('--run <id>', 'of this run (default: the latest)')
    .action(lazily(() => import('../commands/sweep-run.ts'), 'showSweep'));
  subcommand('export', "print a sweep's file", 'nightly > nightly.yaml')
    .argument('<name>')
    .action(lazily(load, 'exportSweep'));
  subcommand(
    'rename',
    'give a sweep another name; it keeps its history and its schedule',
    'nightly nightly-pt2pt',
  )
    .argument('<name>')
    .argument('<new-name>')
    .action(lazily(load, 'renameSweep'));
  for (const [change, description] of CHANGES) {
    subcommand(change, description, 'nightly')
      .argument('<name>')
      .action(async (name: string, options: object) => (await load()).changeSweep(change, name, options));
  }
}

export function addImport(program: Command): void {
  withHubOptions(program.command('import'))
    .description('read the output of OSU, IMB or nccl-tests into a history')
    .argument('<file...>', 'each is one run, dated by its last change')
    .option('--sweep <name>', 'whose history', 'imported')
    .option('--dry-run', 'only show what is read')
    .addHelpText('after', example('rankwatch import slurm-*.out --sweep acceptance'))
    .action(lazily(() => import('../commands/import.ts'), 'importFiles'));
}
