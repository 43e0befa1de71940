/** Runs one job alone and under `watch`, and finds the processes that `watch` is made of. */
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { formatCommand } from '@rankwatch/core';
import { builtCommand, type Sandbox } from './sandbox.ts';
import { until } from './until.ts';

export const frontCommand = builtCommand[0]!;
export const nodeCommand = [process.execPath, `${frontCommand}.js`];

export const watchWith = (...options: string[]): string[] => [frontCommand, 'watch', ...options, '--'];

/** As an interactive shell starts a command. */
export const IN_OWN_GROUP = ['perl', '-e', 'setpgrp; exec @ARGV'];

export interface Outcome {
  status: number | null;
  signal: NodeJS.Signals | null;
  stdout: string;
  /** Without rankwatch's own lines, which are in `said`. */
  stderr: string;
  said: string[];
}

/** Runs a bash script in which "$@" stands before the job. With a socket for stdin, bash would read the user's .bashrc. */
export async function runScript(sandbox: Sandbox, script: string, before: string[]): Promise<Outcome> {
  const command = sandbox.start(['bash', '--norc', '-c', script, 'bash', ...before]);
  command.child.stdin!.end();
  const status = await command.exited;
  // It may stand inside a line that the job writes in pieces, as cat does its errors.
  const ownLine = /(?<!\/)rankwatch: .*\n/g;
  return {
    status,
    signal: command.child.signalCode,
    stdout: command.stdout,
    stderr: command.stderr.replace(ownLine, ''),
    said: command.stderr.match(ownLine) ?? [],
  };
}

/** The same, on a terminal that the test types at. */
export function startOnTerminal(sandbox: Sandbox, script: string, before: string[]) {
  const line = formatCommand(['bash', '-c', script, 'bash', ...before]);
  const terminal = sandbox.start(['script', '-qec', `exec ${line}`, '/dev/null'], { SHELL: '/bin/sh' });
  return { terminal, type: (keys: string) => void terminal.child.stdin!.write(keys) };
}

export function statOf(pid: number): { name: string; state: string; parent: number } | undefined {
  try {
    const [, name = '', state = '', parent] = /\((.*)\) (\S) (\d+)/.exec(
      readFileSync(`/proc/${pid}/stat`, 'utf8'),
    )!;
    return { name, state, parent: Number(parent) };
  } catch {
    return undefined;
  }
}

export function untilStopped(pids: number[], isStopped = true): Promise<boolean> {
  return until(`${pids.join(' and ')} to ${isStopped ? 'stop' : 'go on'}`, () =>
    pids.every((pid) => (statOf(pid)?.state === 'T') === isStopped),
  );
}

/** The Node process under a `watch`. */
export function untilWatcherOf(sandbox: Sandbox, front: number): Promise<number> {
  const isNode = (pid: number) => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('rankwatch.js\0');
  return until('the watcher', () =>
    sandbox.processes().find((pid) => statOf(pid)?.parent === front && isNode(pid)),
  );
}

export function listeningPortsOf(pid: number): number[] {
  const inodes = readdirSync(`/proc/${pid}/fd`).map(
    (name) => statSync(`/proc/${pid}/fd/${name}`, { throwIfNoEntry: false })?.ino,
  );
  const listeners = readFileSync(`/proc/${pid}/net/tcp`, 'utf8').matchAll(
    /:(\w{4}) \S+ 0A(?: +\S+){5} +(\d+)/g,
  );
  return [...listeners]
    .filter(([, , inode]) => inodes.includes(Number(inode)))
    .map(([, port]) => parseInt(port!, 16));
}
