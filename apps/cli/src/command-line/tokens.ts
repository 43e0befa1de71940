import { parseDuration, principalSchema } from '@rankwatch/core';
import { Option } from 'commander';
import type { Command } from './command.ts';
import { dataDirOption, hubOption, jsonOption, lazily, parsedBy } from './options.ts';

export function addToken(program: Command): void {
  const token = program
    .command('token')
    .about("create, list or revoke a hub's tokens")
    .example('rankwatch token create n01 --role agent');
  const load = (): Promise<typeof import('../commands/token.ts')> => import('../commands/token.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    token
      .command(name)
      .about(description)
      .addOption(jsonOption())
      .addOption(hubOption())
      .addOption(dataDirOption())
      .example(`rankwatch token ${name} ${sample}`);

  subcommand('create', 'print a new token, which cannot be shown again', 'n01 --role agent --file n01.token')
    .argument('<name>', "the person, or the host for an agent's token")
    .addOption(
      new Option('--role <role>', 'what the token may do')
        .choices(principalSchema.shape.role.options)
        .default('user'),
    )
    .option(
      '--expires-in <duration>',
      'how long it is valid, such as 12h or 90d (default: never, or 24h for a join token)',
      parsedBy(parseDuration),
    )
    .option('--no-site', "for an agent: do not let it report other people's jobs or sign users in")
    .option(
      '--file <file>',
      'write it to this file, which only you can read; a token that is there already is kept',
    )
    .action(lazily(load, 'createToken'));
  subcommand('list', 'list the tokens, without their secrets', '--json').action(lazily(load, 'listTokens'));
  subcommand('revoke', 'revoke a token, and disconnect whoever uses it', '7')
    .argument(
      '<id>',
      "its number in `token list`, or a name to revoke all of that name's tokens and sessions",
    )
    .action(lazily(load, 'revokeTokens'));
}
