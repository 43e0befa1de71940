import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { DATABASE_FILE } from './data-folder.ts';
import { openDatabase } from './database.ts';

/** Copies the store as it is at one moment. It takes no lock, so a hub that runs goes on. Call it in another process. */
export function backUpStore(folder: string, file: string): void {
  const source = path.join(folder, DATABASE_FILE);
  if (!existsSync(source))
    throw new RankwatchError('usage', `${folder} has no store; name the hub's with --data-dir`);
  if (path.resolve(file).startsWith(source)) throw new RankwatchError('usage', `${file} is the store itself`);
  const draft = `${file}.${process.pid}.tmp`;
  const database = openDatabase(source);
  try {
    const copy = openSync(draft, 'wx', 0o600);
    database.execute('PRAGMA busy_timeout = 10000');
    database.run('VACUUM INTO ?', draft);
    fsyncSync(copy);
    closeSync(copy);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    const cause = error instanceof RankwatchError ? error.cause : error;
    throw new RankwatchError('unavailable', `cannot write ${file}: ${messageOf(cause)}`, error);
  } finally {
    database.close();
  }
}
