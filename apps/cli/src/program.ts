/** The command line. Scripts depend on it: add commands and flags, rename none. Each command loads only when it runs. */
import { limits } from '@rankwatch/core';
import { Command, Option } from 'commander';
import { addBench } from './bench/command-line.ts';
import type { RunsOptions } from './commands/runs.ts';
import type { UpOptions } from './commands/up.ts';
import type { WatchOptions } from './commands/watch.ts';
import { version } from './installation.ts';
import { example, hubOption, runId, stallDuration, wholeNumber } from './options.ts';

const portOption = (usual: string): Option =>
  new Option('--port <number>', `port on loopback; 0 picks a free one (default: ${usual})`).argParser(
    wholeNumber(0, 65_535),
  );
const noOpenOption = (): Option => new Option('--no-open', 'do not open a browser');
const dataDirOption = (): Option =>
  new Option(
    '--data-dir <folder>',
    'where runs are stored (default: RANKWATCH_DATA_DIR, or ~/.local/state/rankwatch)',
  );

export function createProgram(): Command {
  const program = new Command('rankwatch')
    .description('Tells you why an MPI job is stuck, and which rank is at fault.')
    .version(version)
    .enablePositionalOptions()
    .exitOverride()
    .showHelpAfterError('Add --help for the options and an example.')
    .addHelpText('after', example('rankwatch watch -- mpirun -np 4 ./app'));
  addUp(program);
  addAgent(program);
  addWatch(program);
  addBench(program);
  addRuns(program);
  addOpen(program);
  return program;
}

function addUp(program: Command): void {
  program
    .command('up')
    .description('run the hub and a local agent, and print the sign-in link')
    .addOption(portOption('7420, or a free one'))
    .addOption(dataDirOption())
    .addOption(noOpenOption())
    .addHelpText('after', example('rankwatch up --port 8080 --no-open'))
    .action(async (options: UpOptions) => (await import('./commands/up.ts')).up(options));
}

function addAgent(program: Command): void {
  program
    .command('agent')
    .description('let a hub launch benchmarks on this host')
    .addOption(hubOption())
    .addHelpText('after', example('rankwatch agent --hub http://127.0.0.1:7420'))
    .action(async (options: { hub?: string }) => (await import('./commands/agent.ts')).agent(options));
}

function addWatch(program: Command): void {
  program
    .command('watch')
    .description('run an MPI job unmodified, and say which ranks are at fault if it sticks')
    .usage('[options] -- <command...>')
    .argument('<command...>', 'the command that starts the job')
    .passThroughOptions()
    .addOption(
      new Option(
        '--stall-after <duration>',
        'suspect a rank that others wait on after it has completed nothing for this long',
      )
        .argParser(stallDuration)
        .default(60_000, '60s'),
    )
    .addOption(
      new Option('--abort-on <finding>', 'end the job, and exit 124, on such a finding')
        .choices(['never', 'proven', 'any'])
        .default('never'),
    )
    .option('--report <file>', 'write the outcome and the findings as JSON')
    .option('--save <file>', 'write a recording, for `rankwatch open`')
    .addOption(hubOption())
    .addHelpText(
      'after',
      example('rankwatch watch --abort-on proven --report report.json -- mpirun -np 4 ./app'),
    )
    .action(async (command: string[], options: WatchOptions) => {
      process.exitCode = await (await import('./commands/watch.ts')).watch(command, options);
    });
}

function addRuns(program: Command): void {
  const runs = program
    .command('runs')
    .description('list, show, stop or export runs')
    .addHelpText('after', example('rankwatch runs list'));
  const load = (): Promise<typeof import('./commands/runs.ts')> => import('./commands/runs.ts');
  const subcommand = (name: string, description: string, sample: string): Command =>
    runs
      .command(name)
      .description(description)
      .option('--json', 'write only JSON to stdout')
      .addOption(hubOption())
      .addOption(dataDirOption())
      .addHelpText('after', example(`rankwatch runs ${name} ${sample}`));
  const onRun = (name: string, description: string): Command =>
    subcommand(name, description, 'k7m2q9x4ab').argument('<id>', 'the run', runId);

  subcommand('list', 'list runs, newest first', '--limit 5 --json')
    .option('--limit <number>', 'how many', wholeNumber(1, limits.listedRuns), 50)
    .action(async (options: RunsOptions & { limit: number }) => (await load()).listRuns(options));
  onRun('show', "show a run's findings and what its ranks are doing").action(
    async (id: string, options: RunsOptions) => (await load()).showRun(id, options),
  );
  onRun('stop', 'end a running job').action(async (id: string, options: RunsOptions) =>
    (await load()).stopRun(id, options),
  );
  onRun('export', "save a run's recording")
    .option('-o, --output <file>', 'where to (default: ID.rankwatch)')
    .action(async (id: string, options: RunsOptions & { output?: string }) =>
      (await load()).exportRun(id, options),
    );
}

function addOpen(program: Command): void {
  program
    .command('open')
    .description('show a recording in the dashboard, and print the link')
    .argument('<recording>', 'a file from `watch --save` or `runs export`')
    .addOption(portOption('0'))
    .addOption(noOpenOption())
    .addHelpText('after', example('rankwatch open k7m2q9x4ab.rankwatch'))
    .action(async (file: string, options: { port?: number; open: boolean }) =>
      (await import('./commands/open.ts')).open(file, options),
    );
}
