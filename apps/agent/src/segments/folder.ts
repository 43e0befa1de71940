/** Where segments live: one private folder a user, and in it one folder a run and host. probe/folder.c is the other side. */
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { codeOf, messageOf, RankwatchError } from '@rankwatch/core';
import { identify, ownPidNamespace, statusOf } from '../host/processes.ts';

/** Names the agent that reads the folder. */
const LEASE = 'lease';
/** A folder that a rank made, or that a restarted agent may want, is left alone for this long. */
const SPARED_MS = 60_000;

/** Creates the user's folder if need be. /dev/shm is shared, so one that somebody else made first is refused. */
export function openUserFolder(): string {
  const uid = process.getuid?.();
  const folder = path.resolve(process.env['RANKWATCH_DIR'] || `/dev/shm/rankwatch-${uid}`);
  try {
    makeFolders(folder);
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

/** Node's own recursive mkdir never returns under /proc. */
function makeFolders(folder: string): void {
  if (existsSync(folder)) return;
  makeFolders(path.dirname(folder));
  try {
    mkdirSync(folder, { mode: 0o700 });
  } catch (error) {
    if (!existsSync(folder)) throw error;
  }
}

export interface RunPlace {
  runId: string;
  /** Letters and digits. It tells apart agents that share a host name, or is known only to the run's own. */
  tag: string;
  /** Another agent may take over after this one. */
  isAdoptable: boolean;
}

/** The name that ranks are given. Each adds its host's, in case hosts share the user's folder. */
const runName = ({ runId, tag }: Omit<RunPlace, 'isAdoptable'>): string => `run-${runId}-${tag}`;

export const runFolderOf = (userFolder: string, place: Omit<RunPlace, 'isAdoptable'>): string =>
  path.join(userFolder, `${runName(place)}@${hostname()}`);

/** Makes the folder, or takes over one that ranks or a dead agent have left. Nothing if a living agent reads it. */
export function claimRunFolder(userFolder: string, place: RunPlace): string | undefined {
  const folder = runFolderOf(userFolder, place);
  const lease = path.join(folder, LEASE);
  const owner = identify(process.pid);
  const text = `${ownPidNamespace()} ${owner?.pid} ${owner?.startTime} ${Number(place.isAdoptable)}\n`;
  try {
    makeFolders(folder);
    if (readLease(folder)?.isDead) rmSync(lease, { force: true });
    writeFileSync(lease, text, { flag: 'wx' });
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return undefined;
    removeRunFolder(folder);
    throw new RankwatchError(
      'unavailable',
      `cannot write to ${userFolder} (${messageOf(error)}); free some space, or set RANKWATCH_DIR`,
      error,
    );
  }
  return folder;
}

/** A script may clean /dev/shm between two steps, and so does systemd at a logout. Returns whether the folder had gone. */
export function restoreRunFolder(place: RunPlace, folder: string): boolean {
  if (existsSync(path.join(folder, LEASE))) return false;
  try {
    claimRunFolder(openUserFolder(), place);
  } catch {
    // The ranks that start without it are reported as unwatched, and the segments that are open can still be read.
  }
  return true;
}

/** A rank that still runs keeps its mapping, and never notices. */
export function removeRunFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3, retryDelay: 0 });
}

/** Tells ranks that start on this host that an agent will come for their segments. Returns how to take that back. */
export function markStanding(userFolder: string): () => void {
  const marker = path.join(userFolder, `standing@${hostname()}`);
  writeFileSync(marker, '');
  return () => rmSync(marker, { force: true });
}

function ownRunFolders(userFolder: string): { folder: string; runId: string; tag: string }[] {
  return readdirSync(userFolder).flatMap((name) => {
    const [, runId = '', tag = '', host] = /^run-([a-z0-9]+)-([a-z0-9]+)@(.*)$/.exec(name) ?? [];
    return host === hostname() ? [{ folder: path.join(userFolder, name), runId, tag }] : [];
  });
}

/** This user's on this host, and whether a living agent reads each. */
export function listRunFolders(): { folder: string; runId: string; tag: string; isLeased: boolean }[] {
  try {
    return ownRunFolders(openUserFolder()).map((run) => ({
      ...run,
      isLeased: readLease(run.folder)?.isDead === false,
    }));
  } catch {
    // A run that needs the folder reports what is wrong with it.
    return [];
  }
}

/** Removes what agents that were killed have left, and what no agent ever came for. */
export function removeStaleRunFolders(userFolder: string, sparesAdoptable: boolean): void {
  for (const { folder } of ownRunFolders(userFolder)) {
    const { isDead = true, isAdoptable = true } = readLease(folder) ?? {};
    if (isDead && (!isAdoptable || (!sparesAdoptable && isDeserted(folder)))) removeRunFolder(folder);
  }
}

function isDeserted(folder: string): boolean {
  const hasRank = readdirSync(folder).some((name) => identify(Number(/-pid(\d+)-/.exec(name)?.[1])));
  return !hasRank && Date.now() - statSync(folder).mtimeMs > SPARED_MS;
}

function readLease(folder: string): { isDead: boolean; isAdoptable: boolean } | undefined {
  try {
    const fields = readFileSync(path.join(folder, LEASE), 'utf8').split(' ').map(Number);
    const [namespace, pid, startTime, isAdoptable] = fields;
    const isDead =
      namespace === ownPidNamespace() && !!pid && !!startTime && statusOf({ pid, startTime }) === 'gone';
    return { isDead, isAdoptable: isAdoptable === 1 };
  } catch {
    return undefined;
  }
}
