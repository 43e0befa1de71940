import { mkdir, writeFile } from 'node:fs/promises';
import path from 'node:path';
import {
  categoriesOf,
  isLive,
  parseHostlist,
  runListingSchema,
  truncate,
  type RunCategory,
  type RunFilter,
  type RunListing,
} from '@rankwatch/core';
import { sql, type RawBuilder } from 'kysely';
import type { Logger } from 'pino';
import { RECORDING_EXTENSION } from './data-folder.ts';
import type { Database } from './database.ts';
import { prune } from './retention.ts';
import type { FindingRow, StepRow } from './tables.ts';

const LISTED_COMMAND_LENGTH = 1000;

export interface RunQuery extends RunFilter {
  /** Null for everybody's runs. */
  owner: string | null;
  /** Only runs that started before this time. */
  before?: number | undefined;
  limit: number;
  /** How many live runs with no finding the first page has, where newer runs have filled it. By default, all. */
  liveLimit?: number | undefined;
  /** In lower case. */
  words?: string[] | undefined;
  category?: RunCategory | undefined;
}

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
  prune(): Promise<void>;
}

/** A command can be megabytes long, and a list has a thousand of them. */
export function withShortCommand(listing: RunListing): RunListing {
  const command: string[] = [];
  let room = LISTED_COMMAND_LENGTH;
  for (const word of listing.command) {
    if (word.length >= room)
      return { ...listing, command: [...command, truncate(`${word}…`, Math.max(room, 1))] };
    command.push(word);
    room -= word.length + 1;
  }
  return listing;
}

function parseListing({ listing }: { listing: string }): RunListing[] {
  try {
    return [withShortCommand(runListingSchema.parse(JSON.parse(listing)))];
  } catch {
    return [];
  }
}

/** Null where the listing is damaged, for which SQLite would fail the whole query. */
const listed = (field: string): RawBuilder<unknown> =>
  sql`iif(json_valid(listing), listing ->> ${`$.${field}`}, NULL)`;

/** As `isRunOf` and `isListingOf`. They read only what the first release stored too, so its runs need no indexing first. */
function conditionsOf({ job, account, partition, host, since, verdict }: RunFilter): RawBuilder<boolean>[] {
  const jobId = sql`coalesce(job_id, ${listed('slurm.jobId')})`;
  return [
    job !== undefined &&
      sql<boolean>`substr(${jobId} || '_', 1, length(${job}) + 1) IN (${`${job}_`}, ${`${job}+`})`,
    account !== undefined && sql<boolean>`${listed('job.account')} = ${account}`,
    partition !== undefined && sql<boolean>`${listed('job.partition')} = ${partition}`,
    host !== undefined && sql<boolean>`instr(search_text || ' ', ${` ${host.toLowerCase()} `})`,
    since !== undefined && sql<boolean>`(is_live OR coalesce(${listed('endedAt')}, started_at) >= ${since})`,
    verdict !== undefined &&
      sql<boolean>`${verdict} IN (${listed('verdict.tone')}, ${listed('findingKind')}, ${listed('advisoryKind')})`,
  ].filter((condition) => condition !== false);
}

/** The search text has every host as a word, but so may a command or a note. A list that was cut short rules out none. */
function mayHaveRunOn({ hostlist }: RunListing, host: string): boolean {
  try {
    return hostlist !== '' && (hostlist.endsWith('…') || parseHostlist(hostlist).includes(host));
  } catch {
    return hostlist.split(',').includes(host);
  }
}

async function writeEntry(database: Database, entry: RunEntry): Promise<void> {
  const { listing, jobId = null, searchText, steps, findings, chunk, replaces } = entry;
  const { id: run, owner, startedAt, launchedOn } = listing;
  const row = {
    owner,
    startedAt,
    jobId,
    searchText,
    listing: JSON.stringify(withShortCommand(listing)),
    categories: categoriesOf(listing).join(' '),
    launchedOn: launchedOn.length > 0 ? JSON.stringify(launchedOn) : null,
    isLive: Number(isLive(listing)),
    hasRows: 1,
  };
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
    async list({ owner, before, limit, words = [], category, ...filter }) {
      let query = runs.orderBy('startedAt', 'desc').limit(limit);
      if (owner !== null) query = query.where('owner', '=', owner);
      if (before !== undefined) query = query.where('startedAt', '<', before);
      if (category) query = query.where(sql<boolean>`instr(categories, ${category})`);
      for (const word of words) query = query.where(sql<boolean>`instr(search_text, ${word})`);
      for (const condition of conditionsOf(filter)) query = query.where(condition);
      const [{ host }, found]: [RunFilter, RunListing[]] = [filter, []];
      for (let offset = 0; found.length < limit; offset += limit) {
        const rows = await query.select('listing').offset(offset).execute();
        found.push(
          ...rows.flatMap(parseListing).filter((run) => host === undefined || mayHaveRunOn(run, host)),
        );
        if (rows.length < limit) break;
      }
      return found.slice(0, limit);
    },
    runningIds: () => idsOf(runs.where(sql<boolean>`is_live = 1`)),
    idsLaunchedOn: (host) =>
      idsOf(
        runs.where(
          sql<boolean>`launched_on IS NOT NULL AND ${host} IN (SELECT value FROM json_each(launched_on))`,
        ),
      ),
    idsWithoutRows: () => idsOf(runs.where(sql<boolean>`has_rows = 0`).orderBy('startedAt', 'desc')),
    prune: () => database.transaction().execute(prune),
  };
  return store;
}
