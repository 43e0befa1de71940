/** Starts an agent on each of a run's other hosts, from the shared folder, for as long as the run lasts. */
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { createInterface } from 'node:readline';
import { waitUntil } from '@rankwatch/agent';
import { truncate } from '@rankwatch/core';
import { absoluteCommand } from '../runtime/installation.ts';
import { findAllocation } from './allocation.ts';
import { SETUP_VARIABLE, type AgentSetup } from './agent-setup.ts';
import { hasFreeOverlap, throughRsh, throughSlurm, type Starter } from './starters.ts';

const EXIT_TIMEOUT_MS = 1500;

/** An agent that a signal has killed is started again, and picks up its ranks. On one line, for a login shell that is csh. */
const SUPERVISOR = `read -r ${SETUP_VARIABLE}; export ${SETUP_VARIABLE}; for try in 1 2 3 4 5; do "$@"; s=$?; [ $s -gt 128 ] || break; done; exit $s`;
const AGENT = ['/bin/sh', '-c', SUPERVISOR, 'rankwatch-agent', ...absoluteCommand, 'temporary-agent'];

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

/** Inside an allocation that has them all, Slurm reaches the hosts. */
export function isInAllocation({ hosts, rsh }: RemoteChoice): boolean {
  const nodes = new Set(findAllocation()?.nodes);
  return rsh === undefined && hosts.every((host) => nodes.has(host));
}

function startersFor(choice: RemoteChoice): Starter[] {
  const { hosts, rsh } = choice;
  if (isInAllocation(choice) && hasFreeOverlap()) return [throughSlurm(hosts, AGENT)];
  return hosts.map((host) => throughRsh(host, AGENT, rsh));
}

export function startRemoteAgents(
  choice: RemoteChoice,
  setup: Omit<AgentSetup, 'host'>,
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
    child.stdin.on('error', () => {}).write(`${JSON.stringify({ ...setup, host })}\n`);
  }

  startersFor(choice).forEach(start);
  return {
    isUnderWay: (host) => [...running.values()].some((hosts) => host === undefined || hosts.includes(host)),
    problemOf: (host) => problems.get(host),
    async close() {
      isClosing = true;
      for (const child of running.keys()) child.stdin.end();
      for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
        if (await waitUntil(() => running.size === 0, EXIT_TIMEOUT_MS)) return;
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
