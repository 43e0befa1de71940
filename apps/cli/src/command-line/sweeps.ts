import type { Command } from 'commander';
import * as z from 'zod';
import type { SweepChange } from '../commands/sweep.ts';
import { dataDirOption, example, hubOption, jsonOption, lazily, parsedBy } from './options.ts';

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

function testNames(text: string): string[] {
  const names = text.split(',').map((name) => name.trim());
  if (names.every((name) => /^[A-Za-z0-9][\w.-]{0,63}$/.test(name))) return names;
  throw new Error('Each name is up to 64 letters, digits and _.-, and starts with a letter or digit.');
}

/** In local time, unless it names a zone. */
function parseDate(text: string): number {
  const full = text.includes('T') ? text : `${text}T00:00`;
  const at = z.iso.datetime({ local: true, offset: true }).safeParse(full).success ? Date.parse(full) : NaN;
  if (at >= 0) return at;
  throw new Error('Write it as 2025-06-30, 2025-06-30T02:00 or 2025-06-30T02:00:00Z.');
}

export function addImport(program: Command): void {
  withHubOptions(program.command('import'))
    .description('read the output of OSU, IMB or nccl-tests into a history')
    .argument('<file...>', 'each is one run, dated by its last change')
    .option('--sweep <name>', 'whose history', 'imported')
    .option('--test <names>', 'for the tables that do not say which test they are: a,b', parsedBy(testNames))
    .option('--repeats', 'tables of a file that read alike are repeats of one test')
    .option('--date <time>', "in place of the file's: 2025-06-30 or 2025-06-30T02:00", parsedBy(parseDate))
    .option('--dry-run', 'only show what is read')
    .addHelpText('after', example('rankwatch import slurm-*.out --sweep acceptance'))
    .action(lazily(() => import('../commands/import.ts'), 'importFiles'));
}
