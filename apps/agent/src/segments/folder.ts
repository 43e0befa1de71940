/** Where segments live: one private folder a user, and in it one folder a run. */
import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { identify, ownPidNamespace, statusOf } from '../host/processes.ts';

/** Names the agent that reads the folder. */
const LEASE = 'lease';
/** The run, and then the agent's pid: a benchmark can have several agents on one machine. */
const RUN_FOLDER = /^run-[a-z0-9]+-\d+$/;

/** Creates the user's folder if need be. /dev/shm is shared, so one that somebody else made first is refused. */
export function openUserFolder(): string {
  const uid = process.getuid?.();
  const folder = path.resolve(process.env['RANKWATCH_DIR'] || `/dev/shm/rankwatch-${uid}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new RankwatchError(
      'unavailable',
      `cannot create ${folder} (${messageOf(error)}); set RANKWATCH_DIR to another folder`,
      error,
    );
  }
  const found = lstatSync(folder);
  if (found.isDirectory() && found.uid === uid && (found.mode & 0o022) === 0) return folder;
  throw new RankwatchError(
    'unavailable',
    `${folder} is not a folder that only you can write to; set RANKWATCH_DIR to one that is`,
  );
}

export function createRunFolder(userFolder: string, runId: string): string {
  const folder = path.join(userFolder, `run-${runId}-${process.pid}`);
  const owner = identify(process.pid);
  mkdirSync(folder, { mode: 0o700 });
  try {
    writeFileSync(path.join(folder, LEASE), `${ownPidNamespace()} ${owner?.pid} ${owner?.startTime}\n`);
  } catch (error) {
    removeRunFolder(folder);
    throw new RankwatchError(
      'unavailable',
      `cannot write to ${userFolder} (${messageOf(error)}); free some space, or set RANKWATCH_DIR`,
      error,
    );
  }
  return folder;
}

/** A rank that still runs keeps its mapping, and never notices. */
export function removeRunFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 0 });
}

/** Removes what agents that were killed have left. Only a folder with the lease of a dead agent is touched. */
export function removeStaleRunFolders(userFolder: string): void {
  for (const name of readdirSync(userFolder)) {
    const folder = path.join(userFolder, name);
    if (RUN_FOLDER.test(name) && isAbandoned(folder)) removeRunFolder(folder);
  }
}

function isAbandoned(folder: string): boolean {
  try {
    const [namespace, pid, startTime] = readFileSync(path.join(folder, LEASE), 'utf8').split(' ').map(Number);
    return namespace === ownPidNamespace() && !!pid && !!startTime && statusOf({ pid, startTime }) === 'gone';
  } catch {
    return false;
  }
}
