/** From a sweep and the values of one trial to what the hub is asked to launch. */
import { benchmarks } from '../bench/benchmarks.ts';
import { benchCommand } from '../bench/command.ts';
import { completeSpec, isSafeSetting, type BenchSpec } from '../bench/spec.ts';
import { parseWhole } from '../formats/field-values.ts';
import { parseHostlist } from '../formats/hostlist.ts';
import { parseSize } from '../formats/sizes.ts';
import { truncate } from '../formats/text.ts';
import { launchCommand, OWN_COMMAND } from '../launch/command.ts';
import { completeLaunch, type LaunchSpec } from '../launch/spec.ts';
import { RankwatchError } from '../model/error.ts';
import type { Sweep, Values } from './sweep.ts';
import { ENV, parseInstallation, requestFieldsOf } from './values.ts';

export type Plan = { bench: BenchSpec } | { job: LaunchSpec };

const PLACEHOLDER = /(?<!\$)\{([A-Za-z][\w.]*)\}/g;

/** Each takes the installation as `$0`, so no word of the user's is ever read by the shell. */
const IN_PREFIX =
  'test -d "$0/bin" || { echo "there is no $0/bin" >&2; exit 127; }; unset RANKWATCH_MPICC RANKWATCH_MPIRUN; PATH=$0/bin:$PATH LD_LIBRARY_PATH=$0/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$@"';
const WITH_MODULES = 'unset RANKWATCH_MPICC RANKWATCH_MPIRUN; module load $0 && exec "$@"';

export const placeholdersOf = (command: string[]): string[] =>
  command.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, name = '']) => name));

/** Throws a usage error, with the cause, for what no host could run. */
export function planOf(sweep: Sweep, values: Values, name: string | null = null): Plan {
  const { benchmark, slurm, stallAfterMs } = sweep;
  const environment = Object.entries(values).flatMap(([axis, value]) =>
    axis.startsWith(ENV) ? `${axis.slice(ENV.length)}=${value}` : [],
  );
  const hosts = values['hosts'] === undefined ? [] : parseHostlist(values['hosts']);
  const title = name && truncate(name.replace(/\p{Cc}/gu, ' '), 200);
  const watched = (command: string[], np: number | null): Plan => ({
    job: completeLaunch({
      command: inInstallation(command, values['mpi']),
      name: title,
      hosts,
      environment,
      stallAfterMs,
      directory: sweep.directory,
      abortOn: 'any',
      readsTables: sweep.measures,
      slurm: slurm && { ...slurm, tasks: slurm.tasks ?? np, exclusive: slurm.exclusive ?? true },
    }),
  });
  if (benchmark === null)
    return watched(
      fillIn(sweep.command, values),
      values['np'] === undefined ? null : parseWhole(values['np']),
    );

  const fields = requestFieldsOf(values);
  const request = { benchmark, stallAfterMs, ...fields };
  // An agent runs MPI's benchmarks itself only on one host, with its own library. Otherwise they are a command like any other.
  const isCommand =
    slurm !== null || hosts.length > 1 || values['mpi'] !== undefined || !environment.every(isSafeSetting);
  if (values['engine'] === 'mpi' && isCommand) {
    const spec = completeSpec({
      ...request,
      hosts: [],
      np:
        fields['np'] ??
        (benchmarks[benchmark].ranks === 'two' ? 2 : Math.max(2, hosts.length, slurm?.nodes ?? 0)),
    });
    if (benchmark === 'pairs')
      throw new RankwatchError('usage', 'across hosts or installations, pairs runs only on the core');
    const names = environment.map((setting) => setting.split('=', 1)[0] ?? '');
    return watched(
      [
        OWN_COMMAND,
        'mpi-bench',
        '--hosts={hosts}',
        ...names.map((each) => `--pass=${each}`),
        JSON.stringify(spec),
      ],
      spec.np,
    );
  }
  const onAgents = { ...request, environment };
  if (slurm) return { job: completeLaunch({ benchmark: onAgents, name: title, slurm }) };
  return { bench: completeSpec(onAgents) };
}

/** `{hosts}` is left for the job itself, since Slurm has yet to name them. */
function fillIn(command: string[], values: Values): string[] {
  return command.map((word) =>
    word.replace(PLACEHOLDER, (whole, name: string) => {
      const value = Object.hasOwn(values, name) && name !== 'hosts' ? values[name] : undefined;
      if (value === undefined) return whole;
      // As OSU's -m wants them: a range, in bytes.
      return name === 'sizes' && !value.includes(',')
        ? [value.split(':')[0], value.split(':').at(-1)].map((size = '') => parseSize(size)).join(':')
        : value;
    }),
  );
}

function inInstallation(command: string[], text: string | undefined): string[] {
  if (text === undefined) return command;
  const installation = parseInstallation(text);
  return 'prefix' in installation
    ? ['sh', '-c', IN_PREFIX, installation.prefix, ...command]
    : ['bash', '-lc', WITH_MODULES, installation.modules.join(' '), ...command];
}

/** The one command that runs this trial again. */
export function commandOf(plan: Plan): string[] {
  return 'bench' in plan ? benchCommand(plan.bench) : launchCommand({ ...plan.job, name: null });
}
