import { RankwatchError } from '../model/error.ts';

/** An MPI installation: the folder that it is installed in, or the environment modules that give it. */
export function parseInstallation(text: string): { prefix: string } | { modules: string[] } {
  if (/^\/[^\0:]*$/.test(text)) return { prefix: text };
  const modules = text.replace(/^module:\s*/, '').split(/\s+/);
  if (text.startsWith('module:') && modules.every((name) => /^\w[\w./+@:-]*$/.test(name))) return { modules };
  throw new RankwatchError(
    'usage',
    `"${text}" is not an installation; write it as /opt/openmpi or module:gcc/12 openmpi/5`,
  );
}

/** Each takes the installation as `$0`, so no word of the user's is ever read by the shell. */
const IN_PREFIX =
  'test -d "$0/bin" || { echo "there is no $0/bin" >&2; exit 127; }; unset RANKWATCH_MPICC RANKWATCH_MPIRUN; PATH=$0/bin:$PATH LD_LIBRARY_PATH=$0/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$@"';
const WITH_MODULES = 'unset RANKWATCH_MPICC RANKWATCH_MPIRUN; module load $0 && exec "$@"';

/** The command, run with that installation's programs and libraries. */
export function inInstallation(command: string[], text: string | undefined): string[] {
  if (text === undefined) return command;
  const installation = parseInstallation(text);
  return 'prefix' in installation
    ? ['sh', '-c', IN_PREFIX, installation.prefix, ...command]
    : ['bash', '-lc', WITH_MODULES, installation.modules.join(' '), ...command];
}
