import { Option } from 'commander';
import type { Command } from './command.ts';
import { dataDirOption, hubOption, jsonOption, lazily } from './options.ts';

export function addNotify(program: Command): void {
  program
    .command('notify')
    .about('show or change how you are told of your stuck jobs')
    .addOption(new Option('--mail <switch>', 'whether the site mails you').choices(['on', 'off']))
    .option(
      '--set-webhook <url>',
      'post your stalls to this address; `-` reads the address from stdin, which hides it from other users',
    )
    .addOption(new Option('--remove-webhook', 'stop posting to your webhook').conflicts('setWebhook'))
    .option('--test', 'post a test to your webhook; for an operator, also send a test mail')
    .addOption(
      new Option('--to <address>', 'where the test mail goes (default: to you)').implies({ test: true }),
    )
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .example('rankwatch notify --set-webhook - --test < webhook.txt')
    .action(lazily(() => import('../commands/notify.ts'), 'notify'));
}
