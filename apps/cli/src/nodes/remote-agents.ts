/** Starts an agent on each of a run's other hosts, from the shared folder, for as long as the run lasts. */
import { spawn, spawnSync, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { waitUntil } from '@rankwatch/agent';
import { formatCommand, formatHostlist, truncate } from '@rankwatch/core';
import { absoluteCommand } from '../installation.ts';
import { findAllocation } from './allocation.ts';
import { ERRAND_VARIABLE, type Errand } from './errand.ts';

const SSH = ['ssh', '-T', '-x', '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=10'];
const GOODBYE_MS = 1500;

/** An agent that a signal has killed is started again, and picks up its ranks. On one line, for a login shell that is csh. */
const SUPERVISOR = `read -r ${ERRAND_VARIABLE}; export ${ERRAND_VARIABLE}; for try in 1 2 3 4 5; do "$@"; s=$?; [ $s -gt 128 ] || break; done; exit $s`;
const AGENT = ['/bin/sh', '-c', SUPERVISOR, 'rankwatch-agent', ...absoluteCommand, 'visit'];

export interface RemoteChoice {
  hosts: string[];
  rsh?: string[] | undefined;
}

export interface RemoteAgents {
  /** Whether the host's agent runs, or is being started. */
  isUnderWay(host?: string): boolean;
  problemOf(host: string): string | undefined;
  close(): Promise<void>;
}

interface Starter {
  hosts: string[];
  words: string[];
  env: NodeJS.ProcessEnv;
  host: string | null;
}

/** Inside an allocation that has them all, Slurm reaches the hosts. */
export function isInAllocation({ hosts, rsh }: RemoteChoice): boolean {
  const nodes = new Set(findAllocation()?.nodes);
  return rsh === undefined && hosts.every((host) => nodes.has(host));
}

/** Before 22.05 an overlapping step still used up processors, which the job's own steps would wait for. */
function hasFreeOverlap(): boolean {
  const { stdout } = spawnSync('srun', ['--version'], { encoding: 'utf8', timeout: 5000 });
  return Number(/\b(\d+)\.\d+/.exec(stdout ?? '')?.[1]) >= 22;
}

function startersFor(choice: RemoteChoice): Starter[] {
  const { hosts, rsh = SSH } = choice;
  const env = { ...process.env, RANKWATCH_TOKEN: undefined };
  if (!isInAllocation(choice) || !hasFreeOverlap())
    return hosts.map((host) => ({ hosts: [host], host, env, words: [...rsh, host, formatCommand(AGENT)] }));
  // The job's own settings for srun, such as its tasks and binding, are not for this step.
  const isKept = ([name]: [string, unknown]): boolean =>
    !/^(SLURM|SRUN)_/.test(name) || /^SLURM_(JOB_ID|CONF|CONF_SERVER|CLUSTER_NAME|JWT)$/.test(name);
  const step = [`--nodes=${hosts.length}`, `--ntasks=${hosts.length}`, `--nodelist=${formatHostlist(hosts)}`];
  // It takes nothing from the job's own steps, and one node's failure ends no other's agent.
  const aside = [
    '--overlap',
    '--mem=0',
    '--gres=none',
    '--cpu-bind=none',
    '--mpi=none',
    '--kill-on-bad-exit=0',
    '--wait=0',
    '--no-kill',
  ];
  const words = [
    'srun',
    '--job-name=rankwatch',
    '--export=ALL',
    '--input=all',
    '--chdir=/',
    ...step,
    ...aside,
    ...AGENT,
  ];
  return [{ hosts, host: null, words, env: Object.fromEntries(Object.entries(env).filter(isKept)) }];
}

export function startRemoteAgents(
  choice: RemoteChoice,
  errand: Omit<Errand, 'host'>,
  onProblem: (hosts: string[], problem: string) => void,
): RemoteAgents {
  const running = new Map<ChildProcessWithoutNullStreams, string[]>();
  const problems = new Map<string, string>();
  let isClosing = false;

  function start({ hosts, words: [program = '', ...words], env, host }: Starter): void {
    // In a session of its own: it must not take the terminal's Ctrl-C, nor ask it for a password.
    const child = spawn(program, words, { env, detached: true });
    let said = '';
    function fail(problem: string): void {
      for (const each of hosts) if (!problems.has(each)) problems.set(each, problem);
      if (!isClosing) onProblem(hosts, problem);
    }
    child.on('error', ({ code, message }: NodeJS.ErrnoException) =>
      fail(code === 'ENOENT' ? `${program} was not found` : message),
    );
    if (child.pid === undefined) return;
    running.set(child, hosts);
    child.stdout.resume();
    createInterface(child.stderr).on('line', (line) => {
      if (line.startsWith('rankwatch: ')) fail(line.slice('rankwatch: '.length));
      else said = `${said} ${line}`.slice(-500).trim();
    });
    child.on('close', (status) => {
      running.delete(child);
      const hint =
        status === 127 || said.includes('Cannot find module')
          ? `; every host must have ${absoluteCommand.join(' and ')}`
          : '';
      if (status !== 0 && status !== null)
        fail(truncate(said || `${program} exited with status ${status}`, 500) + hint);
    });
    // The agent leaves when its stdin ends, and so also when this process is killed.
    child.stdin.on('error', () => {}).write(`${JSON.stringify({ ...errand, host })}\n`);
  }

  startersFor(choice).forEach(start);
  return {
    isUnderWay: (host) => [...running.values()].some((hosts) => host === undefined || hosts.includes(host)),
    problemOf: (host) => problems.get(host),
    async close() {
      isClosing = true;
      for (const child of running.keys()) child.stdin.end();
      for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
        if (await waitUntil(() => running.size === 0, GOODBYE_MS)) return;
        for (const child of running.keys()) endGroup(child, signal);
      }
    },
  };
}

function endGroup(child: ChildProcessWithoutNullStreams, signal: NodeJS.Signals): void {
  try {
    // Until it has been reaped, its id is no other process's.
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, signal);
  } catch {
    // It has just ended.
  }
  for (const stream of [child.stdout, child.stderr]) stream.destroy();
}
