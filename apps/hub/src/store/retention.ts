import { sql } from 'kysely';
import type { Database } from './database.ts';
import type { Tables } from './tables.ts';

/** Runs are deleted once either limit is passed. The bytes are those of the whole data folder. */
export interface Retention {
  runs?: number | undefined;
  bytes?: number | undefined;
}

/** SQLite's journal reaches 4 MiB before it is folded in, and the next runs are stored and indexed before any goes. */
const HEADROOM = { bytes: 6 * 1024 ** 2, share: 1 / 16 };
const RUNS_PER_TRANSACTION = 32;

/** A limit is kept in the store, so that a command which opens that for a moment does not delete by another. */
export async function setRetention(database: Database, { runs, bytes }: Retention): Promise<void> {
  if (runs !== undefined) await database.updateTable('retention').set({ runs }).execute();
  if (bytes !== undefined) await database.updateTable('retention').set({ bytes }).execute();
}

/**
 * Deletes from the owner who has the most, first what the hub wrote longest ago. Live runs stay.
 * Resolves to whether it has left some for the next time.
 */
export async function prune(database: Database): Promise<boolean> {
  const { runs, bytes, usedBytes, endedRuns, runBytes } = await database
    .selectFrom('retention')
    .selectAll()
    .select([
      sql<number>`(SELECT (page_count - freelist_count) * page_size
        FROM pragma_page_count, pragma_freelist_count, pragma_page_size)`.as('usedBytes'),
      sql<number>`(SELECT total(ended) FROM run_totals)`.as('endedRuns'),
      sql<number>`(SELECT total(bytes) FROM run_totals)`.as('runBytes'),
    ])
    .executeTakeFirstOrThrow();
  if (endedRuns > runs) {
    const count = Math.min(endedRuns - runs, RUNS_PER_TRANSACTION);
    for (let deleted = 0; deleted < count; deleted++) {
      const largest = await largestOwner(database, 'ended');
      if (largest) await deleteOldest(database, largest.owner);
    }
    // What that has freed is counted before any run goes for its bytes.
    return true;
  }
  const room = bytes - HEADROOM.bytes - HEADROOM.share * bytes;
  // Sweeps and usage are never deleted for room, and must not push out every run either.
  return await freeBytes(database, Math.min(usedBytes - room, runBytes - bytes / 4));
}

/** Resolves to whether it stopped short. */
async function freeBytes(database: Database, excess: number): Promise<boolean> {
  for (let [left, deleted] = [excess, 0]; left > 0; deleted++) {
    if (deleted === RUNS_PER_TRANSACTION) return true;
    const largest = await largestOwner(database, 'bytes');
    if (!largest) break;
    // A larger owner has only live runs left, and stops counting until they end, or those would push out others' history.
    const larger = await database
      .selectFrom('runTotals')
      .select(sql<number>`total(bytes)`.as('bytes'))
      .where('bytes', '>', largest.bytes)
      .executeTakeFirstOrThrow();
    if (left <= larger.bytes) break;
    left -= await deleteOldest(database, largest.owner);
  }
  return false;
}

/** Of those who have a run that can be deleted. Triggers keep the totals. */
function largestOwner(database: Database, by: 'ended' | 'bytes'): Promise<Tables['runTotals'] | undefined> {
  const owners = database.selectFrom('runTotals').selectAll().where('ended', '>', 0);
  return owners.orderBy(by, 'desc').orderBy('oldestAt').limit(1).executeTakeFirst();
}

/** Resolves to the run's bytes. */
async function deleteOldest(database: Database, owner: string): Promise<number> {
  const { rows } = await sql<{ bytes: number }>`DELETE FROM runs WHERE rowid =
    (SELECT rowid FROM runs WHERE owner = ${owner} AND is_live = 0 ORDER BY written_at, rowid LIMIT 1)
    RETURNING bytes`.execute(database);
  return rows[0]?.bytes ?? 0;
}
