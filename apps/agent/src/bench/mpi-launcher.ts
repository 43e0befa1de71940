/** The command with which Open MPI's launcher or Hydra starts exactly these ranks on exactly these hosts. */
import { existsSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { parseHostlist, RankwatchError, type HostRanks } from '@rankwatch/core';
import type { Command } from './child.ts';
import { startWords } from './launched-ranks.ts';
import type { MpiProgram } from './mpi-build.ts';
import { without } from './mpi-environment.ts';
import { openMpiVersion } from './mpi-settings.ts';

/** The ranks pin themselves. */
const OPEN_MPI_WORDS = ['--bind-to', 'none', '--oversubscribe'];
const SSH_OPTIONS = '-o BatchMode=yes -o ConnectTimeout=10';

export function launcherForOneHost({ mpirun, version }: MpiProgram, np: number, rank: Command): Command {
  const placing = openMpiVersion(version) === undefined ? [] : OPEN_MPI_WORDS;
  return {
    words: [mpirun, ...placing, '-np', String(np), ...rank.words],
    settings: outsideSlurm(rank.settings),
  };
}

export interface HostsLaunch {
  run: string;
  placement: HostRanks[];
  /** In place of ssh. */
  rsh: string[] | undefined;
  settings: NodeJS.ProcessEnv;
}

/** It reaches the hosts through Slurm inside an allocation that has them all, and otherwise through ssh. Returns its command for a run's folder. */
export function launcherForHosts(
  { mpirun, version }: MpiProgram,
  launch: HostsLaunch,
): (folder: string) => Command {
  const { run, placement, rsh } = launch;
  const environment = { ...process.env, ...launch.settings };
  const isOpenMpi = openMpiVersion(version) !== undefined;
  if (!isOpenMpi && !/HYDRA|Intel\(R\) MPI/.test(version))
    throw new RankwatchError(
      'unavailable',
      `across hosts it needs Open MPI's launcher or Hydra, and ${mpirun} is neither`,
    );
  const nodeList = environment['SLURM_JOB_NODELIST'];
  const nodes = new Map((nodeList ? parseHostlist(nodeList) : []).map((node, index) => [node, index]));
  const places = placement.map(({ host }) => nodes.get(host) ?? -1);
  const isInSlurm = rsh === undefined && !places.includes(-1);
  const isInSlurmsOrder = places.every((place, index) => place > (places[index - 1] ?? -1));
  const settings = isInSlurm
    ? { ...launch.settings, SLURM_OVERLAP: '1' }
    : { ...(rsh ? {} : sshSettings(environment)), ...outsideSlurm(launch.settings) };
  const lines = placement.flatMap(({ host, rankCount }) =>
    isOpenMpi ? Array.from({ length: rankCount }, () => `${host}\n`) : `${host}:${rankCount}\n`,
  );
  const np = placement.reduce((sum, { rankCount }) => sum + rankCount, 0);
  // By its whole path, from which Open MPI finds its daemon on hosts whose PATH lacks it.
  const program = locate(mpirun, environment);

  return (folder) => {
    const hostfile = path.join(folder, 'hostfile');
    writeFileSync(hostfile, lines.join(''));
    const shell = isInSlurm && !isOpenMpi && !isInSlurmsOrder ? writeSlurmShell(folder) : rsh;
    const placing = isOpenMpi
      ? [...OPEN_MPI_WORDS, '--hostfile', hostfile, '--map-by', 'seq']
      : ['-f', hostfile];
    return {
      words: [program, ...placing, '-wdir', '/', '-np', String(np), ...startWords(path.dirname(folder), run)],
      settings: { ...settings, ...(shell && rshSettings(shell)) },
    };
  };
}

/** Hydra's own step numbers its nodes in Slurm's order, whatever the hostfile's. With a step for each, it keeps the hostfile's. */
function writeSlurmShell(folder: string): string[] {
  const script = path.join(folder, 'slurm-shell');
  writeFileSync(
    script,
    'host=$1\nshift\nexec srun --nodes=1 --ntasks=1 --input=none --nodelist="$host" /bin/sh -c "$*"\n',
  );
  return ['/bin/sh', script];
}

/** A launcher that sees an allocation spreads over its nodes, and refuses other hosts. */
function outsideSlurm(settings: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return { ...settings, ...without(/^SLURM_/, { ...process.env, ...settings }) };
}

/** So that a host which does not answer is named. A site that has set up its launcher's shell keeps its own options. */
function sshSettings(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const isSetUp = Object.keys(environment).some((name) =>
    /^((OMPI|PRTE)_MCA_(plm|orte_rsh)|HYDRA_(LAUNCHER|BOOTSTRAP)|PBS_|LSB_|SGE_)/.test(name),
  );
  return isSetUp
    ? {}
    : {
        OMPI_MCA_plm_rsh_args: SSH_OPTIONS,
        PRTE_MCA_plm_ssh_args: SSH_OPTIONS,
        HYDRA_LAUNCHER_EXTRA_ARGS: SSH_OPTIONS,
      };
}

function rshSettings(rsh: string[]): NodeJS.ProcessEnv {
  const [program, ...words] = rsh;
  return {
    OMPI_MCA_plm_rsh_agent: rsh.join(' '),
    PRTE_MCA_plm_ssh_agent: rsh.join(' '),
    HYDRA_LAUNCHER: 'rsh',
    HYDRA_LAUNCHER_EXEC: program,
    HYDRA_LAUNCHER_EXTRA_ARGS: words.join(' ') || undefined,
  };
}

function locate(program: string, environment: NodeJS.ProcessEnv): string {
  if (program.includes('/')) return path.resolve(program);
  const candidates = (environment['PATH'] ?? '').split(':').map((folder) => path.resolve(folder, program));
  return candidates.find((file) => existsSync(file)) ?? program;
}
