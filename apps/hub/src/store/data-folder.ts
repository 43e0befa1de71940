import { existsSync, lstatSync, mkdirSync, statfsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';

/** statfs magic numbers of file systems whose locks SQLite cannot trust. */
const NETWORK_FILE_SYSTEMS = new Map([
  [0x6969, 'NFS'],
  [0x0bd00bd0, 'Lustre'],
  [0x47504653, 'GPFS'],
  [0x19830326, 'BeeGFS'],
  [0x00c36400, 'CephFS'],
  [0xaad7aaea, 'PanFS'],
  [0x5346414f, 'AFS'],
  [0xff534d42, 'CIFS'],
  [0xfe534d42, 'SMB'],
]);

export type FileSystemProbe = (folder: string) => number;
const fileSystemType: FileSystemProbe = (folder) => statfsSync(folder).type;

function networkFileSystemOf(folder: string, typeOf: FileSystemProbe): string | undefined {
  return existsSync(folder)
    ? NETWORK_FILE_SYSTEMS.get(typeOf(folder) >>> 0)
    : networkFileSystemOf(path.dirname(folder), typeOf);
}

/** The user's state folder, or a folder on local disk where the home folder is on the network. */
export function defaultDataFolder(typeOf = fileSystemType): string {
  const state = process.env['XDG_STATE_HOME'] || path.join(homedir(), '.local/state');
  const inHome = path.resolve(state, 'rankwatch');
  if (!networkFileSystemOf(inHome, typeOf)) return inHome;

  const local = `/var/tmp/rankwatch-${process.getuid?.()}`;
  mkdirSync(local, { recursive: true, mode: 0o700 });
  const found = lstatSync(local);
  if (found.isDirectory() && found.uid === process.getuid?.()) return local;
  throw new RankwatchError(
    'unavailable',
    `${local} is not yours; set RANKWATCH_DATA_DIR to a folder on local disk`,
  );
}

/** Makes sure that the folder exists, and can hold a database. */
export function prepareDataFolder(folder: string, typeOf = fileSystemType): void {
  const network = networkFileSystemOf(path.resolve(folder), typeOf);
  if (network) {
    throw new RankwatchError(
      'unavailable',
      `${folder} is on ${network}, where a database can be corrupted; give --data-dir a folder on local disk`,
    );
  }
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new RankwatchError('unavailable', `cannot create the data folder: ${messageOf(error)}`, error);
  }
}

export const DATABASE_FILE = 'rankwatch.db';
export const RECORDING_EXTENSION = '.rankwatch';

export function inboxFolder(dataFolder: string): string {
  return path.join(dataFolder, 'inbox');
}

export function inboxFile(dataFolder: string, runId: string): string {
  return path.join(inboxFolder(dataFolder), runId + RECORDING_EXTENSION);
}
