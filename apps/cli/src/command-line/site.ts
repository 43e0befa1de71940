import { limits, parseDuration } from '@rankwatch/core';
import type { Command } from './command.ts';
import { dataDirOption, hubOption, jsonOption, lazily, parsedBy, wholeNumber } from './options.ts';

export function addLogin(program: Command): void {
  program
    .command('login')
    .about("print a link that signs you in to your site's dashboard")
    .addOption(jsonOption())
    .example('rankwatch login')
    .action(lazily(() => import('../commands/login.ts'), 'login'));
}

export function addAudit(program: Command): void {
  program
    .command('audit')
    .about(
      'list who has done what on a hub',
      "It also lists the jobs that the site's policy has ended, or would have ended.",
    )
    .option(
      '--since <duration>',
      'only entries from this long ago or later, such as 12h or 7d',
      parsedBy(parseDuration),
    )
    .option('--limit <number>', 'list at most this many', wholeNumber(1, limits.listedRuns), 100)
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .example('rankwatch audit --since 7d')
    .action(lazily(() => import('../commands/audit.ts'), 'audit'));
}
