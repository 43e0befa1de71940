import { sql } from 'kysely';
import type { Database } from './database.ts';

/** Runs are deleted once either limit is passed. The bytes are those of the whole data folder. */
export interface Retention {
  runs?: number | undefined;
  bytes?: number | undefined;
}

/** SQLite's journal reaches 4 MiB before it is folded in, and the next run is stored before any goes. */
const HEADROOM_BYTES = 6 * 1024 ** 2;

/** A limit is kept in the store, so that a command which opens that for a moment does not delete by another. */
export async function setRetention(database: Database, { runs, bytes }: Retention): Promise<void> {
  if (runs !== undefined) await database.updateTable('retention').set({ runs }).execute();
  if (bytes !== undefined) await database.updateTable('retention').set({ bytes }).execute();
}

/** Deletes from the owner who has the most, first what the hub wrote longest ago. Live runs stay. */
export async function prune(database: Database): Promise<void> {
  const { runs, bytes, otherBytes } = await database
    .selectFrom('retention')
    .selectAll()
    .select(
      sql<number>`(SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size)
        - (SELECT total(recording_bytes) FROM runs)`.as('otherBytes'),
    )
    .executeTakeFirstOrThrow();
  await trim(database, sql`1 - is_live`, runs);
  // Sweeps are never deleted for room, and must not push out every run either.
  await trim(database, sql`recording_bytes`, Math.max(bytes / 4, bytes - otherBytes - HEADROOM_BYTES));
}

/** `size` is what one run counts towards the limit. Every query here reads only the index runs_by_write. */
async function trim(database: Database, size: ReturnType<typeof sql>, limit: number): Promise<void> {
  const runs = database.selectFrom('runs');
  const owners = await runs
    .select(['owner', sql<number>`total(${size})`.as('total')])
    .groupBy('owner')
    .orderBy(sql`min(written_at)`)
    .execute();
  let excess = owners.reduce((sum, { total }) => sum + total, 0) - limit;
  while (excess > 0) {
    const largest = owners.reduce((most, each) => (each.total > most.total ? each : most));
    const oldest = await runs
      .select([sql<number>`rowid`.as('rowid'), sql<number>`${size}`.as('size')])
      .where((where) => where.and({ owner: largest.owner, isLive: 0 }))
      .orderBy(sql`written_at, rowid`)
      .limit(1)
      .executeTakeFirst();
    if (oldest)
      await database
        .deleteFrom('runs')
        .where(sql`rowid`, '=', oldest.rowid)
        .execute();
    // An owner who has only live runs left stops counting until they end, or those would push out others' history.
    const freed = oldest?.size ?? largest.total;
    largest.total -= freed;
    excess -= freed;
  }
}
