import type { RepeatedHost, UsageGrouping } from '@rankwatch/core';
import { sql, type RawBuilder } from 'kysely';
import type { Database } from './database.ts';
import type { BlameRow, DayRow, HangRow } from './usage-tables.ts';

/** How much is kept. Past a number of rows, the oldest days go first. */
export const USAGE_KEPT = { days: 1100, hangRows: 500_000, blames: 20_000 };
const LISTED_HOSTS = 100;

/** The records of some runs, and what their changes add to the daily totals, or take from them. */
export interface UsageChanges {
  today: number;
  records: { key: string; record: string }[];
  days: DayRow[];
  hangs: HangRow[];
  /** All of those of each of these runs. */
  blames: Map<string, BlameRow[]>;
}

export interface UsageQuery {
  fromDay: number;
  /** Null for everybody. */
  owner: string | null;
}

export type HangSum = Pick<HangRow, 'coreMs' | 'hangs'>;

/** Daily totals, which outlive the runs. No query reads a row for each job. */
export interface UsageStore {
  records(keys: string[]): Promise<Map<string, string>>;
  /** In one transaction, so that the totals never hold more or less than the records say. */
  write(changes: UsageChanges): Promise<void>;
  /** Deletes the records that were last written before `recordsFrom`, and the totals past `USAGE_KEPT`. */
  prune(today: number, recordsFrom: number): Promise<void>;
  days(query: UsageQuery): Promise<DayRow[]>;
  hangDays(query: UsageQuery): Promise<(HangSum & Pick<HangRow, 'day' | 'selfReportedCoreMs'>)[]>;
  /** The costliest first. */
  hangsBy(grouping: UsageGrouping, query: UsageQuery, limit: number): Promise<(HangSum & { name: string })[]>;
  /** Those blamed at `since` or later in at least two unrelated jobs. */
  repeatedHosts(since: number, owner: string | null): Promise<Omit<RepeatedHost, 'drainCommand'>[]>;
}

/** Many rows as one bound value, since preparing a statement costs far more than running it. */
function rowsOf<Row>(rows: Row[], columns: (keyof Row)[]): RawBuilder<unknown> {
  const values = JSON.stringify(rows.map((row) => columns.map((column) => row[column])));
  const fields = columns.map((_, index) => sql.raw(`value ->> ${index}`));
  return sql`SELECT ${sql.join(fields)} FROM json_each(${values}) WHERE true`;
}

const among = (names: string[]): RawBuilder<string> =>
  sql`(SELECT value FROM json_each(${JSON.stringify(names)}))`;

const ADD_CORE_MS = sql`core_ms = core_ms + excluded.core_ms,
  self_reported_core_ms = self_reported_core_ms + excluded.self_reported_core_ms`;

async function write(
  database: Database,
  { today, records, days, hangs, blames }: UsageChanges,
): Promise<void> {
  const written = records.map((each) => ({ ...each, today }));
  const withSite = days.flatMap((row) => [row, { ...row, owner: '' }]);
  const hangRows = rowsOf(hangs, [
    'day',
    'owner',
    'account',
    'application',
    'kind',
    'coreMs',
    'selfReportedCoreMs',
    'hangs',
  ]);
  const blameRows = rowsOf([...blames.values()].flat(), [
    'host',
    'job',
    'run',
    'kind',
    'owner',
    'application',
    'at',
  ]);
  const statements = [
    sql`REPLACE INTO usage_records ${rowsOf(written, ['key', 'today', 'record'])}`,
    sql`INSERT INTO usage_days ${rowsOf(withSite, ['owner', 'day', 'coreMs', 'selfReportedCoreMs', 'jobs', 'watchedJobs'])}
      ON CONFLICT DO UPDATE SET ${ADD_CORE_MS}, jobs = jobs + excluded.jobs, watched_jobs = watched_jobs + excluded.watched_jobs`,
    hangs.length > 0 &&
      sql`INSERT INTO usage_hangs ${hangRows} ON CONFLICT DO UPDATE SET ${ADD_CORE_MS}, hangs = hangs + excluded.hangs`,
    hangs.length > 0 &&
      sql`DELETE FROM usage_hangs WHERE core_ms <= 0 AND (day, owner, account, application, kind) IN
        (${rowsOf(hangs, ['day', 'owner', 'account', 'application', 'kind'])})`,
    blames.size > 0 && sql`DELETE FROM usage_blames WHERE run IN ${among([...blames.keys()])}`,
    blames.size > 0 && sql`REPLACE INTO usage_blames ${blameRows}`,
    blames.size > 0 &&
      sql`DELETE FROM usage_blames WHERE at < (SELECT at FROM usage_blames ORDER BY at DESC LIMIT 1 OFFSET ${USAGE_KEPT.blames})`,
  ];
  for (const statement of statements) if (statement) await statement.execute(database);
}

export function createUsageStore(database: Database): UsageStore {
  const ofOwner = (owner: string | null): RawBuilder<boolean> =>
    owner === null ? sql`true` : sql`owner = ${owner}`;
  const sums = [sql<number>`total(core_ms)`.as('coreMs'), sql<number>`sum(hangs)`.as('hangs')] as const;
  const hangs = database.selectFrom('usageHangs').select(sums);

  return {
    async records(keys) {
      const query = database
        .selectFrom('usageRecords')
        .select(['key', 'record'])
        .where('key', 'in', among(keys));
      return new Map((await query.execute()).map(({ key, record }) => [key, record]));
    },
    write: (changes) => database.transaction().execute((transaction) => write(transaction, changes)),
    async prune(today, recordsFrom) {
      await database.deleteFrom('usageRecords').where('writtenDay', '<', recordsFrom).execute();
      const lastToGo = sql<number>`max(${today - USAGE_KEPT.days},
        coalesce((SELECT day FROM usage_hangs ORDER BY day DESC LIMIT 1 OFFSET ${USAGE_KEPT.hangRows}), 0))`;
      // The days go first and with the hangs, or a day would seem to have had no hang.
      for (const table of ['usageDays', 'usageHangs'] as const)
        await database.deleteFrom(table).where('day', '<=', lastToGo).execute();
    },
    days: ({ fromDay, owner }) =>
      database
        .selectFrom('usageDays')
        .selectAll()
        .where('owner', '=', owner ?? '')
        .where('day', '>=', fromDay)
        .execute(),
    hangDays: ({ fromDay, owner }) =>
      hangs
        .select(['day', sql<number>`total(self_reported_core_ms)`.as('selfReportedCoreMs')])
        .where('day', '>=', fromDay)
        .where(ofOwner(owner))
        .groupBy('day')
        .execute(),
    hangsBy: (grouping, { fromDay, owner }, limit) =>
      hangs
        .select(sql.ref<string>(grouping).as('name'))
        .where('day', '>=', fromDay)
        .where(ofOwner(owner))
        .groupBy(grouping)
        .orderBy(sql`total(core_ms) DESC, name`)
        .limit(limit)
        .execute(),
    async repeatedHosts(since, owner) {
      // Beside one max(), SQLite takes the other columns from the row that has it.
      const { rows } = await sql<Omit<RepeatedHost, 'drainCommand' | 'kinds'> & { kinds: string }>`
        SELECT host, count(*) AS jobs, count(DISTINCT json_array(owner, application)) AS unrelated_jobs,
          group_concat(DISTINCT kinds) AS kinds, max(at) AS last_at, run AS last_run
        FROM (SELECT host, owner, application, run, max(at) AS at, group_concat(DISTINCT kind) AS kinds
          FROM usage_blames WHERE +at >= ${since} AND ${ofOwner(owner)} GROUP BY host, job)
        GROUP BY host HAVING unrelated_jobs > 1 ORDER BY unrelated_jobs DESC, last_at DESC LIMIT ${LISTED_HOSTS}`.execute(
        database,
      );
      return rows.map((row) => ({ ...row, kinds: [...new Set(row.kinds.split(','))].toSorted() }));
    },
  };
}
