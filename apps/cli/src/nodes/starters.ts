/** The commands that run something of rankwatch's on other hosts. */
import { spawnSync } from 'node:child_process';
import { formatCommand, formatHostlist } from '@rankwatch/core';

const SSH = ['ssh', '-T', '-x', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=10'];

/** It takes nothing from the job's own steps, and one node's failure ends no other's task. */
const ASIDE = [
  '--overlap',
  '--mem=0',
  '--gres=none',
  '--cpu-bind=none',
  '--mpi=none',
  '--kill-on-bad-exit=0',
  '--wait=0',
  '--no-kill',
];

export interface Starter {
  hosts: string[];
  words: string[];
  env: NodeJS.ProcessEnv;
  /** What to call the host. Null where Slurm says. */
  host: string | null;
}

/** Before 22.05 an overlapping step still used up processors, which the job's own steps would wait for. */
export function hasFreeOverlap(): boolean {
  const { stdout } = spawnSync('srun', ['--version'], { encoding: 'utf8', timeout: 5000 });
  return Number(/\b(\d+)\.\d+/.exec(stdout ?? '')?.[1]) >= 22;
}

export function throughRsh(host: string, command: string[], rsh = SSH): Starter {
  return {
    hosts: [host],
    host,
    env: { ...process.env, RANKWATCH_TOKEN: undefined },
    words: [...rsh, host, formatCommand(command)],
  };
}

/** One task on each of these nodes of the job that `base` names. */
export function throughSlurm(hosts: string[], command: string[], base = process.env): Starter {
  // The job's own settings for srun, such as its tasks and binding, are not for this step.
  const isKept = ([name]: [string, unknown]): boolean =>
    !/^(SLURM_|SRUN_|RANKWATCH_TOKEN$)/.test(name) ||
    /^SLURM_(JOB_ID|CONF|CONF_SERVER|CLUSTER_NAME|JWT)$/.test(name);
  const step = [`--nodes=${hosts.length}`, `--ntasks=${hosts.length}`, `--nodelist=${formatHostlist(hosts)}`];
  const words = [
    'srun',
    '--job-name=rankwatch',
    '--export=ALL',
    '--input=all',
    '--chdir=/',
    ...step,
    ...ASIDE,
    ...command,
  ];
  return { hosts, host: null, words, env: Object.fromEntries(Object.entries(base).filter(isKept)) };
}
