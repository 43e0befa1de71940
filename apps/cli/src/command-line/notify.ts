import { Option, type Command } from 'commander';
import { dataDirOption, example, hubOption, jsonOption, lazily } from './options.ts';

export function addNotify(program: Command): void {
  program
    .command('notify')
    .description('show or change how you hear of your stuck jobs')
    .addOption(new Option('--mail <switch>', 'whether the site mails you').choices(['on', 'off']))
    .option(
      '--set-webhook <url>',
      'post your stalls there; - reads it from stdin, which keeps it from other users',
    )
    .addOption(new Option('--remove-webhook', 'post them no more').conflicts('setWebhook'))
    .option('--test', 'post a test to your webhook; for an operator, also send a test mail')
    .addOption(
      new Option('--to <address>', 'where the test mail goes (default: to you)').implies({ test: true }),
    )
    .addOption(jsonOption())
    .addOption(hubOption())
    .addOption(dataDirOption())
    .addHelpText('after', example('rankwatch notify --set-webhook - --test < webhook.txt'))
    .action(lazily(() => import('../commands/notify.ts'), 'notify'));
}
