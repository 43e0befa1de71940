import { parseSince } from '@rankwatch/core';
import type { Command } from './command.ts';
import { dataDirOption, hubOption, jsonOption, lazily, parsedBy } from './options.ts';
import { wholeName } from './runs.ts';

export function addUsage(program: Command): void {
  program
    .command('usage')
    .about('show what hangs cost, the share of jobs watched, and hosts that are often blamed')
    .option(
      '--since <time>',
      'count from then on, in whole days of UTC, such as 30d or 2026-03-01',
      parsedBy(parseSince),
      '7d',
    )
    .option('--owner <name>', "only this person's jobs", wholeName)
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .example('rankwatch usage --since 30d')
    .action(lazily(() => import('../commands/usage.ts'), 'showUsage'));
}
