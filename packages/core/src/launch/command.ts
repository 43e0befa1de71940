import { benchCommand } from '../bench/command.ts';
import { formatHostlist } from '../formats/hostlist.ts';
import { optionWords } from '../formats/text.ts';
import type { SlurmOptions } from './slurm.ts';
import { USUAL_NODES, type LaunchSpec } from './spec.ts';

/** As a word of a job's command, it stands for the rankwatch that runs the job. */
export const OWN_COMMAND = '{rankwatch}';

/** The options that ask Slurm for this, but for the number of tasks. */
export function slurmWords(slurm: SlurmOptions): string[] {
  return optionWords({
    '--partition': slurm.partition,
    '--account': slurm.account,
    '--constraint': slurm.constraint,
    '--reservation': slurm.reservation,
    '--qos': slurm.qos,
    '--exclusive': slurm.exclusive,
    '--nodes': slurm.nodes,
    '--time': slurm.timeLimitMinutes ? `${slurm.timeLimitMinutes}m` : null,
  });
}

/** The `rankwatch` command that asks for this job. */
export function launchCommand(spec: LaunchSpec): string[] {
  const { slurm, hosts, benchmark } = spec;
  const where = [
    ...optionWords({ '--hosts': hosts.length > 0 && formatHostlist(hosts) }),
    ...(slurm ? ['--slurm', ...slurmWords(slurm)] : []),
  ];
  if (benchmark)
    return [...benchCommand(benchmark, slurm?.nodes ?? USUAL_NODES, spec.comparesEngines), ...where];
  const how = optionWords({
    '--np': slurm?.tasks ?? null,
    '--name': spec.name,
    '--directory': spec.directory,
    '--stall-after': spec.stallAfterMs !== 60_000 && `${spec.stallAfterMs / 1000}s`,
    '--abort-on': spec.abortOn !== 'never' && spec.abortOn,
    '--libraries': spec.codeRule?.libraries.join() || null,
    '--own-code': spec.codeRule?.ownCode.join() || null,
  });
  const settings = spec.environment.flatMap((setting) => ['--env', setting]);
  return ['rankwatch', 'launch', ...where, ...how, ...settings, '--', ...spec.command];
}

/** A program that only starts the one that gives a run its name. */
export function isLauncher(program: string): boolean {
  return /^(mpirun|mpiexec|orterun|prterun|srun|env|time|timeout|numactl|taskset|(ba|da|z)?sh|python[\d.]*)(\.\w+)?$/.test(
    program,
  );
}
