export const USAGE_MIGRATION = `
  CREATE TABLE usage_records (key TEXT PRIMARY KEY, written_day INTEGER NOT NULL, record TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE INDEX usage_records_by_day ON usage_records (written_day);
  CREATE TABLE usage_days (
    owner TEXT NOT NULL, day INTEGER NOT NULL,
    core_ms REAL NOT NULL, self_reported_core_ms REAL NOT NULL, jobs INTEGER NOT NULL, watched_jobs INTEGER NOT NULL,
    PRIMARY KEY (owner, day)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE usage_hangs (
    day INTEGER NOT NULL, owner TEXT NOT NULL, account TEXT NOT NULL, application TEXT NOT NULL, kind TEXT NOT NULL,
    core_ms REAL NOT NULL, self_reported_core_ms REAL NOT NULL, hangs INTEGER NOT NULL,
    PRIMARY KEY (day, owner, account, application, kind)
  ) STRICT, WITHOUT ROWID;
  CREATE TABLE usage_blames (
    host TEXT NOT NULL, job TEXT NOT NULL, run TEXT NOT NULL, kind TEXT NOT NULL,
    owner TEXT NOT NULL, application TEXT NOT NULL, at REAL NOT NULL,
    PRIMARY KEY (host, job, run, kind)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX usage_blames_by_run ON usage_blames (run);
  CREATE INDEX usage_blames_by_time ON usage_blames (at)`;

/** A day counts from 1970, in UTC. `coreMs` includes the part that is self-reported. */
interface Daily {
  day: number;
  owner: string;
  coreMs: number;
  selfReportedCoreMs: number;
}

/** What was watched. The row of the owner '' is the sum of all owners'. */
export type DayRow = Daily & Record<'jobs' | 'watchedJobs', number>;
/** What was stuck. */
export type HangRow = Daily & Record<'account' | 'application' | 'kind', string> & { hangs: number };
export type BlameRow = Record<'host' | 'job' | 'run' | 'kind' | 'owner' | 'application', string> & {
  at: number;
};

export interface UsageTables {
  usageRecords: { key: string; writtenDay: number; record: string };
  usageDays: DayRow;
  usageHangs: HangRow;
  usageBlames: BlameRow;
}
