/** From a sweep and the values of one trial to what the hub is asked to launch. */
import { benchCommand } from '../bench/command.ts';
import { inInstallation } from '../bench/installation.ts';
import { completeSpec, type BenchSpec } from '../bench/spec.ts';
import { parseWhole } from '../formats/field-values.ts';
import { parseHostlist } from '../formats/hostlist.ts';
import { parseSize } from '../formats/sizes.ts';
import { truncate } from '../formats/text.ts';
import { launchCommand } from '../launch/command.ts';
import { completeLaunch, type LaunchSpec } from '../launch/spec.ts';
import type { Sweep, Values } from './sweep.ts';
import { ENV, requestFieldsOf } from './values.ts';

export type Plan = { bench: BenchSpec } | { job: LaunchSpec };

const PLACEHOLDER = /(?<!\$)\{([A-Za-z][\w.]*)\}/g;

export const placeholdersOf = (command: string[]): string[] =>
  command.flatMap((word) => [...word.matchAll(PLACEHOLDER)].map(([, name = '']) => name));

/** Throws a usage error, with the cause, for what no host could run. */
export function planOf(sweep: Sweep, values: Values, name: string | null = null): Plan {
  const { benchmark, slurm, stallAfterMs } = sweep;
  const environment = Object.entries(values).flatMap(([axis, value]) =>
    axis.startsWith(ENV) ? `${axis.slice(ENV.length)}=${value}` : [],
  );
  const title = name && truncate(name.replace(/\p{Cc}/gu, ' '), 200);
  if (benchmark !== null) {
    const fields = requestFieldsOf(values);
    // In a matrix of both engines, the core's cells have an installation too.
    const mpi = values['engine'] === 'mpi' ? values['mpi'] : undefined;
    const request = { benchmark, stallAfterMs, ...fields, mpi, environment };
    return slurm
      ? { job: completeLaunch({ benchmark: request, name: title, slurm }) }
      : { bench: completeSpec(request) };
  }
  const np = values['np'] === undefined ? null : parseWhole(values['np']);
  return {
    job: completeLaunch({
      command: inInstallation(fillIn(sweep.command, values), values['mpi']),
      name: title,
      hosts: values['hosts'] === undefined ? [] : parseHostlist(values['hosts']),
      environment,
      stallAfterMs,
      directory: sweep.directory,
      abortOn: 'any',
      readsTables: sweep.measures,
      slurm: slurm && { ...slurm, tasks: slurm.tasks ?? np, exclusive: slurm.exclusive ?? true },
    }),
  };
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

/** The one command that runs this trial again. */
export function commandOf(plan: Plan): string[] {
  return 'bench' in plan ? benchCommand(plan.bench) : launchCommand({ ...plan.job, name: null });
}
