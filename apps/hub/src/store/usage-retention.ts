/** What usage keeps, and the daily deletion of the rest. */
import { sql } from 'kysely';
import type { Database } from './database.ts';

/** How much is kept. Past a number of rows, the oldest days go first. */
export const USAGE_KEPT = {
  days: 1100,
  hangRows: 500_000,
  waitRows: 2_000_000,
  waitingJobs: 500_000,
  blames: 20_000,
};
export const LISTED_WAITING = 10;

const RECORDS_PER_STEP = 200;
const OWNERS_PER_STEP = 16;

/** Each step takes a few milliseconds. */
export async function* pruneUsage(
  database: Database,
  today: number,
  recordsFrom: number,
): AsyncGenerator<void, void> {
  const oldRecords = sql`DELETE FROM usage_records WHERE key IN
    (SELECT key FROM usage_records WHERE written_day < ${recordsFrom} LIMIT ${RECORDS_PER_STEP})`;
  while ((await oldRecords.execute(database)).numAffectedRows) yield;
  yield* pruneWaitingJobs(database, today, recordsFrom);
  // The days go first and with the hangs, or a day would seem to have had no hang.
  yield* pruneDays(database, today, 'usage_hangs', USAGE_KEPT.hangRows, ['usage_days', 'usage_wait_days']);
  yield* pruneDays(database, today, 'usage_waits', USAGE_KEPT.waitRows);
  yield* pruneDays(database, today, 'usage_waiting_jobs', USAGE_KEPT.waitingJobs);
}

/** Deletes the oldest day from the table and from `others`, for as long as it is too old or the table too long. */
async function* pruneDays(
  database: Database,
  today: number,
  table: string,
  keptRows: number,
  others: string[] = [],
): AsyncGenerator<void, void> {
  const tables = [...others, table].map((name) => sql.table(name));
  const firstDays = tables.map((each) => sql`coalesce((SELECT min(day) FROM ${each}), ${today})`);
  for (;;) {
    const { rows } = await sql<{
      day: number;
      count: number;
    }>`SELECT min(${today}, ${sql.join(firstDays)}) AS day,
      (SELECT count(*) FROM ${sql.table(table)}) AS count`.execute(database);
    const { day = today, count = 0 } = rows[0] ?? {};
    if (day === today || (day > today - USAGE_KEPT.days && count <= keptRows)) return;
    for (const each of tables) await sql`DELETE FROM ${each} WHERE day <= ${day}`.execute(database);
    yield;
  }
}

/**
 * Every period ends today and begins with a day, so no list can need a job that so many of its owner's exceed on its
 * day or later. That leaves an owner some dozens of jobs in a year.
 */
async function* pruneWaitingJobs(
  database: Database,
  today: number,
  fromDay: number,
): AsyncGenerator<void, void> {
  const { rows } = await sql<{ owner: string }>`SELECT DISTINCT owner FROM usage_waiting_jobs
    INDEXED BY usage_waiting_jobs_by_day WHERE day >= ${fromDay}`.execute(database);
  for (let first = 0; first < rows.length; first += OWNERS_PER_STEP) {
    const owners = JSON.stringify(rows.slice(first, first + OWNERS_PER_STEP).map(({ owner }) => owner));
    await sql`DELETE FROM usage_waiting_jobs AS own INDEXED BY usage_waiting_jobs_by_cost
      WHERE owner IN (SELECT value FROM json_each(${owners})) AND day < ${today} AND (
        SELECT true FROM usage_waiting_jobs INDEXED BY usage_waiting_jobs_by_cost
        WHERE owner = own.owner AND core_ms >= own.core_ms AND (core_ms > own.core_ms OR run < own.run)
          AND day >= own.day AND day < ${today}
        LIMIT 1 OFFSET ${LISTED_WAITING - 1})`.execute(database);
    yield;
  }
}
