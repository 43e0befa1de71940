import { parseSince } from '@rankwatch/core';
import type { Command } from 'commander';
import { dataDirOption, example, hubOption, jsonOption, lazily, parsedBy } from './options.ts';
import { wholeName } from './runs.ts';

export function addUsage(program: Command): void {
  program
    .command('usage')
    .description('show what hangs cost, the share of jobs watched, and hosts that are often blamed')
    .option(
      '--since <time>',
      'such as 30d or 2026-03-01; it counts whole days in UTC',
      parsedBy(parseSince),
      '7d',
    )
    .option('--owner <name>', "only that person's jobs", wholeName)
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .addHelpText('after', example('rankwatch usage --since 30d'))
    .action(lazily(() => import('../commands/usage.ts'), 'showUsage'));
}
