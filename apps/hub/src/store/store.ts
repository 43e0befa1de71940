import { closeSync, openSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, RankwatchError } from '@rankwatch/core';
import { sql } from 'kysely';
import type { Logger } from 'pino';
import { DATABASE_FILE, prepareDataFolder } from './data-folder.ts';
import {
  closeDatabase,
  damagedError,
  openDatabase,
  SQLITE,
  sqliteCodeOf,
  type Database,
} from './database.ts';
import { createHostStore, type HostStore } from './host-store.ts';
import { migrate, runScript } from './migrations.ts';
import { createOutbox, type Outbox } from './outbox.ts';
import { keepReserve, releaseReserveIfFull } from './reserve.ts';
import { setRetention, type Retention } from './retention.ts';
import { createRunStore, type RunStore } from './run-store.ts';
import { createSweepStore, type SweepStore } from './sweep-store.ts';
import type { Tables } from './tables.ts';
import { openTokenStore, type TokenStore } from './token-store.ts';
import { createUsageStore, type UsageStore } from './usage-store.ts';

/** Long enough for a `rankwatch runs` command to finish with the folder. */
const LOCK_WAIT_MS = 2000;

export type AuditedAction =
  | 'launch'
  | 'stop'
  | 'stacks'
  | 'sign in'
  | `enrol ${string}`
  | `${'set' | 'remove'} webhook`
  | `${'end' | 'would end' | 'failed to end'} job ${string}`
  | `${'create' | 'revoke'} token ${number}`
  | `${string} sweep ${string}`;

export interface Store {
  readonly runs: RunStore;
  readonly tokens: TokenStore;
  readonly hosts: HostStore;
  readonly sweeps: SweepStore;
  readonly outbox: Outbox;
  readonly usage: UsageStore;
  audit(person: string, action: AuditedAction, run: string | null): Promise<unknown>;
  /** Newest first. */
  readAudit(since: number, limit: number): Promise<Tables['auditLog'][]>;
  /** Stores the revocations that are only in memory, out of the reserve if need be, and renews that if there is room. */
  flush(): Promise<void>;
  close(): Promise<void>;
}

/** Opens the store in `folder`, or in memory for a hub that lives as long as one job. */
export async function openStore(
  folder: string | null,
  log: Logger,
  retention: Retention = {},
): Promise<Store> {
  if (folder !== null) {
    prepareDataFolder(folder);
    releaseReserveIfFull(folder);
  }
  const unlock = folder === null ? undefined : await lockFolder(folder);
  try {
    const database = await openMigrated(folder);
    await setRetention(database, retention);
    const tokens = await openTokenStore(database);
    async function flush(): Promise<void> {
      await tokens.saveRevocations().catch(() => {
        if (folder !== null) releaseReserveIfFull(folder);
        return tokens.saveRevocations();
      });
      if (folder !== null) keepReserve(folder);
    }
    await flush();
    const runs = createRunStore(database, folder, log);
    return {
      runs,
      tokens,
      hosts: createHostStore(database),
      sweeps: createSweepStore(database),
      outbox: createOutbox(database),
      usage: createUsageStore(database),
      audit: (person, action, run) =>
        database.insertInto('auditLog').values({ at: Date.now(), person, action, run }).execute(),
      readAudit: (since, limit) =>
        database
          .selectFrom('auditLog')
          .select(['at', 'person', 'action', 'run'])
          .where('at', '>=', since)
          .orderBy(sql`id`, 'desc')
          .limit(limit)
          .execute(),
      flush,
      async close() {
        await runs.idle();
        await flush().catch((err: unknown) =>
          log.error({ err }, 'a revocation was not stored; revoke that token again'),
        );
        await closeDatabase(database);
        await unlock?.();
      },
    };
  } catch (error) {
    await unlock?.();
    throw new RankwatchError('unavailable', `cannot open the store in ${folder}: ${messageOf(error)}`, error);
  }
}

async function openMigrated(folder: string | null): Promise<Database> {
  const file = folder === null ? ':memory:' : path.join(folder, DATABASE_FILE);
  const isEmpty = (): boolean => folder !== null && statSync(file, { throwIfNoEntry: false })?.size === 0;
  // SQLite would take it for a new database, and delete its journal.
  if (isEmpty()) throw damagedError(file, 'it has 0 bytes');
  const database = openDatabase(folder === null ? file : createPrivately(file));
  try {
    await runScript(
      database,
      'PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON',
    );
    await migrate(database);
    return database;
  } catch (error) {
    await closeDatabase(database);
    // A first start that failed must not look like damage to the next.
    if (isEmpty()) rmSync(file);
    throw error;
  }
}

/** Creates the file for its owner alone. An existing one is not opened: closing it would drop this process's locks. */
function createPrivately(file: string): string {
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if (codeOf(error) !== 'EEXIST')
      throw new RankwatchError('unavailable', `cannot write to the data folder: ${messageOf(error)}`, error);
  }
  return file;
}

/** An open transaction on a database of its own: a lock that the kernel releases however the hub ends. */
async function lockFolder(folder: string): Promise<() => Promise<void>> {
  const lock = openDatabase(createPrivately(path.join(folder, 'hub.lock')));
  try {
    await runScript(lock, `PRAGMA busy_timeout = ${LOCK_WAIT_MS}; BEGIN EXCLUSIVE`);
  } catch (error) {
    await closeDatabase(lock);
    if (sqliteCodeOf(error) !== SQLITE.busy) throw error;
    throw new RankwatchError(
      'unavailable',
      `another hub is using ${folder}; stop it, or choose another --data-dir`,
      error,
    );
  }
  return () => sql`ROLLBACK`.execute(lock).then(() => closeDatabase(lock));
}
