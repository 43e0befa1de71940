/** Fills a store with a year of a site, in large transactions that do not wait for the disk. */
import { join } from 'node:path';
import { findingKinds, remember } from '@rankwatch/core';
import { WordCounter } from '../../apps/hub/src/store/common-words.ts';
import { closeDatabase, openDatabase, type Database } from '../../apps/hub/src/store/database.ts';
import { migrate, runScript } from '../../apps/hub/src/store/migrations.ts';
import { createRunStore, rowOf } from '../../apps/hub/src/store/run-store.ts';
import { indexRuns } from '../../apps/hub/src/store/search-index.ts';
import { createUsageStore, type UsageChanges } from '../../apps/hub/src/store/usage-store.ts';
import { COUNTED_DAYS, dayOf, extend, recordSchema, rowsOf } from '../../apps/hub/src/usage/record.ts';
import { createLogger } from '../../apps/cli/src/runtime/logger.ts';
import { repeat } from './figures.ts';
import { below, DAY_MS, random, siteJob, type SiteJob } from './store-jobs.ts';

const DAYS = 365;
/** No search reads a log, so only one run in so many gets its log, steps and findings. */
const WHOLE_ONE_IN = 100;
const ROWS_PER_INSERT = 100;
const BLANK = recordSchema.parse({ owner: '', isSelfReported: false, isWatched: true });

function tally(from: number, until: number, cores: number): { until: number; days: Record<string, number> } {
  const counted = { until: from, days: {} };
  extend(counted, from, until, cores);
  return counted;
}

/** Adds up the rows that have the same key, as the store would, to spare it the work. */
function summed<Row extends object>(rows: Row[], keyOf: (row: Row) => string, sums: (keyof Row)[]): Row[] {
  const all = new Map<string, Row>();
  for (const row of rows) {
    const sum = remember(all, keyOf(row), () => row) as Record<keyof Row, number>;
    if (sum !== row) for (const column of sums) sum[column] += row[column] as number;
  }
  return [...all.values()];
}

function usageOf(jobs: SiteJob[], today: number, keepsRecords: boolean): UsageChanges {
  const lists = { records: [], days: [], hangs: [], waits: [], waitingJobs: [] };
  const changes: UsageChanges = { today, ...lists, blames: new Map(), slowHosts: new Map() };
  for (const { outcome, hosts, entry } of jobs) {
    const { id: run, owner, name: application, startedAt, endedAt } = entry.listing;
    const { id: job, account, cores = 1 } = entry.listing.job!;
    const [until, share] = [endedAt!, 0.4 * random()];
    const during = (part: number) => tally(startedAt, until, part * cores);
    const kind = findingKinds[below(8)]!;
    const hang = { step: '0', findings: [1], kind, account: account!, application, isOver: true };
    const record = {
      ...BLANK,
      owner,
      job,
      jobDay: dayOf(startedAt),
      watched: { ...during(1), startedAt },
      hangs: outcome === 'stuck' ? [{ ...hang, ...during(0.5) }] : [],
      waits: [{ application, sampled: during(0.5), waiting: during(share) }],
    };
    const { days, hangs, waits } = rowsOf(record, 1);
    changes.days.push(...days);
    changes.hangs.push(...hangs);
    changes.waits.push(...waits);
    if (keepsRecords) changes.records.push({ key: run, record: JSON.stringify(record) });
    const coreMs = Math.floor(cores * (until - startedAt));
    const waiting = { coreMs: Math.floor(share * coreMs), sampledCoreMs: coreMs };
    changes.waitingJobs.push({ run, owner, job, application, day: dayOf(until), ...waiting });
    const against = { host: hosts[0]!, job, run, kind, owner, application, at: until };
    if (outcome === 'stuck' && random() < 0.5) changes.blames.set(run, [against]);
    if (outcome === 'slow') changes.slowHosts.set(run, [{ ...against, hasEvidence: below(2) }]);
  }
  return {
    ...changes,
    days: summed(changes.days, (row) => `${row.owner} ${row.day}`, ['coreMs', 'jobs', 'watchedJobs']),
    waits: summed(changes.waits, (row) => `${row.owner} ${row.day} ${row.application}`, [
      'coreMs',
      'sampledCoreMs',
    ]),
  };
}

async function insertRows(database: Database, jobs: SiteJob[]): Promise<void> {
  const rows = jobs.map(({ entry }) => {
    const { id, endedAt } = entry.listing;
    return Object.assign(rowOf(entry), { id, writtenAt: endedAt!, recordingBytes: 0 });
  });
  await database.transaction().execute(async (transaction) => {
    for (let first = 0; first < rows.length; first += ROWS_PER_INSERT)
      await transaction
        .insertInto('runs')
        .values(rows.slice(first, first + ROWS_PER_INSERT))
        .execute();
  });
}

/** FTS5 writes a segment whenever it has gathered so many bytes: by default, 1 MiB. */
const setIndexBuffer = (database: Database, bytes: number): Promise<void> =>
  runScript(database, `INSERT INTO run_search (run_search, rank) VALUES ('hashsize', ${bytes})`);

/** One job in `keptOneIn` is kept as a run, and the others only as totals, as short healthy ones are. */
export async function fillYear(folder: string, count: number, keptOneIn: number): Promise<void> {
  const database = openDatabase(join(folder, 'rankwatch.db'));
  await runScript(
    database,
    'PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000',
  );
  await migrate(database);
  await setIndexBuffer(database, 64 * 2 ** 20);
  await database
    .updateTable('retention')
    .set({ runs: 2 * count, bytes: 2 ** 40 })
    .execute();
  const [runs, usage] = [createRunStore(database, null, createLogger()), createUsageStore(database)];
  const [now, words] = [Date.now(), new WordCounter()];
  for (let day = 1, number = 0; day <= DAYS; day++) {
    const jobs = repeat(Math.round((day * count) / DAYS) - number, () => {
      const startedAt = now - DAYS * DAY_MS * (1 - number / count);
      return siteJob(number++, 1000 * Math.floor(startedAt / 1000), now);
    });
    const kept = jobs.filter(({ entry }) => Number(entry.jobId) % keptOneIn === 0);
    await insertRows(
      database,
      kept.filter((_, index) => index % WHOLE_ONE_IN !== 0),
    );
    await runs.write(kept.filter((_, index) => index % WHOLE_ONE_IN === 0).map(({ entry }) => entry));
    await indexRuns(database, words, { runs: jobs.length, textBytes: Infinity });
    const today = dayOf(now) - DAYS + day;
    await usage.write(usageOf(jobs, today, DAYS - day <= COUNTED_DAYS + 1));
    if (day % 30 === 4) for await (const step of usage.prune(today, today - COUNTED_DAYS - 1)) void step;
  }
  await setIndexBuffer(database, 2 ** 20);
  await closeDatabase(database);
}
