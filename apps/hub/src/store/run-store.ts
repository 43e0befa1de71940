import {
  categoriesOf,
  runListing,
  runListingSchema,
  searchTextOf,
  type RunCategory,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import { z } from 'zod';
import type { Database } from './database.ts';
import { packRecording, unpackRecording } from './recording-file.ts';

/** The oldest runs are deleted once either limit is passed. */
export interface Retention {
  runs: number;
  bytes: number;
}
const DEFAULT_RETENTION: Retention = { runs: 10_000, bytes: 2 * 1024 ** 3 };

export interface RunQuery {
  /** Null for everybody's runs. */
  owner: string | null;
  /** Only runs that started before this time. */
  before?: number | undefined;
  limit: number;
  /** In lower case. */
  words?: string[] | undefined;
  category?: RunCategory | undefined;
}

export interface RunStore {
  save(run: RunState): void;
  load(id: string): RunState | undefined;
  listing(id: string): RunListing | undefined;
  /** Newest first. */
  list(query: RunQuery): RunListing[];
  /** Runs that were live when they were last saved. */
  runningIds(): string[];
  idsLaunchedOn(host: string): string[];
  prune(): void;
}

const listingRow = z
  .object({ listing: z.string() })
  .transform((row): unknown => JSON.parse(row.listing))
  .pipe(runListingSchema);
const recordingRow = z.object({ content: z.instanceof(ArrayBuffer) });

export function createRunStore(database: Database, retention = DEFAULT_RETENTION): RunStore {
  return {
    save(run) {
      const { id, startedAt } = run.meta;
      const recording = packRecording(run);
      const listing = runListing(run);
      database.transaction(() => {
        database.run(
          `INSERT INTO runs (id, owner, started_at, listing, recording_bytes, categories, search_text) VALUES (?, ?, ?, ?, ?, ?, ?)
           ON CONFLICT (id) DO UPDATE SET listing = excluded.listing, recording_bytes = excluded.recording_bytes,
             categories = excluded.categories, search_text = excluded.search_text`,
          id,
          run.owner,
          startedAt,
          JSON.stringify(listing),
          recording.length,
          categoriesOf(listing).join(' '),
          searchTextOf(run, listing),
        );
        database.run('INSERT OR REPLACE INTO recordings (run, content) VALUES (?, ?)', id, recording);
      });
    },
    load(id) {
      const [row] = database.select(recordingRow, 'SELECT content FROM recordings WHERE run = ?', id);
      return row && unpackRecording(Buffer.from(row.content));
    },
    listing: (id) => database.select(listingRow, 'SELECT listing FROM runs WHERE id = ?', id)[0],
    list: ({ owner, before = Number.MAX_SAFE_INTEGER, limit, words = [], category = '' }) =>
      database.select(
        listingRow,
        `SELECT listing FROM runs WHERE (?1 IS NULL OR owner = ?1) AND started_at < ?2 AND instr(categories, ?4) > 0
           AND NOT EXISTS (SELECT 1 FROM json_each(?5) WHERE instr(search_text, value) = 0)
         ORDER BY started_at DESC LIMIT ?3`,
        owner,
        before,
        limit,
        category,
        JSON.stringify(words),
      ),
    runningIds: () =>
      database
        .select(
          z.object({ id: z.string() }),
          `SELECT id FROM runs WHERE listing ->> 'status' IN ('running', 'pending')`,
        )
        .map((row) => row.id),
    idsLaunchedOn: (host) =>
      database
        .select(
          z.object({ id: z.string() }),
          `SELECT runs.id FROM runs, json_each(listing, '$.launchedOn') AS host
           WHERE listing ->> 'endedAt' IS NULL AND host.value = ?`,
          host,
        )
        .map((row) => row.id),
    prune() {
      database.run(
        `DELETE FROM runs WHERE listing ->> 'status' NOT IN ('running', 'pending') AND id IN (
           SELECT id FROM (
             SELECT id, row_number() OVER newest AS position, sum(recording_bytes) OVER newest AS bytes
             FROM runs WINDOW newest AS (ORDER BY started_at DESC)
           ) WHERE position > ? OR bytes > ?)`,
        retention.runs,
        retention.bytes,
      );
    },
  };
}
