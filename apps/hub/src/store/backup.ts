import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { sql } from 'kysely';
import { DATABASE_FILE } from './data-folder.ts';
import { closeDatabase, damagedError, openDatabase, SQLITE, sqliteCodeOf } from './database.ts';

/** Copies the store as it is at one moment. It takes no lock, so a hub that runs goes on. Call it in another process. */
export async function backUpStore(folder: string, file: string): Promise<void> {
  const source = path.join(folder, DATABASE_FILE);
  if (!existsSync(source))
    throw new RankwatchError('usage', `${folder} has no store; name the hub's with --data-dir`);
  if (path.resolve(file).startsWith(source)) throw new RankwatchError('usage', `${file} is the store itself`);
  if (statSync(source).size === 0) throw damagedError(source, 'it has 0 bytes');
  const draft = `${file}.${process.pid}.tmp`;
  const database = openDatabase(source);
  try {
    const copy = openSync(draft, 'wx', 0o600);
    await sql`PRAGMA busy_timeout = 10000`.execute(database);
    await sql`VACUUM INTO ${draft}`.execute(database);
    fsyncSync(copy);
    closeSync(copy);
    renameSync(draft, file);
  } catch (error) {
    rmSync(draft, { force: true });
    const cause = error instanceof RankwatchError ? error.cause : error;
    if (sqliteCodeOf(cause) === SQLITE.corrupt || sqliteCodeOf(cause) === SQLITE.notADatabase) throw error;
    throw new RankwatchError('unavailable', `cannot write ${file}: ${messageOf(cause)}`, error);
  } finally {
    await closeDatabase(database);
  }
}
