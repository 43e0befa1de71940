import { limits, parseDuration } from '@rankwatch/core';
import type { Command } from 'commander';
import { dataDirOption, example, hubOption, jsonOption, lazily, parsedBy, wholeNumber } from './options.ts';

export function addLogin(program: Command): void {
  program
    .command('login')
    .description("print a link that signs you in to your site's dashboard")
    .addOption(jsonOption())
    .addHelpText('after', example('rankwatch login'))
    .action(lazily(() => import('../commands/login.ts'), 'login'));
}

export function addAudit(program: Command): void {
  program
    .command('audit')
    .description("list who has done what on a hub, and what the site's policy has ended or would have")
    .option('--since <duration>', 'such as 12h or 7d', parsedBy(parseDuration))
    .option('--limit <number>', 'how many', wholeNumber(1, limits.listedRuns), 100)
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .addHelpText('after', example('rankwatch audit --since 7d'))
    .action(lazily(() => import('../commands/audit.ts'), 'audit'));
}
