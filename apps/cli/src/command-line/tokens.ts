import { parseDuration, principalSchema } from '@rankwatch/core';
import { Option, type Command } from 'commander';
import { dataDirOption, example, hubOption, jsonOption, lazily, parsedBy } from './options.ts';

export function addToken(program: Command): void {
  const token = program
    .command('token')
    .description("create, list or revoke a hub's tokens")
    .addHelpText('after', example('rankwatch token create n01 --role agent'));
  const load = (): Promise<typeof import('../commands/token.ts')> => import('../commands/token.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    token
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .addOption(hubOption())
      .addOption(dataDirOption())
      .addHelpText('after', example(`rankwatch token ${name} ${sample}`));

  subcommand('create', 'print a new token, which cannot be shown again', 'n01 --role agent --file n01.token')
    .argument('<name>', 'the person, or for an agent its host')
    .addOption(
      new Option('--role <role>', 'what it may do')
        .choices(principalSchema.shape.role.options)
        .default('user'),
    )
    .option(
      '--expires-in <duration>',
      'such as 12h or 90d (default: never, or 24h for a join token)',
      parsedBy(parseDuration),
    )
    .option('--no-site', "for an agent: it cannot report other people's jobs, or vouch for users")
    .option('--file <file>', 'write it there, for you alone; a token that is there already is kept')
    .action(lazily(load, 'createToken'));
  subcommand('list', 'list the tokens, without their secrets', '--json').action(lazily(load, 'listTokens'));
  subcommand('revoke', 'refuse a token from now on, also where it is in use', '7')
    .argument('<id>', "its number in the list, or a name for all of that name's tokens and sessions")
    .action(lazily(load, 'revokeTokens'));
}
