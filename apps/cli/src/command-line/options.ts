/** What the commands' options share. Each parser refuses a bad value with its cause, which becomes exit status 2. */
import {
  abortChoices,
  messageOf,
  parseCodePatterns,
  parseDuration,
  parseTimeLimit,
  runIdSchema,
  splitCommand,
} from '@rankwatch/core';
import { InvalidArgumentError, Option } from 'commander';
import type { Command } from './command.ts';
import { readHosts, readHostfile } from './hosts.ts';

/** Anything shorter is below what sampling can tell from an ordinary wait. */
const SHORTEST_STALL_MS = 100;

export const hubOption = (): Option =>
  new Option(
    '--hub <url>',
    'use this hub, with the token in RANKWATCH_TOKEN (default: the hub that you run on this host)',
  ).argParser(hubUrl);

export function parsedBy<Value>(parse: (text: string) => Value): (text: string) => Value {
  return (text) => {
    try {
      return parse(text);
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

export function stallDuration(text: string): number {
  const ms = parsedBy(parseDuration)(text);
  if (ms < SHORTEST_STALL_MS) throw new InvalidArgumentError(`It must be at least ${SHORTEST_STALL_MS}ms.`);
  return ms;
}

export function wholeNumber(lowest: number, highest: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= lowest && Number(text) <= highest) return Number(text);
    const range = highest === Infinity ? '' : ` from ${lowest} to ${highest}`;
    throw new InvalidArgumentError(`It must be a whole number${range}.`);
  };
}

export function hubUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'http:' || url?.protocol === 'https:')
    return url.origin + url.pathname.replace(/\/+$/, '');
  throw new InvalidArgumentError('It must be a URL such as http://127.0.0.1:7420.');
}

export function runId(text: string): string {
  if (runIdSchema.safeParse(text).success) return text;
  throw new InvalidArgumentError('It must be a run id, as `rankwatch runs list` shows them.');
}

/** The spec has the real bounds, and names them in its errors. */
export const count = wholeNumber(0, Infinity);

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const jsonOption = (): Option => new Option('--json', 'write only JSON to stdout');

export const quietOption = (): Option =>
  new Option(
    '-q, --quiet',
    "print no progress, links or summaries; findings, advisories, warnings, errors, results and a job's own output stay",
  );

export const saveOption = (): Option =>
  new Option('--save <file>', 'write a recording of the run, for `rankwatch open`');

export const dataDirOption = (): Option =>
  new Option(
    '--data-dir <folder>',
    'where runs are stored (default: RANKWATCH_DATA_DIR, or ~/.local/state/rankwatch)',
  );

export const portOption = (usual: string): Option =>
  new Option('--port <number>', `listen on this port; 0 picks a free one (default: ${usual})`).argParser(
    wholeNumber(0, 65_535),
  );

export const noOpenOption = (): Option => new Option('--no-open', 'do not open a browser');

export const stallOption = (): Option =>
  new Option(
    '--stall-after <duration>',
    'suspect a rank once others wait for it and it has completed no MPI call for this long',
  )
    .argParser(stallDuration)
    .default(60_000, '60s');

export const abortOption = (): Option =>
  new Option('--abort-on <finding>', 'end the job on a proven finding, or on any finding')
    .choices(abortChoices)
    .default('never');

export const rshOption = (): Option =>
  new Option('--rsh <command>', 'the command that starts the agents on --hosts (default: ssh)').argParser(
    parsedBy((text) => {
      if (splitCommand(text).length === 0) throw new Error('It must be a command.');
      return splitCommand(text);
    }),
  );

export function addCodeOptions(command: Command): Command {
  const patterns = (text: string, earlier?: string[]): string[] =>
    parsedBy((more) => parseCodePatterns(more, earlier))(text);
  return command
    .option(
      '--libraries <patterns>',
      'treat these files, folders or functions as libraries, so that a finding names their caller: `libcomm*,ext/`',
      patterns,
    )
    .option(
      '--own-code <patterns>',
      "treat these as the program's own code, though they look like libraries",
      patterns,
    );
}

/** Either flag gives the option `hosts`. */
export function addHostOptions(command: Command, about: string): Command {
  return command
    .option('--hosts <hosts>', `${about}; give \`n[01-04,07]\`, \`a,b\` or a hostfile`, parsedBy(readHosts))
    .addOption(
      new Option('--hostfile <file>', 'like --hosts, from a hostfile of Open MPI or Hydra').argParser(
        parsedBy(readHostfile),
      ),
    )
    .hook('preAction', (parsed) => {
      const { hosts = [], hostfile } = parsed.opts<{ hosts?: string[]; hostfile?: string[] }>();
      if (hostfile) parsed.setOptionValue('hosts', [...new Set([...hosts, ...hostfile])]);
    });
}

export function addSlurmOptions(command: Command): Command {
  const forSlurm = (flags: string, about: string): Option =>
    new Option(flags, `Slurm: ${about}`).implies({ slurm: true });
  return command
    .option('--slurm', 'submit it to Slurm and follow it; every other Slurm option implies this')
    .addOption(forSlurm('--partition <name>', 'the partition'))
    .addOption(forSlurm('--account <name>', 'the account'))
    .addOption(forSlurm('--constraint <features>', 'the features that the nodes must have'))
    .addOption(forSlurm('--reservation <name>', 'the reservation'))
    .addOption(forSlurm('--qos <name>', 'the quality of service'))
    .addOption(forSlurm('--exclusive', 'take whole nodes, as a benchmark does unless it has --share-hosts'))
    .addOption(forSlurm('--nodes <number>', 'how many nodes').argParser(count))
    .addOption(
      forSlurm('--time <limit>', 'the time limit, such as 30m or 01:30:00').argParser(
        parsedBy(parseTimeLimit),
      ),
    );
}

/** An action whose module loads only when it runs. A number that it resolves to is the exit status. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, (...words: never[]) => unknown>>,
  name: Name,
): (...words: unknown[]) => Promise<void> {
  return async (...words) => {
    const status: unknown = await Reflect.apply((await load())[name], undefined, words);
    if (typeof status === 'number') process.exitCode = status;
  };
}
