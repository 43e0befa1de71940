import { closeSync, openSync } from 'node:fs';
import path from 'node:path';
import { messageOf, RankwatchError } from '@rankwatch/core';
import { DATABASE_FILE, prepareDataFolder } from './data-folder.ts';
import { openDatabase, type Database } from './database.ts';
import { createHostStore, type HostStore } from './host-store.ts';
import { migrate } from './migrations.ts';
import { createOutbox, type Outbox } from './outbox.ts';
import { withReserve } from './reserve.ts';
import { createRunStore, type Retention, type RunStore } from './run-store.ts';
import { createSweepStore, type SweepStore } from './sweep-store.ts';
import { createTokenStore, type TokenStore } from './token-store.ts';

/** Long enough for a `rankwatch runs` command to finish with the folder. */
const LOCK_WAIT_MS = 2000;

export interface Store {
  readonly runs: RunStore;
  readonly tokens: TokenStore;
  readonly hosts: HostStore;
  readonly sweeps: SweepStore;
  readonly outbox: Outbox;
  audit(
    person: string,
    action:
      | 'launch'
      | 'stop'
      | 'stacks'
      | `${'create' | 'revoke'} token ${number}`
      | `${string} sweep ${string}`,
    run: string | null,
  ): void;
  close(): void;
}

/** Opens the store in `folder`, or in memory for a hub that lives as long as one job. */
export function openStore(folder: string | null, retention?: Retention): Store {
  if (folder === null) return openUnreserved(null, retention);
  prepareDataFolder(folder);
  return withReserve(folder, () => openUnreserved(folder, retention));
}

function openUnreserved(folder: string | null, retention?: Retention): Store {
  const unlock = folder === null ? undefined : lockFolder(folder);
  try {
    const database = openMigrated(folder === null ? ':memory:' : privateFile(folder, DATABASE_FILE));
    return {
      runs: createRunStore(database, retention),
      tokens: createTokenStore(database),
      hosts: createHostStore(database),
      sweeps: createSweepStore(database),
      outbox: createOutbox(database),
      audit(person, action, run) {
        const sql = 'INSERT INTO audit_log (at, person, action, run) VALUES (?, ?, ?, ?)';
        database.run(sql, Date.now(), person, action, run);
      },
      close() {
        database.close();
        unlock?.();
      },
    };
  } catch (error) {
    unlock?.();
    throw new RankwatchError('unavailable', `cannot open the store in ${folder}: ${messageOf(error)}`, error);
  }
}

function openMigrated(file: string): Database {
  const database = openDatabase(file);
  database.execute(
    'PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 4194304; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON',
  );
  migrate(database);
  return database;
}

/** Creates the file for its owner alone. An existing one is not opened: closing it would drop this process's locks. */
function privateFile(folder: string, name: string): string {
  const file = path.join(folder, name);
  try {
    closeSync(openSync(file, 'wx', 0o600));
  } catch (error) {
    if (!messageOf(error).startsWith('EEXIST')) {
      throw new RankwatchError('unavailable', `cannot write to the data folder: ${messageOf(error)}`, error);
    }
  }
  return file;
}

/** An open transaction on a database of its own: a lock that the kernel releases however the hub ends. */
function lockFolder(folder: string): () => void {
  const lock = openDatabase(privateFile(folder, 'hub.lock'));
  try {
    lock.execute(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}; BEGIN EXCLUSIVE`);
  } catch (error) {
    lock.close();
    throw new RankwatchError(
      'unavailable',
      `another hub is using ${folder}; stop it, or choose another --data-dir`,
      error,
    );
  }
  return () => {
    lock.execute('ROLLBACK');
    lock.close();
  };
}
