import { RankwatchError } from '@rankwatch/core';
import { sql } from 'kysely';
import type { Database } from './database.ts';

/** Part of a migration, so it never changes either. It adds a run to its owner's totals, or takes it out. */
function totalsTrigger(name: string, event: string, run: 'new' | 'old'): string {
  const sign = run === 'new' ? 1 : -1;
  return `CREATE TRIGGER ${name} AFTER ${event} ON runs BEGIN
    INSERT INTO run_totals VALUES (${run}.owner, ${sign} * (1 - ${run}.is_live), ${sign} * ${run}.bytes,
      (SELECT min(written_at) FROM runs WHERE owner = ${run}.owner AND is_live = 0))
    ON CONFLICT DO UPDATE SET ended = ended + excluded.ended, bytes = bytes + excluded.bytes, oldest_at = excluded.oldest_at;
  END`;
}

/** A store's version is the number of these it has run. Append only: a released entry never changes. */
export const migrations: readonly string[] = [
  `CREATE TABLE tokens (
     id INTEGER PRIMARY KEY,
     hash TEXT NOT NULL UNIQUE,
     person TEXT NOT NULL,
     role TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     revoked_at INTEGER
   ) STRICT;
   CREATE TABLE runs (
     id TEXT PRIMARY KEY,
     owner TEXT NOT NULL,
     started_at REAL NOT NULL,
     listing TEXT NOT NULL,
     recording_bytes INTEGER NOT NULL
   ) STRICT;
   CREATE INDEX runs_by_start ON runs (started_at);
   CREATE INDEX runs_by_owner ON runs (owner, started_at);
   CREATE TABLE recordings (
     run TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
     content BLOB NOT NULL
   ) STRICT;
   CREATE TABLE audit_log (
     id INTEGER PRIMARY KEY,
     at INTEGER NOT NULL,
     person TEXT NOT NULL,
     action TEXT NOT NULL,
     run TEXT
   ) STRICT;`,
  `CREATE TABLE hosts (name TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
   CREATE INDEX runs_unended ON runs (id) WHERE listing ->> 'endedAt' IS NULL`,
  `ALTER TABLE runs ADD COLUMN categories TEXT NOT NULL DEFAULT '';
   ALTER TABLE runs ADD COLUMN search_text TEXT NOT NULL DEFAULT ''`,
  `CREATE TABLE sweeps (name TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;
   CREATE TABLE sweep_runs (
     id TEXT PRIMARY KEY,
     sweep TEXT NOT NULL REFERENCES sweeps (name) ON DELETE CASCADE,
     started_at REAL NOT NULL,
     record TEXT NOT NULL
   ) STRICT;
   CREATE INDEX sweep_runs_by_start ON sweep_runs (sweep, started_at);
   CREATE TABLE sweep_cells (
     run TEXT NOT NULL REFERENCES sweep_runs (id) ON DELETE CASCADE,
     name TEXT NOT NULL,
     is_failing INTEGER NOT NULL,
     record TEXT NOT NULL,
     UNIQUE (run, name)
   ) STRICT;
   CREATE TABLE webhook_posts (
     key TEXT PRIMARY KEY,
     body TEXT NOT NULL,
     created_at INTEGER NOT NULL,
     attempts INTEGER NOT NULL,
     due_at INTEGER
   ) STRICT`,
  `CREATE TABLE retention (runs INTEGER NOT NULL, bytes INTEGER NOT NULL) STRICT;
   INSERT INTO retention VALUES (10000, 2 << 30)`,
  `DROP INDEX runs_unended;
   ALTER TABLE tokens ADD COLUMN expires_at INTEGER;
   ALTER TABLE runs ADD COLUMN written_at REAL NOT NULL DEFAULT 0;
   ALTER TABLE runs ADD COLUMN is_live INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE runs ADD COLUMN has_rows INTEGER NOT NULL DEFAULT 0;
   ALTER TABLE runs ADD COLUMN launched_on TEXT;
   ALTER TABLE runs ADD COLUMN job_id TEXT;
   UPDATE runs SET written_at = min(unixepoch() * 1000, coalesce(listing ->> 'endedAt', started_at)),
     is_live = listing ->> 'status' IS 'running' OR listing ->> 'status' IS 'pending',
     launched_on = nullif(listing ->> 'launchedOn', '[]') WHERE json_valid(listing);
   CREATE INDEX runs_by_write ON runs (owner, is_live, written_at, recording_bytes);
   CREATE INDEX runs_by_job ON runs (job_id, started_at) WHERE job_id IS NOT NULL;
   CREATE INDEX runs_live ON runs (id) WHERE is_live = 1;
   CREATE INDEX runs_launched ON runs (id, launched_on) WHERE launched_on IS NOT NULL;
   CREATE TABLE run_chunks (
     run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, position INTEGER NOT NULL, content BLOB NOT NULL,
     PRIMARY KEY (run, position)
   ) STRICT;
   CREATE TABLE steps (
     run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, id TEXT NOT NULL,
     world_size INTEGER NOT NULL, watched_ranks INTEGER NOT NULL, outcome TEXT,
     PRIMARY KEY (run, id)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE findings (
     run TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE, step TEXT NOT NULL, id INTEGER NOT NULL,
     kind TEXT NOT NULL, layer TEXT NOT NULL, certainty TEXT NOT NULL, status TEXT NOT NULL,
     culprits TEXT NOT NULL, summary TEXT NOT NULL, opened_at REAL NOT NULL,
     PRIMARY KEY (run, step, id)
   ) STRICT;
   CREATE TABLE blamed_hosts (
     run TEXT NOT NULL, step TEXT NOT NULL, finding INTEGER NOT NULL, host TEXT NOT NULL,
     PRIMARY KEY (run, step, finding, host),
     FOREIGN KEY (run, step, finding) REFERENCES findings (run, step, id) ON DELETE CASCADE
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX blamed_hosts_by_host ON blamed_hosts (host)`,
  // Agents' tokens of earlier releases were handed to ordinary users, so they get no site rights. What is left in
  // webhook_posts was for the operators' webhook.
  `ALTER TABLE tokens ADD COLUMN may_run_site INTEGER NOT NULL DEFAULT 0;
   CREATE TABLE sessions (
     hash TEXT PRIMARY KEY, person TEXT NOT NULL, role TEXT NOT NULL, method TEXT NOT NULL, grounds TEXT NOT NULL,
     expires_at INTEGER NOT NULL
   ) STRICT;
   ALTER TABLE webhook_posts RENAME TO outbox;
   ALTER TABLE outbox ADD COLUMN channel TEXT NOT NULL DEFAULT 'operators-webhook';
   ALTER TABLE outbox ADD COLUMN recipient TEXT NOT NULL DEFAULT '';
   CREATE INDEX outbox_due ON outbox (due_at) WHERE due_at IS NOT NULL;
   CREATE INDEX outbox_by_age ON outbox (created_at);
   CREATE TABLE notification_preferences (
     person TEXT PRIMARY KEY, wants_mail INTEGER NOT NULL DEFAULT 1, webhook TEXT
   ) STRICT;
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
   CREATE INDEX usage_blames_by_time ON usage_blames (at)`,
  `CREATE TABLE usage_wait_days (
     owner TEXT NOT NULL, day INTEGER NOT NULL,
     core_ms REAL NOT NULL, self_reported_core_ms REAL NOT NULL, sampled_core_ms REAL NOT NULL,
     PRIMARY KEY (owner, day)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE usage_waits (
     day INTEGER NOT NULL, owner TEXT NOT NULL, application TEXT NOT NULL,
     core_ms REAL NOT NULL, sampled_core_ms REAL NOT NULL,
     PRIMARY KEY (owner, day, application)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE usage_waiting_jobs (
     run TEXT NOT NULL, owner TEXT NOT NULL, job TEXT, application TEXT NOT NULL, day INTEGER NOT NULL,
     core_ms REAL NOT NULL, sampled_core_ms REAL NOT NULL,
     PRIMARY KEY (run, owner)
   ) STRICT, WITHOUT ROWID;
   CREATE TABLE usage_slow_hosts (
     host TEXT NOT NULL, job TEXT NOT NULL, run TEXT NOT NULL, kind TEXT NOT NULL,
     owner TEXT NOT NULL, application TEXT NOT NULL, at REAL NOT NULL, has_evidence INTEGER NOT NULL,
     PRIMARY KEY (host, job, run, kind, has_evidence)
   ) STRICT, WITHOUT ROWID;
   CREATE INDEX usage_slow_hosts_by_run ON usage_slow_hosts (run);
   CREATE INDEX usage_slow_hosts_by_time ON usage_slow_hosts (at)`,
  // A sweep's one judgement replaces the copies in its record and in each run.
  `CREATE TABLE sweep_judgements (
     sweep TEXT PRIMARY KEY REFERENCES sweeps (name) ON DELETE CASCADE, basis TEXT NOT NULL, record TEXT NOT NULL
   ) STRICT;
   UPDATE sweep_runs SET record = json_remove(record, '$.regressions', '$.judged', '$.unjudged') WHERE json_valid(record);
   UPDATE sweeps SET record = json_remove(json_set(record,
     '$.earlierText', record ->> 'text',
     '$.earlierRegressions', json(record -> 'regressions'),
     '$.acceptances', json((SELECT json_group_array(json_object(
       'cell', value -> 'cell', 'table', value -> 'table', 'at', value -> 'fromAt',
       'from', json_object('run', '', 'at', value -> 'fromAt'), 'through', NULL, 'sizes', json_array(),
       'test', NULL, 'hardware', NULL, 'unit', NULL, 'by', NULL, 'acceptedAt', NULL
     )) FROM json_each(record, '$.baselines')))
   ), '$.regressions', '$.company', '$.baselines') WHERE json_valid(record)`,
  // A year of a large site: nothing may read all runs. A run's `bytes` are its log, and about what its rows and terms take.
  `ALTER TABLE runs ADD COLUMN place INTEGER;
   ALTER TABLE runs ADD COLUMN ended_at REAL;
   ALTER TABLE runs ADD COLUMN bytes INTEGER
     AS (recording_bytes + octet_length(listing) + 4 * octet_length(search_text) + 1024);
   DROP INDEX runs_by_job;
   DROP INDEX runs_by_write;
   CREATE INDEX runs_by_write ON runs (owner, written_at) WHERE is_live = 0;
   CREATE INDEX runs_without_rows ON runs (started_at) WHERE has_rows = 0;
   CREATE INDEX runs_unindexed ON runs (started_at, is_live) WHERE place IS NULL;
   CREATE UNIQUE INDEX runs_by_place ON runs (place) WHERE place IS NOT NULL;
   CREATE INDEX runs_shifted ON runs (place - started_at) WHERE place - started_at >= 1;
   CREATE INDEX runs_long ON runs (ended_at, started_at) WHERE ended_at - started_at > 86400000;
   CREATE VIRTUAL TABLE run_search USING fts5 (terms, content = '', contentless_delete = 1, detail = none, tokenize = ascii);
   CREATE TABLE common_words (word TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;
   CREATE TRIGGER unindex_changed AFTER UPDATE OF place ON runs WHEN old.place IS NOT NULL
     BEGIN DELETE FROM run_search WHERE rowid = old.place; END;
   CREATE TRIGGER unindex_deleted AFTER DELETE ON runs WHEN old.place IS NOT NULL
     BEGIN DELETE FROM run_search WHERE rowid = old.place; END;
   CREATE TABLE run_totals (
     owner TEXT PRIMARY KEY, ended INTEGER NOT NULL, bytes INTEGER NOT NULL, oldest_at REAL
   ) STRICT, WITHOUT ROWID;
   INSERT INTO run_totals
     SELECT owner, sum(1 - is_live), sum(bytes), min(iif(is_live, NULL, written_at)) FROM runs NOT INDEXED GROUP BY owner;
   ${totalsTrigger('count_inserted', 'INSERT', 'new')};
   ${totalsTrigger('count_changed', 'UPDATE OF listing', 'new')};
   ${totalsTrigger('uncount_changed', 'UPDATE OF listing', 'old')};
   ${totalsTrigger('uncount_deleted', 'DELETE', 'old')};
   CREATE INDEX usage_days_by_day ON usage_days (day);
   CREATE INDEX usage_wait_days_by_day ON usage_wait_days (day);
   CREATE INDEX usage_waits_by_day ON usage_waits (day);
   CREATE INDEX usage_waits_of_site ON usage_waits (owner, application, day, core_ms, sampled_core_ms) WHERE owner = '';
   CREATE INDEX usage_hangs_by_owner ON usage_hangs (owner, day, core_ms, hangs);
   CREATE INDEX usage_hangs_by_account ON usage_hangs (account, day, core_ms, hangs);
   CREATE INDEX usage_hangs_by_application ON usage_hangs (application, day, core_ms, hangs);
   CREATE INDEX usage_hangs_by_kind ON usage_hangs (kind, day, core_ms, hangs);
   CREATE INDEX usage_waiting_jobs_by_day ON usage_waiting_jobs (day);
   CREATE INDEX usage_waiting_jobs_by_cost ON usage_waiting_jobs (owner, core_ms, day)`,
  // A search finds runs by their labels. Those add to a run's `bytes`, which no trigger counts here.
  `UPDATE runs SET place = NULL, search_text = concat_ws(' ',
     CASE iif(listing ->> '$.findingKind' = 'rank-died', 'failed', listing ->> '$.verdict.tone')
       WHEN 'failed' THEN 'failed' WHEN 'stuck' THEN 'was stuck' WHEN 'neutral' THEN 'no finding'
       ELSE listing ->> '$.verdict.tone' END,
     replace(listing ->> '$.status', 'lost', 'contact lost'), search_text)
   WHERE json_valid(listing);
   UPDATE run_totals SET bytes = counted.bytes
     FROM (SELECT owner, sum(bytes) AS bytes FROM runs NOT INDEXED GROUP BY owner) AS counted
     WHERE counted.owner = run_totals.owner`,
];

/** A few at a time, so that each reuses the pages of the last. An interrupted move goes on at the next opening. */
async function moveRecordings(database: Database): Promise<void> {
  const tables = await sql`SELECT 1 FROM sqlite_schema WHERE name IN ('recordings', 'run_chunks')`.execute(
    database,
  );
  if (tables.rows.length < 2) return;
  const some = 'FROM recordings WHERE rowid IN (SELECT rowid FROM recordings ORDER BY rowid LIMIT 16)';
  const move = `INSERT INTO run_chunks SELECT run, 0, content ${some}; DELETE ${some}`;
  while ((await sql`SELECT 1 FROM recordings LIMIT 1`.execute(database)).rows.length > 0)
    await database.transaction().execute((transaction) => runScript(transaction, move));
  await runScript(database, 'DROP TABLE recordings');
}

/** For statements that hold no semicolon of their own, but for the one before a trigger's END. */
export async function runScript(database: Database, script: string): Promise<void> {
  for (const statement of script.split(/;(?!\s*END\b)/).filter((each) => each.trim()))
    await sql.raw(statement).execute(database);
}

export async function migrate(database: Database, steps: readonly string[] = migrations): Promise<void> {
  const { rows } = await sql<{ userVersion: number }>`PRAGMA user_version`.execute(database);
  let version = rows[0]?.userVersion ?? 0;
  if (version > steps.length) {
    const versions = `version ${version}, and this rankwatch knows up to ${steps.length}`;
    throw new RankwatchError('unavailable', `the store has ${versions}; upgrade rankwatch`);
  }
  for (const step of steps.slice(version)) {
    const script = `${step}; PRAGMA user_version = ${++version}`;
    await database.transaction().execute((transaction) => runScript(transaction, script));
  }
  await moveRecordings(database);
}
