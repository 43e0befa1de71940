import {
  categoriesOf,
  runListing,
  runListingSchema,
  searchTextOf,
  type RunCategory,
  type RunListing,
  type RunState,
} from '@rankwatch/core';
import * as z from 'zod';
import type { Database } from './database.ts';
import { packRecording, unpackRecording } from './recording-file.ts';

/** The oldest runs are deleted once either limit is passed. The bytes are those of the whole data folder. */
export interface Retention {
  runs?: number | undefined;
  bytes?: number | undefined;
}
/** SQLite's journal reaches 4 MiB before it is folded in, and the next run is stored before any goes. */
const HEADROOM_BYTES = 6 * 1024 ** 2;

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

/** A limit is kept in the store, so that a command which opens that for a moment does not delete by another. */
export function createRunStore(database: Database, { runs, bytes }: Retention = {}): RunStore {
  if (runs !== undefined) database.run('UPDATE retention SET runs = ?', runs);
  if (bytes !== undefined) database.run('UPDATE retention SET bytes = ?', bytes);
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
      const [retention] = database.select(
        z.object({ runs: z.number(), bytes: z.number(), otherBytes: z.number() }),
        `SELECT runs, bytes, (page_count - freelist_count) * page_size - (SELECT total(recording_bytes) FROM runs) AS otherBytes
         FROM retention, pragma_page_count, pragma_freelist_count, pragma_page_size`,
      );
      if (!retention) return;
      database.run(
        `DELETE FROM runs WHERE listing ->> 'status' NOT IN ('running', 'pending') AND id IN (
           SELECT id FROM (
             SELECT id, row_number() OVER newest AS position, sum(recording_bytes) OVER newest AS bytes
             FROM runs WINDOW newest AS (ORDER BY started_at DESC)
           ) WHERE position > ? OR bytes > ?)`,
        retention.runs,
        // Sweeps are never deleted for room, and must not push out every run either.
        Math.max(retention.bytes / 4, retention.bytes - retention.otherBytes - HEADROOM_BYTES),
      );
    },
  };
}
