import { RankwatchError } from '@rankwatch/core';
import * as z from 'zod';
import type { Database } from './database.ts';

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
];

export function migrate(database: Database, steps: readonly string[] = migrations): void {
  const [row] = database.select(z.object({ user_version: z.number() }), 'PRAGMA user_version');
  const version = row?.user_version ?? 0;
  if (version > steps.length) {
    const versions = `version ${version}, and this rankwatch knows up to ${steps.length}`;
    throw new RankwatchError('unavailable', `the store has ${versions}; upgrade rankwatch`);
  }
  steps.slice(version).forEach((sql, index) => {
    database.transaction(() => database.execute(`${sql}; PRAGMA user_version = ${version + index + 1}`));
  });
}
