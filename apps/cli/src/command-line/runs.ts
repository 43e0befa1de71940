import { limits, parseRanks, parseSince, verdictChoices } from '@rankwatch/core';
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from './command.ts';
import {
  count,
  dataDirOption,
  hubOption,
  jsonOption,
  lazily,
  noOpenOption,
  parsedBy,
  portOption,
  quietOption,
  runId,
  wholeNumber,
} from './options.ts';

const stepOption = (): Option =>
  new Option('--step <number>', 'show this step of the run (default: the one in trouble)').argParser((text) =>
    String(count(text)),
  );

/** An unset variable in a script must not list every run. */
export function wholeName(text: string): string {
  if (text.length > 0 && text.length <= limits.nameLength) return text;
  throw new InvalidArgumentError(`It must have 1 to ${limits.nameLength} characters.`);
}

export function addRuns(program: Command): void {
  const runs = program
    .command('runs')
    .about('list, show, stop or export runs, or take their stacks')
    .example('rankwatch runs list');
  const load = (): Promise<typeof import('../commands/runs.ts')> => import('../commands/runs.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    runs
      .command(name)
      .about(description)
      .addOption(jsonOption())
      .addOption(hubOption())
      .addOption(dataDirOption())
      .example(`rankwatch runs ${name} ${sample}`);
  const onRun = (name: string, description: string): Command =>
    subcommand(name, description, 'k7m2q9x4ab').argument(
      '<id>',
      "the run's id, as `rankwatch runs list` shows it",
      runId,
    );

  subcommand('list', 'list runs, newest first', '--job 48213 --json')
    .option('--limit <number>', 'list at most this many', wholeNumber(1, limits.listedRuns), 50)
    .option(
      '--search <words>',
      'only runs with all these words in their name, command, owner, job, hosts, verdict or notes',
      '',
    )
    .option('--job <id>', 'only runs of this Slurm job, including its array tasks and requeues', wholeName)
    .option('--owner <name>', "only this person's runs", wholeName)
    .option('--account <name>', 'only runs of this Slurm account', wholeName)
    .option('--partition <name>', 'only runs in this Slurm partition', wholeName)
    .option('--host <name>', 'only runs with ranks on this host', wholeName)
    .option(
      '--since <time>',
      'only runs that were running since then, such as 12h, 7d or 2026-03-01T08:00',
      parsedBy(parseSince),
    )
    .addOption(
      new Option('--verdict <verdict>', 'only runs with this verdict or this kind of finding').choices(
        verdictChoices,
      ),
    )
    .action(lazily(load, 'listRuns'));
  onRun('show', "show a run's findings and what its ranks are doing")
    .addOption(stepOption())
    .action(lazily(load, 'showRun'));
  onRun('stop', 'end a running job').action(lazily(load, 'stopRun'));
  onRun('stacks', "take and show a running job's stacks, or show those that an ended run kept")
    .option(
      '--ranks <list>',
      'only these ranks, such as 0-3,7 (default: all)',
      parsedBy((text) => parseRanks(text, limits.stacksPerRequest)),
    )
    .addOption(stepOption())
    .option('--full', 'show every thread, and the frames inside MPI')
    .action(lazily(load, 'showStacks'));
  onRun('export', "save a run's recording, a report for a bug tracker, or a trace")
    .option('-o, --output <file>', 'the file to write (default: ID.rankwatch, ID.md or ID.trace.json)')
    .addOption(new Option('--trace', "write the run's history as a trace for Perfetto").conflicts('markdown'))
    .option(
      '--markdown',
      'write a report with versions, settings, hosts and evidence; a file name ending in .md implies this',
    )
    .addOption(
      new Option('--with-source', 'include the source code around each named line').conflicts('trace'),
    )
    .addOption(quietOption())
    .action(lazily(load, 'exportRun'));
}

export function addResolve(program: Command): void {
  program
    .command('resolve')
    .about('add function names and source lines to a recording of a stripped program')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .argument(
      '[symbols...]',
      'unstripped files, debug files, or folders of them; with none, it lists what it needs',
    )
    .option('-o, --output <file>', 'the file to write (default: NAME.resolved.rankwatch)')
    .addOption(quietOption())
    .example('rankwatch resolve k7m2q9x4ab.rankwatch build/app')
    .action(lazily(() => import('../commands/resolve.ts'), 'resolve'));
}

export function addOpen(program: Command): void {
  program
    .command('open')
    .about('show a recording in the dashboard, and print the link')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .addOption(portOption('0'))
    .addOption(noOpenOption())
    .addOption(new Option('--markdown', 'print a report for a bug tracker instead').conflicts('json'))
    .addOption(
      new Option('--trace', "print the run's history for Perfetto instead").conflicts(['json', 'markdown']),
    )
    .option('--json', 'print the JSON report instead, as `watch --report` writes it')
    .example(
      'rankwatch open k7m2q9x4ab.rankwatch',
      'rankwatch open k7m2q9x4ab.rankwatch --markdown > report.md',
    )
    .action(lazily(() => import('../commands/open.ts'), 'open'));
}
