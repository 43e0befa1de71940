import { limits, parseRanks, parseSince, verdictChoices } from '@rankwatch/core';
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  count,
  dataDirOption,
  example,
  hubOption,
  jsonOption,
  noOpenOption,
  parsedBy,
  portOption,
  runId,
  wholeNumber,
  lazily,
} from './options.ts';

const stepOption = (): Option =>
  new Option('--step <number>', 'of this step (default: the one in trouble)').argParser((text) =>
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
    .description('list, show, stop or export runs, or take their stacks')
    .addHelpText('after', example('rankwatch runs list'));
  const load = (): Promise<typeof import('../commands/runs.ts')> => import('../commands/runs.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    runs
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .addOption(hubOption())
      .addOption(dataDirOption())
      .addHelpText('after', example(`rankwatch runs ${name} ${sample}`));
  const onRun = (name: string, description: string): Command =>
    subcommand(name, description, 'k7m2q9x4ab').argument('<id>', 'the run', runId);

  subcommand('list', 'list runs, newest first', '--job 48213 --json')
    .option('--limit <number>', 'how many', wholeNumber(1, limits.listedRuns), 50)
    .option(
      '--search <words>',
      'only runs with all these in their name, command, owner, job, hosts, verdict or notes',
      '',
    )
    .option(
      '--job <id>',
      "only that job's, with the tasks of an array and every start after a requeue",
      wholeName,
    )
    .option('--owner <name>', "only that person's", wholeName)
    .option('--account <name>', "only that account's jobs", wholeName)
    .option('--partition <name>', 'only the jobs in that partition', wholeName)
    .option('--host <name>', 'only runs with ranks on that host', wholeName)
    .option(
      '--since <time>',
      'only runs that were live in the last 12h or 7d, or since 2026-03-01T08:00',
      parsedBy(parseSince),
    )
    .addOption(
      new Option('--verdict <verdict>', 'only runs with that verdict, or that kind of finding').choices(
        verdictChoices,
      ),
    )
    .action(lazily(load, 'listRuns'));
  onRun('show', "show a run's findings and what its ranks are doing")
    .addOption(stepOption())
    .action(lazily(load, 'showRun'));
  onRun('stop', 'end a running job').action(lazily(load, 'stopRun'));
  onRun('stacks', "take a running job's stacks and show them merged, or show those that an ended run kept")
    .option(
      '--ranks <list>',
      'such as 0-3,7 (default: all)',
      parsedBy((text) => parseRanks(text, limits.stacksPerRequest)),
    )
    .addOption(stepOption())
    .option('--full', 'show every thread, and the frames inside MPI')
    .action(lazily(load, 'showStacks'));
  onRun('export', "save a run's recording, a report for a bug tracker, or a trace")
    .option('-o, --output <file>', 'where to (default: ID.rankwatch, ID.md or ID.trace.json)')
    .addOption(new Option('--trace', "the run's history, for Perfetto").conflicts('markdown'))
    .option('--markdown', 'a report with versions, settings, hosts and evidence (default for a .md file)')
    .addOption(
      new Option('--with-source', "include the source lines around the ranks' places").conflicts('trace'),
    )
    .action(lazily(load, 'exportRun'));
}

export function addResolve(program: Command): void {
  program
    .command('resolve')
    .description('give a recording of a stripped program its functions and source lines')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .argument(
      '[symbols...]',
      'unstripped files, debug files, or folders of them (default: list what is needed)',
    )
    .option('-o, --output <file>', 'where to (default: NAME.resolved.rankwatch)')
    .addHelpText('after', example('rankwatch resolve k7m2q9x4ab.rankwatch build/app'))
    .action(lazily(() => import('../commands/resolve.ts'), 'resolve'));
}

export function addOpen(program: Command): void {
  program
    .command('open')
    .description('show a recording in the dashboard, and print the link')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .addOption(portOption('0'))
    .addOption(noOpenOption())
    .addOption(new Option('--markdown', 'print a report for a bug tracker instead').conflicts('json'))
    .addOption(
      new Option('--trace', "print the run's history for Perfetto instead").conflicts(['json', 'markdown']),
    )
    .option('--json', 'print what --report would have written instead')
    .addHelpText(
      'after',
      example(
        'rankwatch open k7m2q9x4ab.rankwatch',
        'rankwatch open k7m2q9x4ab.rankwatch --markdown > report.md',
      ),
    )
    .action(lazily(() => import('../commands/open.ts'), 'open'));
}
