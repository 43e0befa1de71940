import { limits } from '@rankwatch/core';
import type { Command } from 'commander';
import type { RunsOptions } from '../commands/runs.ts';
import {
  dataDirOption,
  example,
  hubOption,
  jsonOption,
  noOpenOption,
  portOption,
  runId,
  wholeNumber,
} from './options.ts';

export function addRuns(program: Command): void {
  const runs = program
    .command('runs')
    .description('list, show, stop or export runs')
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

  subcommand('list', 'list runs, newest first', '--limit 5 --json')
    .option('--limit <number>', 'how many', wholeNumber(1, limits.listedRuns), 50)
    .action(async (options: RunsOptions & { limit: number }) => (await load()).listRuns(options));
  onRun('show', "show a run's findings and what its ranks are doing").action(
    async (id: string, options: RunsOptions) => (await load()).showRun(id, options),
  );
  onRun('stop', 'end a running job').action(async (id: string, options: RunsOptions) =>
    (await load()).stopRun(id, options),
  );
  onRun('export', "save a run's recording")
    .option('-o, --output <file>', 'where to (default: ID.rankwatch)')
    .action(async (id: string, options: RunsOptions & { output?: string }) =>
      (await load()).exportRun(id, options),
    );
}

export function addOpen(program: Command): void {
  program
    .command('open')
    .description('show a recording in the dashboard, and print the link')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .addOption(portOption('0'))
    .addOption(noOpenOption())
    .addHelpText('after', example('rankwatch open k7m2q9x4ab.rankwatch'))
    .action(async (file: string, options: { port?: number; open: boolean }) =>
      (await import('../commands/open.ts')).open(file, options),
    );
}
