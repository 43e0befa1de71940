import { isHostName, parseSize } from '@rankwatch/core';
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from './command.ts';
import {
  dataDirOption,
  hubOption,
  hubUrl,
  jsonOption,
  lazily,
  noOpenOption,
  parsedBy,
  portOption,
  quietOption,
  repeated,
  stallDuration,
  wholeNumber,
} from './options.ts';
import { WRONG_USAGE } from './topics.ts';

const tokenFileOption = (): Option =>
  new Option(
    '--token-file <file>',
    "read the hub's token from this file (default: the token in RANKWATCH_TOKEN)",
  );

const nameOption = (): Option =>
  new Option('--name <host>', "this host's name in the fleet (default: its host name)").argParser((text) => {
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
    .option('--listen <address>', 'listen on this address; 0.0.0.0 lets other hosts in (default: 127.0.0.1)')
    .option('--tls-cert <file>', 'serve https, with this certificate chain in PEM')
    .option('--tls-key <file>', 'the private key of that certificate, in PEM')
    .option('--public-url <url>', 'the address at which a proxy serves the hub', hubUrl)
    .option('--base-path <path>', 'serve under this path (default: that of --public-url)')
    .option('--allow-host <name>', 'also answer requests for this host name; repeat for more', repeated)
    .option(
      '--keep-runs <count>',
      'delete the oldest runs beyond this many; the hub remembers it (default: 10000)',
      wholeNumber(1, 10_000_000),
    )
    .option(
      '--keep-size <size>',
      'delete the oldest runs once the data folder is this large; the hub remembers it (default: 2G)',
      folderSize,
    )
    .option(
      '--config <file>',
      "the configuration file, with the site's policy, sign-in and mail (default: your own, then /etc/rankwatch/config.yaml)",
    )
    .option(
      '--stall-after <duration>',
      "the stall limit for jobs that site agents watch (default: the configuration's, or 60s)",
      stallDuration,
    )
    .option(
      '--webhook <url>',
      'post stalls and regressions to this address; set RANKWATCH_WEBHOOK instead to hide it from other users',
    );
}

export function addUp(program: Command): void {
  addServing(program.command('up'), '7420, or a free one')
    .about(
      'start the dashboard on this host, and print the link that signs you in',
      'It runs a hub, which stores runs and serves the dashboard, and an agent for this host.',
    )
    .addOption(noOpenOption())
    .example('rankwatch up --port 8080 --no-open')
    .action(lazily(() => import('../commands/up.ts'), 'up'));
}

export function addHub(program: Command): void {
  addServing(program.command('hub'), '7420')
    .about(
      "run a cluster's hub",
      'The hub stores runs and serves the dashboard and the API. Each host joins it with `rankwatch agent`.',
    )
    .example('rankwatch hub --listen 0.0.0.0 --tls-cert hub.crt --tls-key hub.key')
    .action(lazily(() => import('../commands/hub.ts'), 'hub'));
}

export function addAgent(program: Command): void {
  program
    .command('agent')
    .about(
      'connect this host to a hub',
      "The agent reports this host's ranks and hardware, and runs benchmarks for the hub.",
    )
    .addOption(hubOption())
    .addOption(tokenFileOption())
    .addOption(nameOption())
    .option(
      '--join-token-file <file>',
      "enrol with the join token in this file, and save the host's own token in --token-file",
    )
    .option('--allow-commands', "let the hub's operators run any command here, as you")
    .option(
      '--site',
      "watch every user's jobs on this host; ranks find the agent at /run/rankwatch/agent.sock",
    )
    .option(
      '--user <name>',
      'with --site, the user to switch to after starting as root (default: rankwatch-agent, or nobody)',
    )
    .example(
      'rankwatch agent --hub https://head:7420 --token-file n01.token',
      'rankwatch agent --site --hub https://head:7420 --token-file n01.token',
    )
    .action(lazily(() => import('../commands/agent.ts'), 'agent'));
}

export function addDoctor(program: Command): void {
  program
    .command('doctor')
    .about('check this host, and say how to fix each problem')
    .addOption(hubOption())
    .addOption(tokenFileOption())
    .addOption(nameOption())
    .option('--site', 'check site mode instead, from Slurm to the hub, by running a test job')
    .option('--partition <name>', 'the partition of the test job (default: the first that the site watches)')
    .option('--nodelist <list>', 'the nodes of the test job, which runs one task on each')
    .addOption(jsonOption())
    .exits(['0', 'it found nothing, or only warnings'], ['1', 'it found a problem'], WRONG_USAGE)
    .example('rankwatch doctor --hub https://head:7420', 'rankwatch doctor --site')
    .action(lazily(() => import('../commands/doctor.ts'), 'doctor'));
}

export function addBackup(program: Command): void {
  program
    .command('backup')
    .about(
      "copy a hub's database into one file",
      'The hub may be running. To restore it, put the copy into an empty data folder as `rankwatch.db`.',
    )
    .argument('<file>', 'the file to write')
    .addOption(quietOption())
    .addOption(dataDirOption())
    .example('rankwatch backup rankwatch-monday.db')
    .action(lazily(() => import('../commands/backup.ts'), 'backup'));
}
