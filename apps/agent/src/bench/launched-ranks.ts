/**
 * This host's ranks of a benchmark that one MPI launcher starts on several hosts. The launcher runs the same few words on all, which
 * find a script that the host's agent has left in the run's folder. So hosts need share no file, and none runs what another names.
 */
import { appendFileSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { formatCommand } from '@rankwatch/core';
import { statusOf, type ProcessId } from '../host/processes.ts';
import { Listener, type Command } from './child.ts';
import { tail } from './detached-child.ts';
import type { RankLine } from './rank-lines.ts';

const SCRIPT = 'start-rank';
/** A line for each rank: its pid and its start time. */
const STARTED = 'started-ranks';
const OUTPUT = 'ranks.out';
const LOOK_EVERY_MS = 100;

/** The launcher may be here before this host's agent has had its order, so it looks for 20 s. On one line, for Hydra. */
const FIND_SCRIPT = [
  'host=$(uname -n)',
  `for try in $(seq 200); do for script in "$0"/run-"$1"-*@"$host"/${SCRIPT}; do [ -O "$script" ] && . "$script"; done; sleep 0.1; done`,
  'echo "$host has no folder for this run in $0: every agent must run as the same user, with the same RANKWATCH_DIR" >&2',
  'exit 1',
].join('; ');

/** What the launcher starts as every rank. */
export function startWords(userFolder: string, run: string): string[] {
  return ['/bin/sh', '-c', FIND_SCRIPT, userFolder, run];
}

/** From now on, a rank that the launcher starts here becomes this command. */
export function offerStart(folder: string, { words, settings }: Command): void {
  const quoted = (name: string): string => formatCommand([path.join(folder, name)]);
  const lines = [
    `echo $$ $(cut -d ' ' -f 22 /proc/$$/stat) >>${quoted(STARTED)}`,
    ...Object.entries(settings).map(([name, value]) =>
      formatCommand(value === undefined ? ['unset', name] : ['export', `${name}=${value}`]),
    ),
    `exec ${formatCommand(words)} >>${quoted(OUTPUT)}`,
  ];
  const script = path.join(folder, SCRIPT);
  writeFileSync(`${script}.draft`, `${lines.join('\n')}\n`, { mode: 0o600 });
  renameSync(`${script}.draft`, script);
}

export function listLaunched(folder: string): ProcessId[] {
  try {
    const lines = readFileSync(path.join(folder, STARTED), 'utf8').matchAll(/^(\d+) (\d+)\n/gm);
    return [...lines].map(([, pid, startTime]) => ({ pid: Number(pid), startTime: Number(startTime) }));
  } catch {
    return [];
  }
}

export interface LaunchedRanks {
  /** Resolves after the last line of the last rank. */
  readonly ended: Promise<void>;
  haveStarted(): boolean;
  /** Lets no more start, and returns those that have. */
  close(): ProcessId[];
}

export function awaitLaunchedRanks(
  folder: string,
  count: number,
  onLine: (line: RankLine) => void,
): LaunchedRanks {
  const output = path.join(folder, OUTPUT);
  appendFileSync(output, '');
  const finish = tail(output, new Listener(onLine).hear);
  let started: ProcessId[] = [];
  let isClosed = false;

  function haveStarted(): boolean {
    if (!isClosed && started.length < count) started = listLaunched(folder);
    return isClosed || started.length >= count;
  }

  async function awaitEnd(): Promise<void> {
    // A rank that not even SIGKILL ends must not keep the run from ending.
    const isOver = (): boolean =>
      isClosed || (haveStarted() && started.every((each) => statusOf(each) === 'gone'));
    while (!isOver()) await pause(LOOK_EVERY_MS);
    finish();
  }

  return {
    ended: awaitEnd(),
    haveStarted,
    close() {
      rmSync(path.join(folder, SCRIPT), { force: true });
      haveStarted();
      isClosed = true;
      return started;
    },
  };
}
