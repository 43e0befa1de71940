import { isHostName, parseSize } from '@rankwatch/core';
import { InvalidArgumentError, Option, type Command } from 'commander';
import {
  dataDirOption,
  example,
  hubOption,
  hubUrl,
  jsonOption,
  noOpenOption,
  parsedBy,
  portOption,
  repeated,
  stallDuration,
  wholeNumber,
  lazily,
} from './options.ts';

const tokenFileOption = (): Option =>
  new Option('--token-file <file>', 'holds the token (default: RANKWATCH_TOKEN)');

const nameOption = (): Option =>
  new Option('--name <host>', "this host's name in the fleet (default: its own)").argParser((text) => {
    if (isHostName(text)) return text;
    throw new InvalidArgumentError('It must be a host name.');
  });

function folderSize(text: string): number {
  const bytes = parsedBy(parseSize)(text);
  if (bytes >= 16 * 1024 ** 2 && Number.isSafeInteger(bytes)) return bytes;
  throw new InvalidArgumentError('It must be a size from 16M up.');
}

function addServing(command: Command, usualPort: string): Command {
  return command
    .addOption(portOption(usualPort))
    .addOption(dataDirOption())
    .option('--listen <address>', 'such as 0.0.0.0, for agents on other hosts (default: 127.0.0.1)')
    .option('--tls-cert <file>', 'serve https, with this certificate chain in PEM')
    .option('--tls-key <file>', 'and this key')
    .option('--public-url <url>', 'where a proxy serves the hub', hubUrl)
    .option('--base-path <path>', 'serve under this path (default: that of --public-url)')
    .option('--allow-host <name>', 'another name to answer to; repeat for more', repeated)
    .option(
      '--keep-runs <count>',
      'from now on, delete old runs past this many (at first: 10000)',
      wholeNumber(1, 10_000_000),
    )
    .option('--keep-size <size>', 'or past this much in the data folder (at first: 2G)', folderSize)
    .option(
      '--config <file>',
      "the site's policy, sign-in and mail (default: yours, then /etc/rankwatch/config.yaml)",
    )
    .option(
      '--stall-after <duration>',
      "for the jobs of site agents (default: the file's, or 60s)",
      stallDuration,
    )
    .option(
      '--webhook <url>',
      'post stalls and regressions there; RANKWATCH_WEBHOOK keeps it from other users',
    );
}

export function addUp(program: Command): void {
  addServing(program.command('up'), '7420, or a free one')
    .description('run the hub and a local agent, and print the sign-in link')
    .addOption(noOpenOption())
    .addHelpText('after', example('rankwatch up --port 8080 --no-open'))
    .action(lazily(() => import('../commands/up.ts'), 'up'));
}

export function addHub(program: Command): void {
  addServing(program.command('hub'), '7420')
    .description('run the hub of a fleet')
    .addHelpText('after', example('rankwatch hub --listen 0.0.0.0 --tls-cert hub.crt --tls-key hub.key'))
    .action(lazily(() => import('../commands/hub.ts'), 'hub'));
}

export function addAgent(program: Command): void {
  program
    .command('agent')
    .description("join this host to a hub's fleet")
    .addOption(hubOption())
    .addOption(tokenFileOption())
    .addOption(nameOption())
    .option('--join-token-file <file>', "enrol with this token, and keep the host's own in --token-file")
    .option('--allow-commands', "let the hub's operators run any command here, as you")
    .option('--site', "watch every user's ranks, through /run/rankwatch/agent.sock")
    .option('--user <name>', 'with --site, whom root goes on as (default: rankwatch-agent, or nobody)')
    .addHelpText(
      'after',
      example(
        'rankwatch agent --hub https://head:7420 --token-file n01.token',
        'rankwatch agent --site --hub https://head:7420 --token-file n01.token',
      ),
    )
    .action(lazily(() => import('../commands/agent.ts'), 'agent'));
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .description('check this host, and say how to fix each problem')
    .addOption(hubOption())
    .addOption(tokenFileOption())
    .addOption(nameOption())
    .option('--site', 'check the whole chain from Slurm to the hub instead, with a test job')
    .option('--partition <name>', 'for the test job (default: the first of the roll-out)')
    .option('--nodelist <list>', 'for the test job, which then has a task on each')
    .addOption(jsonOption())
    .addHelpText('after', example('rankwatch doctor --hub https://head:7420', 'rankwatch doctor --site'))
    .action(lazily(() => import('../commands/doctor.ts'), 'doctor'));
}

export function addBackup(program: Command): void {
  program
    .command('backup')
    .description("copy a hub's store into one file, also while it runs")
    .argument('<file>', 'where to; as rankwatch.db in an empty data folder it is a store again')
    .addOption(dataDirOption())
    .addHelpText('after', example('rankwatch backup rankwatch-monday.db'))
    .action(lazily(() => import('../commands/backup.ts'), 'backup'));
}
