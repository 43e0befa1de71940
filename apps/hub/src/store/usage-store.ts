import type { HostInJobs, UsageGrouping } from '@rankwatch/core';
import { sql, type RawBuilder } from 'kysely';
import type { Database } from './database.ts';
import { LISTED_WAITING, pruneUsage, USAGE_KEPT } from './usage-retention.ts';
import type {
  BlameRow,
  DayRow,
  HangRow,
  SlowHostRow,
  WaitingJobRow,
  WaitRow,
  WaitSum,
} from './usage-tables.ts';

const LISTED_HOSTS = 100;

/** What can be held against a host, and in how many unrelated jobs before it is listed. */
const HOST_GROUNDS = {
  findings: { rows: sql`usage_blames WHERE true`, fewestJobs: 2 },
  advisories: { rows: sql`usage_slow_hosts WHERE has_evidence`, fewestJobs: 2 },
  'slow-ranks': { rows: sql`usage_slow_hosts WHERE NOT has_evidence`, fewestJobs: 3 },
};
export type HostGrounds = keyof typeof HOST_GROUNDS;

/** The records of some runs, and what their changes add to the daily totals, or take from them. */
export interface UsageChanges {
  today: number;
  records: { key: string; record: string }[];
  days: DayRow[];
  hangs: HangRow[];
  waits: WaitRow[];
  waitingJobs: WaitingJobRow[];
  /** These two have all of those of each of their runs. */
  blames: Map<string, BlameRow[]>;
  slowHosts: Map<string, SlowHostRow[]>;
}

export interface UsageQuery {
  fromDay: number;
  /** Null for everybody. */
  owner: string | null;
}

export type HangSum = Pick<HangRow, 'coreMs' | 'hangs'>;

/** Daily totals, which outlive the runs. Of jobs, only those that waited most keep a row. */
export interface UsageStore {
  records(keys: string[]): Promise<Map<string, string>>;
  /** In one transaction, so that the totals never hold more or less than the records say. */
  write(changes: UsageChanges): Promise<void>;
  /** Deletes the records that were last written before `recordsFrom`, and the totals past `USAGE_KEPT`, a little at each step. */
  prune(today: number, recordsFrom: number): AsyncGenerator<void, void>;
  days(query: UsageQuery): Promise<DayRow[]>;
  hangDays(query: UsageQuery): Promise<(HangSum & Pick<HangRow, 'day' | 'selfReportedCoreMs'>)[]>;
  /** The costliest first. */
  hangsBy(grouping: UsageGrouping, query: UsageQuery, limit: number): Promise<(HangSum & { name: string })[]>;
  waitDays(query: UsageQuery): Promise<Omit<WaitRow, 'application'>[]>;
  /** These two have the few that waited most, the costliest first. */
  waitingApplications(query: UsageQuery): Promise<(WaitSum & { name: string })[]>;
  waitingJobs(query: UsageQuery): Promise<WaitingJobRow[]>;
  /** Those with such grounds against them in enough unrelated jobs, at `since` or later. */
  repeatedHosts(grounds: HostGrounds, since: number, owner: string | null): Promise<HostInJobs[]>;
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

const BLAME_COLUMNS = ['host', 'job', 'run', 'kind', 'owner', 'application', 'at'] as const;

/** Puts these runs' rows in place of those that they had. */
function replaceHostRows<Row>(
  name: string,
  byRun: Map<string, Row[]>,
  columns: (keyof Row)[],
): RawBuilder<unknown>[] {
  if (byRun.size === 0) return [];
  const table = sql.table(name);
  return [
    sql`DELETE FROM ${table} WHERE run IN ${among([...byRun.keys()])}`,
    sql`REPLACE INTO ${table} ${rowsOf([...byRun.values()].flat(), columns)}`,
    sql`DELETE FROM ${table} WHERE at < (SELECT at FROM ${table} ORDER BY at DESC LIMIT 1 OFFSET ${USAGE_KEPT.blames})`,
  ];
}

function addWaiting({ waits, waitingJobs }: UsageChanges): RawBuilder<unknown>[] {
  if (waits.length === 0) return [];
  const withSite = waits.flatMap((row) => [row, { ...row, owner: '' }]);
  const addSampled = sql`sampled_core_ms = sampled_core_ms + excluded.sampled_core_ms`;
  return [
    sql`INSERT INTO usage_wait_days ${rowsOf(withSite, ['owner', 'day', 'coreMs', 'selfReportedCoreMs', 'sampledCoreMs'])}
      ON CONFLICT DO UPDATE SET ${ADD_CORE_MS}, ${addSampled}`,
    sql`INSERT INTO usage_waits ${rowsOf(withSite, ['day', 'owner', 'application', 'coreMs', 'sampledCoreMs'])}
      ON CONFLICT DO UPDATE SET core_ms = core_ms + excluded.core_ms, ${addSampled}`,
    sql`REPLACE INTO usage_waiting_jobs
      ${rowsOf(waitingJobs, ['run', 'owner', 'job', 'application', 'day', 'coreMs', 'sampledCoreMs'])}`,
  ];
}

async function write(database: Database, changes: UsageChanges): Promise<void> {
  const { today, records, days, hangs, blames, slowHosts } = changes;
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
  const statements = [
    sql`REPLACE INTO usage_records ${rowsOf(written, ['key', 'today', 'record'])}`,
    sql`INSERT INTO usage_days ${rowsOf(withSite, ['owner', 'day', 'coreMs', 'selfReportedCoreMs', 'jobs', 'watchedJobs'])}
      ON CONFLICT DO UPDATE SET ${ADD_CORE_MS}, jobs = jobs + excluded.jobs, watched_jobs = watched_jobs + excluded.watched_jobs`,
    hangs.length > 0 &&
      sql`INSERT INTO usage_hangs ${hangRows} ON CONFLICT DO UPDATE SET ${ADD_CORE_MS}, hangs = hangs + excluded.hangs`,
    hangs.length > 0 &&
      sql`DELETE FROM usage_hangs WHERE core_ms <= 0 AND (day, owner, account, application, kind) IN
        (${rowsOf(hangs, ['day', 'owner', 'account', 'application', 'kind'])})`,
    ...addWaiting(changes),
    ...replaceHostRows('usage_blames', blames, [...BLAME_COLUMNS]),
    ...replaceHostRows('usage_slow_hosts', slowHosts, [...BLAME_COLUMNS, 'hasEvidence']),
  ];
  for (const statement of statements) if (statement) await statement.execute(database);
}

/**
 * The whole site's names with the most `core_ms`, each also with its sum of `other`. It steps from name to name in an
 * index of names and days, and so reads only the period's rows, and sorts none of them.
 */
function costliest<Sum>(
  source: RawBuilder<unknown>,
  column: UsageGrouping,
  other: 'hangs' | 'sampled_core_ms',
  fromDay: number,
  limit: number,
): RawBuilder<Sum & { name: string }> {
  const named = sql.ref(column);
  const sumOf = (summed: string): RawBuilder<unknown> =>
    sql`(SELECT total(${sql.ref(summed)}) FROM ${source} AND ${named} = name AND day >= ${fromDay}) AS ${sql.ref(summed)}`;
  return sql`WITH RECURSIVE names (name) AS (
      SELECT min(${named}) FROM ${source}
      UNION ALL SELECT (SELECT min(${named}) FROM ${source} AND ${named} > name) FROM names WHERE name IS NOT NULL
    ), costs AS MATERIALIZED (SELECT name, ${sumOf('core_ms')} FROM names ORDER BY 2 DESC, name LIMIT ${limit})
    SELECT name, core_ms, ${sumOf(other)} FROM costs WHERE core_ms > 0 ORDER BY core_ms DESC, name`;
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
    prune: (today, recordsFrom) => pruneUsage(database, today, recordsFrom),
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
    async hangsBy(grouping, { fromDay, owner }, limit) {
      if (owner === null) {
        const source = sql`usage_hangs INDEXED BY ${sql.id(`usage_hangs_by_${grouping}`)} WHERE true`;
        return (await costliest<HangSum>(source, grouping, 'hangs', fromDay, limit).execute(database)).rows;
      }
      return await hangs
        .select(sql.ref<string>(grouping).as('name'))
        .where('day', '>=', fromDay)
        .where('owner', '=', owner)
        .groupBy(grouping)
        .orderBy(sql`total(core_ms) DESC, name`)
        .limit(limit)
        .execute();
    },
    waitDays: ({ fromDay, owner }) =>
      database
        .selectFrom('usageWaitDays')
        .selectAll()
        .where('owner', '=', owner ?? '')
        .where('day', '>=', fromDay)
        .execute(),
    async waitingApplications({ fromDay, owner }) {
      if (owner === null) {
        const source = sql`usage_waits INDEXED BY usage_waits_of_site WHERE owner = ''`;
        const query = costliest<WaitSum>(source, 'application', 'sampled_core_ms', fromDay, LISTED_WAITING);
        return (await query.execute(database)).rows;
      }
      return await database
        .selectFrom('usageWaits')
        .select(['application as name', sums[0], sql<number>`total(sampled_core_ms)`.as('sampledCoreMs')])
        .where('day', '>=', fromDay)
        .where('owner', '=', owner)
        .groupBy('application')
        .having(sql`total(core_ms)`, '>', 0)
        .orderBy(sql`total(core_ms) DESC, name`)
        .limit(LISTED_WAITING)
        .execute();
    },
    waitingJobs: ({ fromDay, owner }) =>
      database
        .selectFrom('usageWaitingJobs')
        .selectAll()
        // Reading the table in its own order is quicker than by the index of days.
        .where(sql`+day`, '>=', fromDay)
        .where('coreMs', '>', 0)
        .where(ofOwner(owner))
        .orderBy(sql`core_ms DESC, run`)
        .limit(LISTED_WAITING)
        .execute(),
    async repeatedHosts(grounds, since, owner) {
      const { rows: held, fewestJobs } = HOST_GROUNDS[grounds];
      // Beside one max(), SQLite takes the other columns from the row that has it.
      const { rows } = await sql<Omit<HostInJobs, 'kinds'> & { kinds: string }>`
        SELECT host, count(*) AS jobs, count(DISTINCT json_array(owner, application)) AS unrelated_jobs,
          group_concat(DISTINCT kinds) AS kinds, max(at) AS last_at, run AS last_run
        FROM (SELECT host, owner, application, run, max(at) AS at, group_concat(DISTINCT kind) AS kinds
          FROM ${held} AND +at >= ${since} AND ${ofOwner(owner)} GROUP BY host, job)
        GROUP BY host HAVING unrelated_jobs >= ${fewestJobs} ORDER BY unrelated_jobs DESC, last_at DESC LIMIT ${LISTED_HOSTS}`.execute(
        database,
      );
      return rows.map((row) => ({ ...row, kinds: [...new Set(row.kinds.split(','))].toSorted() }));
    },
  };
}
