import * as z from 'zod';
import type { SweepChange } from '../commands/sweep.ts';
import type { Command } from './command.ts';
import { dataDirOption, hubOption, jsonOption, lazily, parsedBy, quietOption } from './options.ts';
import { INTERRUPTED, WRONG_USAGE } from './topics.ts';

const CHANGES: [SweepChange, string][] = [
  ['remove', 'remove a sweep and its history'],
  ['pause', 'stop running a sweep on its schedule'],
  ['resume', 'run a paused sweep on its schedule again'],
  ['cancel', "end a sweep's current run"],
  ['accept', "take a sweep's regressions as its new baseline"],
];

const withHubOptions = (command: Command): Command =>
  command.addOption(jsonOption()).addOption(hubOption()).addOption(dataDirOption());

export function addSweep(program: Command): void {
  const sweep = program
    .command('sweep')
    .about('run a benchmark or a command with many settings, and find regressions')
    .example('rankwatch sweep run nightly.yaml');
  const load = (): Promise<typeof import('../commands/sweep.ts')> => import('../commands/sweep.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    withHubOptions(sweep.command(name).about(description)).example(`rankwatch sweep ${name} ${sample}`);
  const withResults = (command: Command): Command =>
    command
      .option('--csv <file>', 'also write the results as CSV')
      .option('--junit <file>', 'also write the results as JUnit XML');

  withResults(subcommand('run', 'run a sweep now', 'nightly.yaml --junit results.xml'))
    .argument('<file>', 'a sweep file in YAML or JSON, or the name of a sweep that was added')
    .addOption(quietOption())
    .exits(['0', 'every cell passed'], ['1', 'a cell hung, failed or regressed'], WRONG_USAGE, INTERRUPTED)
    .action(lazily(() => import('../commands/sweep-run.ts'), 'runSweep'));
  subcommand(
    'add',
    'store a sweep and its schedule on the hub, replacing any of the same name',
    'nightly.yaml',
  )
    .argument('<file>', 'a sweep file in YAML or JSON')
    .action(lazily(load, 'addSweep'));
  subcommand('list', 'list the sweeps, with their next and last runs', '--json').action(
    lazily(load, 'listSweeps'),
  );
  withResults(subcommand('show', "show a sweep's results", 'nightly --csv results.csv'))
    .argument('<name>', "the sweep's name")
    .option('--run <id>', 'show this run of the sweep (default: the latest)')
    .action(lazily(() => import('../commands/sweep-run.ts'), 'showSweep'));
  subcommand('export', "print a sweep's file", 'nightly > nightly.yaml')
    .argument('<name>', "the sweep's name")
    .action(lazily(load, 'exportSweep'));
  subcommand(
    'rename',
    'give a sweep another name; it keeps its history and its schedule',
    'nightly nightly-pt2pt',
  )
    .argument('<name>', "the sweep's name")
    .argument('<new-name>', 'its new name')
    .action(lazily(load, 'renameSweep'));
  for (const [change, description] of CHANGES) {
    subcommand(change, description, 'nightly')
      .argument('<name>', "the sweep's name")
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
    .about("add the output of OSU, IMB or nccl-tests to a sweep's history")
    .argument('<file...>', 'each file is one run, dated by when it was last changed')
    .option('--sweep <name>', 'the sweep to add them to', 'imported')
    .option(
      '--test <names>',
      'name the tables that do not say which test they are, such as a,b',
      parsedBy(testNames),
    )
    .option('--repeats', 'treat tables of one file that look alike as repeats of one test')
    .option(
      '--date <time>',
      'date the runs with this instead, such as 2025-06-30 or 2025-06-30T02:00',
      parsedBy(parseDate),
    )
    .option('--dry-run', 'show what is read, and store nothing')
    .exits(
      ['0', 'it succeeded'],
      ['1', "it failed, or a benchmark's own check had found wrong data"],
      WRONG_USAGE,
    )
    .example('rankwatch import slurm-*.out --sweep acceptance')
    .action(lazily(() => import('../commands/import.ts'), 'importFiles'));
}
