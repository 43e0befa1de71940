import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { categoriesOf, isLive, type RunListing } from '@rankwatch/core';
import { sql } from 'kysely';
import type { Logger } from 'pino';
import { createQueue } from '../queue.ts';
import { WordCounter } from './common-words.ts';
import { RECORDING_EXTENSION } from './data-folder.ts';
import type { Database } from './database.ts';
import { prune } from './retention.ts';
import { findRuns, type RunQuery } from './run-search.ts';
import { indexRuns } from './search-index.ts';
import { inSlices } from './slices.ts';
import { parseListing, withShortCommand } from './stored-listing.ts';
import type { FindingRow, StepRow, Tables } from './tables.ts';

export { withShortCommand, type RunQuery };

/** Whoever waits for a backlog to be worked off waits for so many transactions, and `tidy` does the rest. */
const SLICES_AT_ONCE = 16;

export interface RunEntry {
  listing: RunListing;
  jobId?: string | null | undefined;
  searchText: string;
  /** Those that have changed, or with `replaces` all. */
  steps: StepRow[];
  findings: FindingRow[];
  /** A gzip member. An empty one leaves the log, and the time by which the run is retained, as they are. */
  chunk: Buffer;
  replaces: boolean;
}

/** Each run's log, as bytes that it does not read, and the rows by which runs are found. */
export interface RunStore {
  /** In one transaction, which is on the disk when this resolves. Await one write of a run before its next. */
  write(entries: RunEntry[]): Promise<void>;
  read(id: string): Promise<Buffer | undefined>;
  remove(id: string): Promise<void>;
  /** Moves a damaged run's log into the folder `damaged`, and logs that. */
  setAside(id: string, reason: string): Promise<void>;
  listing(id: string): Promise<RunListing | undefined>;
  /** Newest first, without those whose listing is damaged. */
  list(query: RunQuery): Promise<RunListing[]>;
  /** Runs that were live when they were last written. */
  runningIds(): Promise<string[]>;
  idsLaunchedOn(host: string): Promise<string[]>;
  /** Runs that an earlier release stored, and that have not been written since. Newest first. */
  idsWithoutRows(): Promise<string[]>;
  /** Deletes runs that are past the limits. */
  prune(): Promise<void>;
  /** Called every two seconds. It indexes the runs that have ended, and goes on with what `prune` has left. */
  tidy(): Promise<void>;
  /** Resolves once no `tidy` is under way. */
  idle(): Promise<void>;
}

/** What every write sets in the run's row. */
export function rowOf({
  listing,
  jobId = null,
  searchText,
}: RunEntry): Omit<Tables['runs'], 'id' | 'writtenAt' | 'recordingBytes'> {
  const { owner, startedAt, launchedOn } = listing;
  return {
    owner,
    startedAt,
    jobId,
    searchText,
    listing: JSON.stringify(withShortCommand(listing)),
    categories: categoriesOf(listing).join(' '),
    launchedOn: launchedOn.length > 0 ? JSON.stringify(launchedOn) : null,
    isLive: Number(isLive(listing)),
    hasRows: 1,
    place: null,
    endedAt: null,
  };
}

async function writeEntry(database: Database, entry: RunEntry): Promise<void> {
  const { listing, steps, findings, chunk, replaces } = entry;
  const [run, row] = [listing.id, rowOf(entry)];
  const written = { writtenAt: Date.now(), recordingBytes: chunk.length };
  const appended = { ...written, recordingBytes: sql<number>`recording_bytes + ${chunk.length}` };
  const changes = { ...row, ...(chunk.length > 0 && (replaces ? written : appended)) };
  await database
    .insertInto('runs')
    .values({ id: run, ...row, ...written })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(changes))
    .execute();
  if (chunk.length > 0) {
    if (replaces) await database.deleteFrom('runChunks').where('run', '=', run).execute();
    const position = sql<number>`(SELECT coalesce(max(position) + 1, 0) FROM run_chunks WHERE run = ${run})`;
    await database.insertInto('runChunks').values({ run, position, content: chunk }).execute();
  }
  for (const table of replaces ? (['steps', 'findings'] as const) : [])
    await database.deleteFrom(table).where('run', '=', run).execute();
  for (const step of steps)
    await database
      .replaceInto('steps')
      .values({ ...step, run })
      .execute();
  for (const { hosts, ...finding } of findings) {
    // Replacing a finding deletes its blamed hosts.
    await database
      .replaceInto('findings')
      .values({ ...finding, run })
      .execute();
    await sql`INSERT OR IGNORE INTO blamed_hosts SELECT ${run}, ${finding.step}, ${finding.id}, value
      FROM json_each(${JSON.stringify(hosts)})`.execute(database);
  }
}

export function createRunStore(database: Database, folder: string | null, log: Logger): RunStore {
  const runs = database.selectFrom('runs');
  const idsOf = async (query: typeof runs): Promise<string[]> =>
    (await query.select('id').execute()).map(({ id }) => id);
  const listingsOf = async (query: typeof runs): Promise<RunListing[]> =>
    (await query.select('listing').execute()).flatMap(parseListing);
  const words = new WordCounter();
  const tidying = createQueue();
  let mayBeOverLimit = false;

  async function tidy(): Promise<void> {
    await inSlices(SLICES_AT_ONCE, async () => {
      const hasGrown = await indexRuns(database, words);
      mayBeOverLimit ||= hasGrown;
      return hasGrown;
    });
    if (mayBeOverLimit) await store.prune();
  }

  const store: RunStore = {
    write: (entries) =>
      database.transaction().execute(async (transaction) => {
        for (const entry of entries) await writeEntry(transaction, entry);
      }),
    async read(id) {
      const query = database.selectFrom('runChunks').select('content').where('run', '=', id);
      const chunks = await query.orderBy('position').execute();
      return chunks.length > 0
        ? Buffer.concat(chunks.map(({ content }) => new Uint8Array(content)))
        : undefined;
    },
    remove: async (id) => void (await database.deleteFrom('runs').where('id', '=', id).execute()),
    async setAside(id, reason) {
      const bytes = await store.read(id);
      const file = folder && bytes && path.join(folder, 'damaged', path.basename(id) + RECORDING_EXTENSION);
      if (file) {
        await mkdir(path.dirname(file), { recursive: true, mode: 0o700 });
        await writeFile(file, bytes, { mode: 0o600, flush: true });
      }
      await store.remove(id);
      log.error(
        { run: id, file },
        `run ${id} is damaged (${reason}), and was ${file ? `moved to ${file}` : 'removed'}`,
      );
    },
    listing: async (id) => (await listingsOf(runs.where('id', '=', id)))[0],
    list: (query) => findRuns(database, query),
    runningIds: () => idsOf(runs.where(sql<boolean>`is_live = 1`)),
    idsLaunchedOn: (host) =>
      idsOf(
        runs.where(
          sql<boolean>`launched_on IS NOT NULL AND ${host} IN (SELECT value FROM json_each(launched_on))`,
        ),
      ),
    idsWithoutRows: () => idsOf(runs.where(sql<boolean>`has_rows = 0`).orderBy('startedAt', 'desc')),
    async prune() {
      mayBeOverLimit = await inSlices(SLICES_AT_ONCE, () => database.transaction().execute(prune));
    },
    tidy: () => tidying(tidy),
    idle: () => tidying(() => {}),
  };
  return store;
}
